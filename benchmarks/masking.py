"""Finding personal data, beside Presidio in English and GiNZA with Presidio's patterns in Japanese.

Characters are counted without white space, and a find of any kind covers them. Loading is not timed.
Presidio's English pipeline is not on PyPI: set SPACY_VECTORS to the folder of an en_core_web_lg pipeline.
With `--train`, only the data that the finder was developed on is used.
"""

import os
import sys
import time

from harness import load, report, run_peer, timed

from fusen.masking.finding import Finder

WARM_UP = {
    "en": ["Name: Ada King, 12 Elm St, Leeds. Call 0113 496 0123 or 2125550134, or write to ada@example.com."],
    "ja": ["氏名: 山田太郎、東京都港区芝1-2-3。電話は0312345678、メールは taro@example.com です。"],
    "zh": ["姓名: 王伟,电话13800138000。"],
}
HEADER = ["set", "system", "covered, %", "precision, %", "texts/s", "texts per CPU second"]


def fusen(language, texts):
    finder = Finder(language)
    finder.find(WARM_UP[language])
    cpu_started = time.process_time()
    found, seconds = timed(finder.find, texts)
    spans = [[(span.start, span.end) for span in each] for each in found]
    return {"seconds": seconds, "cpu": time.process_time() - cpu_started, "spans": spans}


def characters(text, ranges):
    return {at for start, end in ranges for at in range(start, end) if not text[at].isspace()}


def shares(records, found, counts=None):
    """Per cent of the personal characters that were found, and of the found characters that are personal."""
    personal = taken = both = 0
    for record, ranges in zip(records, found, strict=True):
        text, spans = record.document.text, record.annotation.spans
        gold = characters(text, [(span.start, span.end) for span in spans if not counts or counts(span.label)])
        masked = characters(text, ranges)
        personal, taken, both = personal + len(gold), taken + len(masked), both + len(gold & masked)
    return [f"{100 * both / personal:.1f}", f"{100 * both / taken:.1f}" if counts is None else "–"]


def speeds(result):
    return [len(result["spans"]) / result["seconds"], len(result["spans"]) / result["cpu"]]


def english(parts):
    """Speed is taken over all the parts, and accuracy on each."""
    sets = {part: load("pii-presidio", part) for part in parts}
    texts = [record.document.text for records in sets.values() for record in records]
    job = {"texts": texts, "warm_up": WARM_UP["en"], "pipeline": os.environ.get("SPACY_VECTORS", "en_core_web_lg")}
    results = {
        "Fusen": fusen("en", texts),
        "Presidio": run_peer("presidio", "presidio_analyzer_spans", job | {"tuned": False}),
        "Presidio, organisations on, batched": run_peer("presidio", "presidio_analyzer_spans", job | {"tuned": True}),
    }
    start = 0
    for part, records in sets.items():
        for system, result in results.items():
            found = result["spans"][start : start + len(records)]
            yield [f"pii-presidio {part}", system, *shares(records, found), *speeds(result)]
        found = results["Fusen"]["spans"][start : start + len(records)]
        # The set counts job titles and honorifics as personal. Neither system looks for them.
        yield [f"pii-presidio {part}, less titles", "Fusen", *shares(records, found, "TITLE".__ne__), "–", "–"]
        start += len(records)


def japanese():
    records = load("ja-pii-reports", "test")
    texts = [record.document.text for record in records]
    results = {
        "Fusen": fusen("ja", texts),
        "GiNZA and patterns": run_peer("presidio", "ginza_with_patterns", {"texts": texts, "warm_up": WARM_UP["ja"]}),
    }
    for system, result in results.items():
        yield ["ja-pii-reports", system, *shares(records, result["spans"]), *speeds(result)]


def chinese():
    records = load("zh-resume", "test")
    result = fusen("zh", [record.document.text for record in records])
    yield ["zh-resume test, names", "Fusen", *shares(records, result["spans"], "NAME".__eq__), *speeds(result)]


if __name__ == "__main__":
    rows = (
        [*english(["train"])]
        if "--train" in sys.argv
        else [*english(["train", "dev", "test"]), *japanese(), *chinese()]
    )
    report("Finding personal data", HEADER, rows)
