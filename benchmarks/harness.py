"""What the benchmarks share: the data, the peers' environments, timing and reporting."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import venv
from contextlib import contextmanager
from pathlib import Path

from fusen import Project
from fusen.encoder import VectorCache, default_encoder, open_encoder
from fusen.formats import ReadOptions, read_records
from fusen.learn import Featurizer

HERE = Path(__file__).parent
DATA = Path(os.environ.get("FUSEN_DATA", HERE.parent.parent / "shared" / "data"))


def language_of(name):
    return name[:2] if name[:3] in ("ja-", "zh-") else "en"


def load(name, part):
    return list(read_records(DATA / name / f"{part}.jsonl.gz", ReadOptions(language_of(name))))


def shuffled(records, seed):
    return random.Random(seed).sample(records, len(records))


def cached_featurizer(language):
    """For runs that measure accuracy alone: vectors are kept from one run to the next."""
    encoder = open_encoder(default_encoder(language))
    return Featurizer(language, VectorCache(encoder, HERE / ".vectors", max_bytes=20 * 2**30))


def peer_python(environment):
    """An interpreter with the packages of peer_scripts/ENVIRONMENT.txt, which are installed on first use."""
    folder = HERE / ".peers" / environment
    python, stamp = folder / "bin" / "python", folder / "installed.txt"
    requirements = HERE / "peer_scripts" / f"{environment}.txt"
    if not stamp.exists() or stamp.read_text() != requirements.read_text():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        stamp.write_text(requirements.read_text())
    return python


def run_peer(environment, script, job):
    """Run peer_scripts/SCRIPT.py in its environment. It reads a JSON job, and prints a JSON result as its last line."""
    command = [peer_python(environment), HERE / "peer_scripts" / f"{script}.py"]
    done = subprocess.run(command, input=json.dumps(job), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def kept(name, compute):
    """A JSON result that takes long, computed once and kept in benchmarks/results. Delete its file to run it again."""
    path = HERE / "results" / "kept" / f"{name}.json"
    if not path.exists():
        result = json.dumps(compute())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(result, encoding="utf-8")
    return json.loads(path.read_text(encoding="utf-8"))


def timed(function, *arguments, **options):
    """The function's result and its wall time in seconds."""
    started = time.perf_counter()
    result = function(*arguments, **options)
    return result, time.perf_counter() - started


@contextmanager
def scratch_project(language, **options):
    with tempfile.TemporaryDirectory() as folder, Project.init(folder, language, **options) as project:
        yield project


def report(title, header, rows):
    """Print a Markdown table, and keep it in benchmarks/results."""
    cells = [[f"{cell:.3g}" if isinstance(cell, float) and cell < 1000 else str(cell) for cell in row] for row in rows]
    lines = ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *cells)]
    table = "\n".join([f"### {title}", "", *lines, "", ""])
    print(table, end="", flush=True)
    (HERE / "results").mkdir(exist_ok=True)
    with (HERE / "results" / f"{Path(sys.argv[0]).stem}.md").open("a", encoding="utf-8") as file:
        file.write(table)
