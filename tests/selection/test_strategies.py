import pytest
from support import marked, span_of, spans_only

from fusen import Annotation, FusenError, Span
from fusen.learn import Featurizer, TrainingSet, fit_tagger
from fusen.project import planning
from fusen.selection import check_strategy, choose_texts
from fusen.store import pool

FEATURIZE = Featurizer("en")
KNOWN = "Ada wrote the report"


@pytest.fixture(scope="module")
def tagger():
    data = TrainingSet(["PER"])
    data.add_spans(FEATURIZE([KNOWN])[0], [span_of(KNOWN, "Ada", "PER")], 20)
    return fit_tagger(data)


def test_least_confidence_goes_by_the_whole_text_and_mnlp_by_its_tokens(tagger):
    texts = FEATURIZE([KNOWN, "", "Zed", "Some Other people met Many of Those who had Never come here before"])
    assert choose_texts(texts, tagger, 4, "least-confidence") == [3, 2, 0]
    assert choose_texts(texts, tagger, 4, "mnlp")[0] == 2
    assert choose_texts(texts, None, 4, "mnlp") == choose_texts(texts, tagger, 4, "random") == []


def test_coverage_passes_over_near_duplicates(encoder):
    copies = [f"Maria Lopez joined Acme Bank in Madrid, report {number}." for number in range(30)]
    others = ["Take two tablets of ibuprofen daily.", "The Boeing 747 landed at dawn.", "Oak and birch grow here."]
    chosen = choose_texts(Featurizer("en", encoder)(copies + others), None, 100)[:4]
    assert sum(at < len(copies) for at in chosen) == 1


def test_a_rare_label_is_found_sooner_than_by_chance(new_project, encoder):
    names = ["Ada", "Bo", "Cy", "Di", "Eve", "Fay", "Gus", "Hal", "Ian", "Jo", "Kim", "Lee", "Max", "Ned"]
    common = [marked(f"{one} met {other} today.", PER=[one, other]) for one in names for other in names if one != other]
    rare = [marked(f"Max took {drug} today.", PER=["Max"], DRUG=[drug]) for drug in ("ibuprofen", "warfarin")]
    truth = {each["text"]: each for each in common + rare}
    project = new_project(encoder=None, spans=["PER", "DRUG"])
    project.import_(list(truth))
    for _ in range(9):
        project.plan()
        document = project.next().document
        project.answer(document.id, Annotation(tuple(Span(**span) for span in truth[document.text]["spans"])))
        project.train()
    assert "DRUG" in project.model()[1].tagger.labels


def test_a_strategy_is_known_in_any_spelling():
    assert check_strategy("Least_Confidence") == check_strategy("least confidence") == "least-confidence"
    with pytest.raises(FusenError, match="Use one of: coverage"):
        check_strategy("best")


@pytest.mark.on_both_databases
def test_every_tenth_document_is_random_and_the_sample_moves_through_the_pool(project, monkeypatch):
    monkeypatch.setattr(planning, "POOL_DOCUMENTS", 40)
    monkeypatch.setattr(planning, "_STREAM_START", 0)
    project.import_(each.document.text for each in spans_only("en"))
    workspace, asked, sampled = project._workspace, [], set()
    with workspace.database.read() as connection:
        stream = [each.document.id for each in pool.stream(connection, 100, answered=False)]
    for count in range(30):
        if count % 3 == 0:
            sampled |= {each.key for each in planning.pool_of(workspace)}
            project.plan()
        asked.append(project.next().document.id)
        project.answer(asked[-1], Annotation(()))
    assert [(at, id) for at, id in enumerate(asked, 1) if id in stream] == list(zip((10, 20, 30), stream, strict=False))
    assert len(sampled) > 40 + 30


def test_a_skipped_document_does_not_hold_up_the_stream(project):
    project.import_(each.document.text for each in spans_only("en"))
    with project._workspace.database.read() as connection:
        first, second = pool.stream(connection, 2, answered=False)
    project.skip(first.document.id)
    with project._workspace.database.read() as connection:
        assert pool.stream(connection, 1, answered=False) == [second]
