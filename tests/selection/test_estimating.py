import numpy as np
from support import couples, marked, spans_only

from fusen.metrics.intervals import f1_interval, gain_interval
from fusen.metrics.scores import Counts
from fusen.project import estimating


def test_the_interval_holds_the_truth_about_as_often_as_it_says():
    random = np.random.default_rng(0)

    def document():
        spans = random.poisson(2)
        hits = random.binomial(spans, 0.8)
        return Counts(hits, random.poisson(0.4), spans - hits)

    intervals = [f1_interval([document() for _ in range(20)]) for _ in range(200)]
    assert 0.85 <= np.mean([each.low <= 0.8 <= each.high for each in intervals]) <= 0.97


def test_a_few_flawless_documents_prove_little():
    few, many = ([Counts(2, 0, 0)] * count for count in (5, 500))
    assert f1_interval(few).low < 0.8 and f1_interval(many).low > 0.99
    assert gain_interval(few, few).high > estimating.WORTHWHILE_GAIN > gain_interval(many, many).high


def test_the_estimate_is_of_unseen_documents_and_waits_for_more_answers(project):
    workspace, records = project._workspace, spans_only("en")
    project.import_(records[:20])
    assert estimating.is_due(workspace) and estimating.refresh_estimate(workspace, None) is None
    project.import_(records[:190])
    project.train()
    assert estimating.is_due(workspace)
    estimate = estimating.refresh_estimate(workspace, None)
    assert estimate.f1.low < project.evaluate(records[190:]).f1 < estimate.f1.high < project.evaluate(records[:190]).f1
    assert estimate.trend != "flat" and project.progress()["estimate"] == estimate.to_json()
    project.import_(records[:200])
    assert not estimating.is_due(workspace)


def test_more_of_the_same_has_stopped_paying(project):
    project.import_(marked(f"Ada sent letter {number}", PER=["Ada"]) for number in range(1500))
    assert estimating.refresh_estimate(project._workspace, None).trend == "flat"


def test_a_project_of_pairs_is_measured_on_its_relations(new_project):
    project = new_project()
    project.import_(couples())
    estimate = estimating.refresh_estimate(project._workspace, None)
    assert estimate.f1.value == 1 and estimate.f1.low < 0.9
