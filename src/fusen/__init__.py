"""Fusen turns raw text into labelled data and a served extractor."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fusen.core import Annotation, Document, FusenError, Label, Record, Relation, Span

if TYPE_CHECKING:
    from fusen.consensus.classes import LabelModel
    from fusen.integrations.extractor import load
    from fusen.masking import mask
    from fusen.project import Project
    from fusen.project.frames import to_pandas
    from fusen.project.simulating import simulate
    from fusen.rules import against, rule

__all__ = [
    "Annotation",
    "Document",
    "FusenError",
    "Label",
    "LabelModel",
    "Project",
    "Record",
    "Relation",
    "Span",
    "against",
    "load",
    "mask",
    "rule",
    "simulate",
    "to_pandas",
]

# Loaded on first use, so that `fusen --help` does not wait for NumPy and SQLAlchemy.
_LAZY = {
    "Project": "fusen.project",
    "LabelModel": "fusen.consensus.classes",
    "against": "fusen.rules",
    "load": "fusen.integrations.extractor",
    "mask": "fusen.masking",
    "simulate": "fusen.project.simulating",
    "to_pandas": "fusen.project.frames",
    "rule": "fusen.rules",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'fusen' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
