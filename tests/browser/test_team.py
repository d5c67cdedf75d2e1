from driving import label_from_gold, press_and_wait
from playwright.sync_api import expect

from fusen import Span

PASSWORD = "correct horse"
KEYS = {"PER": "1", "ORG": "2"}


def test_two_annotators_and_a_reviewer(project, visit, new_page):
    project.import_([{"id": "d", "text": "Ada founded Acme"}])
    owner, pages = visit(project, "/team"), {}
    expect(owner.locator("[name=answers]")).to_have_value("1")
    owner.fill("[name=answers]", "2")
    owner.click("#policy .primary")
    for name, role in [("<b>ann", "annotator"), ("bob", "annotator"), ("rev", "reviewer")]:
        owner.fill("#invite [name=name]", name)
        owner.select_option("#invite select", role)
        owner.click("#invite .primary")
        expect(owner.locator("#secret")).to_contain_text(name)
        page = pages[name] = new_page(base_url=str(owner.client.base_url))
        page.goto(owner.input_value("#secret input"))
        page.fill("[name=password]", PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_selector("#task:visible, #done:visible")
    ann, bob, reviewer = pages.values()
    expect(ann.locator("nav a")).to_have_text(["Annotate"])
    label_from_gold(ann, [Span(0, 3, "PER"), Span(12, 16, "ORG")], KEYS)
    bob.reload()
    expect(bob.locator("#text .letters")).to_be_visible()
    expect(bob.locator("#text .tag")).to_have_count(0)
    label_from_gold(bob, [Span(0, 3, "ORG")], KEYS)

    reviewer.goto("/review")
    expect(reviewer.locator("#answers h2")).to_have_text(["Consensus", "<b>ann", "bob"])
    expect(reviewer.locator(".wash.differs").first).to_be_visible()
    reviewer.fill("#comment input", "Ada is a person")
    reviewer.get_by_role("button", name="Send back").last.click()
    expect(reviewer.locator("#done")).to_be_visible()
    bob.reload()
    expect(bob.locator("#remark")).to_have_text("rev sent this back: Ada is a person")
    bob.keyboard.press("ArrowDown")
    bob.keyboard.press("1")
    press_and_wait(bob, "Enter")

    reviewer.reload()
    expect(reviewer.locator("#case")).to_be_visible()
    reviewer.keyboard.press("2")
    expect(reviewer.locator("#done")).to_be_visible()
    assert next(project.records()).annotation.spans == (Span(0, 3, "PER"),)
    reviewer.keyboard.press("u")
    expect(reviewer.locator("#history tbody tr")).to_have_count(5)
    reviewer.keyboard.press("e")
    expect(reviewer.locator("#remark")).to_contain_text("as a reviewer")
    for key in ("ArrowDown", "2", "Enter"):
        reviewer.keyboard.press(key)
    expect(reviewer.locator("#queues")).to_be_visible()
    assert next(project.records()).annotation.spans[0] == Span(0, 3, "ORG")
    owner.reload()
    expect(owner.locator("#agreement")).to_contain_text("Agreement on spans")

    bob.click("#sign-out")
    bob.fill("[name=name]", "bob")
    bob.fill("[name=password]", PASSWORD)
    bob.keyboard.press("Enter")
    expect(bob.locator("#done")).to_be_visible()


def test_two_tabs_get_a_conflict(project, visit):
    project.import_([{"id": "d", "text": "Ada founded Acme"}])
    first = visit(project)
    second = first.context.new_page()
    second.goto("/")
    expect(second.locator("#task")).to_be_visible()
    label_from_gold(first, [Span(0, 3, "PER")], KEYS)
    second.keyboard.press("Enter")
    expect(second.locator("#toast")).to_contain_text("changed elsewhere")
    assert next(project.records()).annotation.spans == (Span(0, 3, "PER"),)
