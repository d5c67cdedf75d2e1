"""The interface's translations."""

from functools import cache
from pathlib import Path

from babel.messages.pofile import read_po
from starlette.requests import Request

from fusen.core import Language

NAMES: dict[Language, str] = {"en": "English", "ja": "日本語", "zh": "中文"}
LOCALE = Path(__file__).parent / "locale"


@cache
def messages(language: str) -> dict[str, str]:
    """Each part of the interface has its catalogues in a folder of its own."""
    found: dict[str, str] = {}
    for path in sorted(LOCALE.glob(f"*/{language}.po")):
        with path.open("rb") as file:
            found |= {str(message.id): str(message.string) for message in read_po(file) if message.id}
    return found


def language_of(request: Request) -> Language:
    """The language chosen in the page, else the first that the browser asks for."""
    asked = [part.strip()[:2].lower() for part in request.headers.get("accept-language", "").split(",")]
    return next(
        (known for code in (request.cookies.get("fusen-language"), *asked) for known in NAMES if known == code), "en"
    )
