"""Errors that users can act on. Messages give the cause and the way out, never a document's text."""

from collections.abc import Iterator
from contextlib import contextmanager


class FusenError(Exception):
    """A failure with a plain message, shown alike by the CLI and the HTTP API."""


class InputError(FusenError):
    """A file, record or argument that cannot be used."""


class NotFoundError(FusenError):
    """A project, document, label or model that does not exist."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place, such as "notes.jsonl, line 14", before any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None
