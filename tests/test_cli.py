import json
import subprocess
import sys

import pytest
from support import eventually, fusen, read_jsonl, serving, spans_only

from fusen.formats import write_records


def test_from_init_to_export(tmp_path):
    folder, train, dev, out = (tmp_path / name for name in ("project", "train.jsonl", "dev.csv", "out.jsonl"))
    write_records(spans_only("zh", slice(120)), train)
    write_records(spans_only("zh", slice(120, 150)), dev)
    assert fusen("init", folder, "--lang", "ZH", "--spans", "PER，ORG", "--encoder", "none").returncode == 0
    assert "Added span labels" in fusen("import", folder, train).stdout
    assert json.loads(fusen("train", folder, "--json").stdout)["documents"] == 120
    assert json.loads(fusen("evaluate", folder, dev, "--json").stdout)["labels"]["LOC"]["f1"] > 0.4
    assert "precision" in fusen("evaluate", folder, dev).stdout
    fusen("predict", folder, dev, "-o", out)
    assert [record["id"] for record in read_jsonl(out)] == [f"zh-{n}" for n in range(121, 151)]
    fusen("export", folder, "-o", out)
    assert read_jsonl(out) == read_jsonl(train)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "nowhere"], "not a Fusen project"),
        (["init", "new", "--lang", "fr"], "Use one of: en, ja, zh"),
        (["import", ".", "missing.csv"], "does not exist"),
        (["predict", ".", "a.txt", "-o", "b.jsonl"], "no model yet"),
        (["export", ".", "-o", "fusen.toml/out.jsonl"], "fusen.toml"),
    ],
)
def test_failure_is_one_plain_message(project, arguments, message):
    done = fusen(*arguments, cwd=project.folder)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert message in done.stderr


def test_help_loads_no_heavy_library():
    code = "import sys, fusen.cli; print({'numpy', 'sqlalchemy', 'fastapi', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_demo_suggests_at_once(tmp_path, encoder):
    with serving("demo", "--lang", "ja", "--dir", tmp_path / "demo", "--no-browser") as client:
        assert client.get("/api/status").json()["documents"] == 260
        assert any(
            client.get("/api/document", params={"id": f"ja-{n}"}).json()["suggestions"]["spans"] for n in (100, 101)
        )
        assert eventually(lambda: client.post("/api/predict", json={"texts": ["東京"]}).is_success)


def test_a_neural_learner_serves_through_the_same_predict(project, tmp_path):
    pytest.importorskip("torch")
    for worker in "ab":
        project.import_(spans_only("en", slice(20)), voter=worker)
    assert fusen("train", project.folder, "--learner", "alcrowd").returncode == 0
    assert type(project.model()[1].tagger).__name__ == "NeuralTagger"
    assert project.predict(["Paris"])[0].annotation.spans is not None
    project.train()
    assert project.evaluate(spans_only("en", slice(20))).f1 > 0.8
