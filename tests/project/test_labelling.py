import pytest
from support import marked, span_of, spans_only

from fusen import Annotation, Span
from fusen.core import InputError
from fusen.project.answering import ConflictError

pytestmark = pytest.mark.on_both_databases

NOTHING = Annotation(())


def add(project, **texts):
    project.import_({"id": id, "text": text} for id, text in texts.items())


def suggested(project, id):
    task = project.task(id)
    return {task.document.text[span.start : span.end]: span for span in task.suggestions.spans if span.label}


def test_a_labelled_span_is_suggested_at_once_and_rejections_wear_it_down(project):
    add(project, a="We saw May.", b="May sang.", c="May sang.", d="May is warm.", e="It may rain in May.")
    project.answer("a", Annotation((Span(7, 10, "PER"),)))
    assert suggested(project, "e") == {"May": Span(15, 18, "PER")}
    assert suggested(project, "b")["May"].sources == ("labelled",)
    project.answer("b", NOTHING)
    assert "May" in suggested(project, "c"), "the same text keeps its own suggestion"
    project.task("d")
    project.answer("d", NOTHING)
    assert suggested(project, "e") == {}


def test_a_corrected_answer_takes_back_what_it_taught(project):
    add(project, a="Ada", b="Ada wrote")
    project.answer("a", Annotation((Span(0, 3, "ORG"),)))
    assert suggested(project, "b")["Ada"].label == "ORG"
    project.answer("a", NOTHING)
    assert suggested(project, "b") == {}


@pytest.mark.parametrize(
    ("language", "texts", "phrase"),
    [
        ("en", ["The net income fell.", "Our net income is up."], "net income"),
        ("ja", ["営業利益が増えた。", "今期の営業利益は減った。"], "営業利益"),
        ("zh", ["北京大学很有名。", "他去了北京大学。"], "北京大学"),
    ],
)
def test_frequent_noun_phrases_are_hinted_without_a_type(new_project, language, texts, phrase):
    project = new_project(language, spans=["X"])
    add(project, a=texts[0], b=texts[1])
    [hint] = project.task("a").suggestions.spans
    assert (hint, hint.sources) == (span_of(texts[0], phrase, ""), ("phrase",))


def test_the_model_suggests_what_was_never_labelled(project):
    project.import_(spans_only("en", slice(150)))
    project.train()
    add(project, a="She moved to Oslo in 1871.")
    assert suggested(project, "a")["1871"].sources == ("model",)


def test_gold_feeds_nothing(project):
    project.import_([marked("Ada", PER=["Ada"])], gold=True)
    add(project, a="Ada wrote")
    assert suggested(project, "a") == {}
    project.skip("a")
    assert project.next() is None


def test_next_stays_until_it_is_answered_or_skipped_and_history_links_back(project):
    add(project, a="one", b="two", c="three", empty=" ")
    first = project.next().document.id
    project.plan()
    assert project.next().document.id == first
    project.answer(first, NOTHING)
    second = project.next()
    assert second.previous == first
    project.skip(second.document.id)
    assert project.task(first).following == second.document.id
    project.answer(project.next().document.id, NOTHING)
    assert project.next() is None
    assert {row.record.document.id: row.status for row in project.search()}[second.document.id] == "skipped"


def test_a_repeated_save_is_stored_once_and_a_stale_one_conflicts(project):
    add(project, a="Ada")
    answer = Annotation((Span(0, 3, "PER"),))
    assert project.answer("a", answer, revision=0) == project.answer("a", answer, revision=0) == 1
    with pytest.raises(ConflictError):
        project.answer("a", NOTHING, revision=0)
    assert project.task("a").answer == answer


@pytest.mark.parametrize("answer", [Annotation((Span(0, 4, "PER"),)), Annotation((Span(0, 3, "NO"),)), Annotation()])
def test_bad_answers_are_refused(project, answer):
    add(project, a="Ada")
    with pytest.raises(InputError):
        project.answer("a", answer)
    assert project.status()["answered"] == 0


def test_coverage_passes_over_copies_of_a_chosen_text(project):
    copies = [f"Ada Lovelace met Charles Babbage {n}" for n in range(40)]
    project.import_([*copies, "Kyoto hosts Nintendo", "Zanzibar exports cloves", "The Danube floods"])
    project.plan()
    chosen = []
    for _ in range(5):
        chosen.append(project.next().document)
        project.answer(chosen[-1].id, NOTHING)
    assert sum(each.text in copies for each in chosen) <= 2
