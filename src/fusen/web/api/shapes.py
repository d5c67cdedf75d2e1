"""Replies that several routes share."""

from typing import Any

from fastapi import Response
from pydantic_core import to_json


class Json(Response):
    """Returned directly, it skips FastAPI's second pass over a reply that is already plain data."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return to_json(content, inf_nan_mode="null")


class Svg(Response):
    media_type = "image/svg+xml"
