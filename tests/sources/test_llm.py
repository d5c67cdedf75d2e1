import json
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from support import eventually, found, marked

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def scripted_server(reply):
    """`reply` maps a request's body to a status and the assistant's words."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            status, content = reply(requests[-1], len(requests))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_quotes_are_aligned_inventions_dropped_failures_retried_and_replies_cached(project):
    project.scheme.guidelines = "Mark whole names."
    project.import_(["🎉 ADA met Ada in Adana", "prose"])
    project.import_([marked("Ada met Bo", PER=["Ada", "Bo"])])
    project.import_([marked("Ada met Secret", PER=["Secret"])], gold=True)
    quotes = [{"quote": "Ada", "label": "per"}, {"quote": "Zed", "label": "PER"}, {"quote": "met", "label": "VERB"}]

    def reply(request, number):
        if number == 1 or "response_format" in request:
            return (503 if number == 1 else 400), ""
        return 200, "Sorry!" if request["messages"][-1][
            "content"
        ] == "prose" else f"Sure:\n```json\n{json.dumps({'spans': quotes})}\n```"

    with scripted_server(reply) as (url, requests):
        project.sources.add("llm", url)
        [applied] = project.apply()
        count = len(requests)
        project.apply(again=True)
    assert found(next(project.records(votes=True))) == [("ADA", "PER"), ("Ada", "PER")]
    assert (applied.failures, applied.dropped, len(requests)) == (1, 6, count)
    first = next(each["messages"] for each in requests if "Adana" in each["messages"][-1]["content"])
    assert "Mark whole names." in first[0]["content"]
    assert [each["content"] for each in first[1:-1:2]] == ["Ada met Bo"]


def test_a_server_that_refuses_stops_the_source_and_loses_nothing(project):
    project.import_(["one"])
    with scripted_server(lambda *_: (401, "")) as (url, _):
        project.sources.add("llm", url)
        [applied] = project.apply()
    assert "FUSEN_LLM_KEY" in applied.error and project.stats().sources[0].pending == 1


def test_against_a_real_server(new_project):
    pytest.importorskip("openai", reason="transformers[serving] is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        MODEL,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    project = new_project(spans=["LOC"])
    cities = ["Paris", "Rome", "Oslo", "Lima"]
    project.import_([marked(f"I live in {city}.", LOC=[city]) for city in cities])

    def is_up():
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

    with subprocess.Popen([*command, "--dtype", "float32"]) as server:
        try:
            eventually(is_up, 240)
            project.sources.add("llm", f"http://127.0.0.1:{port}/v1", options={"model": MODEL})
            [applied] = project.apply()
        finally:
            server.terminate()
    assert (applied.error, applied.documents) == (None, 4)
    assert project.stats().sources[0].scores["tp"] >= 2
