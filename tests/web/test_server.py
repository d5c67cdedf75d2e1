import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from support import eventually, marked, serving, spans_only, trainer_of

from fusen.core import limits
from fusen.web import languages


@pytest.fixture
def client(project):
    with serving("serve", project.folder) as client:
        yield client


def test_only_the_token_from_our_own_host_and_origin_gets_in(client):
    assert client.base_url.host == "127.0.0.1"
    assert client.post("/api/next", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert client.post("/api/next", headers={"Host": "other.example"}).status_code == 403
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        assert client.post("/api/next", headers={"Origin": origin}).status_code == 403
    with httpx.Client(base_url=client.base_url, follow_redirects=True) as browser:
        assert browser.get("/api/health").json() == {"status": "ok"}
        assert browser.get("/").status_code == browser.get("/login?token=é").status_code == 401
        page = browser.get(client.link)
        assert (page.status_code, page.url.query) == (200, b"")
        assert "default-src 'self'" in page.headers["content-security-policy"]
    assert {"/api/predict", "/api/next", "/api/answer"} <= set(client.get("/openapi.json").json()["paths"])


def test_answers_retrain_the_model_behind_predict(client):
    assert client.post("/api/predict", json={"texts": ["x"]}).status_code == 409
    assert client.post("/api/next").status_code == 204
    assert client.post("/api/import?name=a.txt", content="Ada wrote\nAda sang\nAda left\n").json()["documents"] == 3
    task = client.post("/api/next").json()
    while task:
        answer = {"id": task["id"], "spans": marked(task["text"], PER=["Ada"])["spans"]}
        task = client.post("/api/answer", json=answer).json()["next"]
    eventually(lambda: (client.get("/api/status").json()["model"] or {}).get("documents") == 3)
    [record] = client.post("/api/predict", json={"texts": ["Ada slept"]}).json()["documents"]
    assert [(span["start"], span["end"], span["label"]) for span in record["spans"]] == [(0, 3, "PER")]
    assert client.get("/api/export").text.count('"PER"') == 3


def test_requests_are_answered_while_models_are_swapped(project, client):
    records = spans_only("en")
    project.import_(records[:20])
    eventually(lambda: client.get("/api/status").json()["model"])

    def keep_asking():
        versions = [0]
        while versions[-1] < 5:
            versions.append(client.post("/api/predict", json={"texts": ["Paris"]}).raise_for_status().json()["model"])
            client.post("/api/next").raise_for_status()
        return versions

    project.import_(["one to ask"])
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        for count in range(40, 120, 20):
            project.import_(records[:count])
            eventually(lambda count=count: project.status()["model"]["documents"] == count)
        assert asking.result(60) == sorted(asking.result())


def test_a_dead_trainer_is_restarted_and_none_outlives_the_server(project, client):
    first = eventually(lambda: trainer_of(client))
    os.kill(first, signal.SIGKILL)
    project.import_(spans_only("en", slice(5)))
    eventually(lambda: client.get("/api/status").json()["model"])
    second = trainer_of(client)
    client.process.kill()
    eventually(lambda: not (path := Path(f"/proc/{second}/cmdline")).exists() or not path.read_bytes())


def test_bad_requests_get_a_plain_message(project, client):
    project.import_([{"id": "a", "text": "Ada"}])
    past_the_end = {"id": "a", "spans": [{"start": 0, "end": 9, "label": "PER"}]}
    for status, message, reply in [
        (422, "ends after the text", client.post("/api/answer", json=past_the_end)),
        (404, "no document", client.post("/api/answer", json={"id": "b", "spans": []})),
        (422, "texts", client.post("/api/predict", json={"texts": "one"})),
        (422, "a.jsonl, line 1", client.post("/api/import?name=a.jsonl", content="{")),
        (422, "no format", client.get("/api/export?format=pdf")),
        (413, "at most", client.post("/api/predict", json={"texts": ["x" * limits.REQUEST_BYTES]})),
    ]:
        assert reply.status_code == status and message in reply.json()["detail"]


@pytest.mark.parametrize("language", ["ja", "zh"])
def test_every_message_is_translated_with_its_placeholders(language):
    web = languages.LOCALE.parent
    code = "".join(path.read_text() for path in [*web.glob("templates/*.html"), *web.glob("static/**/*.js")])
    used = {double or single for double, single in re.findall(r"""\b_\((?:"([^"]+)"|'([^']+)')""", code)}
    assert set(languages.messages(language)) == used
    for message, translation in languages.messages(language).items():
        assert set(re.findall(r"\{\w+\}", message)) == set(re.findall(r"\{\w+\}", translation))
