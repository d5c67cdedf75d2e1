"""The values of a JSON file, one at a time: a line each, the items of an array, or printed over several lines."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from pydantic_core import from_json, to_json

from fusen.core import InputError, limits
from fusen.formats.lines import file_name, read_blocks, read_lines
from fusen.formats.options import ReadOptions

Placed = tuple[object, str]
"""A value, and the file and line or record that it is from."""

_SPACE = re.compile(r"[\s\ufeff]*")
_OPEN_LINE = re.compile(r"\s*\{(?:[^\r\n]*[{\[,])?[ \t]*[\r\n]")
_TOO_DEEP = f"JSON may be nested {limits.NESTING} levels deep at most."


def values_by_line(path: Path, options: ReadOptions) -> Iterator[Placed]:
    name = file_name(path, options)
    for number, line in enumerate(read_lines(path, options), 1):
        if line := line.strip():
            try:
                value = from_json(line)
            except ValueError as error:
                problem = f"not one JSON value a line ({str(error).replace('line 1 ', '')})."
                raise InputError(f"{name}, line {number}: {_TOO_DEEP if 'recursion' in problem else problem}") from None
            yield value, f"{name}, line {number}"


class _Stream:
    """Holds as much of the text as the next value needs."""

    def __init__(self, blocks: Iterator[str]) -> None:
        self._blocks, self._text, self._at = blocks, "", 0
        self._decode = json.JSONDecoder().raw_decode

    def _extend(self) -> bool:
        """Double what is left, so that a long value is not parsed again too often."""
        pieces = [self._text[self._at :]]
        while sum(map(len, pieces)) <= 2 * len(pieces[0]) and (block := next(self._blocks, "")):
            pieces.append(block)
        self._text, self._at = "".join(pieces), 0
        return len(pieces) > 1

    def peek(self) -> str:
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def value(self, place: str) -> object:
        self.peek()
        try:
            while True:
                try:
                    value, end = self._decode(self._text, self._at)
                    break
                except json.JSONDecodeError as error:
                    cut_short = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                    if len(self._text) - self._at > limits.LINE_CHARACTERS and cut_short:
                        raise ValueError(f"a record may have {limits.LINE_CHARACTERS:,} characters") from None
                    if not (cut_short and self._extend()):
                        raise ValueError(error.msg.removesuffix(" at")) from None
            source, self._at = self._text[self._at : end], end
            # The stricter parser refuses deep nesting and half characters, as it does line by line.
            suspect = source.count("[") + source.count("{") > limits.NESTING or "\\ud" in source or "\\uD" in source
            return from_json(source) if suspect else value
        except (ValueError, RecursionError) as error:
            problem = _TOO_DEEP if "recursion" in str(error) else f"this is not valid JSON ({error})."
            raise InputError(f"{place}: {problem}") from None


def _streamed(stream: _Stream, name: str) -> Iterator[Placed]:
    number = 0
    while stream.peek():
        in_array = stream.take("[")
        while not (in_array and stream.take("]")):
            place = f"{name}, record {(number := number + 1)}"
            yield stream.value(place), place
            if not in_array:
                break
            if not stream.take(",") and stream.peek() != "]":
                raise InputError(f"{place}: this is not valid JSON (a comma or ] must follow it).")


def read_objects(path: Path, options: ReadOptions) -> Iterator[Placed]:
    start = next((block for block in read_blocks(path, options) if block.strip()), "")
    if start.lstrip().startswith("[") or _OPEN_LINE.match(start):
        return _streamed(_Stream(read_blocks(path, options)), file_name(path, options))
    return values_by_line(path, options)


def dumped(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null")


def write_lines(values: Iterable[object], file: IO[bytes]) -> None:
    for value in values:
        file.write(dumped(value) + b"\n")


def write_array(values: Iterable[object], file: IO[bytes]) -> None:
    file.write(b"[")
    for number, value in enumerate(values):
        file.write((b",\n" if number else b"\n") + dumped(value))
    file.write(b"\n]\n")
