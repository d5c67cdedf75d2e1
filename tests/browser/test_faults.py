import os
import signal

from playwright.sync_api import expect
from support import eventually, trainer_of


def test_answers_given_offline_are_sent_later(project, visit):
    project.import_(["one", "two", "three"])
    page = visit(project)
    first = page.locator("#text .letters").inner_text()
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.locator("#waiting")).to_contain_text("will be sent by itself")
    assert project.status()["answered"] == 0
    page.context.set_offline(False)
    expect(page.locator("#text .letters")).not_to_have_text(first)
    expect(page.locator("#waiting")).to_be_hidden()

    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.locator("#waiting")).to_be_visible()
    context = page.context
    page.close()
    context.set_offline(False)
    context.new_page().goto("/documents")
    eventually(lambda: project.status()["answered"] == 2)


def test_the_page_says_that_the_trainer_was_restarted(project, visit):
    project.import_(["one", "two"])
    page = visit(project)
    os.kill(eventually(lambda: trainer_of(page.client)), signal.SIGKILL)
    eventually(lambda: project.status()["trainer"]["restarted"])
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("was restarted")
