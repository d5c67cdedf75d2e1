from driving import click, drag, label_from_gold, point_at, press_and_wait, shown_id
from playwright.sync_api import expect
from support import eventually, marked, span_of, spans_only

from fusen import Span


def saved(project, id):
    return sorted(project.task(id).answer.spans)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_offsets_are_exact(project, visit):
    astral, spaced, crlf = "🎉 𠮷田 flew to Lisbon.", "In Porto,  Portugal today", "one\r\nAda wrote"
    project.import_([{"id": "astral", "text": astral}, {"id": "spaced", "text": spaced}, {"id": "crlf", "text": crlf}])
    page = visit(project)
    for id, start, end in [("astral", 13, 19), ("spaced", 3, 19), ("crlf", 5, 6)]:
        page.goto(f"/?id={id}")
        expect(page.locator("#document-id")).to_have_text(id)
        label_from_gold(page, [Span(start, end, "LOC")], {"LOC": "3"})
        assert saved(project, id) == [Span(start, end, "LOC")]
    assert astral[13:19] == "Lisbon"
    assert [record.document.text for record in project.records()] == [astral, spaced, crlf]


def test_overlapping_spans_are_all_drawn_and_shift_nothing(project, visit):
    text = "The Bank of Japan Museum is in Tokyo"
    project.import_([{"id": "a", **marked(text, ORG=["Bank of Japan"], LOC=["Japan", "Japan Museum"])}, "other"])
    page = visit(project, "/?id=a")
    assert page.text_content("#text .letters") == text
    boxes = [tag.bounding_box() for tag in page.locator("#text .tag").all()]
    assert len({(box["x"], box["y"]) for box in boxes}) == 3
    drag(page, 32, 34)
    press(page, "3")
    press_and_wait(page, "Enter")
    assert saved(project, "a")[-1] == span_of(text, "Tokyo", "LOC"), "a drag snaps to the whole token"
    assert len(saved(project, "a")) == 4


def test_suggestions_are_accepted_retyped_and_rejected(project, visit):
    text = "Ada, Bo, Cy and Di saw the net income"
    project.import_([marked("Di Cy Bo Ada", PER=["Ada", "Bo", "Cy", "Di"]), {"id": "a", "text": text}, "net income"])
    page = visit(project, "/?id=a")
    expect(page.locator("#text .tag.suggested")).to_have_count(4)
    expect(page.locator("#marks")).to_contain_text("labelled before")
    expect(page.locator("#marks")).to_contain_text("frequent phrase")
    click(page, 1)
    point_at(page, 5)
    press(page, "2")
    point_at(page, 9)
    press(page, "x")
    expect(page.locator("#text .tag.given")).to_have_text(["ORG", "PER"])
    requests = []
    page.on("request", lambda request: request.resource_type == "fetch" and requests.append(request.url))
    press_and_wait(page, "Enter")
    assert [url.rpartition("/")[2] for url in requests] == ["answer"]
    assert saved(project, "a") == [Span(0, 3, "PER"), Span(5, 7, "ORG"), Span(16, 18, "PER")]


def test_keyboard_alone_with_undo_a_draft_and_history(project, visit):
    project.import_([{"id": "a", "text": "we met Ada Lovelace there"}, {"id": "b", "text": "other"}])
    page = visit(project, "/?id=a")
    press(page, "ArrowRight", "ArrowRight", "ArrowRight", "1", ".", "2", "u")
    expect(page.locator("#marks li")).to_have_text(["Ada LovelacePER×"])
    press(page, "Shift+U", "Control+z", "Shift+?")
    expect(page.locator("#help")).to_be_visible()
    page.reload()
    expect(page.locator("#marks li")).to_have_text(["Ada LovelacePER×"])
    press_and_wait(page, "Enter")
    assert saved(project, "a") == [Span(7, 19, "PER")]
    press_and_wait(page, "b")
    press(page, "ArrowDown", "Shift+Period")
    press_and_wait(page, "Enter")
    assert (saved(project, "a"), shown_id(page)) == ([Span(7, 10, "PER")], "b")
    press_and_wait(page, "s")
    expect(page.locator("#done")).to_be_visible()


def test_keys_work_with_an_ime_on(new_project, visit):
    project = new_project("ja", spans=["人名", "地名"])
    project.import_([{"id": "a", "text": "東京と大阪へ行く"}])
    page = visit(project, locale="ja-JP")
    expect(page.locator("nav")).to_contain_text("アノテーション")
    for start, key in [(0, "Process"), (3, "ふ")]:
        drag(page, start, start + 2)
        page.dispatch_event("#text", "keydown", {"key": key, "code": "Digit2", "keyCode": 229})
    page.dispatch_event("#text", "keydown", {"key": "ｘ", "code": "KeyX"})
    press_and_wait(page, "Enter")
    assert saved(project, "a") == [Span(0, 2, "地名")]


def test_labelling_retrains_and_the_export_holds_what_was_labelled(new_project, visit, encoder):
    project = new_project("ja", spans=["PER", "ORG", "LOC", "DATE"], encoder=None)
    gold = {record.document.id: record.annotation.spans for record in spans_only("ja", slice(40))}
    project.import_(spans_only("ja", slice(40)), text_only=True)
    page, labelled = visit(project), {}
    for _ in range(12):
        labelled[shown_id(page)] = gold[shown_id(page)]
        label_from_gold(page, gold[shown_id(page)], {label.name: label.key for label in project.scheme.labels()})
    eventually(lambda: (project.status()["model"] or {}).get("documents") == 12)
    assert page.client.post("/api/predict", json={"texts": ["夏目漱石は東京で生まれた。"]}).json()["documents"][0][
        "spans"
    ]
    assert {each.document.id: each.annotation.spans for each in project.records() if each.annotation.judged} == labelled
    page.goto("/progress")
    expect(page.locator("#curve svg")).to_be_visible()


def test_the_page_says_when_the_encoder_is_missing(new_project, visit, tmp_path):
    project = new_project(spans=["PER"], encoder=tmp_path / "missing")
    project.import_(["text"])
    expect(visit(project).locator("#notice")).to_contain_text("simple word features", timeout=30_000)
