"""Which column, or key, holds the text."""

from collections.abc import Mapping

from fusen.core import InputError
from fusen.formats.options import AmbiguityError, Choice, ReadOptions
from fusen.formats.tables import heading

TEXT_HEADINGS = {"text", "content", "body", "sentence", "message", "comment", "review", "document", "tweet"}
TEXT_HEADINGS |= {"texts", "contents", "sentences", "utterance"}
TEXT_HEADINGS |= {"本文", "テキスト", "内容", "文", "文章", "コメント", "文本", "正文", "句子", "评论", "內容"}
_TEXT_ENDINGS = ("text", "本文", "内容", "文本", "テキスト")
_SAMPLE_CHARACTERS = 120


def named_column(names: Mapping[str, object], wanted: str, file: str) -> str:
    for name in (wanted, *names):
        if name in names and heading(name) == heading(wanted):
            return name
    raise InputError(f"{file}: no column is headed {wanted!r}.")


def text_column(first: Mapping[str, object], options: ReadOptions, file: str, headed: bool = True) -> str:
    """`first` is the first record. Unless it is known to be `headed`, its keys may be someone's text."""
    if options.text_column:
        return named_column(first, options.text_column, file)
    names = {name: heading(name) for name, value in first.items() if value is None or isinstance(value, str)}
    found = (
        [name for name in first if heading(name) == "text"]
        or [name for name, plain in names.items() if plain in TEXT_HEADINGS]
        or [name for name, plain in names.items() if plain.endswith(_TEXT_ENDINGS) and plain != "context"]
    )
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"the text could be in {' or '.join(map(repr, found))}. Choose one with --text-column."
    else:
        listed = f" ({', '.join(list(names)[:20])})" if headed and names else ""
        problem = f"no column is headed 'text'. Name the one that holds the text{listed} with --text-column"
        problem += "." if headed else ", or add a header row."
    choices = [Choice(name, str(first[name] or "")[:_SAMPLE_CHARACTERS]) for name in found or names]
    raise AmbiguityError(f"{file}: {problem}", "text_column", choices)
