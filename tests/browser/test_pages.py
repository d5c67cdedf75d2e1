from playwright.sync_api import expect
from support import marked


def test_editing_labels_and_guidelines(project, visit):
    project.import_([marked("Ada of Acme", PER=["Ada"], ORG=["Acme"]), "more"])
    page = visit(project, "/labels")
    rows = page.locator("[data-kind=span] form")
    rows.first.locator("[name=name]").fill("Person")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_have_text("Saved.")
    page.once("dialog", lambda dialog: dialog.accept())
    rows.nth(1).get_by_role("button", name="Delete").click()
    expect(rows).to_have_count(4)
    assert [span.label for span in next(project.records()).annotation.spans] == ["Person"]
    page.fill("#guidelines-text", "Mark whole names.")
    with page.expect_response("**/api/scheme"):
        page.click("#guidelines button")
    page.goto("/")
    expect(page.locator(".guidelines")).to_have_text("Mark whole names.")


def test_language_and_theme_are_remembered(project, visit):
    page = visit(project, "/documents")
    page.select_option("#theme", "dark")
    page.select_option("#language", "zh")
    expect(page.locator("h1")).to_have_text("文档")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 23, 21)")
