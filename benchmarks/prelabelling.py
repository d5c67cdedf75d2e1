"""Pre-labelling: `speed` of dictionary matching beside spaCy, or the gain from pseudo-labels on the named sets."""

import random
import sys
from dataclasses import replace

from harness import HERE, language_of, load, report, run_peer, scratch_project, shuffled, timed

from fusen import Annotation, Record, Span
from fusen.sources import SourceContext, Term
from fusen.sources.dictionary import Dictionary
from fusen.text import tokenize

MODELS = {"ja-wikipedia": "ja_ginza", "ja-chabsa": None, "conll2003": "dslim/bert-base-NER"}
EXAMPLES, CORRECTED, DOCUMENTS, TERMS = 151, 400, 5000, 100_000


def untyped(record):
    spans = tuple(dict.fromkeys(Span(span.start, span.end, "TARGET") for span in record.annotation.spans))
    return replace(record, annotation=Annotation(spans))


def gain(name):
    train, dev = shuffled(load(name, "train"), 0)[:DOCUMENTS], load(name, "dev")
    if name == "ja-chabsa":
        train, dev = list(map(untyped, train)), list(map(untyped, dev))
    with scratch_project(language_of(name)) as project:
        (HERE / ".vectors").mkdir(exist_ok=True)
        (project.folder / "cache").mkdir()
        (project.folder / "cache" / "vectors").symlink_to(HERE.resolve() / ".vectors")
        project.import_(train[:EXAMPLES])
        project.import_(train[EXAMPLES:], text_only=True)
        project.sources.add("dictionary", "examples")
        if MODELS[name]:
            project.sources.add("model", MODELS[name])
        project.apply()
        project.import_(train[EXAMPLES : EXAMPLES + CORRECTED])
        runs = project.compare(dev)
    rows = [[each["training"], each["corrections"], each["pseudo_labels"], 100 * each["f1"]] for each in runs]
    title = f"{name}: {len(train):,} documents"
    report(title, ["training", "corrected", "pseudo-labelled", "dev F1"], rows)


def terms_for(records, language):
    """Every labelled string, and strings of two or three of the corpus's words until there are enough."""
    terms = {record.document.text[span.start : span.end] for record in records for span in record.annotation.spans}
    words = sorted({word for record in records for word in tokenize(record.document.text, language).words})
    chance = random.Random(0)
    while len(terms) < TERMS:
        terms.add((" " if language == "en" else "").join(chance.choices(words, k=chance.randint(2, 3))))
    return sorted(terms)


def speed():
    rows = []
    for name in ("conll2003", "ja-wikipedia"):
        language, terms = language_of(name), terms_for(load(name, "dev") + load(name, "test"), language_of(name))
        records = [Record(each.document) for each in load(name, "train")]
        listed = [Term(term, "TERM") for term in terms]
        dictionary, build = timed(Dictionary, SourceContext("", language, terms=listed.__iter__))
        found, match = timed(list, dictionary.annotate(records))
        texts = [record.document.text for record in records]
        peer = run_peer("taggers", "phrase_matcher", {"language": language, "terms": terms, "texts": texts})
        spans = f"{sum(len(each.spans) for each in found)} / {peer['spans']}"
        rows.append([name, spans, build, peer["build"], match, peer["match"], peer["match"] / match])
    header = ["set", "spans found", "Fusen build s", "spaCy build s", "Fusen match s", "spaCy match s", "× matching"]
    report("100,000 terms over the train file, tokenising included", header, rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", *MODELS]:
        speed() if part == "speed" else gain(part)
