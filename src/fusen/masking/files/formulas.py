"""Which formulas can stay in a masked workbook."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

_REFERENCE = re.compile(r"(?:(?P<sheet>.+)!)?(?:\$?[A-Z]{1,3}\$?\d+|\$?(?:[A-Z]{1,3}|\d+)(?=:))(?::[$A-Z\d]+)?")
_AGGREGATE = re.compile(r"(?:SUM|AVERAGE|COUNT|ROUND|MEDIAN|STDEV|PRODUCT)[A-Z.]*\(")


@dataclass(frozen=True, slots=True)
class Formula:
    """`constants` are the texts and numbers written in it, which have to be checked.

    It is `portable` if it refers only to cells, in sheets that keep their names. It `computes` if its result is a new
    number, where any other may be the copy of a cell that gets masked.
    """

    constants: list[str]
    portable: bool
    computes: bool

    @classmethod
    def read(cls, text: str, sheets: Collection[str]) -> "Formula":
        try:
            tokens = Tokenizer(f"={text}").items
        except (TokenizerError, IndexError):
            return cls([], False, False)
        operands = [token for token in tokens if token.type == Token.OPERAND]
        constants = [token.value[1:-1].replace('""', '"') for token in operands if token.subtype == Token.TEXT]
        constants += [token.value for token in operands if token.subtype == Token.NUMBER and token.value.isdigit()]
        references = [_REFERENCE.fullmatch(token.value) for token in operands if token.subtype == Token.RANGE]
        portable = all(each and (not each["sheet"] or _unquoted(each["sheet"]) in sheets) for each in references)
        # A function's token holds any reference that a range runs from, as in Ada!A1:INDEX(.
        portable &= not any("!" in token.value for token in tokens if token.type == Token.FUNC)
        computes = any(
            token.value in "+-*/" if token.type == Token.OP_IN else _AGGREGATE.fullmatch(token.value)
            for token in tokens
        )
        return cls(constants, portable, computes)


def _unquoted(sheet: str) -> str:
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
