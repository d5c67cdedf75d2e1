"""`speed`: importing and exporting labelled sentences, beside doccano and Label Studio. `memory`: our peak.

python benchmarks/files.py [speed] [memory] [--sentences 100000]

Each tool reads and writes its own JSON. The peers' servers are running before the clock starts; Fusen's time is
that of its two commands, start-up included.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import httpx
from harness import load, report, timed
from peer_servers import doccano, label_studio

from fusen import Project

LABELS = ["PER", "ORG", "LOC", "MISC"]
CONFIG = (
    '<View><Text name="text" value="$text"/><Labels name="label" toName="text">'
    + "".join(f'<Label value="{label}"/>' for label in LABELS)
    + "</Labels></View>"
)
# A child's peak starts at its parent's size, so the command is started from a small process.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print([usage.ru_maxrss // 1024, usage.ru_utime + usage.ru_stime])
"""


def sentences(count):
    """CoNLL-2003's, over and over, each with a number at its end so that no two are the same."""
    for number, record in enumerate(islice(cycle(load("conll2003", "train")), count)):
        yield f"{record.document.text} #{number}", record.annotation.spans


def run(*arguments):
    """A command's peak memory in MB, and its CPU seconds."""
    command = [sys.executable, "-S", "-c", MEASURE, sys.executable, "-m", "fusen", *arguments]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])


def with_fusen(count):
    """For import and for export: ((peak MB, CPU seconds), seconds). Then the spans that came back."""
    with tempfile.TemporaryDirectory() as folder:
        project, source, output = (Path(folder, name) for name in ("project", "in.jsonl", "out.jsonl"))
        with source.open("w", encoding="utf-8") as file:
            for text, spans in sentences(count):
                labels = [{"start": span.start, "end": span.end, "label": span.label} for span in spans]
                print(json.dumps({"text": text, "spans": labels}), file=file)
        Project.init(project, "en", spans=LABELS).close()
        steps = timed(run, "import", project, source), timed(run, "export", project, "-o", output)
        with output.open("rb") as lines:
            return steps, sum(len(json.loads(line)["spans"]) for line in lines)


def with_doccano(count):
    lines = (
        json.dumps({"text": text, "label": [[span.start, span.end, span.label] for span in spans]})
        for text, spans in sentences(count)
    )
    content = "\n".join(lines).encode()
    with doccano(workers=2) as server:
        project = server.span_project(LABELS, [])  # which also waits until its task queue is up
        errors, importing = timed(server.import_, project, content)
        exported, exporting = timed(server.export, project)
    assert not errors, errors[:3]
    return importing, exporting, sum(len(json.loads(line)["label"]) for line in exported.splitlines())


def _task(text, spans):
    values = [{"start": s.start, "end": s.end, "text": text[s.start : s.end], "labels": [s.label]} for s in spans]
    results = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value} for value in values]
    return {"data": {"text": text}, "annotations": [{"result": results}]}


def with_label_studio(count, patience):
    """It is stopped after `patience` seconds in all. What it had not finished by then is None."""
    content = json.dumps([_task(*sentence) for sentence in sentences(count)]).encode()
    importing = None
    with label_studio() as server, suppress(httpx.ReadTimeout):
        project = server.project(CONFIG)
        _, importing = timed(server.import_, project, content, timeout=patience)
        exported, exporting = timed(server.export, project, timeout=max(1, patience - importing))
        return importing, exporting, sum(len(task["annotations"][0]["result"]) for task in json.loads(exported))
    return importing, None, None


def speed(count):
    ((_, importing), (_, exporting)), spans = with_fusen(count)
    results = {"Fusen": (importing, exporting, spans), "doccano": with_doccano(count)}
    patience = sum(results["doccano"][:2])  # past that, it cannot be the faster peer
    results["Label Studio"] = with_label_studio(count, patience)
    expected, ours = sum(len(spans) for _, spans in sentences(count)), importing + exporting
    assert {spans for *_, spans in results.values()} <= {expected, None}, results
    rows = []
    for name, (first, second, _) in results.items():
        if second is None:
            rows.append([name, first or "stopped", "stopped", f"over {patience:.3g}", f"over {patience / ours:.3g}"])
        else:
            rows.append([name, first, second, first + second, (first + second) / ours])
    header = ["tool", "import, s", "export, s", "both, s", "against Fusen"]
    report(f"Importing and exporting {count:,} sentences with {expected:,} spans", header, rows)


def memory(count):
    rows = []
    for size in (count, 10 * count):
        ((importing, _), (exporting, _)), _ = with_fusen(size)
        rows.append([f"{size:,}", *importing, *exporting])
    report("Peak memory", ["sentences", "import, MB", "CPU s", "export, MB", "CPU s"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "memory"])
    parser.add_argument("--sentences", type=int, default=100_000)
    arguments = parser.parse_args()
    for part in arguments.parts:
        {"speed": speed, "memory": memory}[part](arguments.sentences)
