from playwright.sync_api import expect
from support import found, marked, spans_only


def test_mentions_are_accepted_from_the_concordance(project, visit):
    texts = ["Acme hired <b>Ada</b>.", "Shares of Acme fell.", "The Acme of it all"]
    project.import_([marked("Acme rose.", ORG=["Acme"]), *texts])
    page = visit(project, "/concordance")
    page.locator("#recurring button", has_text="Acme").click()
    expect(page.locator("#mentions li")).to_have_count(3)
    expect(page.locator("#mentions li").first).to_contain_text("<b>Ada</b>")
    page.locator("#all").uncheck()
    for words in ("hired", "fell"):
        page.locator("#mentions li", has_text=words).get_by_role("checkbox").check()
    page.get_by_role("button", name="Accept 2, reject 1").click()
    expect(page.locator("#nothing")).to_be_visible()
    assert list(map(found, project.records())) == [[("Acme", "ORG")]] * 3 + [[]]


def test_the_trainer_puts_an_estimate_on_the_progress_page(project, visit):
    project.import_(spans_only("en", slice(120)))
    page = visit(project, "/progress")
    expect(page.locator("#estimate")).to_contain_text("90% interval", timeout=120_000)
    expect(page.locator("#estimate")).to_contain_text("Measured after 120 answers")
