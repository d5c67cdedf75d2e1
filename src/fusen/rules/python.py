"""Labelling functions written in Python."""

import runpy
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import update_wrapper
from pathlib import Path
from typing import Any, get_args

from fusen.core import Annotation, Candidate, Document, InputError, LabelKind, Language, Span
from fusen.rules.corpus import Corpus
from fusen.rules.votes import Verdict, Votes, as_verdict
from fusen.text import Tokens, tokenize


@dataclass(frozen=True, slots=True)
class View:
    """What a relation or class rule is given. Tokens are as written, punctuation included."""

    candidate: Candidate
    tokenised: Tokens

    @classmethod
    def of(cls, text: str, x: str | None = None, y: str | None = None, language: Language = "en") -> "View":
        """A view for trying a rule out, with the first occurrences of `x` and `y` as its arguments."""
        ends = [Span(text.index(each), text.index(each) + len(each), "") if each else None for each in (x, y)]
        return cls(Candidate(Document("", text), *ends), tokenize(text, language))

    @property
    def document(self) -> Document:
        return self.candidate.document

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def tokens(self) -> list[str]:
        return self.tokenised.words.copy()

    def _span(self, argument: str) -> Span:
        if (span := {"X": self.candidate.head, "Y": self.candidate.tail}.get(argument)) is None:
            raise InputError(f"This candidate has no argument {argument}. Only a relation has X and Y.")
        return span

    def _tokens_of(self, argument: str | None) -> range:
        spans = [self._span(each) for each in argument or "XY"]
        return self.tokenised.covering(min(span.start for span in spans), max(span.end for span in spans))

    @property
    def x(self) -> str:
        return self.text[self._span("X").start : self._span("X").end]

    @property
    def y(self) -> str:
        return self.text[self._span("Y").start : self._span("Y").end]

    @property
    def between(self) -> list[str]:
        x, y = self._tokens_of("X"), self._tokens_of("Y")
        return self.tokenised.words[min(x.stop, y.stop) : max(x.start, y.start)]

    def left(self, window: int | None = None, of: str | None = None) -> list[str]:
        """The tokens before "X", "Y", or by default whichever comes first."""
        start = self._tokens_of(of).start
        return self.tokenised.words[0 if window is None else max(0, start - window) : start]

    def right(self, window: int | None = None, of: str | None = None) -> list[str]:
        """The tokens after "X", "Y", or by default whichever comes last."""
        stop = self._tokens_of(of).stop
        return self.tokenised.words[stop : None if window is None else stop + window]


def _described(error: BaseException, file: str) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"{type(error).__name__}: {error}" + (f" (line {lines[-1]})" if lines else "")


@dataclass(frozen=True, slots=True)
class SpanVotes:
    """A span rule's spans, one list per document."""

    spans: list[list[Span]]
    failures: int = 0
    first_error: str | None = None


class PythonRule:
    """A function that `rule` has named and given labels. Calling it calls the function."""

    def __init__(self, function: Callable[..., Any], name: str, kind: LabelKind, labels: tuple[str, ...]) -> None:
        update_wrapper(self, function)
        self.function, self.name, self.kind, self.labels = function, name, kind, labels

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)

    def _check_label(self, label: str) -> None:
        if label not in self.labels:
            raise InputError(f"{label!r} is not among the rule's labels. Add it to @rule(labels=[...]).")

    def verdict(self, view: View) -> Verdict | None:
        if (vote := self.function(view)) is None:
            return None
        if not isinstance(vote, str | Verdict):
            raise InputError(f"The rule returned a {type(vote).__name__}. Return a label, against(label) or None.")
        verdict = as_verdict(vote)
        self._check_label(verdict.label)
        return verdict

    def mark(self, document: Document) -> list[Span]:
        spans = tuple(self.function(document) or ())
        for span in spans:
            if not isinstance(span, Span):
                raise InputError(f"The rule gave a {type(span).__name__}. Yield Span(start, end, label).")
            self._check_label(span.label)
        Annotation(spans).check(document.text)
        return [replace(span, sources=span.sources or (self.name,)) for span in spans]

    def _try_each(self, apply: Callable[[Any], Any], items: Iterable[Any]) -> tuple[list[Any], dict[int, str]]:
        results: list[Any] = []
        errors = {}
        for position, item in enumerate(items):
            try:
                results.append(apply(item))
            except Exception as error:  # the user's code may raise anything, and the other items must go on
                results.append(None)
                errors[position] = _described(
                    error, getattr(getattr(self.function, "__code__", None), "co_filename", "")
                )
        return results, errors

    def verdicts(self, corpus: Corpus) -> tuple[list[Verdict | None], dict[int, str]]:
        """Each candidate's verdict, and by row what went wrong where the rule raised."""
        views = (View(candidate, corpus.tokens(candidate.document)) for candidate in corpus.candidates)
        return self._try_each(self.verdict, views)

    def votes(self, corpus: Corpus) -> Votes:
        """Run a relation or class rule. Where it raises, it abstains and the failure is counted."""
        verdicts, errors = self.verdicts(corpus)
        return replace(Votes.from_list(verdicts), failures=len(errors), first_error=next(iter(errors.values()), None))

    def spans(self, documents: Iterable[Document]) -> SpanVotes:
        """Run a span rule. Where it raises, it marks nothing and the failure is counted."""
        found, errors = self._try_each(self.mark, documents)
        return SpanVotes([spans or [] for spans in found], len(errors), next(iter(errors.values()), None))


def rule(
    labels: Iterable[str], kind: LabelKind = "span", name: str | None = None
) -> Callable[[Callable[..., Any]], PythonRule]:
    """Make a function a rule.

    A span rule takes a `Document` and yields spans. A relation or class rule takes a `View` and returns a label,
    `against(label)`, `reverse(label)` or None.
    """
    names = () if callable(labels) else (labels,) if isinstance(labels, str) else tuple(labels)
    if not names or kind not in get_args(LabelKind):
        raise InputError('Write @rule(labels=["A"], kind=...), where the kind is "span", "relation" or "class".')
    return lambda function: PythonRule(function, name or function.__name__, kind, names)


def load_python_rules(path: Path) -> list[PythonRule]:
    """Run a Python file and give the rules at its top level. It must be a file that the owner named."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        namespace = runpy.run_path(str(path), run_name=f"fusen_rules_{path.stem}")
    except (Exception, SystemExit) as error:
        raise InputError(f"{path.name} cannot be loaded. {_described(error, str(path))}") from None
    values = (each for value in namespace.values() for each in (value if isinstance(value, list) else [value]))
    if not (rules := list(dict.fromkeys(each for each in values if isinstance(each, PythonRule)))):
        raise InputError(f'{path.name} has no rules. Put @rule(labels=["A"]) above a function.')
    return rules
