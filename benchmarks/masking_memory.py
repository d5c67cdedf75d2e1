"""The peak memory of `fusen mask` on a 10 MB and a 100 MB file. Give other sizes in MB as arguments.

The pretrained model would take hours to read 100 MB of distinct text, so there are two runs.

"chats" has the default settings, with every kind and the model. Each record has one message of its own and 80 stock
replies, which the detectors read once a batch. All of it is parsed, searched for recurring values and written.

"lines" has no two lines alike, so the detectors read every character, but they look for e-mail addresses only.
"""

import json
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from harness import load, report

# A child starts with the peak of the process that made it, so a small one makes it.
LAUNCHER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_maxrss, used.ru_utime + used.ru_stime)"
)
REPLY = "Thank you for waiting. We have looked into it, and will write again as soon as there is something new. " * 2


def messages():
    texts = [" ".join(record.document.text.split()) for record in load("pii-presidio", "train")]
    return (f"{texts[number % len(texts)]} Reply to user{number}@example.org." for number in count())


def chats():
    for number, message in enumerate(messages()):
        yield json.dumps({"id": number, "text": message, "replies": [REPLY] * 80})


def lines():
    return (f"{message} {REPLY * 4}" for message in messages())


def measure(folder, content, suffix, megabytes, options):
    path = Path(folder) / f"original{suffix}"
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            file.write(next(content).encode() + b"\n")
    mask = [sys.executable, "-m", "fusen", "mask", path, "-o", path.with_stem("masked"), "--lang", "en", "--json"]
    printed = subprocess.check_output([sys.executable, "-c", LAUNCHER, *mask, *options], text=True)
    summary, _, used = printed.strip().rpartition("\n")
    kilobytes, seconds = map(float, used.split())
    return sum(json.loads(summary)["kinds"].values()), round(kilobytes / 1024), round(seconds)


def main(sizes, runs=((lines, ".txt", ["--kinds", "EMAIL"]), (chats, ".jsonl", []))):
    for content, suffix, options in runs:
        with tempfile.TemporaryDirectory() as folder:
            figures = [(f"{size:g}", *measure(folder, content(), suffix, size, options)) for size in sizes]
        title = f"Masking {content.__name__}{suffix} {' '.join(options)}".strip()
        report(title, ["file, MB", "values masked", "peak memory, MB", "CPU seconds"], figures)


if __name__ == "__main__":
    main([float(size) for size in sys.argv[1:]] or [10, 100])
