"""What a source is, and how one is built from its stored description."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, Protocol

from fusen.core import Annotation, FusenError, InputError, Label, Language, Record
from fusen.text.pairs import Pairing

ENTRY_POINTS = "fusen.sources"


class SourceUnavailableError(FusenError):
    """A source cannot work at all just now. Applying stops for it, and resumes there next time."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A source's result on one document: `dropped` counts what it had to discard, and `error` says why it failed."""

    annotation: Annotation = Annotation()
    dropped: int = 0
    error: str | None = None


class Source(Protocol):
    """Anything that votes. It may also have `votes_on`, the kinds of label that it gives (by default spans)."""

    def annotate(self, records: Sequence[Record]) -> Iterable[Annotation | Finding]:
        """One result per record, in order. A record's annotation holds the spans that its document has so far."""


@dataclass(frozen=True, slots=True)
class Term:
    """A dictionary's entry; the empty label leaves the type open. `only_in` is the one document that it came from."""

    text: str
    label: str
    only_in: str | None = None


@dataclass(frozen=True)
class SourceContext:
    """What a factory gets: the source's `what` and `options`, and what it may want to know of the project."""

    what: str
    language: Language
    options: Mapping[str, Any] = field(default_factory=dict)
    labels: Sequence[Label] = ()
    pairing: Pairing = Pairing(())
    guidelines: str = ""
    cache: Path | None = None
    terms: Callable[[], Iterable[Term]] = list
    examples: Callable[[], Sequence[Record]] = list


def source_kinds() -> list[str]:
    return sorted(entry_points(group=ENTRY_POINTS).names)


def build_source(kind: str, context: SourceContext) -> Source:
    """Call the factory that a package has registered for this kind. Fusen's own register like any other."""
    for entry in entry_points(group=ENTRY_POINTS, name=kind):
        source: Source = entry.load()(context)
        return source
    raise InputError(f"There is no kind of source called {kind!r}. The kinds are: {', '.join(source_kinds())}.")


def run_source(source: Source, records: Sequence[Record]) -> list[Finding]:
    """A checked finding per record. Where the source raises, halving the batch finds the documents to blame."""
    try:
        results = list(source.annotate(records))
        findings = [each if isinstance(each, Finding) else Finding(each) for each in results]
        for finding, record in zip(findings, records, strict=True):
            finding.annotation.check(record.document.text)
        return findings
    except SourceUnavailableError:
        raise
    except Exception as error:  # a plug-in or a pipeline may raise anything, and the other documents must go on
        if len(records) == 1:
            return [Finding(error=f"{type(error).__name__}: {error}"[:500])]
    half = len(records) // 2
    return run_source(source, records[:half]) + run_source(source, records[half:])
