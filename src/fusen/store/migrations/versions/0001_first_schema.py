"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_VOTE_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _partial_index(table: str, columns: list[str], sqlite: str, postgresql: str) -> None:
    name = op.f("_".join(["ix", table, *columns]))
    op.create_index(name, table, columns, sqlite_where=sa.text(sqlite), postgresql_where=sa.text(postgresql))


def _search_index() -> None:
    if op.get_bind().dialect.name == "sqlite":
        options = "content='', columnsize=0, detail=none, tokenize='trigram case_sensitive 1'"
        op.execute(f"CREATE VIRTUAL TABLE search_index USING fts5(words, {options})")
    else:
        op.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        op.execute("CREATE INDEX search_index ON documents USING gin (coalesce(folded, text) gin_trgm_ops)")


def upgrade() -> None:
    op.create_table(
        "attempts",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_attempts")),
    )
    op.create_table(
        "suggestion_totals",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("tp", sa.Integer(), nullable=False),
        sa.Column("fp", sa.Integer(), nullable=False),
        sa.Column("fn", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_suggestion_totals")),
    )
    op.create_table(
        "counters",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_counters")),
    )
    op.create_table(
        "documents",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("shuffle", sa.Integer(), nullable=False),
        sa.Column("answers", sa.Integer(), nullable=False),
        sa.Column("missing", sa.Integer(), nullable=False),
        sa.Column("dispute", sa.Double(), nullable=False),
        sa.Column("unsure", sa.Boolean(), nullable=False),
        sa.Column("gold", sa.Boolean(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("folded", sa.Text(), nullable=True),
        sa.Column("meta", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_documents")),
        sa.UniqueConstraint("id", name=op.f("uq_documents_id")),
    )
    op.create_index(
        op.f("ix_documents_answers_gold_shuffle"), "documents", ["answers", "gold", "shuffle"], unique=False
    )
    _partial_index("documents", ["missing", "key"], "missing > 0", "missing > 0")
    _partial_index("documents", ["shuffle", "gold"], "gold = 1", "gold")
    _partial_index("documents", ["key", "gold"], "gold = 1", "gold")
    _partial_index("documents", ["key", "answers"], "gold = 0 AND answers > 0", "NOT gold AND answers > 0")
    _search_index()
    op.create_table(
        "labels",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("shortcut", sa.Text(), nullable=True),
        sa.Column("color", sa.Text(), nullable=True),
        sa.Column("head", sa.Text(), nullable=True),
        sa.Column("tail", sa.Text(), nullable=True),
        sa.Column("symmetric", sa.Boolean(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_labels")),
        sa.UniqueConstraint("kind", "name", name=op.f("uq_labels_kind")),
    )
    op.create_table(
        "state",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_state")),
    )
    op.create_table(
        "trainings",
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("report", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("version", name=op.f("pk_trainings")),
    )
    op.create_table(
        "voters",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_voters")),
        sa.UniqueConstraint("name", "kind", name=op.f("uq_voters_name")),
    )
    op.create_table(
        "accounts",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("quota", sa.Integer(), nullable=True),
        sa.Column("password", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["key"], ["voters.key"], name=op.f("fk_accounts_key"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_accounts")),
    )
    op.create_table(
        "comments",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=True),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["document"], ["documents.key"], name=op.f("fk_comments_document"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_comments")),
    )
    op.create_index(op.f("ix_comments_document"), "comments", ["document"], unique=False)
    op.create_table(
        "offers",
        sa.Column("voter", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("assigned", sa.Boolean(), nullable=False),
        sa.Column("returned", sa.Boolean(), nullable=False),
        sa.Column("suggested", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["document"], ["documents.key"], name=op.f("fk_offers_document"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["voter"], ["voters.key"], name=op.f("fk_offers_voter"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("voter", "document", name=op.f("pk_offers")),
    )
    op.create_index(op.f("ix_offers_document"), "offers", ["document"], unique=False)
    op.create_table(
        "queue",
        sa.Column("voter", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("rank", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document", sa.Integer(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(["document"], ["documents.key"], name=op.f("fk_queue_document"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("voter", "rank", name=op.f("pk_queue")),
    )
    op.create_table(
        "sources",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("what", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.Column("applied_document", sa.Integer(), nullable=False),
        sa.Column("applied_vote", _VOTE_KEY, nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["key"], ["voters.key"], name=op.f("fk_sources_key"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_sources")),
    )
    op.create_table(
        "tokens",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("voter", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["voter"], ["voters.key"], name=op.f("fk_tokens_voter"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_tokens")),
    )
    op.create_table(
        "votes",
        sa.Column("key", _VOTE_KEY, autoincrement=False, nullable=False),
        sa.Column("document", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("voter", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("current", sa.Boolean(), nullable=False),
        sa.Column("judged", sa.SmallInteger(), nullable=False),
        sa.Column("skipped", sa.Boolean(), nullable=False),
        sa.Column("assisted", sa.Boolean(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("meta", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["document"], ["documents.key"], name=op.f("fk_votes_document"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["voter"], ["voters.key"], name=op.f("fk_votes_voter"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_votes")),
        sa.UniqueConstraint("document", "voter", "revision", name=op.f("uq_votes_document")),
    )
    _partial_index("votes", ["voter", "key"], "revision > 0", "revision > 0")
    _partial_index("votes", ["document", "skipped"], "skipped = 1", "skipped")
    op.create_table(
        "classes",
        sa.Column("vote", _VOTE_KEY, autoincrement=False, nullable=False),
        sa.Column("role", sa.SmallInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("label", sa.Integer(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(["label"], ["labels.key"], name=op.f("fk_classes_label"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["vote"], ["votes.key"], name=op.f("fk_classes_vote"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("vote", "role", "position", name=op.f("pk_classes")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "failures",
        sa.Column("source", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("message", sa.Text(), nullable=True),
        sa.Column("dropped", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["document"], ["documents.key"], name=op.f("fk_failures_document"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["source"], ["sources.key"], name=op.f("fk_failures_source"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("source", "document", name=op.f("pk_failures")),
    )
    op.create_table(
        "relations",
        sa.Column("vote", _VOTE_KEY, autoincrement=False, nullable=False),
        sa.Column("role", sa.SmallInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("head", sa.Integer(), nullable=False),
        sa.Column("tail", sa.Integer(), nullable=False),
        sa.Column("label", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("meta", sa.JSON(none_as_null=True), nullable=True),
        sa.CheckConstraint("head <> tail", name="ck_relations_ends"),
        sa.ForeignKeyConstraint(["label"], ["labels.key"], name=op.f("fk_relations_label"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["vote"], ["votes.key"], name=op.f("fk_relations_vote"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("vote", "role", "position", name=op.f("pk_relations")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "spans",
        sa.Column("vote", _VOTE_KEY, autoincrement=False, nullable=False),
        sa.Column("role", sa.SmallInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("end", sa.Integer(), nullable=False),
        sa.Column("label", sa.Integer(), autoincrement=False, nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("sources", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("meta", sa.JSON(none_as_null=True), nullable=True),
        sa.CheckConstraint('0 <= start AND start < "end"', name="ck_spans_range"),
        sa.ForeignKeyConstraint(["label"], ["labels.key"], name=op.f("fk_spans_label"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["vote"], ["votes.key"], name=op.f("fk_spans_vote"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("vote", "role", "position", name=op.f("pk_spans")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "terms",
        sa.Column("source", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("only_in", sa.Text(), nullable=True),
        sa.Column("rejected", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["source"], ["sources.key"], name=op.f("fk_terms_source"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("source", "term", "label", name=op.f("pk_terms")),
        sqlite_with_rowid=False,
    )
