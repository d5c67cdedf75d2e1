from dataclasses import replace

import pytest
from support import marked, spans_only

from fusen import FusenError, Project
from fusen.encoder import EncoderError, EncoderSpec, default_encoder
from fusen.learn import save_model
from fusen.project import lessons
from fusen.project.training import train


def set_encoder_of_model(project, **changes):
    [path] = project.folder.glob("models/*/model.json")
    save_model(replace(project.model()[1], **changes), path.parent)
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
        set_encoder_of_model(project, encoder=EncoderSpec(str(tmp_path / "gone"))).predict(["Ada"])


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


def test_the_background_trainer_learns_the_newest_answers_and_a_sample_of_the_rest(project, monkeypatch):
    monkeypatch.setitem(lessons._BOUNDED_CHARACTERS, "en", 1000)
    project.import_(spans_only("en", slice(100)))
    project.import_([marked("Take ibuprofen", DRUG=["ibuprofen"])])
    assert 10 < train(project._workspace, None, bounded=True).documents < 25
    assert "DRUG" in project.model()[1].tagger.labels
    assert project.train().documents == 101


def test_the_accurate_setting_names_a_deeper_encoder(new_project):
    usual, accurate = (new_project(encoder=name)._workspace.encoder_spec for name in (None, "Accurate"))
    assert usual == default_encoder("en") and accurate.layers > usual.layers
