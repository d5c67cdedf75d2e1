import json
import os
import shutil

import pytest
from support import fusen as run
from support import read_jsonl, spans_only

import fusen
from fusen import FusenError
from fusen.formats.records import record_to_json
from fusen.project.demo import sample_records

TEXTS = [record.document.text for record in sample_records("en")[:20]] + ["Ada married Bo in June."]


def test_a_packaged_model_runs_without_its_project_the_cache_or_the_network(new_project, encoder, tmp_path):
    project, texts = new_project("ja", encoder=None), [each.document.text for each in spans_only("ja", slice(20, 25))]
    project.import_(spans_only("ja", slice(20)))
    project.train()
    expected = list(map(record_to_json, project.predict(texts)))
    assert any(record["spans"] for record in expected)
    project.package(tmp_path / "model")
    project.close()
    shutil.rmtree(project.folder)
    moved = (tmp_path / "model").rename(tmp_path / "別の 場所")
    (tmp_path / "in.txt").write_text("\n".join(texts), encoding="utf-8")
    bare = {"FUSEN_CACHE": str(tmp_path / "cache"), "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    done = run("predict", moved, tmp_path / "in.txt", "-o", tmp_path / "out.jsonl", env=os.environ | bare)
    assert done.returncode == 0, done.stderr
    assert read_jsonl(tmp_path / "out.jsonl") == expected and not (tmp_path / "cache").exists()

    loaded = fusen.load(moved)
    loaded.package(moved)  # over the very files that it is reading
    assert loaded.predict(texts) == fusen.load(moved).predict(texts)
    with (moved / "encoder" / "graph.onnx").open("r+b") as file:
        file.truncate(1000)
    with pytest.raises(FusenError, match=r"encoder/graph\.onnx is damaged or cut off"):
        fusen.load(moved)


def test_it_predicts_what_the_project_does(trained, tmp_path):
    assert run("package", trained.folder, "-o", tmp_path / "model").returncode == 0
    model = fusen.load(tmp_path / "model")
    assert model.predict(TEXTS) == trained.predict(TEXTS) == fusen.load(trained.folder).predict(TEXTS)
    assert model(TEXTS[0]) == trained.predict(TEXTS)[0] and model("").annotation.spans == ()
    with pytest.raises(FusenError, match="For one text"):
        model.predict(TEXTS[0] * 100)
    assert {(kind, name) for kind, names in model.labels.items() for name in names} == {
        (label.kind, label.name) for label in trained.scheme.labels()
    }


def test_packaging_replaces_a_model_and_nothing_else(trained, tmp_path):
    trained.package(tmp_path)
    trained.package(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    for taken in (tmp_path, tmp_path / "notes.txt", trained.folder):
        with pytest.raises(FusenError, match="something other than a model"):
            trained.package(taken)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def flipped(data):
    return data[:-20] + bytes([data[-20] ^ 1]) + data[-19:]


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors"])
@pytest.mark.parametrize("damage", [flipped, lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"[]"])
def test_a_damaged_file_is_named(trained, tmp_path, name, damage):
    trained.package(tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(FusenError, match=f"{name} is damaged or cut off"):
        fusen.load(tmp_path)


def test_what_is_no_usable_model_says_why(trained, project, tmp_path):
    trained.package(folder := tmp_path / "model")
    (folder / "weights.safetensors").unlink()
    for path, message in [
        (folder, "safetensors is missing"),
        (tmp_path, "not a model"),
        (project.folder, "no model yet"),
    ]:
        with pytest.raises(FusenError, match=message):
            fusen.load(path)
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(FusenError, match="newer Fusen"):
        fusen.load(folder)
