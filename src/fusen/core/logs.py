"""Reporting a failure that nobody foresaw, without the text that was being worked on."""

import logging
import sys
import traceback
from typing import Any

from fusen.core.errors import FusenError


def described(error: BaseException) -> str:
    """Where it happened, and its kind. Another library's message may quote a document, so only ours are given."""
    message = f": {error}" if isinstance(error, FusenError | OSError) else ""
    return "".join(traceback.format_tb(error.__traceback__)) + type(error).__qualname__ + message


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return described(ei[1])


def log_without_text() -> None:
    """For the processes that run unattended, whose output ends up in log files."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    sys.excepthook = lambda *failure: logging.getLogger("fusen").critical("Stopped.", exc_info=failure)
