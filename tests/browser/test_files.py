import json

from playwright.sync_api import expect
from support import found, marked, read_jsonl, write_jsonl

MARKUP = "<img src=x id=injected>"


def preview(page, *paths):
    page.set_input_files("#files", paths)
    return page.locator("#preview")


def confirm(page, documents):
    page.click("#import")
    expect(page.locator("#result")).to_contain_text(f"Imported {documents} new documents")


def waiting(project):
    return list(project.folder.glob("cache/transfers/*/*"))


def test_a_spreadsheet_is_previewed_asked_about_imported_and_filtered(new_project, visit, tmp_path):
    project = new_project("ja")
    rows = ["報告書一覧", "件名;本文;内容;部署", f"一;雨が降った。風も吹いた。;短い;{MARKUP}", "二;晴れた。;長い;営業"]
    (tmp_path / "報告.csv").write_bytes("\r\n".join(rows).encode("cp932"))
    page = visit(project, "/data")
    shown = preview(page, tmp_path / "報告.csv")
    expect(shown).to_contain_text("Which column holds the text?")
    expect(page.locator("#import")).to_be_disabled()
    expect(page.locator("[name=encoding] option:checked")).to_have_text("Auto: cp932")
    shown.get_by_role("button", name="本文").click()
    expect(shown.locator(".excerpt")).to_have_text(["雨が降った。風も吹いた。", "晴れた。"])
    page.select_option("[name=split]", "sentences")
    expect(shown.locator(".excerpt")).to_have_text(["雨が降った。", "風も吹いた。", "晴れた。"])
    expect(shown).to_contain_text(MARKUP)
    assert project.status()["documents"] == 0
    confirm(page, 3)
    assert not waiting(project)
    with page.expect_download() as download:
        page.click("#download")
    assert [each["text"] for each in read_jsonl(download.value.path())] == ["雨が降った。風も吹いた。", "晴れた。"]

    page.goto("/documents")
    listed = page.locator("#documents .excerpt")
    page.select_option("#add-filter", "部署")
    page.get_by_label("部署").fill(MARKUP)
    expect(listed).to_have_text(["雨が降った。", "風も吹いた。"])
    page.reload()
    page.fill("[name=q]", "風")
    expect(listed).to_have_text(["風も吹いた。"])
    expect(page.get_by_label("部署")).to_have_value(MARKUP)
    page.fill("[name=q]", "")
    page.get_by_label("Remove this filter").click()
    expect(listed).to_have_count(3)
    assert page.locator("#injected").count() == 0
    listed.last.click()
    expect(page.locator("#text .letters")).to_have_text("晴れた。")


def test_other_tools_files_and_what_each_side_loses(project, visit, tmp_path):
    page = visit(project, "/data")
    (tmp_path / "bad.jsonl").write_text('{"text": "a"}\n{')
    expect(preview(page, tmp_path / "bad.jsonl")).to_contain_text("bad.jsonl, line 2")
    expect(page.locator("#import")).to_be_disabled()

    # Counted as code points the span is 京都, and in UTF-16 units 東京.
    unclear = {"id": 1, "text": "🎉東京都へ", "label": [[2, 4, "LOC"]], "Comments": []}
    (tmp_path / "ann.jsonl").write_text(json.dumps(unclear))
    shown = preview(page, tmp_path / "ann.jsonl")
    expect(shown.get_by_role("button", name="code points")).to_contain_text("京都")
    shown.get_by_role("button", name="UTF-16").click()
    expect(shown.locator("mark")).to_have_text("東京LOC")
    confirm(page, 1)

    (tmp_path / "a.txt").write_text("Ada met Bo and Cy")
    lines = ["T1\tPER 0 3\tAda", "T2\tPER 8 10\tBo", "T3\tPER 0 3;15 17\tAda Cy", "R1\tmet Arg1:T1 Arg2:T2"]
    (tmp_path / "a.ann").write_text("\n".join(lines))
    expect(preview(page, tmp_path / "a.txt", tmp_path / "a.ann")).to_contain_text("1 discontinuous spans")
    confirm(page, 1)
    assert list(map(found, project.records())) == [[("東京", "LOC")], [("Ada", "PER"), ("Bo", "PER")]]

    expect(page.locator("#export-losses")).to_contain_text("Nothing is lost")
    page.select_option("#export [name=format]", "conll")
    page.select_option("#export [name=scheme]", "bioes")
    expect(page.locator("#export-losses")).to_contain_text("1 relations")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.suggested_filename.endswith(".conll") and "S-PER" in download.value.path().read_text()

    # A cancelled import leaves nothing, and one that fails, here on a taken id, can be put right.
    path = write_jsonl(tmp_path / "more.jsonl", [{"id": "1", **marked("Ada", PER=["Ada"])}])
    expect(preview(page, path).locator("mark")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.click("#discard")
    assert not waiting(project)
    preview(page, path)
    page.click("#import")
    expect(page.locator("#result")).to_contain_text("Nothing was imported.")
    page.click("#upload summary")
    page.fill("[name=id_prefix]", "b")
    with page.expect_response("**/preview?*id_prefix=b*"):
        page.keyboard.press("Enter")
    confirm(page, 1)
    assert [record.document.id for record in project.records()] == ["1", "a", "b1"]
