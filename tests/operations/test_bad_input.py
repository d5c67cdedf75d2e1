import gzip
import json
import resource
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import eventually, marked, serving

from fusen.core import limits

MEMORY, SECONDS = 3 * 2**30, 60


def capped(*arguments):
    """Run a command with little memory and processor time."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))

    command = [sys.executable, "-m", "fusen", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)


def record(**fields):
    return json.dumps({"text": "a"} | fields).encode()


def nested(depth):
    return b'{"text": "a", "meta": {"k": ' + b"[" * depth + b"]" * depth + b"}}"


def labels(count):
    return b"\n".join(record(id=str(at), label=f"c{at}") for at in range(count))


def test_input_at_each_limit_is_read(project, tmp_path):
    longest = record(id="x" * limits.NAME_CHARACTERS, text="ab " * (limits.DOCUMENT_CHARACTERS // 3))
    (path := tmp_path / "a.jsonl").write_bytes(
        b"\n".join([longest, nested(limits.NESTING - 10), labels(limits.LABELS_PER_KIND)])
    )
    done = capped("import", project.folder, path, "--json")
    assert json.loads(done.stdout)["documents"] == limits.LABELS_PER_KIND + 2, done.stderr


def write_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", b"a\n" * limits.FREELY_PACKED_BYTES)


def write_sparse(path):
    with path.open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)


PAST = {
    "document.jsonl": lambda path: path.write_bytes(record(text="a" * (limits.DOCUMENT_CHARACTERS + 1))),
    "id.jsonl": lambda path: path.write_bytes(record(id="x" * (limits.NAME_CHARACTERS + 1))),
    "nesting.jsonl": lambda path: path.write_bytes(nested(100_000)),
    "labels.jsonl": lambda path: path.write_bytes(labels(limits.LABELS_PER_KIND + 1)),
    "line.txt.gz": lambda path: path.write_bytes(gzip.compress(b"a" * (limits.LINE_CHARACTERS + 10), 1)),
    "packed.zip": write_bomb,
    "file.txt": write_sparse,
}


@pytest.mark.parametrize("name", PAST)
def test_input_past_a_limit_is_refused_in_one_line(project, tmp_path, name):
    PAST[name](tmp_path / name)
    done = capped("import", project.folder, tmp_path / name)
    assert done.returncode == 1 and done.stderr.startswith("Error: ") and done.stderr.count("\n") == 1, done.stderr
    assert project.status()["documents"] == 0


def test_large_requests_and_a_pathological_pattern_hold_up_nobody(project):
    project.import_([marked("Ada wrote", PER=["Ada"]), "a" * 5000 + "!"])
    project.train()
    with serving("serve", project.folder) as client, ThreadPoolExecutor(45) as pool:
        preview = client.post("/api/rules/preview", json={"rule": 'regex("(a+)+$")', "label": "PER"})
        assert preview.status_code == 200
        texts = [f"Ada wrote {number} " * 20 for number in range(limits.TEXTS_PER_REQUEST // 10)]
        # More than the server has threads. They are cut off below, long before the last has had its turn.
        large = [pool.submit(client.post, "/api/predict", json={"texts": texts}) for _ in range(45)]
        eventually(lambda: any(each.done() for each in large))
        assert client.post("/api/next").status_code == 200
        assert sum(each.done() for each in large) < 40
        client.process.kill()


def test_an_unforeseen_failure_is_logged_without_its_text():
    code = "from fusen.core.logs import log_without_text\nlog_without_text()\n{}[input()]"
    done = subprocess.run([sys.executable, "-c", code], input="Ada's secret", capture_output=True, text=True)
    assert "KeyError" in done.stderr and "line 3" in done.stderr and "secret" not in done.stderr
