"""The match patterns of spaCy and Prodigy, as far as they are plain terms."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from fusen.formats.json_values import read_objects
from fusen.formats.lines import extension, file_name
from fusen.formats.losses import Losses
from fusen.formats.objects import as_object
from fusen.formats.options import ReadOptions
from fusen.formats.registry import warn_of
from fusen.formats.tables import Row
from fusen.formats.tagging import is_unspaced, joined


def is_pattern(data: object) -> bool:
    return isinstance(data, dict) and "pattern" in data and "text" not in data


def holds_patterns(path: Path, options: ReadOptions) -> bool:
    is_json = extension(file_name(path, options)) in (".jsonl", ".ndjson", ".json")
    return is_json and path.is_file() and any(is_pattern(value) for value, _ in islice(read_objects(path, options), 1))


def _word(token: object) -> str | None:
    if isinstance(token, dict) and len(token) == 1:
        [(attribute, word)] = token.items()
        return word if attribute.lower() in ("lower", "text", "orth") and isinstance(word, str) else None
    return None


def _term(pattern: object) -> str | None:
    if not isinstance(pattern, list):
        return pattern if isinstance(pattern, str) else None
    words = [word for token in pattern if (word := _word(token))]
    if len(words) < len(pattern):
        return None
    return joined(words, is_unspaced(words, "en"))[0].replace(" - ", "-").replace(" '", "'")


def read_patterns(path: Path, options: ReadOptions) -> Iterator[Row]:
    """Rows of a term and its label."""
    losses = Losses()
    for number, (value, place) in enumerate(read_objects(path, options), 1):
        data = as_object(value, place)
        if term := _term(data.get("pattern")):
            yield number, [term, str(data.get("label") or "")]
        else:
            losses["patterns"] += 1
    warn_of(losses, file_name(path, options))
