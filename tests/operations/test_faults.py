import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from crashes import acknowledged, at_work, kill_while_answering, lost_and_doubled
from support import eventually, fusen, marked, serving, spans_only

from fusen import Annotation, FusenError, Project
from fusen.store import database


def killed(code, *arguments):
    """Run Python in which `die` is `kill -9`, and see that it did."""
    prelude = "import os, sys, fusen\ndie = lambda *_: os.kill(os.getpid(), 9)\n"
    done = subprocess.run([sys.executable, "-c", prelude + code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


def more_answers(client, team, count=6):
    before = acknowledged(team)
    at_work(team, client.base_url, lambda: eventually(lambda: acknowledged(team) >= before + count))


def test_kills_while_saving_lose_nothing_and_store_nothing_twice(project, team):
    kill_while_answering(project, team, kills=2)
    assert acknowledged(team) >= 2 and lost_and_doubled(project, team) == (0, 0)


@pytest.mark.on_both_databases
def test_a_killed_import_leaves_nothing(project):
    project.import_([marked("Ada wrote", PER=["Ada"])])
    texts = "(f'text {number}' if number < 9000 else die() for number in range(9001))"
    killed(f"fusen.Project(sys.argv[1]).import_({texts})", project.folder)
    assert project.import_(["text 1"]).documents == 1
    assert [len(project.search(words)) for words in ("", "text", "Ada")] == [2, 1, 1]


def test_a_training_killed_as_it_writes_leaves_the_previous_model(project):
    project.import_(spans_only("en", slice(20)))
    project.train()
    at_description = (
        "sys.addaudithook(lambda event, on: event == 'os.rename' and str(on[1]).endswith('model.json') and die())"
    )
    killed(f"{at_description}\nfusen.Project(sys.argv[1]).train()", project.folder)
    with Project(project.folder) as reopened:
        assert reopened.model()[0] == 1
        assert reopened.train().version == 2


@pytest.mark.on_both_databases
def test_a_killed_migration_changes_nothing_and_a_finished_one_stops_older_servers(project, tmp_path, monkeypatch):
    project.import_([marked("Ada wrote", PER=["Ada"])])
    before = list(project.records(votes=True))
    later = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    newest = max(path.name[:4] for path in (later / "versions").glob("[0-9]*.py"))
    (later / "versions" / "9000_later.py").write_text(
        f"import os\nfrom alembic import op\nrevision, down_revision = '9000', '{newest}'\n"
        "def upgrade():\n    op.execute('ALTER TABLE comments RENAME TO notes')\n    op.execute('DELETE FROM spans')\n"
        f"    os.getpid() == {os.getpid()} or os.kill(os.getpid(), 9)\n"
    )
    later_fusen = "import pathlib, fusen.store.database as it\nit.MIGRATIONS = pathlib.Path(sys.argv[2])"
    killed(f"{later_fusen}\nfusen.Project(sys.argv[1])", project.folder, later)
    with Project(project.folder) as reopened:
        assert list(reopened.records(votes=True)) == before
    monkeypatch.setattr(database, "MIGRATIONS", later)
    Project(project.folder).close()
    with pytest.raises(FusenError, match="newer Fusen"):
        project.import_(["more"])


@pytest.mark.parametrize("newer", ["database", "settings"])
def test_a_newer_project_is_refused_untouched(project, newer):
    project.close()
    if newer == "database":
        with closing(sqlite3.connect(project.folder / "fusen.db")) as connection, connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
    else:
        (project.folder / "fusen.toml").write_text('format = 99\nlanguage = "en"\nnovelty = 1\n')
    before = {path.name: path.read_bytes() for path in project.folder.iterdir()}
    assert "newer Fusen" in fusen("serve", project.folder, "--port", "0").stderr
    assert {path.name: path.read_bytes() for path in project.folder.iterdir()} == before


def test_a_full_disk_refuses_answers_until_there_is_room(project, team):
    with serving("serve", project.folder) as client:
        more_answers(client, team)
        task = client.post("/api/next").json()
        _, most = resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (1, most))
        reply = client.post("/api/answer", json={"id": task["id"], "spans": []})
        assert reply.status_code == 503 and "database failed" in reply.json()["detail"]
        assert client.get("/api/export").status_code in (200, 503)
        resource.prlimit(client.process.pid, resource.RLIMIT_FSIZE, (most, most))
        assert client.post("/api/answer", json={"id": task["id"], "spans": []}).json()["revision"] == 1
        more_answers(client, team)
    assert lost_and_doubled(project, team) == (0, 0)


@pytest.mark.parametrize("db", ["postgresql"], indirect=True)
def test_the_server_and_its_trainer_outlast_a_database_crash(project, team, postgres):
    with serving("serve", project.folder) as client:
        more_answers(client, team)
        try:
            at_work(team, client.base_url, postgres.crash)
            assert [client.get(path).status_code for path in ("/api/health", "/api/ready")] == [200, 503]
            reply = client.post("/api/next")
            assert reply.status_code == 503 and "s3cret" not in reply.text
        finally:
            postgres.start()
        assert client.get("/api/ready").status_code == 200
        more_answers(client, team)
        eventually(lambda: (now := project.status())["model"] and now["model"]["answered"] == now["answered"])
    assert lost_and_doubled(project, team) == (0, 0)


def test_a_retried_skip_is_stored_once(project):
    project.import_([{"id": "a", "text": "Ada"}])
    assert [project.skip("a"), project.skip("a"), project.answer("a", Annotation(spans=()))] == [1, 1, 2]


def test_a_damaged_model_and_cache_are_made_again_by_the_server(new_project, encoder):
    project = new_project(encoder=None, spans=["PER"])
    project.import_([marked("Ada wrote", PER=["Ada"]), "Ada sang"])
    project.train()
    for path in [*project.folder.glob("models/*/weights.safetensors"), *project.folder.glob("cache/vectors/*")]:
        data = bytearray(path.read_bytes())
        data[-1] ^= 1
        path.write_bytes(data)
    with serving("serve", project.folder) as client:
        assert client.post("/api/next").json()["text"] == "Ada sang"
        reply = eventually(
            lambda: (each := client.post("/api/predict", json={"texts": ["Ada wrote"]})).is_success and each
        )
    assert reply.json()["model"] == 2 and len(reply.json()["documents"][0]["spans"]) == 1


class CuttingHub(BaseHTTPRequestHandler):
    """Lists a model's files, and breaks off every download halfway."""

    def do_HEAD(self):
        self.send_response(200)
        for name, value in {
            "X-Repo-Commit": "0" * 40,
            "ETag": f'"{sha1(self.path.encode()).hexdigest()}"',
            "Content-Length": "2000",
        }.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        if "/resolve/" in self.path:
            self.server.cut += 1
            self.do_HEAD()
            self.wfile.write(b"{" * 1000)
            return
        files = ["config.json", "model.safetensors", "tokenizer.json"]
        tree = [{"type": "file", "path": name, "size": 2000, "oid": name} for name in files]
        about = {"id": "cut/off", "sha": "0" * 40, "siblings": [{"rfilename": name} for name in files]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(tree if "/tree/" in self.path else about).encode())

    def log_message(self, *_):
        pass


def test_a_cut_off_download_is_named_and_never_taken_for_a_model(new_project, tmp_path):
    project = new_project(encoder="cut/off")
    project.import_([marked("Ada wrote", PER=["Ada"])])
    with ThreadingHTTPServer(("127.0.0.1", 0), CuttingHub) as hub:
        hub.cut = 0
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        own = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "FUSEN_CACHE": str(tmp_path / "cache"),
        }
        done = fusen("train", project.folder, env=os.environ | own | {"NO_PROXY": "127.0.0.1"})
        hub.shutdown()
    assert done.returncode == 0 and "cut/off is not available" in done.stdout
    assert hub.cut, done.stdout
    assert [path for path in (tmp_path / "cache" / "encoders").iterdir() if path.is_dir()] == []
