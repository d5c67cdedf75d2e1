import json

import pytest
from support import marked, spans_only

from fusen import FusenError, Project
from fusen.encoder import EncoderError


def set_encoder_of_model(project, **changes):
    [path] = project.folder.glob("models/*/model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return Project(project.folder)


def test_train_predict_and_evaluate(new_project, encoder):
    project = new_project("ja", encoder=None)
    project.import_(spans_only("ja", slice(60)))
    project.import_(spans_only("ja", slice(-30, None)), gold=True)
    report = project.train()
    assert (report.documents, report.note) == (60, None)
    evaluation = Project(project.folder).evaluate()
    assert evaluation.f1 == pytest.approx(report.gold_f1) and evaluation.f1 > 0.7
    assert set(evaluation.to_json()["labels"]) == {"PER", "ORG", "LOC", "DATE"}
    text = "今日は天気がよいので散歩をした。" * 200 + "森鷗外はベルリンに留学した。"
    [long, empty] = project.predict([text, ""])
    assert "ベルリン" in [text[span.start : span.end] for span in long.annotation.spans]
    assert empty.annotation.spans == ()


def test_a_model_never_predicts_without_its_encoder(new_project, encoder, tmp_path):
    project = new_project(encoder=None)
    project.import_([marked("Ada wrote", PER=["Ada"])])
    project.train()
    with pytest.raises(EncoderError, match="not those that this model was trained with"):
        set_encoder_of_model(project, fingerprint="other").predict(["Ada"])
    with pytest.raises(EncoderError, match="cannot predict without it"):
        set_encoder_of_model(project, encoder={"source": str(tmp_path / "gone"), "layers": None}).predict(["Ada"])


def test_without_the_weights_training_works_and_says_so(new_project, tmp_path):
    project = new_project(encoder=tmp_path / "missing")
    project.import_([marked("Ada wrote", PER=["Ada"])] * 3)
    assert "sparse features alone" in (summary := project.train().summary()) and "no such folder" in summary
    assert len(project.predict(["Ada wrote"])[0].annotation.spans) == 1


def test_half_a_surrogate_pair_is_refused(project):
    with pytest.raises(FusenError, match="not valid Unicode"):
        project.import_(["\ud83d"])


def test_gold_alone_trains_nothing(project):
    project.import_(spans_only("en", slice(5)), gold=True)
    with pytest.raises(FusenError, match="no labels to learn from"):
        project.train()


def test_a_damaged_model_is_named_and_training_mends_it(project):
    project.import_(spans_only("en", slice(20)))
    project.train()
    next(project.folder.glob("models/*/weights.safetensors")).write_bytes(b"damaged")
    reopened = Project(project.folder)
    with pytest.raises(FusenError, match="cannot be read"):
        reopened.predict(["Ada"])
    assert [reopened.train().version for _ in range(4)] == [2, 3, 4, 5]
    assert len(list(project.folder.glob("models/0*"))) == 3
