"""What a reader may need to know beyond the file."""

from dataclasses import dataclass

from fusen.core import Language


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """`name` is what errors call the file, where that is not its path's name (an upload)."""

    language: Language = "en"
    format: str | None = None
    text_column: str | None = None
    encoding: str | None = None
    name: str | None = None
