import re

from driving import point_at, press_and_wait
from playwright.sync_api import expect
from support import eventually, marked

from fusen import Span


def test_a_dictionary_is_uploaded_scored_edited_and_grown(project, visit, tmp_path):
    cities = ["Paris", "Rome", "Oslo", "Lima"]
    project.import_([marked("Paris Hilton saw Rome", PER=["Paris Hilton"], LOC=["Rome"])])
    project.import_({"id": city, "text": f"We flew to {city} Airport"} for city in cities)
    project.import_(f"We flew to {city} at night" for city in cities)
    (tmp_path / "places.csv").write_text("Term;Label\nParis;LOC\nRome;LOC\n")
    page = visit(project, "/sources")
    page.select_option("[name=choice]", "dictionary")
    page.set_input_files("[name=file]", tmp_path / "places.csv")
    page.click("#add .primary")
    page.get_by_role("button", name="50.0%").first.click()
    expect(page.locator("#details mark")).to_have_text(["ParisLOC"])
    page.get_by_role("button", name="Proposed terms").click()
    expect(page.locator(".proposal strong")).to_have_text(re.compile("Oslo|Lima"), timeout=20_000)
    page.keyboard.press("y")
    eventually(lambda: len(project.terms.of("places")) == 3)
    page.get_by_role("button", name="Terms", exact=True).click()
    page.locator("#details tr", has_text="Paris").get_by_role("button", name="Remove").click()
    expect(page.locator("#details tbody tr")).to_have_count(2)

    page.goto("/?id=Rome")
    expect(page.locator("#marks")).to_contain_text("places")
    point_at(page, 12)
    page.keyboard.press(".")
    press_and_wait(page, "Shift+Enter")
    assert project.task("Rome").answer.spans == (Span(11, 23, "LOC"),)
