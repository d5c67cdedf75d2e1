from itertools import combinations

from driving import click, point_at, press_and_wait
from playwright.sync_api import expect
from support import couples, eventually, marked, unjudged

from fusen import Relation


def keys(project):
    return {label.name: label.key for label in project.scheme.labels()}


def test_arcs_are_drawn_apart_and_saved_with_a_class(new_project, visit):
    project = new_project(relations=["knows:PER:PER", "reports_to:PER:PER"], classes=["news", "gossip"])
    project.import_([{"id": "a", **marked("Ada, Bo, Cy and Di", PER=["Ada", "Bo", "Cy", "Di"])}, "other"])
    page = visit(project, "/?id=a")
    for head, label, tail in [(0, "knows", 9), (5, "reports_to", 16), (9, "reports_to", 5)]:
        point_at(page, head)
        page.keyboard.press(keys(project)[label])
        click(page, tail)
    boxes = [tag.bounding_box() for tag in page.locator(".arc-tag").all()]
    assert len(boxes) == 3
    for a, b in combinations(boxes, 2):
        assert abs(a["y"] - b["y"]) >= 16 or a["x"] + a["width"] <= b["x"] or b["x"] + b["width"] <= a["x"]
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("Choose a class")
    page.keyboard.press(keys(project)["gossip"])
    press_and_wait(page, "Enter")
    answer = project.task("a").answer
    assert set(answer.relations) == {
        Relation(0, 2, "knows"),
        Relation(1, 3, "reports_to"),
        Relation(2, 1, "reports_to"),
    }
    assert answer.classes == ("gossip",)


def test_yes_and_no_for_pairs_and_a_reason_that_becomes_a_rule(new_project, visit):
    project = new_project(relations=["spouse:PER:PER:symmetric"])
    project.import_(unjudged(couples(24)))
    page = visit(project, "/?id=p0")
    page.keyboard.press("r")
    expect(page.locator("#pair")).to_contain_text("Ada — spouse → Bo")
    press_and_wait(page, "y")
    assert project.task("p0").answer.relations == (Relation(0, 1, "spouse"),)
    press_and_wait(page, "b")
    page.keyboard.press("z")
    page.keyboard.type("they seem fond")
    expect(page.locator("#readings")).to_contain_text("Words understood: they", timeout=20_000)
    page.fill("#reason [name=text]", "XとYの間に「wife」がある")
    expect(page.locator("#readings")).to_contain_text("labels 4 documents")
    expect(page.locator("#readings .examples li")).to_have_count(4)
    page.keyboard.press("Enter")
    expect(page.locator("#explain")).to_be_hidden()
    eventually(lambda: project.stats().sources[0].pending == 0)
    page.goto("/?id=p3")
    expect(page.locator("#pair")).to_be_visible()
    press_and_wait(page, "n")
    assert project.task("p3").answer.relations == ()


def test_a_rule_is_previewed_saved_edited_and_removed(new_project, visit):
    project = new_project(relations=["spouse:PER:PER:symmetric"])
    project.import_(couples(36))
    page = visit(project, "/rules")
    expect(page.locator("#suggested")).to_contain_text("wife", timeout=20_000)
    page.fill("[name=rule]", "term(")
    expect(page.locator("#preview .bad")).to_be_visible()
    page.fill("[name=rule]", 'term("his", search=between)')
    page.get_by_role("button", name="Wrong 6").click()
    expect(page.locator("#preview .examples li").first).to_contain_text("brother")
    page.click("#typed .primary")
    page.locator("#tables .link").first.click()
    page.fill("[name=rule]", 'term("his wife", search=between)')
    expect(page.get_by_role("button", name="Wrong 0")).to_be_visible()
    page.click("#typed .primary")
    expect(page.locator("#tables tbody tr")).to_contain_text(["his wife"])
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#tables tr")).to_have_count(0)
