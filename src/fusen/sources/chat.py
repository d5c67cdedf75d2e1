"""Asking a server that speaks OpenAI's chat-completions protocol, with retries and a cache."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic_core import to_json
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from fusen.core import FusenError, InputError
from fusen.core.files import replacing
from fusen.sources.protocol import SourceUnavailableError

KEY_VARIABLE = "FUSEN_LLM_KEY"
_ATTEMPTS = 4


class RefusedError(FusenError):
    """The server will not answer this one request, for example because it is too long."""


class _BusyError(SourceUnavailableError):
    """Worth another try."""


class Chat:
    def __init__(self, url: str, model: str | None, cache: Path | None) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query:
            raise InputError(f"Give the server's address like http://127.0.0.1:8080/v1, and any key in {KEY_VARIABLE}.")
        self._url = url.rstrip("/").removesuffix("/chat/completions") + ("" if parts.path.strip("/") else "/v1")
        self._model, self._cache = model, cache
        self._constrain = True
        key = os.environ.get(KEY_VARIABLE)
        self._client = httpx.Client(
            headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=httpx.Timeout(300, connect=10),
            # Text for a server on this machine must not leave it through a proxy.
            trust_env=parts.hostname not in ("localhost", "127.0.0.1", "::1"),
        )

    def ask(self, messages: list[dict[str, str]], schema: dict[str, Any], most_tokens: int) -> str:
        body: dict[str, Any] = {"messages": messages, "temperature": 0, "max_tokens": most_tokens}
        body |= {"model": self._model} if self._model else {}
        path = self._cache and self._cache / sha256(to_json([self._url, body, schema])).hexdigest()
        if path and path.is_file():
            return path.read_text("utf-8")
        reply = None
        if self._constrain:
            shape = {"type": "json_schema", "json_schema": {"name": "labels", "schema": schema, "strict": True}}
            with suppress(RefusedError):  # not every server can hold a reply to a schema
                reply = self._post(body | {"response_format": shape})
        if reply is None:
            reply, self._constrain = self._post(body), False
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as temporary:
                temporary.write_text(reply, "utf-8")
        return reply

    @retry(
        retry=retry_if_exception_type(_BusyError),
        stop=stop_after_attempt(_ATTEMPTS),
        wait=wait_exponential(0.5),
        reraise=True,
    )
    def _post(self, body: dict[str, Any]) -> str:
        try:
            response = self._client.post(f"{self._url}/chat/completions", content=to_json(body))
        except httpx.TransportError as error:
            raise _BusyError(f"{self._url} cannot be reached ({error}).") from None
        problem = f"{self._url} answered {response.status_code} {response.reason_phrase}."
        if response.status_code in (408, 429) or response.is_server_error:
            raise _BusyError(problem)
        if response.status_code in (400, 413, 422):
            raise RefusedError(f"{problem} Check --model, and that the text fits the model's context.")
        try:
            return str(response.raise_for_status().json()["choices"][0]["message"]["content"] or "")
        except (httpx.HTTPStatusError, ValueError, LookupError, TypeError):
            raise SourceUnavailableError(
                f"{problem} That is no chat completion. Check the address, --model and {KEY_VARIABLE}."
            ) from None
