"""pandas DataFrames, in and out. pandas is imported only by those who have it."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from pydantic_core import to_jsonable_python

from fusen.core import FusenError, InputError, Record
from fusen.core.highlighting import records_html
from fusen.formats.columns import text_column
from fusen.formats.losses import Losses
from fusen.formats.objects import records_from_objects
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordJson, record_to_json

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Rows = Literal["documents", "spans", "relations"]
Row = dict[str, Any]


def is_frame(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(source, pandas.DataFrame | pandas.Series)


def _plain(value: Any) -> Any:
    """A cell as JSON would hold it, with None for each of pandas' ways to say "missing"."""
    if type(value) is str:
        return value
    import pandas

    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set):
        return list(map(_plain, value))
    return None if pandas.isna(value) is True else to_jsonable_python(value, fallback=str)


def frame_records(frame: "DataFrame | Series", options: ReadOptions, losses: Losses | None = None) -> Iterator[Record]:
    """A record for each row, read as a table's would be. An index counts as a column if it has a name."""
    if frame.ndim == 1:
        frame = frame.to_frame(options.text_column or "text")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = list(map(str, frame.columns))
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"The DataFrame has two columns called {repeated[0]!r}. Rename or drop one.")
    # One gap turns a column of whole numbers into floats, and the id 7 into "7.0".
    rows = frame.convert_dtypes().itertuples(index=False, name=None)
    cells = ({name: _plain(cell) for name, cell in zip(names, row, strict=True)} for row in rows)
    places = map("DataFrame, row {}".format, frame.index)
    return records_from_objects(zip(_with_texts(cells, options), places, strict=True), "DataFrame", options, losses)


def _with_texts(rows: Iterable[Row], options: ReadOptions) -> Iterator[Row]:
    """pandas reads an empty text as missing. Its row must still give a record, or predictions would not line up."""
    column = None
    for at, row in enumerate(rows):
        if not at:
            with suppress(InputError):  # the rows may hold tokens instead; if not, the reader says so
                column = text_column(row, options, "")
        yield row | {column: ""} if column and row[column] is None else row


def _document_rows(record: Record) -> Iterator[Row]:
    """Metadata gets columns of its own, except under a name that a record uses."""
    row = record_to_json(record)
    meta = row.pop("meta", {})
    reserved = {key: value for key, value in meta.items() if key.strip().lower() in RecordJson.__annotations__}
    yield (
        row
        | {key: value for key, value in meta.items() if key not in reserved}
        | ({"meta": reserved} if reserved else {})
    )


def _span_rows(record: Record) -> Iterator[Row]:
    for span in record.annotation.spans or ():
        words = record.document.text[span.start : span.end]
        yield {"start": span.start, "end": span.end, "text": words, "label": span.label or None, "score": span.score}


def _relation_rows(record: Record) -> Iterator[Row]:
    for head, tail, relation in record.annotation.links():
        row: Row = {"label": relation.label, "score": relation.score}
        for end, span in (("head", head), ("tail", tail)):
            row |= {end: record.document.text[span.start : span.end], f"{end}_label": span.label}
            row |= {f"{end}_start": span.start, f"{end}_end": span.end}
        yield row


_ENDS = [f"{end}{detail}" for detail in ("_label", "_start", "_end") for end in ("head", "tail")]
_SHAPES: dict[Rows, tuple[Callable[[Record], Iterator[Row]], list[str]]] = {
    "documents": (_document_rows, ["id", "text"]),
    "spans": (_span_rows, ["id", "start", "end", "text", "label", "score"]),
    "relations": (_relation_rows, ["id", "head", "label", "tail", "score", *_ENDS]),
}


def to_pandas(records: Iterable[Record], rows: Rows = "documents") -> "DataFrame":
    """A row for each record, which `Project.import_` takes back; or one for each span or relation."""
    try:
        import pandas
    except ImportError:
        raise FusenError("DataFrames need pandas. Install it with: pip install pandas") from None
    if rows not in _SHAPES:
        raise InputError(f"rows must be one of {', '.join(_SHAPES)}, not {rows!r}.")
    rows_of, first = _SHAPES[rows]
    found = [
        {"id": record.document.id, **row, **({"worker": record.worker} if record.worker else {})}
        for record in records
        for row in rows_of(record)
    ]
    columns = list(dict.fromkeys([*first, *(key for row in found for key in row)]))
    # Nullable types, so that a whole number stays one in a column with gaps.
    return pandas.DataFrame({name: _column([row.get(name) for row in found]) for name in columns})


def _column(values: list[Any]) -> Any:
    import pandas

    kinds = set(map(type, values)) - {type(None)}
    is_plain = len(kinds) == 1 and kinds <= {str, int, float, bool}
    return pandas.array(values) if is_plain else pandas.Series(values, dtype=object)


class RecordList(list[Record]):
    """A list that a notebook shows highlighted."""

    def to_pandas(self, rows: Rows = "documents") -> "DataFrame":
        return to_pandas(self, rows)

    def _repr_html_(self) -> str:
        return records_html(self)
