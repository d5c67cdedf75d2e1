import os
import re

import pytest
from support import couples, serving

from fusen import Project
from fusen.formats import FORMATS, ReadOptions
from fusen.formats.losses import MESSAGES
from fusen.project import previewing
from fusen.web.languages import LOCALE


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project.init(tmp_path_factory.mktemp("transfers"), "en", encoder="none") as project:
        project.import_({key: value for key, value in each.items() if key != "label"} for each in couples(3))
        yield project


@pytest.fixture(scope="module")
def client(project):
    with serving("serve", project.folder) as client:
        yield client


def upload(client, name, content):
    started = client.post("/api/uploads").json()
    return started, client.put("/api/uploads/file", params=started | {"name": name}, content=content)


def test_every_download_can_be_uploaded_again(client):
    for name in (name for name, format in FORMATS.items() if format.write and format.read and format.installed):
        foreseen = client.get("/api/export/losses", params={"format": name}).json()
        reply = client.get("/api/export", params={"format": name})
        assert reply.headers["Fusen-Losses"] == ", ".join(
            f"{each['code']}={each['count']}" for each in foreseen["losses"]
        )
        started, _ = upload(client, foreseen["name"], reply.content)
        contents = client.get("/api/uploads/preview", params=started).json()["contents"]
        client.delete("/api/uploads", params=started).raise_for_status()
        assert contents["documents"] == 3 and {"kind": "span", "name": "PER", "count": 6} in contents["labels"], name


def test_uploads_stay_in_their_folder_and_do_not_pile_up(project, client):
    for name in ("../a.txt", "..", "a\\b.txt", "あ" * 100):
        started, reply = upload(client, name, "a")
        assert reply.status_code == 422
    assert "no file" in client.post("/api/uploads/import", params=started).json()["detail"]
    assert [client.delete("/api/uploads", params={"upload": each}).status_code for each in ("..", "gone")] == [422, 404]
    old, _ = upload(client, "old.txt", "a")
    os.utime(project.folder / "cache" / "transfers" / old["upload"], (0, 0))
    new, _ = upload(client, "new.txt", "a\n\nb")
    assert [path.name for path in project.folder.glob("cache/transfers/*/*")] == ["new.txt"]
    for options, documents in [({}, 2), ({"format": "folder"}, 1)]:
        assert client.get("/api/uploads/preview", params=new | options).json()["contents"]["documents"] == documents
    assert client.get("/api/documents?" + "&".join(["meta.a=b"] * 51)).status_code == 422


def test_a_large_file_is_previewed_by_its_start(tmp_path, monkeypatch):
    monkeypatch.setattr(previewing, "RECORDS_READ", 7)
    (tmp_path / "a.txt").write_text("x" * 1000 + "\n" + "".join(f"line {number}\n" for number in range(20)))
    contents = previewing.preview(tmp_path / "a.txt", ReadOptions())["contents"]
    assert (contents["complete"], contents["documents"]) == (False, 7)
    assert [len(each["text"]) for each in contents["records"]] == [previewing.CHARACTERS_SHOWN, 6, 6, 6, 6]


def test_the_page_can_name_every_loss():
    script = (LOCALE.parent / "static" / "data" / "losses.js").read_text()
    assert set(re.findall(r"^  (\w+): _", script, re.MULTILINE)) == set(MESSAGES)
