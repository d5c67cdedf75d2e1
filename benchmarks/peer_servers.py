"""A fresh doccano or Label Studio on loopback, with SQLite and no telemetry, driven through its HTTP API.

with doccano() as server:
    project = server.span_project(["PER", "ORG"], texts)
    server.client.get(f"/v1/projects/{project}/examples", params={"confirmed": "false", "limit": 1})
"""

import io
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import zipfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
from harness import peer_python

PASSWORD = "only-for-benchmarks"


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _running(command, environment, log):
    with log.open("ab") as file:
        process = subprocess.Popen(command, env=environment, stdout=file, stderr=file, start_new_session=True)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _wait_for(client, path, process, log):
    while process.poll() is None:
        with suppress(httpx.TransportError):
            return client.get(path)
        time.sleep(0.2)
    raise RuntimeError(f"The server stopped:\n{log.read_text()[-3000:]}")


@contextmanager
def _home(python, prepare):
    """A scratch copy of an empty installation. Migrating one takes long, so that is done once and kept."""
    empty = python.parent.parent / "empty"
    with tempfile.TemporaryDirectory() as folder:
        if empty.is_dir():
            shutil.copytree(empty, folder, dirs_exist_ok=True)
        else:
            prepare(folder)
            shutil.copytree(folder, empty)
        yield Path(folder)


class Doccano:
    """`client` is signed in as the administrator."""

    def __init__(self, url, clients):
        self._url, self._clients = url, clients
        self.client = self._signed_in("admin")

    def _signed_in(self, name):
        credentials = {"username": name, "password": PASSWORD}
        token = httpx.post(f"{self._url}/v1/auth/login/", json=credentials, timeout=60).raise_for_status().json()["key"]
        headers = {"Authorization": f"Token {token}"}
        return self._clients.enter_context(httpx.Client(base_url=self._url, headers=headers, timeout=None))

    def call(self, method, path, **request):
        return self.client.request(method, f"/v1/{path}", **request).raise_for_status()

    def annotator(self, project, name):
        """A client for a new member of the project."""
        account = {"username": name, "email": f"{name}@example.com", "password1": PASSWORD, "password2": PASSWORD}
        user = self.call("POST", "users/create", json=account).json()["id"]
        role = next(each["id"] for each in self.call("GET", "roles").json() if each["name"] == "annotator")
        self.call("POST", f"projects/{project}/members", json={"user": user, "role": role})
        return self._signed_in(name)

    def project(self, kind="SequenceLabeling", **options):
        resource = "TextClassificationProject" if kind == "DocumentClassification" else f"{kind}Project"
        fields = {"name": "p", "description": "p", "project_type": kind, "resourcetype": resource, **options}
        return self.call("POST", "projects", json=fields).json()["id"]

    def span_project(self, labels, texts, **options):
        """A project with those span labels and unlabelled texts."""
        project = self.project(**options)
        for label in labels:
            self.call("POST", f"projects/{project}/span-types", json={"text": label})
        lines = "".join(json.dumps({"text": text, "label": []}) + "\n" for text in texts)
        assert self.import_(project, lines.encode()) == []
        return project

    def _finished(self, started):
        task = started.json()["task_id"]
        while not (status := self.call("GET", f"tasks/status/{task}").json())["ready"]:
            time.sleep(0.2)
        assert not status["error"], status["error"]
        return task, status["result"]

    def import_(self, project, content, task="SequenceLabeling"):
        """Upload JSON Lines as the page does, and give the errors that doccano reports."""
        upload = self.call("POST", "fp/process/", files={"filepond": ("data.jsonl", content)}).text
        job = {"format": "JSONL", "task": task, "uploadIds": [upload], "encoding": "utf_8"}
        return self._finished(self.call("POST", f"projects/{project}/upload", json=job))[1]["error"]

    def export(self, project):
        """The administrator's JSON Lines."""
        task, _ = self._finished(self.call("POST", f"projects/{project}/download", json={"format": "JSONL"}))
        packed = self.call("GET", f"projects/{project}/download", params={"taskId": task}).content
        return zipfile.ZipFile(io.BytesIO(packed)).read("admin.jsonl")


@contextmanager
def doccano(workers=None):
    """With `workers` None it has as many as `doccano webserver` starts. That binds every interface; this does not."""
    python = peer_python("doccano")
    program, [backend] = python.with_name("doccano"), python.parent.parent.glob("lib/*/site-packages/backend")

    def environment(home):
        own = {"DOCCANO_HOME": f"{home}", "DATABASE_URL": f"sqlite:///{home}/db.sqlite3", "MEDIA_ROOT": f"{home}/media"}
        return os.environ | own | {"STANDALONE": "True", "SECRET_KEY": secrets.token_hex()}

    def prepare(home):
        for command in (["init"], ["createuser", "--password", PASSWORD]):
            subprocess.run([program, *command], env=environment(home), check=True, capture_output=True)

    with _home(python, prepare) as home, ExitStack() as stack:
        address, log, variables = f"127.0.0.1:{_free_port()}", home / "log", environment(home)
        options = ["--bind", address, "--workers", str(workers or 2 * os.cpu_count() + 1), "--timeout", "600"]
        web = [python.with_name("gunicorn"), "--chdir", backend, *options, "config.wsgi"]
        stack.enter_context(_running([program, "task"], variables, log))
        server = stack.enter_context(_running(web, variables, log))
        with httpx.Client(base_url=f"http://{address}", timeout=None) as client:
            _wait_for(client, "/v1/me", server, log)
        yield Doccano(f"http://{address}", stack)


class LabelStudio:
    """`client` is signed in as the only user."""

    def __init__(self, client):
        self.client = client

    def call(self, method, path, **request):
        reply = self.client.request(method, f"/api/{path}", **request)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text[:1000]}"
        return reply

    def project(self, config):
        return self.call("POST", "projects", json={"title": secrets.token_hex(4), "label_config": config}).json()["id"]

    def import_(self, project, content, **request):
        """Upload a JSON file, and give Label Studio's counts."""
        files = {"file": ("data.json", content)}
        return self.call("POST", f"projects/{project}/import", files=files, **request).json()

    def export(self, project, **request):
        query = {"exportType": "JSON", "download_all_tasks": "true"}
        return self.call("GET", f"projects/{project}/export", params=query, **request).content


@contextmanager
def label_studio(local_backends=False):
    """With `local_backends` it may call an ML backend on loopback, which by default it refuses."""
    python = peer_python("label-studio")
    program = python.with_name("label-studio")
    quiet = dict.fromkeys(["COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"], "false")
    quiet |= dict.fromkeys(["SENTRY_DSN", "FRONTEND_SENTRY_DSN", "TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"], "")
    local = dict.fromkeys(["ML_BLOCK_LOCAL_IP", "SSRF_PROTECTION_ENABLED"] * local_backends, "false")

    def environment(home):
        return os.environ | quiet | local | {"LABEL_STUDIO_BASE_DATA_DIR": f"{home}", "XDG_CONFIG_HOME": f"{home}"}

    def prepare(home):
        user = ["--username", "admin@example.com", "--password", PASSWORD, "--user-token", PASSWORD]
        command = [program, "init", *user, "--enable-legacy-api-token"]
        subprocess.run(command, env=environment(home), check=True, capture_output=True)

    with _home(python, prepare) as home:
        port, headers = _free_port(), {"Authorization": f"Token {PASSWORD}"}
        command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
        with (
            _running(command, environment(home), home / "log") as server,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=None) as client,
        ):
            _wait_for(client, "/health", server, home / "log")
            yield LabelStudio(client)
