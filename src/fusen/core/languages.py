"""The language that a user names."""

from fusen.core.errors import InputError
from fusen.core.values import LANGUAGES, Language


def check_language(language: str) -> Language:
    for known in LANGUAGES:
        if known == language.strip().lower():
            return known
    raise InputError(f"Fusen does not know the language {language!r}. Use one of: {', '.join(LANGUAGES)}.")
