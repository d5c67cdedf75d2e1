"""The server under load and faults, all on loopback. Name the parts to run: load, sizes, postgres, kills, cluster."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

from harness import HERE, load, report, scratch_project, timed
from peer_servers import doccano

from fusen import Annotation, Document, Record
from fusen.formats import WriteOptions, write_records
from fusen.formats.records import annotation_to_json
from fusen.masking import MaskSettings
from fusen.project.masked_partitions import mask_files

sys.path.insert(0, str(HERE.parent / "tests"))
from crashes import Annotator, acknowledged, at_work, kill_while_answering, lost_and_doubled
from postgres import running_postgres
from support import eventually, serving

LABELS = ["PER", "ORG", "LOC", "MISC"]
LOAD_SECONDS = 30
SENTENCES = load("conll2003", "train")
WORDS = {"common": "the", "rare": "Slovakia minister", "absent": "zyzzyva"}


def corpus(size):
    """The sentences over and over, each time with a new number, so that no cache has seen them."""
    for number, record in enumerate(islice(cycle(SENTENCES), size)):
        yield Record(Document(str(number), f"{record.document.text} {number}"), record.annotation)


def gold(number):
    return annotation_to_json(SENTENCES[int(number) % len(SENTENCES)].annotation)["spans"]


def fill(project, documents, answers):
    project.import_(corpus(documents), text_only=True)
    project.import_(corpus(answers), voter="earlier")


def new_team(project, size):
    return [Annotator(project, f"client {number}", lambda task: gold(task["id"])) for number in range(size)]


def p95(seconds):
    return 1000 * quantiles(seconds, n=20)[-1]


def model_version(client):
    return (client.get("/api/status").json()["model"] or {}).get("version", 0)


def fusen_under_load(workers):
    with scratch_project("en", spans=LABELS) as project:
        fill(project, 100_000, 100)
        project.train()
        with serving("serve", project.folder, "--workers", workers) as client:
            eventually(lambda: client.get("/api/status").json()["trainer"]["activity"] == "idle")
            team, first = new_team(project, 10), model_version(client)
            _, seconds = timed(at_work, team, client.base_url, lambda: time.sleep(LOAD_SECONDS))
            retrained = model_version(client) - first
        failed = sum(each.refused for each in team) + sum(lost_and_doubled(project, team))
    return [acknowledged(team) / seconds, p95([wait for each in team for wait in each.waits]), failed, retrained]


def doccano_under_load():
    """As its page does: fetch the next unconfirmed example, post each span, confirm."""
    with doccano() as server:
        project = server.span_project(LABELS, (each.document.text for each in corpus(100_000)))
        base = f"/v1/projects/{project}"
        ids = {each["text"]: each["id"] for each in server.client.get(f"{base}/span-types").json()}
        clients = [server.annotator(project, f"client{number}") for number in range(10)]
        deadline, waits, failed = time.monotonic() + LOAD_SECONDS, [], []

        def work(client):
            while time.monotonic() < deadline:
                started = time.perf_counter()
                query = {"confirmed": "false", "limit": 1, "offset": 0}
                [example] = client.get(f"{base}/examples", params=query).json()["results"]
                at = f"{base}/examples/{example['id']}"
                spans = [
                    {"label": ids[each["label"]], "start_offset": each["start"], "end_offset": each["end"]}
                    for each in gold(example["text"].rpartition(" ")[2])
                ]
                replies = [
                    *(client.post(f"{at}/spans", json=span) for span in spans),
                    client.post(f"{at}/states", json={}),
                ]
                failed.extend(reply for reply in replies if not reply.is_success)
                waits.append(time.perf_counter() - started)

        with ThreadPoolExecutor(len(clients)) as pool:
            _, seconds = timed(list, pool.map(work, clients))
    return [len(waits) / seconds, p95(waits), len(failed), "–"]


def under_load():
    rows = [[f"Fusen, --workers {workers}", *fusen_under_load(workers)] for workers in (1, 2)]
    header = ["server", "documents/s", "p95, ms", "errors", "models trained meanwhile"]
    report("100,000 documents, 10 clients", header, [*rows, ["doccano", *doccano_under_load()]])


def megabytes(pid):
    """The peak resident memory of a process and its children."""
    own = Path(f"/proc/{pid}")
    peak = int((own / "status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
    return peak + sum(megabytes(child) for path in own.glob("task/*/children") for child in path.read_text().split())


def at_size(documents, answers):
    """Median milliseconds once the trainer has caught up, and the peak memory on the way there."""
    with scratch_project("en", spans=LABELS) as project:
        fill(project, documents, answers)
        with serving("serve", project.folder) as client:
            eventually(lambda: model_version(client) and project.status()["trainer"]["activity"] == "idle", 1800)

            def milliseconds(method, path, **request):
                return 1000 * timed(lambda: client.request(method, path, **request).raise_for_status())[1]

            times = {"progress": [milliseconds("GET", "/api/progress") for _ in range(40)]}
            for name, words in WORDS.items():
                times[f"search, {name}"] = [
                    milliseconds("GET", "/api/documents", params={"q": words}) for _ in range(40)
                ]
            times |= {"next": [], "save and next": []}
            for _ in range(100):
                times["next"].append(milliseconds("POST", "/api/next"))
                id = client.post("/api/next").json()["id"]
                times["save and next"].append(milliseconds("POST", "/api/answer", json={"id": id, "spans": gold(id)}))
            before = model_version(client)
            eventually(lambda: model_version(client) > before, 1800)
            return {f"{name}, ms": median(each) for name, each in times.items()} | {
                "memory, MB": megabytes(client.process.pid)
            }


def sizes():
    small, large = at_size(100_000, 5_000), at_size(1_000_000, 50_000)
    header = ["measure", "100,000 documents, 5,000 answers", "1,000,000 and 50,000", "ratio"]
    report(
        "Ten times the size", header, [[name, small[name], large[name], large[name] / small[name]] for name in small]
    )


def outcome(title, project, team):
    row = [acknowledged(team), *lost_and_doubled(project, team), sum(each.refused for each in team)]
    report(title, ["acknowledged", "lost", "stored twice", "failed requests"], [row])


def on_postgres():
    with (
        running_postgres(durable=True) as server,
        scratch_project("en", spans=LABELS, db=server.new_database()) as project,
    ):
        fill(project, 100_000, 100)
        team = new_team(project, 50)
        with serving("serve", project.folder, "--workers", 2) as client:
            at_work(team, client.base_url, lambda: time.sleep(300))
        outcome("50 clients for 5 minutes on PostgreSQL, two server processes", project, team)


def kills():
    with scratch_project("en", spans=LABELS, encoder="none") as project:
        fill(project, 50_000, 100)
        team = new_team(project, 5)
        kill_while_answering(project, team, 100)
        outcome("100 kills at random moments on SQLite, 5 clients", project, team)


def on_a_cluster():
    """Documents a second of one worker process per core, start-up included."""
    from distributed import LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with scratch_project("en", spans=LABELS) as project, LocalCluster(**options) as cluster:
        project.import_(corpus(500))
        project.train()
        project.sources.add("dictionary", "examples")
        parts, texts = project.folder / "parts", [replace(each, annotation=Annotation()) for each in corpus(16_000)]
        parts.mkdir()
        for at in range(8):
            write_records(texts[at::8], parts / f"{at}.parquet", options=WriteOptions(tokens=False))
        jobs = {
            "predict": project.predict,
            "apply, a dictionary": project.apply_to,
            "mask": partial(mask_files, MaskSettings.of("en")),
        }
        rows = [
            [
                name,
                len(texts) / timed(job, parts, project.folder / f"out {name}", scheduler=cluster.scheduler_address)[1],
            ]
            for name, job in jobs.items()
        ]
    report("Two Dask workers over 8 Parquet partitions", ["job", "documents/s"], rows)


PARTS = {"load": under_load, "sizes": sizes, "postgres": on_postgres, "kills": kills, "cluster": on_a_cluster}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
