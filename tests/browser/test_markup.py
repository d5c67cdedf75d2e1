from urllib.parse import quote

from playwright.sync_api import expect
from support import marked

from fusen import Annotation, Label, Span
from fusen.web.pages import PAGES

MARKUP = "</script></textarea><img src=x id=injected>"


def test_markup_in_names_comments_labels_and_guidelines_stays_text(project, visit):
    project.scheme.save(Label(MARKUP, description=MARKUP))
    project.scheme.guidelines = MARKUP
    project.import_(
        [{"id": MARKUP, "text": MARKUP, "meta": {MARKUP: MARKUP}}, marked(f"{MARKUP} 2", **{MARKUP: [MARKUP]})]
    )
    project.assign(answers=2)
    invitation = project.users.add(MARKUP)
    project.users.add("other")
    for name, end in ((MARKUP, len(MARKUP)), ("other", 9)):
        while (task := project.next(name)).document.id != MARKUP:
            project.skip(task.document.id, name)
        project.answer(MARKUP, Annotation((Span(0, end, MARKUP),)), name)
    project.review.comment(MARKUP, MARKUP, MARKUP)
    project.sources.add("dictionary", "examples", name=MARKUP)
    page = visit(project, f"/?id={quote(MARKUP, safe='')}")
    expect(page.locator("#text .letters")).to_have_text(MARKUP)
    showing = {"/documents", "/sources", "/review", "/team", "/progress"}
    for path in [*PAGES, f"/join?token={invitation}"]:
        page.goto(path, wait_until="networkidle")
        if path in showing:
            expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("#injected").count() == 0, path
