"""Helpers for tests."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import httpx
from hypothesis import strategies as st

from fusen import Annotation, Span
from fusen.project.demo import sample_records

TOKEN = "a-token-for-tests"

# Astral characters, combining marks, half-width kana, expanding forms, and every kind of white space.
AWKWARD = st.lists(
    st.sampled_from(
        [*"aB1 .,'\"\t\n東京のはｶﾞ㍿ＡßİÉ　=;", "\r\n", "𠮷", "🎉", "👨‍👩‍👧", "e\u0301", "\u200b", "ﬁ", "\u2028"]
    ),
    max_size=30,
).map("".join)


def spans_only(language, part=slice(None)):
    return [replace(each, annotation=Annotation(each.annotation.spans)) for each in sample_records(language)[part]]


def span_of(text, words, label):
    return Span(text.index(words), text.index(words) + len(words), label)


def marked(text, **labels):
    """A record as a dictionary: marked("Ada met Bo", PER=["Ada", "Bo"])."""
    spans = sorted(span_of(text, words, label) for label, each in labels.items() for words in each)
    return {"text": text, "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in spans]}


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def fusen(*arguments, **options):
    command = [sys.executable, "-m", "fusen", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


@contextmanager
def serving(*arguments, **environment):
    """Run a `fusen` command that serves, and yield a client that is signed in as the owner."""
    command = [sys.executable, "-m", "fusen", *map(str, arguments), "--port", "0"]
    environment = os.environ | {"FUSEN_TOKEN": TOKEN} | environment
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            link = next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))
            headers = {"Authorization": f"Bearer {TOKEN}"}
            with httpx.Client(base_url=link.partition("/login")[0], headers=headers, timeout=60) as client:
                client.link, client.process = link, process
                yield client
        finally:
            process.terminate()


def trainer_of(client):
    children = [path.read_text().split() for path in Path(f"/proc/{client.process.pid}/task").glob("*/children")]
    return next((int(pid) for pids in children for pid in pids), None)


def found(record):
    """A record's spans as (words, label)."""
    return [(record.document.text[span.start : span.end], span.label) for span in record.annotation.spans or ()]


PEOPLE = ["Ada", "Bo", "Cy", "Di", "Eve", "Fay", "Gus", "Hal"]
MARRIED = ["{} and his wife {} smiled.", "{} married {} in June.", "{} kissed her husband {} at the wedding."]
UNRELATED = ["{} and his brother {} smiled.", "{} interviewed {} in June.", "{} beat her rival {} at the final."]


def couples(count=120):
    """Records of one pair each, of which half are spouses."""
    records = []
    for number in range(count):
        first, second = PEOPLE[number % 8], PEOPLE[(number + 1 + number // 8 % 7) % 8]
        married = number % 6 < 3
        text = (MARRIED + UNRELATED)[number % 6].format(first, second)
        relations = [{"head": 0, "tail": 1, "label": "spouse"}] * married
        label = "spouse" if married else "none"
        records.append(
            {"id": f"p{number}", **marked(text, PER=[first, second]), "relations": relations, "label": label}
        )
    return records


def unjudged(records):
    return [{key: each[key] for key in ("id", "text", "spans")} for each in records]
