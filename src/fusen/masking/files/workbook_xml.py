"""The XML inside an xlsx file."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, iterparse, tostring

from openpyxl.xml.constants import SHEET_MAIN_NS

NAMESPACE = f"{{{SHEET_MAIN_NS}}}"
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_TO_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def name_of(element: Element) -> str:
    return element.tag.removeprefix(NAMESPACE)


def children(source: IO[bytes], inside: str = "") -> Iterator[Element]:
    """Each child of the root, and before the one called `inside`, each of its own. None is kept in memory."""
    open_elements: list[Element] = []
    for event, element in iterparse(source, ("start", "end")):
        if event == "start":
            open_elements.append(element)
            continue
        open_elements.pop()
        if len(open_elements) == 1 or (len(open_elements) == 2 and name_of(open_elements[1]) == inside):
            open_elements[-1].remove(element)
            yield element


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)


def string_of(element: Element) -> str:
    """A string's text, without the phonetic guide that Japanese Excel keeps of what was typed."""
    runs = [*element.iterfind(f"{NAMESPACE}t"), *element.iterfind(f"{NAMESPACE}r/{NAMESPACE}t")]
    return unescaped("".join(run.text or "" for run in runs))


def bare(element: Element) -> Element:
    """A copy with the attributes and children of the format itself, and without text or any extension."""
    copy = Element(name_of(element), {key: value for key, value in element.items() if not key.startswith("{")})
    copy.extend(bare(child) for child in element if child.tag.startswith(NAMESPACE) and name_of(child) != "extLst")
    return copy


def serialised(element: Element) -> bytes:
    return tostring(element, "unicode").encode()
