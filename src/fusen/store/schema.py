"""The tables. A change here needs a migration; a test holds the two together."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)
OPTIONAL_JSON = JSON(none_as_null=True)

# What a row of spans, relations or classes is to its vote.
GIVEN, AGAINST, SUGGESTED = range(3)
# The bits of `votes.judged`.
JUDGED = {"span": 1, "relation": 2, "class": 4}


def reference(name: str, table: str, primary_key: bool = False, nullable: bool = False) -> Column[int]:
    target = ForeignKey(f"{table}.key", ondelete="CASCADE")
    return Column(name, Integer, target, primary_key=primary_key, nullable=nullable, autoincrement=False)


def _item_of_a_vote() -> list[Column[int]]:
    return [
        reference("vote", "votes", primary_key=True),
        Column("role", SmallInteger, primary_key=True),
        Column("position", Integer, primary_key=True),
    ]


state = Table(
    "state",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("key", Integer, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    # A fixed pseudo-random number, so that a sample is a walk along an index.
    Column("shuffle", Integer, nullable=False),
    # The people whose current vote judges every kind of label that the project has.
    Column("answers", Integer, nullable=False),
    Column("gold", Boolean, nullable=False),
    Column("text", Text, nullable=False),
    # The folded text, for search; NULL where lower-casing ASCII letters gives it.
    Column("folded", Text),
    Column("meta", OPTIONAL_JSON),
    Index(None, "gold", "answers", "shuffle"),
)

labels = Table(
    "labels",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("shortcut", Text),
    Column("color", Text),
    Column("head", Text),
    Column("tail", Text),
    Column("symmetric", Boolean, nullable=False),
    UniqueConstraint("kind", "name"),
)

voters = Table(
    "voters",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("kind", Text, nullable=False),
    UniqueConstraint("name", "kind"),
)

votes = Table(
    "votes",
    metadata,
    Column("key", Integer, primary_key=True, autoincrement=False),
    reference("document", "documents"),
    reference("voter", "voters"),
    Column("revision", Integer, nullable=False),
    Column("current", Boolean, nullable=False),
    Column("judged", SmallInteger, nullable=False),
    Column("skipped", Boolean, nullable=False),
    Column("assisted", Boolean, nullable=False),
    Column("time", Double, nullable=False),
    Column("seconds", Double),
    Column("origin", Text),
    Column("meta", OPTIONAL_JSON),
    UniqueConstraint("document", "voter", "revision"),
    Index(None, "voter", "key"),
)

spans = Table(
    "spans",
    metadata,
    *_item_of_a_vote(),
    Column("start", Integer, nullable=False),
    Column("end", Integer, nullable=False),
    reference("label", "labels", nullable=True),
    Column("score", Double),
    Column("sources", OPTIONAL_JSON),
    Column("meta", OPTIONAL_JSON),
    CheckConstraint('0 <= start AND start < "end"', name="ck_spans_range"),
    sqlite_with_rowid=False,
)

relations = Table(
    "relations",
    metadata,
    *_item_of_a_vote(),
    Column("head", Integer, nullable=False),
    Column("tail", Integer, nullable=False),
    reference("label", "labels"),
    Column("score", Double),
    Column("meta", OPTIONAL_JSON),
    CheckConstraint("head <> tail", name="ck_relations_ends"),
    sqlite_with_rowid=False,
)

classes = Table(
    "classes",
    metadata,
    *_item_of_a_vote(),
    reference("label", "labels"),
    sqlite_with_rowid=False,
)

queue = Table(
    "queue",
    metadata,
    Column("rank", Integer, primary_key=True, autoincrement=False),
    reference("document", "documents"),
)

# A document that a person has open, and what was suggested with it.
offers = Table(
    "offers",
    metadata,
    reference("voter", "voters", primary_key=True),
    reference("document", "documents", primary_key=True),
    Column("time", Double, nullable=False),
    Column("assigned", Boolean, nullable=False),
    Column("suggested", OPTIONAL_JSON),
    Index(None, "document"),
)

trainings = Table(
    "trainings",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("time", Double, nullable=False),
    Column("report", JSON, nullable=False),
)
