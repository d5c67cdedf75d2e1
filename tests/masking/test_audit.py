import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest
from support import fusen

from fusen import Annotation, FusenError, Span
from fusen.masking.acceptance import PassMark, bounds, plan_for


@given(st.integers(1, 2000), st.floats(0, 1), st.sampled_from([0.9, 0.95, 0.99]))
def test_bounds_are_exact(checked, share, confidence):
    leaks = round(share * checked)
    lower, upper = (
        binomtest(leaks, checked, alternative=side).proportion_ci(confidence) for side in ("greater", "less")
    )
    assert bounds(leaks, checked, confidence) == pytest.approx((lower.low, upper.high), abs=1e-9)


@pytest.mark.parametrize(
    ("mark", "size"), [(PassMark(), 299), (PassMark(0.01, 0.95, 1), 473), (PassMark(0.05, 0.99), 90)]
)
def test_the_sample_is_the_smallest_that_a_bad_lot_seldom_passes(mark, size):
    assert plan_for(mark, 10**6).size == size
    assert (
        binom.cdf(mark.tolerated, size, mark.leak_rate)
        < 1 - mark.confidence
        <= binom.cdf(mark.tolerated, size - 1, mark.leak_rate)
    )


def test_a_small_project_is_checked_whole():
    assert [(plan.size, plan.tolerated) for plan in (plan_for(PassMark(), size) for size in (1, 100, 101, 299))] == [
        (1, 0),
        (100, 0),
        (101, 1),
        (299, 2),
    ]


@pytest.fixture
def project(new_project):
    """Ann masked her 30 documents; Bob left the address in each of his 30."""
    project = new_project(template="pii", kinds=["EMAIL", "PHONE"])
    for worker, spans in (("ann", [{"start": 0, "end": 15, "label": "EMAIL"}]), ("bob", [])):
        project.import_(
            [{"id": f"{worker}-{n}", "text": "ada@example.org", "spans": spans} for n in range(30)], voter=worker
        )
    return project


def drawn(project):
    return [project.audit.document(position) for position in range(1, project.audit.report().sample + 1)]


@pytest.mark.on_both_databases
def test_it_passes_only_once_the_whole_sample_is_checked(project):
    assert project.audit.start(0.2).sample == 14
    *most, last = drawn(project)
    assert project.audit.check({each["id"]: [] for each in [*most, *most]}).verdict == "open"
    assert project.audit.document() == last
    report = project.audit.check({last["id"]: []})
    assert (report.verdict, report.current, report.overall.upper) == ("pass", True, pytest.approx(1 - 0.05 ** (1 / 14)))
    project.import_(["another"])
    assert not project.audit.report().current


def test_leaks_are_counted_by_kind_and_by_worker(project):
    project.audit.start(0.01)
    report = project.audit.check({each["id"]: ["email"] * ("@" in each["text"]) for each in drawn(project)})
    assert report.verdict == "fail"
    assert {name: rate.leaks for name, rate in report.kinds.items()} == {"PHONE": 0, "EMAIL": 30, "OTHER": 0}
    assert {name: (rate.checked, rate.leaks) for name, rate in report.workers.items()} == {
        "ann": (30, 0),
        "bob": (30, 30),
    }
    assert report.workers["bob"].lower == pytest.approx(0.05 ** (1 / 30))


def test_a_failure_cannot_be_drawn_or_corrected_away(project):
    project.audit.start(0.2)
    with pytest.raises(FusenError, match="already"):
        project.audit.start(0.5)
    first = project.audit.document()
    assert project.audit.check({first["id"]: ["PHONE"]}).verdict == "fail"
    with pytest.raises(FusenError, match="Nothing has changed"):
        project.audit.start(0.2, again=True)
    project.review.decide(first["document"], Annotation((Span(0, 3, "PHONE"),)))
    assert (project.audit.document(1)["text"], project.audit.report().verdict) == (first["text"], "fail")
    sizes = [project.audit.start(0.2, again=True).sample for _ in range(2)]
    report = project.audit.report()
    assert (sizes, [each["verdict"] for each in report.earlier]) == ([17, 20], ["fail", "abandoned"])
    assert "Round 1, for under 20%: fail" in report.summary()
    with pytest.raises(FusenError, match="Another sample"):
        project.audit.check({project.audit.document()["id"]: []}, round=2)


def test_a_leak_that_is_taken_back_stays_in_the_report(project):
    project.audit.start(0.2)
    id = project.audit.document()["id"]
    project.audit.check({id: ["PHONE"]})
    assert project.audit.check({id: []}).withdrawn == 1
    for wrong in ({"nowhere": []}, {id: ["okay"]}):
        with pytest.raises(FusenError):
            project.audit.check(wrong)


def test_unreviewed_documents_are_drawn_only_when_asked(project):
    project.import_([{"id": "new", "text": "bo@example.org"}])
    with pytest.raises(FusenError, match="unreviewed"):
        project.audit.start()
    assert "(unreviewed)" in project.audit.start(allow_unreviewed=True).workers
    assert [each["text"] for each in drawn(project) if each["id"] == "new"] == ["[EMAIL]"]


def test_the_sample_can_be_checked_in_a_spreadsheet(project, tmp_path):
    path = tmp_path / "sample.csv"
    assert "Nothing was drawn" in fusen("audit", project.folder).stdout
    assert "OPEN" in fusen("audit", project.folder, "--leak-rate", "20%", "--sample", path).stdout
    with path.open(encoding="utf-8-sig") as file:
        rows = [(row["id"], row["text"], "OK") for row in csv.DictReader(file)]
    with path.open("w") as file:
        csv.writer(file, delimiter=";").writerows([("id", "text", "label"), *rows])
    report = json.loads(fusen("audit", project.folder, "--checked", path, "--json").stdout)
    assert (report["verdict"], report["overall"]["checked"]) == ("pass", 14)
