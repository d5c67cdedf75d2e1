import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import couples, marked, unjudged

from fusen import Annotation, Span
from fusen.core import NotFoundError

pytestmark = pytest.mark.on_both_databases

ADA, NOTHING = Annotation((Span(0, 3, "PER"),)), Annotation(())


@pytest.fixture
def team(project):
    for name in "abcd":
        project.users.add(name)
    return project


def work(project, name, annotation=NOTHING, limit=1000):
    done = []
    while len(done) < limit and (task := project.next(name)):
        done.append(task.document.id)
        project.answer(task.document.id, annotation, name)
    return done


def test_people_who_ask_at_once_get_different_documents_unless_overlap_was_asked_for(team):
    team.import_(["one", "two", "three"])
    with ThreadPoolExecutor(4) as pool:
        tasks = list(pool.map(team.next, "abcd"))
    assert len({task.document.id for task in tasks if task}) == 3 and tasks.count(None) == 1
    team.assign(answers=2)
    assert all(map(team.next, "abcd"))


def test_with_overlap_others_get_the_document_and_never_the_answer(team):
    team.import_([{"id": "d", "text": "Ada wrote"}])
    team.assign(answers=3)
    work(team, "a", ADA)
    team.train()
    for name in "bc":
        task = team.next(name)
        assert not task.answer.judged and not task.suggestions.spans
        assert work(team, name) == ["d"]
    assert team.next("a") is team.next("d") is None
    with pytest.raises(NotFoundError):
        team.task("d", "d")


@pytest.mark.parametrize("weak", [False, True])
def test_the_owners_pre_labels_are_suggestions(team, weak):
    team.import_([marked("Ada wrote", PER=["Ada"])], weak=weak)
    task = team.next("a")
    assert task.suggestions == ADA and not task.answer.judged
    assert team.next("b") is None
    work(team, "a")
    assert [record.annotation for record in team.records()] == [NOTHING]
    assert team.next("b") is None


def test_a_lease_expires_and_a_late_answer_is_still_kept(team):
    team.import_(["one"])
    team.assign(lease_minutes=0.01)
    id = team.next("a").document.id
    assert team.next("b") is None
    time.sleep(0.7)
    assert team.next("b").document.id == id and team.next("a") is None
    assert team.answer(id, ADA, "a") == 1


def test_quotas_and_a_share_of_overlap(team):
    team.import_(f"text {number}" for number in range(100))
    team.assign(answers=2, share=0.3)
    team.users.change("a", "annotator", 5)
    done = [work(team, name) for name in "abc"]
    assert len(done[0]) == 5 and 115 < sum(map(len, done)) < 145
    assert all(len(set(each)) == len(each) for each in done) and len(set().union(*done)) == 100


def test_another_answer_is_asked_only_where_unsure(team):
    team.import_([{"id": "agreed", "text": "Ada one"}, {"id": "split", "text": "Ada two"}])
    team.assign(answers=2, extra_if_unsure=1)
    work(team, "a", ADA)
    while task := team.next("b"):
        team.answer(task.document.id, ADA if task.document.id == "agreed" else NOTHING, "b")
    assert (work(team, "c"), work(team, "d")) == (["split"], [])


def test_covering_everything_goes_in_order_and_brings_skips_back(team):
    team.import_({"id": str(number), "text": "text"} for number in range(3))
    team.assign(mode="all")
    team.skip(team.next("a").document.id, "a")
    assert work(team, "a") == ["1", "2", "0"]


def test_hidden_gold_and_blind_documents_measure_a_person(team):
    team.import_((marked(f"Ada {number}", PER=["Ada"]) for number in range(40)), weak=True)
    team.import_((marked(f"Ada gold {number}", PER=["Ada"]) for number in range(20)), gold=True)
    team.assign(gold_share=0.25, blind_share=0.4)
    while task := team.next("a"):
        assert not task.gold and not task.answer.judged and team.next("a").document == task.document
        team.answer(
            task.document.id, Annotation(tuple(span for span in task.suggestions.spans or () if span.label)), "a"
        )
    [person] = team.team()["people"]
    assert person["answers"] == 40 + person["gold_documents"] and 3 < person["gold_documents"] < 21
    assert 0 < person["gold_f1"] < 1 and person["over_trust"] == 1


def test_an_explanations_preview_gives_no_answer_away(team):
    team.import_([{"id": "d", "text": "Ada wrote"}, *(f"text {number}" for number in range(5))])
    team.import_([marked("Ada is gold", PER=["Ada"])], gold=True)
    team.assign(answers=2, mode="all")
    work(team, "a", ADA, limit=1)
    assert team.next("b").document.id == "d"
    for viewer, accuracy, excerpts in [("b", None, 0), ("owner", 1, 2)]:
        explained = team.explain('X is "Ada"', "PER", "d", about=ADA.spans, voter=viewer, dry_run=True)
        assert (explained.readings[0][0].accuracy, len(explained.readings[0][2])) == (accuracy, excerpts)


def test_a_gold_question_of_pairs_comes_with_its_pair_alone(new_project):
    project = new_project(relations=["spouse:PER:PER"])
    project.import_(unjudged(couples(2)[1:]))
    project.import_(couples(1))
    project.import_(couples(1), gold=True)
    project.assign(gold_share=1)
    task = project.next("a")
    assert (task.document.id, len(task.pairs), task.answer.relations, task.suggestions.relations) == (
        "p0",
        1,
        None,
        None,
    )
