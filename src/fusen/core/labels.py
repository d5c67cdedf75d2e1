"""What a project's spans, relations and documents can be called."""

from dataclasses import dataclass
from typing import Literal

from fusen.core import limits
from fusen.core.errors import InputError

LabelKind = Literal["span", "relation", "class"]
LABEL_KEYS = "1234567890qwetyiopdfghjklcvm"
"""The keys that the page leaves free for labels, in the order in which they are handed out."""


def check_name(name: str, what: str) -> None:
    """Refuse a name that could not be shown or stored."""
    if not name.strip():
        raise InputError(f"{what} is empty.")
    if len(name) > limits.NAME_CHARACTERS:
        raise InputError(f"{what} has {len(name):,} characters; the limit is {limits.NAME_CHARACTERS}.")


@dataclass(frozen=True, slots=True)
class Label:
    """A label. `head` and `tail` are the span labels that a relation joins; None allows any."""

    name: str
    kind: LabelKind = "span"
    description: str = ""
    key: str | None = None
    color: str | None = None
    head: str | None = None
    tail: str | None = None
    symmetric: bool = False

    def __post_init__(self) -> None:
        check_name(self.name, "a label's name")

    @classmethod
    def relation(cls, declaration: str) -> "Label":
        """Read `name`, `name:HEAD:TAIL` or either with `:symmetric` appended."""
        name, *ends = (part.strip() for part in declaration.split(":"))
        symmetric = bool(ends) and ends[-1].lower() == "symmetric"
        ends = ends[:-1] if symmetric else ends
        if len(ends) not in (0, 2):
            raise InputError(f"Write the relation {declaration!r} as name:HEAD:TAIL, like works_for:PER:ORG.")
        head, tail = ends or (None, None)
        return cls(name, "relation", head=head or None, tail=tail or None, symmetric=symmetric)
