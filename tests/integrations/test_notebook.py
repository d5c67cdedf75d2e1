from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD

from fusen import Annotation, Document, Record, Relation, Span
from fusen.core.highlighting import RECORDS_SHOWN
from fusen.project.frames import RecordList

MARKUP = '"><img src=x>&amp; $1 $2'


class Page(HTMLParser):
    """Each piece of text with the elements around it."""

    def __init__(self, html):
        super().__init__()
        self.open, self.pieces, self.tags = [], [], set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.open.append("body" if "pre-wrap" in dict(attributes).get("style", "") else tag)
        self.tags.add(tag)

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, data):
        self.pieces.append((data, set(self.open)))

    def text(self, inside, outside=None):
        return "".join(data for data, around in self.pieces if inside in around and outside not in around)


@given(AWKWARD.map(lambda text: text + MARKUP), st.data())
def test_the_text_appears_once_and_exactly_the_spans_are_marked(text, data):
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = tuple(Span(*each, "L") for each in data.draw(st.lists(edges, max_size=5)))
    page = Page(Record(Document("a", text), Annotation(spans))._repr_html_())
    assert page.text("body", outside="small") == text
    assert page.text("mark") == "".join(c for at, c in enumerate(text) if any(s.start <= at < s.end for s in spans))
    assert page.text("small") == "L" * len(spans)


def test_markup_stays_text_wherever_it_is():
    spans = (Span(0, 8, MARKUP, 0.5), Span(8, 13, MARKUP))
    record = Record(Document(MARKUP, MARKUP), Annotation(spans, (Relation(0, 1, MARKUP),), (MARKUP,)), MARKUP)
    page = Page(record._repr_html_())
    assert page.tags == {"div", "span", "mark", "small"} and page.text("small") == MARKUP * 4
    assert all(data.count("$") < 2 for data, _ in page.pieces)


def test_a_long_list_shows_its_start():
    page = Page(RecordList(Record(Document(str(at), "x")) for at in range(RECORDS_SHOWN + 5))._repr_html_())
    assert page.text("body") == "x" * RECORDS_SHOWN and page.text("div").endswith("and 5 more")


def test_tasks_and_search_results_show_too(project):
    project.import_(["Ada"])
    shown = (project.next(), project.next().document, project.search()[0])
    assert [Page(each._repr_html_()).text("body") for each in shown] == ["Ada"] * 3
