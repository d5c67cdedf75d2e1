import subprocess
import sys

import numpy as np
import pytest
from support import couples, found, marked

import fusen
from fusen import FusenError

pandas = pytest.importorskip("pandas")


def test_typed_cells_become_plain_metadata(project):
    frame = pandas.DataFrame(
        {
            "本文": ["Ada left", None, "007"],
            "count": [1, np.nan, 3],
            "share": np.array([0.5, 1, np.inf], np.float32),
            "day": pandas.to_datetime(["2020-01-02", None, "2020-01-04"]),
            "topic": pandas.Categorical(["a", "b", None]),
            2020: [np.array([1, 2]), [], {"k": np.int64(1)}],
            "label": [0, None, 1],
        },
        index=pandas.Index([7, 8, 9], name="id"),
    )
    assert project.import_(frame).documents == 3
    first, second, third = project.records()
    assert [(each.document.id, each.document.text, each.annotation.classes) for each in (first, second, third)] == [
        ("7", "Ada left", ("0",)),
        ("8", "", None),
        ("9", "007", ("1",)),
    ]
    assert first.document.meta == {"count": 1, "share": 0.5, "day": "2020-01-02T00:00:00", "topic": "a", "2020": [1, 2]}
    assert second.document.meta == {"share": 1, "topic": "b", "2020": []}


@pytest.mark.parametrize("votes", [False, True])
def test_a_frame_goes_into_a_new_project_whole(new_project, votes):
    first, second = new_project(), new_project()
    pair = {key: value for key, value in couples(1)[0].items() if key != "label"}
    metas = [{"n": 2**60 + 1, "Text": "clash", "mixed": 1}, {"label": "x", "mixed": "one"}, {"tags": ["a"], "ok": True}]
    first.import_(
        [
            pair | {"worker": "ann", "meta": metas[0]},
            {"id": "007", "text": "", "spans": [], "label": ["a", "b"], "meta": metas[1], "gold": True},
            {"text": "unseen", "meta": metas[2]},
        ]
    )
    second.import_(first.to_pandas(votes=votes))
    assert list(second.records(votes=votes)) == list(first.records(votes=votes))


def test_a_row_for_each_span_or_relation(project):
    assert project.to_pandas("spans").columns.tolist() == ["id", "start", "end", "text", "label", "score"]
    project.import_(couples(1))
    assert project.to_pandas("spans")[["id", "text", "label"]].values.tolist() == [
        ["p0", "Ada", "PER"],
        ["p0", "Bo", "PER"],
    ]
    assert project.to_pandas("relations").loc[0, ["head", "label", "tail", "tail_start"]].tolist() == [
        "Ada",
        "spouse",
        "Bo",
        17,
    ]


def test_predictions_line_up_with_the_rows(trained):
    frame = pandas.DataFrame({"Body": ["Ada married Bo in June.", np.nan, "Ada married Bo in June."]}, index=[5, 5, 1])
    for source in (frame, frame["Body"]):
        records = trained.predict(source)
        assert [len(found(record)) >= 2 for record in records] == [True, False, True]
    assert records.to_pandas().equals(fusen.to_pandas(records))
    assert trained.evaluate(pandas.DataFrame([marked("Ada married Bo in June.", PER=["Ada", "Bo"])])).kinds


def test_a_frame_that_cannot_be_read_says_why(project):
    for frame, message in [
        (pandas.DataFrame({"body": ["a"], "comment": ["b"]}), "could be in 'body' or 'comment'"),
        (pandas.DataFrame([["a", "b"]], columns=["text", "text"]), "two columns called 'text'"),
        (pandas.DataFrame([{"text": "a"}, marked("abc", PER=["abc"]) | {"text": "a"}]), "row 1: span 0-3"),
    ]:
        with pytest.raises(FusenError, match=message):
            project.import_(frame)
    assert project.status()["documents"] == 0


def test_pandas_is_not_needed(project, monkeypatch):
    script = "import sys, fusen; fusen.Project, fusen.to_pandas; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
    monkeypatch.setitem(sys.modules, "pandas", None)
    project.import_(["a"])
    with pytest.raises(FusenError, match="pip install pandas"):
        project.to_pandas()
