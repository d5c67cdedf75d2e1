"""What to mask, and how."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from fusen.core import InputError, Language
from fusen.core.languages import check_language
from fusen.masking.finding.kinds import checked_kinds

Method = Literal["tag", "pseudonym", "surrogate", "hash", "reversible"]
METHODS: tuple[Method, ...] = get_args(Method)
KEYED: tuple[Method, ...] = ("hash", "reversible")


def checked_method(name: str) -> Method:
    for method in METHODS:
        if method == name.strip().lower():
            return method
    raise InputError(f"There is no way of replacing called {name!r}. Use one of: {', '.join(METHODS)}.")


@dataclass(frozen=True, slots=True)
class MaskSettings:
    """With a key, this describes a masker completely. `kinds` of None means all.

    Terms in `allow` stay, and those in `deny` are always masked.
    """

    language: Language
    method: Method = "tag"
    kinds: tuple[str, ...] | None = None
    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        checked_method(self.method)
        if not checked_kinds(self.kinds):
            raise InputError("Name at least one kind of personal data.")

    @classmethod
    def of(
        cls,
        lang: str,
        method: str = "tag",
        kinds: Iterable[str] | None = None,
        allow: Iterable[str] = (),
        deny: Iterable[str] = (),
    ) -> "MaskSettings":
        """From what users type."""
        chosen = None if kinds is None else tuple(sorted(checked_kinds(_listed(kinds))))
        return cls(check_language(lang), checked_method(method), chosen, _listed(allow), _listed(deny))


def _listed(terms: Iterable[str]) -> tuple[str, ...]:
    """A lone string is one term, not a list of its letters."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, [terms] if isinstance(terms, str) else terms))))
