"""`load`: ten clients answering at once. `errors`: finding planted label errors, beside cleanlab."""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import quantiles

from harness import HERE, load, report, run_peer, scratch_project, shuffled, timed

from fusen import Annotation, Span
from fusen.core import no_progress
from fusen.formats.records import annotation_to_json
from fusen.project.label_errors import FOLDS
from fusen.project.studies import Study
from fusen.project.workspace import Workspace
from fusen.text import tokenize

sys.path.insert(0, str(HERE.parent / "tests"))
from support import serving

LABELS = ["PER", "ORG", "LOC", "MISC"]
CLIENTS, ANSWERS, OVERLAP = 10, 2000, 2
SENTENCES, CORRUPTED, QUEUE = 2000, 0.05, 100


def under_load():
    records = shuffled(load("conll2003", "train"), 0)[: ANSWERS // OVERLAP]
    gold = {record.document.id: annotation_to_json(record.annotation) for record in records}
    with scratch_project("en", spans=LABELS) as project, serving("serve", project.folder) as client:
        project.import_(records, text_only=True)
        project.assign(answers=OVERLAP)

        def work(name):
            project.users.add(name)
            headers, done = {"Authorization": f"Bearer {project.users.token(name)}"}, []
            task = client.post("/api/next", headers=headers).json()
            while task:
                started = time.perf_counter()
                reply = client.post("/api/answer", json={"id": task["id"], **gold[task["id"]]}, headers=headers)
                done.append((task["id"], name, time.perf_counter() - started))
                task = reply.raise_for_status().json()["next"]
            return done

        with ThreadPoolExecutor(CLIENTS) as pool:
            done, seconds = timed(list, pool.map(work, map("client {}".format, range(CLIENTS))))
        sent = [answer for each in done for answer in each]
        stored = Counter((record.document.id, record.worker) for record in project.records(votes=True))
    rows = [
        ["answers acknowledged", len(sent)],
        ["lost", sum(stored[id, name] == 0 for id, name, _ in sent)],
        ["documents over-assigned", sum(count > OVERLAP for count in Counter(id for id, _, _ in sent).values())],
        ["answers per second, while retraining", len(sent) / seconds],
        ["p95 of answer-and-next, ms", 1000 * quantiles([wait for *_, wait in sent], n=20)[-1]],
    ]
    report(f"{CLIENTS} clients, {OVERLAP} answers per document", ["measure", "value"], rows)


def corrupted(record, chance):
    """Each span may be dropped, given another label, or stretched by a token, all equally likely."""
    tokens, spans = tokenize(record.document.text, "en"), []
    for span in record.annotation.spans:
        fault = chance.choice(["drop", "label", "edge"]) if chance.random() < CORRUPTED else None
        at = tokens.covering(span.start, span.end)
        if fault == "label":
            span = Span(span.start, span.end, chance.choice([label for label in LABELS if label != span.label]))
        elif fault == "edge":
            ends = (at.start, at.stop + 1) if at.stop < len(tokens) else (max(0, at.start - 1), at.stop)
            span = tokens.span(*ends, span.label)
        spans += [] if fault == "drop" else [span]
    return replace(record, annotation=Annotation(tuple(spans)))


def planted_errors(seed):
    chance, clean = random.Random(seed), shuffled(load("conll2003", "train"), seed)[:SENTENCES]
    records = [corrupted(record, chance) for record in clean]
    wrong = {each.document.id for each, original in zip(records, clean, strict=True) if each != original}
    with scratch_project("en", spans=LABELS) as project:
        project.import_(records)
        project.label_errors()
        ours, workspace = project.review.queue("errors", QUEUE), Workspace(project.folder)
        ids, job = [], {"tags": [], "probabilities": []}
        for model, held_out, features in Study(workspace, workspace.encoder()[0], no_progress).held_out(FOLDS):
            for record, text in zip(held_out, features, strict=True):
                text = text.split_for(record.annotation.spans)
                ids.append(record.document.id)
                job["tags"].append(model.tagger.tags.encode(text.tokens, record.annotation.spans).tolist())
                job["probabilities"].append(model.tagger.expectations(model.tagger.scores(text))[0].clip(0, 1).tolist())
    theirs = [ids[at] for at in run_peer("cleanlab", "cleanlab_tokens", job)[:QUEUE]]
    row = [len(wrong), len(wrong.intersection(ours)), len(wrong.intersection(theirs))]
    report("Planted errors among the queue's first 100", ["sentences corrupted", "Fusen", "cleanlab"], [row])


if __name__ == "__main__":
    for part in sys.argv[1:] or ["load", "errors"]:
        under_load() if part == "load" else planted_errors(0)
