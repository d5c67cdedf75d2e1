"""The tables. A change here needs a migration; a test holds the two together."""

from typing import Any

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
    literal_column,
    text,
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
HUMAN = ("person", "reviewer")
# Each consolidation numbers its votes anew, so their keys can outgrow 32 bits. SQLite's INTEGER has 64.
VOTE_KEY = BigInteger().with_variant(Integer, "sqlite")


def _own_key() -> Column[int]:
    """Writers number their rows themselves, so a copy of the rows is a whole copy, with no sequence to set."""
    return Column("key", Integer, primary_key=True, autoincrement=False)


def _where(sqlite: str, postgresql: str) -> dict[str, Any]:
    """A partial index serves only a query that spells its condition alike."""
    return {"sqlite_where": text(sqlite), "postgresql_where": text(postgresql)}


def reference(name: str, table: str, primary_key: bool = False, nullable: bool = False) -> Column[int]:
    target = ForeignKey(f"{table}.key", ondelete="CASCADE")
    kind = VOTE_KEY if table == "votes" else Integer()
    return Column(name, kind, target, primary_key=primary_key, nullable=nullable, autoincrement=False)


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
    _own_key(),
    Column("id", Text, nullable=False, unique=True),
    # A fixed pseudo-random number, so that a sample is a walk along an index.
    Column("shuffle", Integer, nullable=False),
    # The people whose current vote judges every kind of label that the project has.
    Column("answers", Integer, nullable=False),
    # For a document with an answer, how many more it should get.
    Column("missing", Integer, nullable=False),
    # How much its answers differ, and whether they leave the consensus in doubt.
    Column("dispute", Double, nullable=False),
    Column("unsure", Boolean, nullable=False),
    Column("gold", Boolean, nullable=False),
    Column("text", Text, nullable=False),
    # The folded text, for search; NULL where lower-casing ASCII letters gives it.
    Column("folded", Text),
    Column("meta", OPTIONAL_JSON),
    Index(None, "answers", "gold", "shuffle"),
    Index(None, "shuffle", "gold", **_where("gold = 1", "gold")),
    Index(None, "key", "gold", **_where("gold = 1", "gold")),
    Index(None, "key", "answers", **_where("gold = 0 AND answers > 0", "NOT gold AND answers > 0")),
    Index(None, "missing", "key", **_where("missing > 0", "missing > 0")),
)
ZERO = literal_column("0", Integer)
ANSWERED = (documents.c.gold == False) & (documents.c.answers > ZERO)  # noqa: E712 (as the index spells it)

labels = Table(
    "labels",
    metadata,
    _own_key(),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("shortcut", Text),
    Column("color", Text),
    Column("head", Text),
    Column("tail", Text),
    Column("symmetric", Boolean, nullable=False),
    # How often people's current votes give it.
    Column("uses", Integer, nullable=False),
    UniqueConstraint("kind", "name"),
)

voters = Table(
    "voters",
    metadata,
    _own_key(),
    Column("name", Text, nullable=False),
    Column("kind", Text, nullable=False),
    UniqueConstraint("name", "kind"),
)

votes = Table(
    "votes",
    metadata,
    Column("key", VOTE_KEY, primary_key=True, autoincrement=False),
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
    # The condition always holds. It keeps the planner from choosing this index where a document is asked for:
    # only `votes.all_by` states it.
    Index(None, "voter", "key", **_where("revision > 0", "revision > 0")),
    Index(None, "document", "skipped", **_where("skipped = 1", "skipped")),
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

ITEMS = {"span": spans, "relation": relations, "class": classes}

# A row for each first answer that came with suggestions: how right they were, summed over all rows so far.
suggestion_totals = Table(
    "suggestion_totals",
    metadata,
    _own_key(),
    Column("tp", Integer, nullable=False),
    Column("fp", Integer, nullable=False),
    Column("fn", Integer, nullable=False),
    Column("seconds", Double),
)

sources = Table(
    "sources",
    metadata,
    reference("key", "voters", primary_key=True),
    Column("kind", Text, nullable=False),
    Column("what", Text, nullable=False),
    Column("options", JSON, nullable=False),
    Column("edition", Integer, nullable=False),
    Column("applied_document", Integer, nullable=False),
    Column("applied_vote", VOTE_KEY, nullable=False),
    Column("error", Text),
)

terms = Table(
    "terms",
    metadata,
    reference("source", "sources", primary_key=True),
    Column("term", Text, primary_key=True),
    Column("label", Text, primary_key=True),
    Column("only_in", Text),
    Column("rejected", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

failures = Table(
    "failures",
    metadata,
    reference("source", "sources", primary_key=True),
    reference("document", "documents", primary_key=True),
    Column("message", Text),
    Column("dropped", Integer, nullable=False),
)

queue = Table(
    "queue",
    metadata,
    # A person's key, or 0 for everyone.
    Column("voter", Integer, primary_key=True, autoincrement=False),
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
    Column("returned", Boolean, nullable=False),
    Column("suggested", OPTIONAL_JSON),
    Index(None, "document"),
)

accounts = Table(
    "accounts",
    metadata,
    reference("key", "voters", primary_key=True),
    Column("role", Text, nullable=False),
    Column("quota", Integer),
    Column("password", Text),
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    reference("voter", "voters"),
    Column("purpose", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("expires", Double),
)

# Recent attempts to sign in. A name is hashed, as people sometimes type their password there.
attempts = Table(
    "attempts",
    metadata,
    _own_key(),
    Column("time", Double, nullable=False),
    Column("name", Text, nullable=False),
    Column("address", Text, nullable=False),
)

comments = Table(
    "comments",
    metadata,
    _own_key(),
    reference("document", "documents"),
    Column("author", Text, nullable=False),
    Column("recipient", Text),
    Column("time", Double, nullable=False),
    Column("text", Text, nullable=False),
    Index(None, "document"),
)

trainings = Table(
    "trainings",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("time", Double, nullable=False),
    Column("report", JSON, nullable=False),
)
