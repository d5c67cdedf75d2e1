import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD

from fusen import Span
from fusen.core import LANGUAGES
from fusen.text import FoldedText, TermMatcher, fold, tokenize
from fusen.text.sentences import sentence_starts


@pytest.mark.parametrize("language", LANGUAGES)
@given(text=AWKWARD)
def test_tokens_are_ordered_slices_that_cover_all_but_white_space(language, text):
    tokens = tokenize(text, language)
    assert tokens.words == [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert all(end <= start for end, start in zip(tokens.ends, tokens.starts[1:], strict=False))
    assert "".join("".join(tokens.words).split()) == "".join(text.split())


@given(text=AWKWARD.filter(len), data=st.data())
def test_splitting_leaves_no_span_edge_inside_a_token(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    whole = tokenize(text, "en")
    tokens, parents = whole.split_for([Span(start, end, "X")])
    assert "".join(tokens.words) == "".join(whole.words)
    assert all(word in whole.words[parent] for word, parent in zip(tokens.words, parents, strict=True))
    assert not any(a < edge < b for a, b in zip(tokens.starts, tokens.ends, strict=True) for edge in (start, end))


@given(AWKWARD)
def test_every_folded_character_maps_back_to_text_that_folds_to_it(text):
    folded = FoldedText(text)
    assert folded.text == fold(text)
    for at, character in enumerate(folded.text):
        assert character in fold(text[slice(*folded.original(at, at + 1))])


def test_japanese_longer_than_sudachi_takes_is_read_to_the_end():
    text = "㍿富士通" * 12_000 + "。東京"
    assert tokenize(text, "ja").words[-1] == "東京"


@pytest.mark.parametrize(
    ("language", "term", "text", "found"),
    [
        ("en", "wife", "His WIFE, a midwife", ["WIFE"]),
        ("en", "strasse", "🎉 Straße", ["Straße"]),
        ("ja", "ガス", "東京ｶﾞｽの料金", ["ｶﾞｽ"]),
        ("ja", "京都", "東京都と京都", ["京都"]),
        ("zh", "ibm", "在ＩＢＭ和IBMX工作", ["ＩＢＭ"]),
    ],
)
def test_terms_match_in_any_width_or_case_but_only_whole_tokens(language, term, text, found):
    assert [text[start:end] for start, end, _ in TermMatcher([term]).find(tokenize(text, language))] == found


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Smith met Dr. J. Doe of Acme Inc. in the U.S. on Monday. ", "They left!  ", "“Why?” she asked."],
        ["彼は「行く。」と言った。", "本当？"],
        ["A title\n\n", "A line that is\nwrapped"],
    ],
)
def test_sentences(sentences):
    assert sentence_starts("".join(sentences)) == [len("".join(sentences[:at])) for at in range(len(sentences))]
