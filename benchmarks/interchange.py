"""The real doccano, Label Studio, spaCy and `datasets` load our exports; and Label Studio uses us as its backend.

python benchmarks/interchange.py [libraries] [doccano] [label-studio]

A document counts as intact if the other tool shows its text and labels exactly. For the two servers, "back" counts
those that are intact after that tool's own export is imported into a new project. It exits with 1 unless all are.
"""

import json
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace

from harness import HERE, load, report, run_peer, scratch_project
from peer_servers import doccano, label_studio

from fusen import Annotation, Document, Record, Span

sys.path.insert(0, str(HERE.parent / "tests"))
from support import TOKEN, couples, eventually, serving

SIZE = 200
AWKWARD = [
    ("🎉 👩‍💻 Ada joined.", "Ada"),
    ("𠮷田さんは京都へ。", "𠮷田"),
    ("Dear Bo,\r\n\r\n\tYours  truly, Cy ", "Cy"),
    ('  =1+1 "Di" <b>e\u0301</b>', "Di"),
    ("the midwife's un-Eve-like\u00a0way", "Eve"),
    ("NA", "NA"),
    ("007", None),
]


def cases():
    """Each case's name, language and records."""
    awkward = [
        Record(
            Document(f"a{at}", text),
            Annotation((Span(text.index(name), text.index(name) + len(name), "PER"),) if name else ()),
        )
        for at, (text, name) in enumerate(AWKWARD)
    ]
    yield "English spans", "en", load("conll2003", "test")[:SIZE] + awkward
    yield "Japanese spans", "ja", load("ja-wikipedia", "test")[:SIZE] + awkward
    yield "Chinese spans", "zh", load("zh-resume", "test")[:SIZE] + awkward
    yield "relations", "en", load("bc5cdr", "test")[: SIZE // 4]
    yield "classes", "en", load("wrench-trec", "test")[:SIZE]
    both = [
        replace(each, annotation=replace(each.annotation, classes=("ab"[at % 2],))) for at, each in enumerate(awkward)
    ]
    yield "spans and classes", "en", both


def summary(text, spans=(), links=(), classes=()):
    """`spans` are (start, end, label) in code points, and `links` (head, tail, label) with such spans."""
    return text, frozenset(map(tuple, spans)), frozenset(links), frozenset(classes)


def ours(record):
    said, place = record.annotation, lambda span: (span.start, span.end, span.label)
    links = [(place(head), place(tail), link.label) for head, tail, link in said.links()]
    return summary(record.document.text, map(place, said.spans or ()), links, said.classes or ())


def intact(records, seen):
    return (Counter(map(ours, records)) & Counter(seen)).total()


def back(project, content, name):
    with scratch_project(project.language) as new:
        (new.folder / name).write_bytes(content)
        new.import_(new.folder / name)
        return list(map(ours, new.records()))


def exported(project, format, name):
    project.export(project.folder / name, format=format)
    return project.folder / name


def in_doccano(example):
    """Its page counts UTF-16 units."""
    text, units = example["text"], example["text"].encode("utf-16-le")

    def place(start, end, label):
        return *(len(units[: 2 * at].decode("utf-16-le")) for at in (start, end)), label

    labels, entities = example.get("label", []), example.get("entities", [])
    by_id = {e["id"]: place(e["start_offset"], e["end_offset"], e["label"]) for e in entities if isinstance(e, dict)}
    spans = [*by_id.values(), *(place(*each) for each in labels + entities if isinstance(each, list))]
    links = [(by_id[each["from_id"]], by_id[each["to_id"]], each["type"]) for each in example.get("relations", ())]
    return summary(text, spans, links, [each for each in labels + example.get("cats", []) if isinstance(each, str)])


def through_doccano(projects):
    kinds = {"classes": "DocumentClassification", "spans and classes": "IntentDetectionAndSlotFilling"}
    with doccano(workers=1) as server:
        for case, project, records in projects:
            kind, related = kinds.get(case, "SequenceLabeling"), case == "relations"
            theirs = server.project(kind, allow_overlapping=True, use_relation=related)
            for each in {label.kind.replace("class", "category") for label in project.scheme.labels()}:
                config = exported(project, "doccano-labels", f"{each}.json").read_bytes()
                server.call("POST", f"projects/{theirs}/{each}-type-upload", files={"file": ("l.json", config)})
            content = exported(project, "doccano", "doccano.jsonl").read_bytes()
            if errors := server.import_(theirs, content, "RelationExtraction" if related else kind):
                print(case, errors[:3], file=sys.stderr)
            content = server.export(theirs)
            seen = (in_doccano(json.loads(line)) for line in content.splitlines())
            yield (
                "doccano",
                case,
                len(records),
                intact(records, seen),
                intact(records, back(project, content, "a.jsonl")),
            )


def in_label_studio(text, results):
    labelled = [each for each in results if each["type"] == "labels"]
    by_id = {each["id"]: (each["value"]["start"], each["value"]["end"], *each["value"]["labels"]) for each in labelled}
    links = [(by_id[e["from_id"]], by_id[e["to_id"]], *e["labels"]) for e in results if e["type"] == "relation"]
    classes = [name for each in results if each["type"] == "choices" for name in each["value"]["choices"]]
    return summary(text, by_id.values(), links, classes)


def _results(tasks, key):
    return (in_label_studio(task["data"]["text"], task[key][0]["result"]) for task in tasks if task[key])


def _project_like(server, project):
    return server.project(exported(project, "label-studio-config", "config.xml").read_text(encoding="utf-8"))


def as_backend(server):
    texts = ["🎉 𠮷 Ada married Bo in June.", "Cy and his brother\r\nDi smiled.", "Nothing."]
    with scratch_project("en", encoder="none") as project:
        project.import_(each | {"label": "ab"[at % 6 < 3]} for at, each in enumerate(couples()))
        project.train()
        with serving("serve", project.folder) as client:
            client.post("/api/predict", json={"texts": texts})  # Label Studio waits only a second for a reply
            theirs, address = _project_like(server, project), f"{client.base_url.host}:{client.base_url.port}"
            server.import_(theirs, json.dumps([{"text": text} for text in texts]).encode())
            backend = {"project": theirs, "title": "Fusen", "url": f"http://{address}/api/label-studio"}
            backend |= {"auth_method": "BASIC_AUTH", "basic_auth_user": "fusen"}
            refused = server.client.post("/api/ml", json=backend | {"basic_auth_pass": "wrong"}).is_error
            number = server.call("POST", "ml", json=backend | {"basic_auth_pass": TOKEN}).json()["id"]
            everything = {"selectedItems": {"all": True, "excluded": []}}
            server.call("POST", f"dm/actions?id=retrieve_tasks_predictions&project={theirs}", json=everything)
            listed = server.call("GET", "tasks", params={"project": theirs}).json()["tasks"]
            tasks = [server.call("GET", f"tasks/{task['id']}").json() for task in listed]
            predicted = intact(project.predict(texts), _results(tasks, "predictions"))
            yield "Label Studio", "backend: predictions", len(texts), predicted, ""

            [hook] = server.call("GET", "webhooks/", params={"project": theirs}).json()
            server.call("PATCH", f"webhooks/{hook['id']}/", json={"headers": {"Authorization": f"Bearer {TOKEN}"}})
            text, result = tasks[0]["data"]["text"], tasks[0]["predictions"][0]["result"]

            def has_vote(result):
                expected = [] if result is None else [in_label_studio(text, result)]
                return _soon(lambda: [ours(e) for e in project.records(votes=True) if e.worker] == expected)

            answer = server.call("POST", f"tasks/{tasks[0]['id']}/annotations", json={"result": result}).json()["id"]
            checks = [refused, has_vote(result)]
            server.call("PATCH", f"annotations/{answer}", json={"result": result[:1]})
            checks.append(has_vote(result[:1]))
            server.call("DELETE", f"annotations/{answer}")
            checks += [has_vote(None), server.client.post(f"/api/ml/{number}/train").is_success]
            yield "Label Studio", "backend: wrong token, save, change, delete, train", len(checks), sum(checks), ""


def _soon(check):
    with suppress(AssertionError):
        return eventually(check, 20)
    return False


def through_label_studio(projects):
    with label_studio(local_backends=True) as server:
        for case, project, records in projects:
            theirs = _project_like(server, project)
            server.import_(theirs, exported(project, "label-studio", "tasks.json").read_bytes())
            content = server.export(theirs)
            counts = (_results(json.loads(content), "annotations"), back(project, content, "tasks.json"))
            yield "Label Studio", case, len(records), *(intact(records, seen) for seen in counts)
        yield from as_backend(server)


def _matches(record, seen):
    """Tokens do not keep white space, so entities are compared without it; they cannot overlap either."""
    text, spans, _, classes = ours(record)
    entities = [("".join(text[start:end].split()), label) for start, end, label in sorted(spans)]
    checks = {
        "text": lambda found: found == text,
        "spans": lambda found: set(map(tuple, found)) == spans,
        "classes": lambda found: set(found) == classes,
        "entities": lambda found: [("".join(words.split()), label) for words, label in found] == entities,
    }
    return all(checks[key](found) for key, found in seen.items())


def through_libraries(projects):
    readers = [
        ("spaCy, DocBin", "docbin", "spacy", "a.spacy"),
        ("spaCy, CoNLL", "conll", "conll", "a.conll"),
        ("datasets, Parquet", "dataset", "parquet", "a.parquet"),
        ("datasets, JSONL", "dataset", "huggingface", "a.jsonl"),
    ]
    runs = [
        (*reader, *each) for reader in readers for each in projects if each[0] != "classes" or reader[1] == "docbin"
    ]
    files = [(reader, str(exported(project, format, name))) for _, reader, format, name, _, project, _ in runs]
    with tempfile.TemporaryDirectory() as scratch:
        results = run_peer("loaders", "load_exports", {"files": files, "scratch": scratch})
    for (tool, *_, case, _, records), seen in zip(runs, results, strict=True):
        if isinstance(seen, str):
            print(tool, case, seen, file=sys.stderr)
        yield tool, case, len(records), 0 if isinstance(seen, str) else sum(map(_matches, records, seen)), ""


PARTS = {"libraries": through_libraries, "doccano": through_doccano, "label-studio": through_label_studio}

if __name__ == "__main__":
    with ExitStack() as stack:
        projects = []
        for case, language, records in cases():
            project = stack.enter_context(scratch_project(language, encoder="none"))
            project.import_(records)
            projects.append((case, project, records))
        rows = [row for part in sys.argv[1:] or PARTS for row in PARTS[part](projects)]
    report("Our exports in other tools", ["tool", "case", "of", "intact", "back"], rows)
    sys.exit(any(intact != count or back not in (count, "") for _, _, count, intact, back in rows))
