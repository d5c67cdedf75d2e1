"""Things that propose labels."""

from fusen.sources.protocol import Finding, Source, SourceContext, SourceUnavailableError, Term

__all__ = ["Finding", "Source", "SourceContext", "SourceUnavailableError", "Term"]
