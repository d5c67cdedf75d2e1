import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from support import TOKEN, fusen, serving

from fusen.web.pages import PAGES

PASSWORD = "correct horse"
LADDER = [None, "predict", "annotator", "reviewer", "owner"]
# Whatever is not listed is the owner's alone, so a new route fails here until someone decides who may call it.
LEAST = {
    None: "GET /api/health, GET /api/ready, POST /api/session, POST /api/join",
    "predict": "POST /api/predict, POST /api/mask, GET /api/label-studio/health, POST /api/label-studio/setup, "
    "POST /api/label-studio/predict, POST /api/label-studio/webhook",
    "annotator": "GET /, POST /api/next, POST /api/answer, POST /api/skip, GET /api/document, GET /api/status, "
    "POST /api/comments, POST /api/explain, POST /api/mask/preview, DELETE /api/session",
    "reviewer": "GET /documents, GET /rules, GET /review, GET /team, GET /progress, GET /api/documents, "
    "GET /api/progress, GET /api/jobs/{job}, POST /api/jobs/{job}, GET /api/cross-evaluation.svg, GET /api/team, "
    "GET /api/agreement.svg, GET /api/assignment, GET /api/review, POST /api/review, GET /api/review/queue, "
    "POST /api/review/undo, GET /api/rules, PUT /api/rules, DELETE /api/rules, POST /api/rules/preview, "
    "GET /api/rules/examples, GET /api/rules/terms, PUT /api/word-lists, GET /api/metadata, GET /concordance, "
    "GET /api/concordance/recurring, GET /api/concordance, POST /api/concordance",
}


@pytest.fixture
def client(project):
    with serving("serve", project.folder, "--allow-host", "fusen.example") as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_every_route_checks_its_role(project, client):
    tokens = {None: "none", "predict": project.users.token(predict_only=True), "owner": TOKEN}
    for role in ("annotator", "reviewer"):
        project.users.add(f"a {role}", role)
        tokens[role] = project.users.token(f"a {role}")
    least = {route: role for role, routes in LEAST.items() for route in routes.split(", ")}
    paths = client.get("/openapi.json").json()["paths"]
    routes = [f"{method.upper()} {path}" for path in paths for method in paths[path]] + [
        f"GET {path}" for path in PAGES
    ]
    assert set(least) <= set(routes)
    for route in routes:
        method, path = route.format(job="label_errors").split()
        for role, token in tokens.items():
            status = client.request(method, path, headers=bearer(token)).status_code
            allowed = LADDER.index(role) >= LADDER.index(least.get(route, "owner"))
            assert (status not in (303, 401, 403)) == allowed and status < 500, (route, role, status)


def test_an_invitation_works_once_and_a_session_needs_its_csrf_token(project, client):
    invitation = re.search(r"token=(\S+)", fusen("user", "add", project.folder, "Ａda").stdout)[1]
    assert client.post("/api/next", headers=bearer(invitation)).status_code == 401
    with httpx.Client(base_url=client.base_url) as browser:
        assert browser.post("/api/join", json={"token": invitation, "password": "short"}).status_code == 422
        assert browser.post("/api/join", json={"token": invitation, "password": PASSWORD}).status_code == 204
        assert browser.post("/api/join", json={"token": invitation, "password": "another password"}).status_code == 401
        assert browser.post("/api/next").status_code == 403
        csrf = {"X-CSRF-Token": re.search(r'"csrf": "(\w+)"', browser.get("/").text)[1]}
        assert browser.post("/api/next", headers=csrf).status_code == 204
        [session] = browser.cookies.values()
        browser.delete("/api/session", headers=csrf)
        assert client.get("/api/status", headers=bearer(session)).status_code == 401
    behind_proxy = {"Host": "fusen.example", "Origin": "https://fusen.example", "X-Forwarded-Proto": "https"}
    reply = client.post("/api/session", json={"name": "ada", "password": PASSWORD}, headers=behind_proxy)
    assert {"Secure", "HttpOnly"} <= set(reply.headers["set-cookie"].split("; "))
    stored = b"".join(path.read_bytes() for path in project.folder.glob("fusen.db*"))
    assert b"$argon2id$" in stored and PASSWORD.encode() not in stored and session.encode() not in stored


def test_sign_in_attempts_are_limited(project, client):
    project.users.join(project.users.add("ada"), PASSWORD)
    passwords = ["wrong"] * 5 + [PASSWORD]
    statuses = [client.post("/api/session", json={"name": "ada", "password": each}).status_code for each in passwords]
    assert statuses == [401] * 5 + [429]


def test_tokens_end_when_revoked_or_when_their_user_is_removed(project, client):
    project.users.add("ada")
    first, second = fusen("user", "token", project.folder, "ada").stdout.strip(), project.users.token("ada")
    project.users.revoke(project.users.all()[1]["tokens"][0]["id"])
    assert [client.get("/api/status", headers=bearer(each)).status_code for each in (first, second)] == [401, 200]
    project.users.remove("ada")
    assert client.get("/api/status", headers=bearer(second)).status_code == 401


def test_the_web_loads_no_python_and_reads_no_file(client, tmp_path):
    (path := tmp_path / "rules.py").write_text("")
    for kind in ("rules", "dictionary", "model"):
        assert client.post("/api/sources", json={"kind": kind, "what": str(path)}).status_code == 422


def test_concurrent_clients_lose_no_answer_and_over_assign_nothing(project, client):
    project.import_(f"text {number}" for number in range(100))
    project.assign(answers=3)

    def work(name):
        project.users.add(name)
        headers, done = bearer(project.users.token(name)), []
        reply = client.post("/api/next", headers=headers)
        task = reply.json() if reply.content else None
        while task:
            done.append((task["id"], name))
            task = client.post("/api/answer", json={"id": task["id"], "spans": []}, headers=headers).json()["next"]
        return done

    with ThreadPoolExecutor(10) as pool:
        sent = [pair for done in pool.map(work, map("user {}".format, range(10))) for pair in done]
    assert sorted(sent) == sorted((record.document.id, record.worker) for record in project.records(votes=True))
    assert len(set(sent)) == 300 and all(sum(id == each for each, _ in sent) == 3 for id, _ in sent)
