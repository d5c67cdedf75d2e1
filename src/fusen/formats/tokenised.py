"""Rows of `tokens` and `ner_tags`, as Hugging Face `datasets` holds them for token classification."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import StrictInt, TypeAdapter

from fusen.core import InputError, Record
from fusen.core.errors import located
from fusen.formats import tagging
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions, WriteOptions
from fusen.formats.records import shaped

TOKENS, TAGS = "tokens", "ner_tags"
_TOKEN_KEYS = (TOKENS, "words")
_TAG_KEYS = (TAGS, "ner", "tags", "labels", "ner_labels")
_WORDS, _TAGS = TypeAdapter(list[str]), TypeAdapter(list[StrictInt | str])


def _list_key(data: Mapping[str, Any], keys: Sequence[str]) -> str | None:
    return next((key for key in keys if isinstance(data.get(key), list)), None)


def is_tagged(data: Mapping[str, Any]) -> bool:
    """Beside a text, a list of tokens may be just metadata, and so may one of tags."""
    if not (key := _list_key(data, _TOKEN_KEYS)) or not all(isinstance(word, str) for word in data[key]):
        return False
    return "text" not in data or TAGS in data or any(_are_tags(data.get(each), data[key]) for each in _TAG_KEYS)


def _are_tags(tags: object, words: list[str]) -> bool:
    if not isinstance(tags, list) or len(tags) != len(words):
        return False
    return all(isinstance(tag, int) or (isinstance(tag, str) and tagging.parse_tag(tag)) for tag in tags)


def tag_key(data: Mapping[str, Any], options: ReadOptions) -> str | None:
    return options.label_column or next((key for key in _TAG_KEYS if key in data), None)


class Reader:
    """Puts a `text` and `spans` in the place of tokens and tags, where a file's `first` row has those."""

    def __init__(self, first: Mapping[str, Any], options: ReadOptions, losses: Losses) -> None:
        self.present = is_tagged(first)
        self._options, self._losses = options, losses
        self._keys = _list_key(first, _TOKEN_KEYS) or TOKENS, tag_key(first, options) or TAGS
        self._has_spans = "spans" in first

    def read_into(self, data: dict[str, Any], place: str) -> None:
        words, tags = shaped(_WORDS, data.pop(self._keys[0], []), place), data.pop(self._keys[1], None)
        if self._has_spans and "text" in data:  # they say all that the tags do, and more
            return
        for key in [key for key in data if key.endswith("_tags")]:
            del data[key]
            self._losses["token_columns"] += len(words)
        if isinstance(data.get("text"), str):
            starts = tagging.starts_in(data["text"], words)
        else:
            data["text"], starts = tagging.joined(words, tagging.is_unspaced(words, self._options.language))
        if tags is None or self._options.text_only:
            return
        tags = shaped(_TAGS, tags, place)
        with located(place):
            if starts is None:
                raise InputError("the tokens are not in the text.")
            if len(tags) != len(words):
                raise InputError(f"there are {len(words)} tokens and {len(tags)} tags.")
            spans = tagging.spans_of_tags(tagging.named_tags(tags, self._options.tags))
        data["spans"] = tagging.placed(spans, words, starts, self._options.span_label)


def tokens_and_tags(record: Record, options: WriteOptions, losses: Losses) -> tuple[list[str], list[str] | None]:
    """There are no tags where nobody has judged the spans."""
    spans = [span for span in record.annotation.spans or () if span.label]
    tokens = tagging.tokens_for(record.document.text, tagging.flattened(spans), options.language)
    if record.annotation.spans is None:
        return tokens.words, None
    return tokens.words, tagging.tags_of_spans(tagging.on_tokens(spans, tokens, losses), len(tokens), options.scheme)


def tag_names(options: WriteOptions) -> list[str]:
    """Every tag that the project's labels give."""
    names = [tagging.OUTSIDE]
    for label in (each.name for each in options.labels if each.kind == "span"):
        names += tagging.tags_of_spans([(0, 3, label), (3, 4, label)], 4, options.scheme)
    return list(dict.fromkeys(names))
