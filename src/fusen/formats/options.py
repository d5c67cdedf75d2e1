"""What a reader or a writer may need to know beyond the file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from fusen.core import InputError, Label, Language

OFFSET_UNITS = ("utf-16", "graphemes", "code-points")
TAG_SCHEMES = ("bio", "iob1", "bioes", "bmes", "bilou")


def squeezed(name: str) -> str:
    """A name less what people spell differently: "Label Studio" and "label-studio" give the same."""
    return "".join(filter(str.isalnum, name.lower()))


def _respell(options: object, field: str, allowed: Collection[str]) -> None:
    if given := getattr(options, field):
        spellings = {squeezed(name).removesuffix("s"): name for name in allowed}
        if (spelled := spellings.get(squeezed(given).removesuffix("s"))) is None:
            raise InputError(f"--{field.replace('_', '-')} takes one of: {', '.join(allowed)}.")
        object.__setattr__(options, field, spelled)


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """Each is the `fusen import` option of that name, but for two.

    `name` is what errors call the file, where that is not its path's name (an upload). `voter` stands in for an
    annotator whom only the file's name gives.
    """

    language: Language = "en"
    format: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    name: str | None = None
    label_column: str | None = None
    sheet: str | None = None
    offsets: str | None = None
    empty: str | None = None
    tags: str | None = None
    label_kind: str | None = None
    span_label: str | None = None
    voter: str | None = None
    text_only: bool = False

    def __post_init__(self) -> None:
        _respell(self, "offsets", OFFSET_UNITS)
        _respell(self, "empty", ("nothing", "unseen"))
        _respell(self, "label_kind", ("span", "relation", "class"))


@dataclass(frozen=True, slots=True)
class WriteOptions:
    """`labels` are the project's. Without `tokens`, Parquet holds the records alone, which is much quicker."""

    language: Language = "en"
    labels: Sequence[Label] = ()
    offsets: str | None = None
    scheme: str | None = None
    tokens: bool = True

    def __post_init__(self) -> None:
        _respell(self, "offsets", OFFSET_UNITS)
        _respell(self, "scheme", TAG_SCHEMES)


@dataclass(frozen=True, slots=True)
class Choice:
    """`sample` is from the file: what choosing this value would give."""

    value: str
    sample: str = ""


class AmbiguityError(InputError):
    """A file can be read in several ways. Giving `option`, a field of `ReadOptions`, one of the `choices` decides."""

    def __init__(self, message: str, option: str = "", choices: Sequence[Choice] = ()) -> None:
        super().__init__(message)
        self.option, self.choices = option, tuple(choices)
