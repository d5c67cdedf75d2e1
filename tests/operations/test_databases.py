import os
from pathlib import Path

import pytest
from crashes import acknowledged, at_work, lost_and_doubled
from postgres import PASSWORD
from support import eventually, fusen, marked, serving, spans_only

from fusen import Annotation, FusenError, Project, Span

ON_POSTGRES = pytest.mark.parametrize("db", ["postgresql"], indirect=True)
ODD = {"id": "nul\0\x01", "text": "東京 a\0b\x01\x02 100%_\\ 𠮷", "meta": {"k": "\0"}}


def fill(project):
    project.import_([*spans_only("en", slice(30)), ODD, "open"])
    project.users.add("ann")
    project.answer(project.next("ann").document.id, Annotation(spans=()), "ann")
    project.train()
    return project


def everything(project):
    progress = {key: value for key, value in project.progress().items() if key != "trainer"}
    found = [[each.record for each in project.search(words)] for words in ("東京", "the", "%_")]
    return list(project.records(votes=True)), project.users.all(), progress, found, project.predict(["Ada in Paris"])


def test_moving_to_postgresql_keeps_everything_and_stops_the_old_servers(project, postgres):
    before = everything(fill(project))
    done = fusen("move", project.folder, "--db", url := postgres.new_database())
    assert (
        done.returncode == 0 and PASSWORD not in done.stdout + done.stderr + (project.folder / "fusen.toml").read_text()
    )
    assert (project.folder / ".pgpass").stat().st_mode & 0o077 == 0
    with pytest.raises(FusenError, match="has moved"):
        project.import_(["too late"])
    (project.folder / "fusen.db").unlink()
    with Project(project.folder) as moved:
        assert everything(moved) == before
        moved.users.add("bo")
        assert moved.import_([marked("Ada sang", NEW=["Ada"])]).votes == 1
    with pytest.raises(FusenError, match="already holds a project"):
        Project.init(project.folder.with_name("second"), "en", db=url)


def test_a_database_that_cannot_be_used_is_named_without_its_password(project, postgres):
    taken = postgres.new_database()
    postgres.execute(taken.rpartition("/")[2], "CREATE TABLE orders (id integer)")
    for url, message in [
        (postgres.url("absent"), "does not exist"),
        (postgres.url("postgres").replace(PASSWORD, f"{PASSWORD}2"), "authentication failed"),
        (postgres.url("postgres").replace(PASSWORD, f"x@{PASSWORD}"), "%40"),
        (f"mysql://fusen:{PASSWORD}@127.0.0.1/x", "postgresql://"),
        (taken, "not Fusen's"),
    ]:
        with pytest.raises(FusenError, match=message) as refusal:
            project.move(url)
        assert "s3cret" not in str(refusal.value) and not (project.folder / ".pgpass").exists()
    assert project.import_(["still here"]).documents == 1


@pytest.mark.on_both_databases
@pytest.mark.parametrize("name", ["copy", "copy.zip", "copy.tar.gz"])
def test_a_backup_is_restored_whole(project, db, tmp_path, name):
    fill(project).backup(tmp_path / name)
    with Project.restore(tmp_path / name, tmp_path / "restored", db=db()) as restored:
        assert everything(restored) == everything(project)
    with pytest.raises(FusenError, match="exists already"):
        Project.restore(tmp_path / name, project.folder)


def test_a_cut_off_backup_is_refused(project, tmp_path):
    project.backup(path := tmp_path / "copy.zip")
    path.write_bytes(path.read_bytes()[:-200])
    assert "not a whole backup" in fusen("restore", path, tmp_path / "restored").stderr
    assert not (tmp_path / "restored").exists()


@pytest.mark.on_both_databases
def test_a_backup_taken_while_people_answer_is_of_one_moment(project, team, tmp_path):
    def back_up():
        eventually(lambda: acknowledged(team) > 5)
        earlier.extend(id for each in team for id in list(each.acknowledged))
        assert fusen("backup", project.folder, "-o", tmp_path / "copy.zip").returncode == 0

    earlier = []
    with serving("serve", project.folder) as client:
        at_work(team, client.base_url, back_up)
    with Project.restore(tmp_path / "copy.zip", tmp_path / "restored") as restored:
        answered = {each.document.id for each in restored.records() if each.annotation.spans}
        assert answered >= set(earlier)
        assert restored.status()["answered"] == restored.progress()["labels"][0]["count"] == len(answered)
    assert sum(each.refused for each in team) == 0


def trainers(project):
    def is_ours(path):
        try:
            return path.read_bytes().split(b"\0")[-3:-1] == [b"fusen.project.trainer", os.fsencode(project.folder)]
        except OSError:
            return False

    return [path for path in Path("/proc").glob("[0-9]*/cmdline") if is_ours(path)]


@ON_POSTGRES
def test_several_servers_share_one_trainer_and_another_takes_over(project, team):
    with serving("serve", project.folder) as first:
        [own] = eventually(lambda: trainers(project))
        with serving("serve", project.folder, "--workers", "2") as second:

            def on_both():
                at_work(
                    team[1:],
                    second.base_url,
                    lambda: eventually(lambda: all(len(each.acknowledged) > 5 for each in team)),
                )

            at_work(team[:1], first.base_url, on_both)
            assert trainers(project) == [own]
            first.process.kill()
            eventually(lambda: len(now := trainers(project)) == 1 and now != [own])
            eventually(lambda: (now := project.status())["model"] and now["model"]["answered"] == now["answered"])
            second.process.kill()
            eventually(lambda: not trainers(project))
    assert lost_and_doubled(project, team) == (0, 0)
    assert len({id for each in team for id in each.acknowledged}) == acknowledged(team)


@pytest.mark.on_both_databases
def test_search_finds_words_of_any_length_and_script(project):
    texts = ["東京都の会議", "京都のＡＩ研究", "Tokyo AI lab", 'say "hi" AND NOT near*', "100% sure", "100 x sure"]
    project.import_({"id": f"d{at}", "text": text} for at, text in enumerate(texts))
    expected = {
        "京": [0, 1],
        "東京": [0],
        "京都 ai": [1],
        "のAI研": [1],
        "ai": [1, 2],
        "TOKYO lab": [2],
        '"hi" near*': [3],
    }
    for words, found in (expected | {"100%": [4], "d5": [5], "都京": [], "lab\0ai": [2]}).items():
        assert [each.key - 1 for each in project.search(words)] == found
    assert [each.key for each in project.search("sure", after=5)] == [6]


@pytest.mark.on_both_databases
def test_totals_follow_corrections_gold_and_imports(project):
    def totals():
        progress = project.progress()
        return progress["answered"], [each["count"] for each in progress["labels"][:2]]

    project.import_([{"id": "a", **marked("Ada met Bo", PER=["Ada", "Bo"])}, {"id": "b", "text": "Acme"}])
    assert totals() == (1, [2, 0])
    project.answer("a", Annotation((Span(0, 3, "ORG"),)))
    project.answer("b", Annotation((Span(0, 4, "ORG"),)))
    project.answer("b", Annotation((Span(0, 4, "PER"),)))
    assert totals() == (2, [1, 1])
    assert [each.key for each in project.search(label=("span", "PER"))] == [2]
    project.import_([{"id": "b", "text": "Acme", "spans": []}], gold=True)
    assert totals() == (1, [1, 1])
