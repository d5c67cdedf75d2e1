"""Loads each file with spaCy or `datasets`, and prints what that library sees in it."""

import json
import os
import sys

job = json.load(sys.stdin)
os.environ |= {"HF_HOME": job["scratch"], "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
os.environ["HF_DATASETS_DISABLE_PROGRESS_BARS"] = "1"

import datasets  # noqa: E402 (it reads those variables on import)
import spacy  # noqa: E402
from spacy.training import Corpus  # noqa: E402
from spacy.training.converters import conll_ner_to_docs  # noqa: E402


def docbin(path):
    """Through the reader that `spacy train` uses."""
    docs = (example.reference for example in Corpus(path)(spacy.blank("xx")))
    return [
        {
            "text": doc.text,
            "spans": [[span.start_char, span.end_char, span.label_] for span in doc.spans.get("sc", ())],
            "entities": [[span.text, span.label_] for span in doc.ents],
            "classes": [name for name, score in doc.cats.items() if score],
        }
        for doc in docs
    ]


def conll(path):
    """As `spacy convert` reads it."""
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        docs = conll_ner_to_docs(file.read(), n_sents=1, no_print=True)
        return [{"entities": [[span.text, span.label_] for span in each.ents]} for doc in docs for each in doc.sents]


def dataset(path):
    rows = datasets.load_dataset("parquet" if path.endswith(".parquet") else "json", data_files=path, split="train")
    name = getattr(rows.features["ner_tags"].feature, "int2str", str)
    found = []
    for row in rows:
        entities = []
        for token, tag in zip(row["tokens"] or (), map(name, row["ner_tags"] or ()), strict=False):
            if tag.startswith("B-"):
                entities.append([token, tag[2:]])
            elif tag != "O":
                entities[-1][0] += token
        found.append({"text": row["text"], "entities": entities})
    return found


def loaded(reader, path):
    try:
        return globals()[reader](path)
    except Exception as error:
        return repr(error.__cause__ or error)


print(json.dumps([loaded(*each) for each in job["files"]]))
