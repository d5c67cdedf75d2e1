"""Each folder of fixtures/ holds a project as a released version stored it. They are never written again."""

import shutil
from pathlib import Path

import pytest

from fusen import Project, Record
from fusen.formats import ReadOptions, read_records


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parents[1].glob("fixtures/format-*")), ids=lambda each: each.name
)
def test_it_opens_whole_and_its_model_predicts_the_same(folder, tmp_path):
    votes, predictions = (
        list(read_records(folder / name, ReadOptions())) for name in ("votes.jsonl", "predictions.jsonl")
    )
    with Project(shutil.copytree(folder / "project", tmp_path / "project")) as project:
        assert list(project.records(votes=True)) == votes
        assert project.predict(Record(each.document) for each in predictions) == predictions
        assert [each.voted for each in project.apply(again=True)] == [12, 2]
        assert project.train().version == 2
