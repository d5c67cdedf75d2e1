import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from support import eventually, fusen, read_jsonl, spans_only

from fusen import FusenError, Record
from fusen.formats import ReadOptions, WriteOptions, read_records, write_records

RULES = """
import os
from pathlib import Path
from fusen import Span, rule

with Path(__file__).with_name("loads").open("a") as loads:
    print(os.getpid(), file=loads)


@rule(labels=["PER"])
def first_word(document):
    if document.id == os.environ.get("FATAL_ID") and not (mark := Path(__file__).with_name("died")).exists():
        mark.touch()
        os.kill(os.getpid(), 9)
    yield Span(0, document.text.index(" "), "PER")
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real scheduler and two workers on loopback. `refill` replaces a worker that has died."""
    pytest.importorskip("pyarrow")
    distributed = pytest.importorskip("distributed")
    folder, workers = tmp_path_factory.mktemp("dask"), []
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", folder / "scheduler.json", *options]
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | {"FATAL_ID": "fatal"})
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        def refill():
            workers[:] = [each for each in workers if each.poll() is None]
            workers.extend([start("worker", "--no-nanny", "--nthreads", "2") for _ in range(2 - len(workers))])
            eventually(lambda: set(client.run(os.getpid).values()) == {each.pid for each in workers})

        start("scheduler", "--port", "0")
        client = stack.enter_context(distributed.Client(scheduler_file=str(folder / "scheduler.json"), timeout=90))
        yield SimpleNamespace(address=client.scheduler.address, workers=workers, refill=refill)


@pytest.fixture
def address(cluster):
    cluster.refill()
    return cluster.address


@pytest.fixture
def parts(tmp_path):
    records = [Record(each.document) for each in spans_only("en")]
    (tmp_path / "parts" / "year=2026").mkdir(parents=True)
    (tmp_path / "parts" / "_SUCCESS").touch()
    for at in range(12):
        name = f"year=2026/{at:02}.parquet" if at % 2 else f"{at:02}.jsonl"
        write_records(records[at::12], tmp_path / "parts" / name, options=WriteOptions(tokens=False))
    return tmp_path / "parts"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): list(read_records(path, ReadOptions())) for path in files}


def test_predictions_equal_the_local_ones_though_a_worker_is_killed(
    new_project, encoder, cluster, address, parts, tmp_path
):
    project = new_project(encoder=None)
    project.import_(spans_only("en", slice(30)))
    project.train()
    project.predict(parts, tmp_path / "local")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(fusen, "predict", project.folder, parts, "-o", tmp_path / "far", "--scheduler", address)
        eventually(lambda: running.done() or any(tmp_path.glob(".fusen-*/output/*.jsonl")))
        cluster.workers[0].kill()
    assert running.result().returncode == 0, running.result().stderr
    assert len(local := contents(tmp_path / "local")) == 12 and contents(tmp_path / "far") == local
    assert any(record.annotation.spans for records in local.values() for record in records)
    project.predict(parts / "00.jsonl", tmp_path / "one.jsonl", scheduler=address)
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "local" / "00.jsonl").read_bytes()


def test_sources_load_once_per_worker_and_outlast_one(new_project, cluster, address, parts, tmp_path):
    (rules := tmp_path / "rules.py").write_text(RULES)
    here, there = new_project(spans=["PER"]), new_project(spans=["PER"])
    for project in (here, there):
        project.import_({"id": "fatal" if at == 700 else str(at), "text": f"Ada{at} wrote"} for at in range(2000))
        project.sources.add("rules", str(rules))
    here.apply_to(parts, tmp_path / "local")
    (tmp_path / "loads").write_text("")
    done = fusen("apply", there.folder, "--input", parts, "-o", tmp_path / "far", "--scheduler", address)
    assert done.returncode == 0, done.stderr
    assert contents(tmp_path / "far") == contents(tmp_path / "local")
    assert read_jsonl(tmp_path / "far" / "00.jsonl")[0]["worker"] == "first_word"
    assert max((tmp_path / "loads").read_text().split().count(str(each.pid)) for each in cluster.workers) == 1

    assert there.apply(scheduler=address) == here.apply() and (tmp_path / "died").exists()
    assert list(there.records(votes=True)) == list(here.records(votes=True))
    eventually(lambda: any(each.poll() for each in cluster.workers))


def test_masking_equals_the_local_run(address, tmp_path):
    (tmp_path / "in").mkdir()
    for at in range(4):
        (tmp_path / "in" / f"{at}.jsonl").write_text(f'{{"id": "{at}", "text": "Write to ada{at % 2}@example.com"}}\n')
    options = ["--lang", "en", "--kinds", "EMAIL", "--method", "hash"]
    for name, where in (("local", []), ("far", ["--scheduler", address])):
        done = fusen(
            "mask",
            tmp_path / "in",
            "-o",
            tmp_path / name,
            *options,
            *where,
            env=os.environ | {"FUSEN_KEY": "long enough"},
        )
        assert "EMAIL 4" in done.stdout, done.stderr
    assert contents(tmp_path / "far") == contents(tmp_path / "local")
    texts = {records[0].document.text for records in contents(tmp_path / "far").values()}
    assert len(texts) == 2 and not any("example.com" in text for text in texts)


def test_a_bad_partition_is_named_and_leaves_no_output(project, address, parts, tmp_path):
    project.import_(spans_only("en", slice(5)))
    project.train()
    (parts / "04.jsonl").write_text('{"text": "a"}\n{"text"\n')
    with pytest.raises(FusenError, match=r"04\.jsonl, line 2"):
        project.predict(parts, tmp_path / "far", scheduler=address)
    assert not (tmp_path / "far").exists()
