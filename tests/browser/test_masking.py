import pytest
from driving import drag, point_at, press_and_wait
from playwright.sync_api import expect
from support import marked

TEXT = "🎉 Bluebird <b> wrote from ada@example.org, says Bluebird."


@pytest.fixture
def project(new_project):
    return new_project(template="pii", kinds=["EMAIL", "ID"])


def test_the_preview_follows_each_correction_and_equals_the_export(project, visit, tmp_path):
    project.import_([TEXT])
    page = visit(project)
    preview = page.locator("#masked-preview .excerpt")
    expect(preview).to_have_text("🎉 Bluebird <b> wrote from [EMAIL], says Bluebird.", use_inner_text=True)
    drag(page, 2, 10)
    page.keyboard.press("2")
    expect(preview).to_have_text("🎉 [ID] <b> wrote from [EMAIL], says [ID].", use_inner_text=True)
    point_at(page, 30)
    page.keyboard.press("x")
    expect(preview).to_have_text(last := "🎉 [ID] <b> wrote from ada@example.org, says [ID].", use_inner_text=True)
    press_and_wait(page, "Enter")
    expect(preview).to_be_hidden()
    assert page.client.get("/api/export").json()["text"] == last


def test_the_requester_sets_the_mark_checks_the_sample_and_reads_the_verdict(project, visit):
    project.import_([marked(TEXT, EMAIL=["ada@example.org"]) | {"id": f"d{n}"} for n in range(9)], voter="ann")
    page = visit(project, "/audit")
    expect(page.locator("#plan")).to_contain_text("check 9 of the 9")
    page.fill("[name=leak_rate]", "70")
    expect(page.locator("#plan")).to_contain_text("check 3 of the 9")
    page.click("#mark button")
    for position in (1, 2, 3):
        expect(page.locator("#position")).to_have_text(f"{position} / 3")
        expect(page.locator("#verdict")).to_have_text("Being checked")
        expect(page.locator("#masked")).to_contain_text("Bluebird <b> wrote from [EMAIL]")
        if position == 3:
            page.keyboard.press("2")
        page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("Not passed")
    expect(page.locator("#by-worker")).to_contain_text("ann")
    [leak] = project.audit.report().leaks
    assert leak["kinds"] == ["ID"]
    page.get_by_role("button", name="Correct it").click()
    expect(page.locator("#document-id")).to_have_text(leak["id"])
