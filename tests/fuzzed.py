"""What a fuzzer runs, and the tests run again on what it found. Any bytes must give a result or a FusenError.

A target is an explanation's language, "rule", or a file name, from which and from the bytes Fusen tells the format.
"""

from fusen import FusenError
from fusen.core import Candidate, Document, Span
from fusen.explain import explain, reads
from fusen.formats import ReadOptions, read_records
from fusen.rules import Corpus, parse_condition

TEXT = "Ada and his wife Bo, 結婚, 妻子"
HEAD, TAIL = Span(0, 3, "PER"), Span(17, 19, "PER")


def _explain(text, language, kind):
    document = Document("d", TEXT)
    example = Candidate(document, *{"class": (), "span": (HEAD,), "relation": (HEAD, TAIL)}[kind])
    corpus = Corpus([Candidate(document) if kind == "span" else example], language, {"d": [HEAD, TAIL]})
    if kept := explain(text, kind, "A", corpus, example, word_lists={"family": ["wife"]}).kept:
        reads(kept.rule, language)


def feed(target, data, folder):
    text = data.decode(errors="ignore")
    try:
        if target in ("en", "ja", "zh"):
            _explain(text, target, ("class", "span", "relation")[len(data) % 3])
        elif target == "rule":
            parse_condition(text)
        else:
            (folder / target).write_bytes(data)
            if target.endswith(".ann"):
                (folder / target).with_suffix(".txt").write_text(TEXT)
            for record in read_records(folder / target, ReadOptions()):
                record.annotation.check(record.document.text)
    except FusenError:
        return "refused"
    return "read"
