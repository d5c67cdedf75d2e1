"""Statements that every answer runs. One answer takes some sixty, so SQLAlchemy's work per call would dominate it."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from pydantic_core import to_json
from sqlalchemy import BindParameter, Boolean, ClauseElement, ColumnElement, Connection, Dialect, bindparam
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Row = tuple[Any, ...]


def given(name: str) -> BindParameter[Any]:
    """A value that comes with each call. JSON goes as `dumped`."""
    return bindparam(name, None)


class among(FunctionElement[bool]):
    """`among(column, given("keys"))` is IN over a list of any length, in a statement whose text stays the same."""

    type = Boolean()
    inherit_cache = True

    def self_group(self, against: Any = None) -> "among":
        return self  # SQLite would get "(...) = 1", which no index serves


@compiles(among)
def _among(element: among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    return f"{column} = ANY({values})"


class _Compiled:
    def __init__(self, statement: ClauseElement, dialect: Dialect) -> None:
        compiled = cast(SQLCompiler, statement.compile(dialect=dialect, compile_kwargs={"render_postcompile": True}))
        self.text, constants = compiled.string, compiled.params or {}
        self.parameters = [(name, constants[name]) for name in compiled.positiontup or ()]
        self.lists_as_json = dialect.name == "sqlite"
        # SQLite gives booleans as numbers and JSON as text; PostgreSQL's driver converts them itself.
        columns: Sequence[ColumnElement[Any]] = getattr(statement, "exported_columns", ()) if self.lists_as_json else ()
        found = (column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns)
        self.converters: list[tuple[int, Callable[[Any], Any]]] = [(at, each) for at, each in enumerate(found) if each]

    def converted(self, row: Row) -> Row:
        values = list(row)
        for at, convert in self.converters:
            values[at] = convert(values[at])
        return tuple(values)


class Prepared:
    """Compiled once for each kind of database, and run straight on the driver's connection."""

    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._compiled: dict[str, _Compiled] = {}

    def __call__(self, connection: Connection, **values: object) -> list[Row]:
        dialect = connection.dialect
        if not (compiled := self._compiled.get(dialect.name)):
            compiled = self._compiled[dialect.name] = _Compiled(self._statement, dialect)
        if compiled.lists_as_json:
            values = {name: to_json(each).decode() if isinstance(each, list) else each for name, each in values.items()}
        parameters = [values[name] if constant is None else constant for name, constant in compiled.parameters]
        cursor = driver(connection).execute(compiled.text, parameters)
        rows: list[Row] = cursor.fetchall() if cursor.description else []
        return list(map(compiled.converted, rows)) if compiled.converters else rows

    def scalar(self, connection: Connection, **values: object) -> Any:
        rows = self(connection, **values)
        return rows[0][0] if rows else None


def driver(connection: Connection) -> Any:
    """The sqlite3 or psycopg connection."""
    return connection.connection.dbapi_connection
