import shutil
import subprocess
import sys

import pytest
from support import found

from fusen import FusenError
from fusen.project.demo import sample_records

spacy = pytest.importorskip("spacy")

TEXTS = [record.document.text for record in sample_records("en")[:20]] + ["Ada married Bo in June."]


def pipeline(path, language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("fusen", config={"path": str(path), **config})
    return nlp


def entities(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


def test_it_sets_entities_relations_and_classes(trained):
    docs, records = list(pipeline(trained.folder).pipe([*TEXTS, ""], batch_size=7)), trained.predict([*TEXTS, ""])
    assert any(doc._.fusen_relations for doc in docs)
    for doc, record in zip(docs, records, strict=True):
        assert entities(doc) == found(record)
        assert doc.spans["fusen"].attrs["scores"] == [span.score for span in record.annotation.spans]
        assert [(head.start_char, tail.start_char, label) for head, tail, label in doc._.fusen_relations] == [
            (head.start, tail.start, relation.label) for head, tail, relation in record.annotation.links()
        ]
        assert doc.cats[doc._.fusen["label"]] == pytest.approx(record.annotation.class_score, abs=1e-4)


def test_a_saved_pipeline_holds_the_model(trained, tmp_path):
    trained.package(tmp_path / "model")
    nlp = pipeline(tmp_path / "model")
    nlp.to_disk(tmp_path / "nlp")
    packed, expected = nlp.to_bytes(), entities(nlp(TEXTS[0]))
    shutil.rmtree(tmp_path / "model")
    # A process that never imports Fusen finds the component by its entry point.
    script = "import spacy, sys; print([(e.text, e.label_) for e in spacy.load(sys.argv[1])(sys.argv[2]).ents])"
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "nlp", TEXTS[0]], capture_output=True, text=True)
    assert expected and done.stdout.strip() == str(expected), done.stderr
    restored = spacy.util.load_model_from_config(nlp.config).from_bytes(packed)
    assert entities(restored(TEXTS[0])) == expected and "PER" in restored.pipe_labels["fusen"]


def test_tokens_are_split_where_a_span_ends_inside_one(trained):
    nlp = pipeline(trained.folder)
    for text, record in zip(TEXTS, trained.predict(TEXTS), strict=True):
        words = text.split(" ")
        parse = {"heads": [0] * len(words), "deps": ["ROOT"] + ["dep"] * (len(words) - 1)}
        doc = spacy.tokens.Doc(nlp.vocab, words, [True] * (len(words) - 1) + [False], tags=words, **parse)
        doc.spans["last"] = [doc[-1:]]
        nlp(doc)
        assert all(token.text in token.tag_ for token in doc) and doc.spans["last"][0].text == words[-1]
        assert (doc.text, entities(doc)) == (text, found(record))
        assert sum(token.head == token for token in doc) == 1


@pytest.mark.parametrize("overwrite", [False, True])
def test_earlier_entities_stay_unless_overwritten(trained, overwrite):
    nlp, [record] = pipeline(trained.folder, overwrite_ents=overwrite), trained.predict(TEXTS[:1])
    (words, _), *others = found(record)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "MINE", "pattern": words}])
    assert entities(nlp(TEXTS[0])) == (found(record) if overwrite else [(words, "MINE"), *others])


def test_the_wrong_path_gives_a_plain_error(tmp_path):
    with pytest.raises(FusenError, match="not a model"):
        pipeline(tmp_path)("Ada")
