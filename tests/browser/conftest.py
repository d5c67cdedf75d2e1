from contextlib import ExitStack

import pytest
from driving import chromium, launch
from playwright.sync_api import expect, sync_playwright
from support import serving

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if not chromium():
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def new_page(browser):
    """Makes pages with cookies of their own. Any script error or blocked resource fails the test."""
    errors = []
    with ExitStack() as stack:

        def make(**options):
            page = stack.enter_context(browser.new_context(**options)).new_page()
            page.set_default_timeout(30_000)
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
            return page

        yield make
    assert errors == []


@pytest.fixture
def visit(new_page):
    """Serves a project, signs in and opens one of its pages."""
    with ExitStack() as stack:

        def visit(project, path="/", **options):
            client = stack.enter_context(serving("serve", project.folder))
            page = new_page(base_url=str(client.base_url), **options)
            page.client = client
            page.request.get(client.link)
            page.goto(path)
            if path.partition("?")[0] == "/":
                page.wait_for_selector("#task:visible, #done:visible")
            return page

        yield visit
