"""Atheris on the parsers that we wrote: `parser_fuzzing.py SECONDS [TARGET]...`, so many seconds for each.

An input that fails in a new place is kept in tests/fixtures/fuzzed/TARGET, where the tests run it from then on.
"""

import hashlib
import logging
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS))
WRITTEN = {
    "a.jsonl": ["jsonl", "doccano", "prodigy", "huggingface"],
    "a.json": ["json", "label-studio"],
    "a.csv": ["csv", "doccano"],
    "a.conll": ["conll"],
    "a.tsv": ["tsv"],
    "a.zip": ["doccano", "brat"],
    "a.xlsx": ["xlsx"],
    "a.parquet": ["parquet"],
    "a.spacy": ["spacy"],
}
TYPED = {
    "a.ann": "T1\tPER 0 3\tAda\nT2\tPER 17 19\tBo\nR1\twed Arg1:T1 Arg2:T2\nA1\tSure T1\n#1\tAnnotatorNotes T1\tn\n",
    "a.tsv": "#FORMAT=WebAnno TSV 3.3\n#T_SP=NamedEntity|value\n#T_RL=Relation|label|BT_NamedEntity\n\n\n"
    "#Text=Ada wed Bo\n1-1\t0-3\tAda\tPER[1]\t_\t_\n1-2\t4-7\twed\t_\t_\t_\n1-3\t8-10\tBo\tPER[2]\twed\t1-1[1_2]\n",
    "a.txt": "Ada wrote\n\nBo sang\n",
}
TARGETS = [*dict.fromkeys([*WRITTEN, *TYPED]), "en", "ja", "zh", "rule"]


def seeds(target, scratch):
    from fusen import Annotation, Document, Record, Relation, Span
    from fusen.formats import write_records

    spans = Span(2, 5, "PER"), Span(10, 12, "PER")
    record = Record(
        Document("1", "🎉 Ada wed 山田", {"k": 1}), Annotation(spans, (Relation(0, 1, "wed"),), ("A",)), "w"
    )
    for format in WRITTEN.get(target, ()):
        write_records([record, Record(Document("2", "more"))], scratch / target, format)
        yield (scratch / target).read_bytes()
    if target in TYPED:
        yield TYPED[target].encode()
    elif target not in WRITTEN:
        rows = (TESTS / "explain" / f"{target.replace('rule', 'en')}.tsv").read_text().splitlines()[1:]
        yield from (row.split("\t")[2 if target == "rule" else 1].encode() for row in rows)


def fuzz(target, seconds):
    import atheris

    with atheris.instrument_imports(include=["fusen.formats", "fusen.explain", "fusen.rules.parsing"]):
        from fuzzed import feed
    logging.disable()
    places = set()

    def run(data):
        try:
            feed(target, data, scratch)
        except Exception as error:
            frame = [each for each in traceback.extract_tb(error.__traceback__) if "fusen" in each.filename][-1]
            if (place := f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}") not in places:
                places.add(place)
                (kept := TESTS / "fixtures" / "fuzzed" / target).mkdir(parents=True, exist_ok=True)
                (kept / hashlib.sha1(data).hexdigest()[:8]).write_bytes(data)
                print(target, place, flush=True)

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as corpus:
        scratch = Path(folder)
        for number, seed in enumerate(seeds(target, scratch)):
            Path(corpus, str(number)).write_bytes(seed)
        limits = [f"-max_total_time={seconds}", "-timeout=20", "-rss_limit_mb=3000", f"-artifact_prefix={folder}/"]
        atheris.Setup([sys.argv[0], corpus, *limits], run)
        atheris.Fuzz()


if __name__ == "__main__":
    if sys.argv[1] == "--one":
        fuzz(*sys.argv[2:])
    for each in sys.argv[2:] or TARGETS:  # libFuzzer ends its process
        done = subprocess.run([sys.executable, __file__, "--one", each, sys.argv[1]], stderr=subprocess.PIPE)
        print(
            each,
            done.stderr.decode(errors="replace").splitlines()[-1 if done.returncode == 0 else slice(-12, None)],
            flush=True,
        )
