"""The public API, which joins the algorithms to the store."""

from fusen.project.project import Project

__all__ = ["Project"]
