import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD

import fusen
from fusen import FusenError, Span
from fusen.masking import Masker, MaskSettings
from fusen.masking.fields import Field
from fusen.masking.finding import KINDS
from fusen.masking.settings import METHODS

KEY = "a key for tests"
BY_PATTERN = ("EMAIL", "URL", "PHONE", "CARD")


def replaced(method, text, language="en", key=KEY, **values):
    """The text with the given values for its finds."""
    spans = [Span(*at.span(), kind) for kind, each in values.items() for at in re.finditer("|".join(each), text)]
    masker = Masker(MaskSettings(language, method, BY_PATTERN), key)
    field = Field(text, given=spans, checked=True)
    masker.replacer(lambda *_: None)(masker.find([[field]])[0])
    return field.rewritten


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("カード番号は4242424242424242です", "カード番号は[カード番号]です"),
        ("０９０－１２３４－５６７８", "[電話番号]"),
        ("请拨打13812345678联系", "请拨打[电话]联系"),
        ("Write to ada@example.org.", "Write to [EMAIL]."),
    ],
)
def test_a_tag_is_in_the_language_of_the_text(text, masked):
    assert fusen.mask(text, "ja" if "０" in text else None, kinds=BY_PATTERN) == masked


def test_two_detectors_that_overlap_give_one_replacement():
    assert re.fullmatch(
        r"Paid with \[[A-Z]+\] today", fusen.mask("Paid with 4242424242424242.com today", kinds=BY_PATTERN)
    )


def test_a_name_after_five_thousand_words_is_masked():
    masked = fusen.mask("The parcel was late and the box was wet. " * 556 + "Please tell Margaret Thompson.", "en")
    assert masked.endswith("Please tell [PERSON].")


# Each character of these texts is unique, and no replacement has any.
@given(
    size=st.integers(1, 40),
    ranges=st.lists(
        st.tuples(st.integers(0, 39), st.integers(1, 12), st.sampled_from([*KINDS, "own label"])), max_size=8
    ),
    method=st.sampled_from(METHODS),
    language=st.sampled_from(["en", "ja", "zh"]),
    role=st.sampled_from(["value", "key", "lines"]),
    first=st.sampled_from([0xA500, 0x20000, 0x1F400]),
)
def test_no_character_of_a_found_span_survives(size, ranges, method, language, role, first):
    text = "".join(chr(first + at) for at in range(size))
    spans = [Span(start, min(size, start + length), kind) for start, length, kind in ranges if start < size]
    masker = Masker(MaskSettings(language, method, BY_PATTERN), KEY)
    field = Field(text, role=role, given=spans, checked=True)
    masker.replacer(lambda *_: None)(masker.find([[field]])[0])
    found = {character for span in spans for character in text[span.start : span.end]}
    assert [each for each in field.rewritten if each in text] == [each for each in text if each not in found]


@given(
    st.lists(
        AWKWARD | st.sampled_from(["ada@example.org", "０９０－１２３４－５６７８", "4242 4242 4242 4242"]), max_size=6
    )
)
def test_edits_say_exactly_what_changed(pieces):
    text = "、".join(pieces)
    [masked] = Masker(MaskSettings("ja", kinds=BY_PATTERN)).mask([text])
    rebuilt = text
    for edit in reversed(masked.edits):
        assert masked.text[edit.new_start : edit.new_end] == edit.text
        rebuilt = rebuilt[: edit.start] + edit.text + rebuilt[edit.end :]
    assert rebuilt == masked.text
    assert not re.search("example|１２３４|4242", masked.text)


def test_a_pseudonym_follows_a_person_and_a_number_however_they_are_written():
    text = "Ada King (555-0100) met Bo Li. King gave Li her number, 555 0100, not 555-0199."
    assert replaced("pseudonym", text, PERSON=["Ada King", "Bo Li"], PHONE=["555.0100", "555-0199"]) == (
        "[PERSON_1] ([PHONE_1]) met [PERSON_2]. [PERSON_1] gave [PERSON_2] her number, [PHONE_1], not [PHONE_2]."
    )
    text = "山田太郎と山田花子と佐藤一郎。佐藤さんと山田さん。"
    assert replaced("pseudonym", text, "ja", PERSON=["山田太郎", "山田花子", "佐藤一郎"]) == (
        "[氏名_1]と[氏名_2]と[氏名_3]。[氏名_3]さんと[氏名_4]さん。"
    )


@pytest.mark.parametrize(("language", "name", "surname"), [("en", "Ada King", "King"), ("ja", "山田 太郎", "山田")])
def test_a_surrogate_keeps_its_surname(language, name, surname):
    full, alone = replaced("surrogate", f"{name}/{surname}", language, PERSON=[name]).split("/")
    assert alone in full.split()
    assert surname not in full and "[" not in full


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_every_kind_has_a_surrogate_that_depends_on_the_key(language):
    def made_up(key):
        return [replaced("surrogate", "AB-1234", language, key, **{kind: [".+"]}) for kind in KINDS if kind != "OTHER"]

    assert not any("[" in each or "AB-1234" in each for each in made_up(KEY))
    assert made_up(KEY) == made_up(KEY) != made_up("another key")


def test_a_hash_needs_a_key_and_depends_on_it(monkeypatch):
    def hashed(text, key=None):
        return fusen.mask(text, method="hash", kinds=BY_PATTERN, key=key)

    monkeypatch.delenv("FUSEN_KEY", raising=False)
    with pytest.raises(FusenError, match="FUSEN_KEY"):
        hashed("ada@example.org")
    with pytest.raises(FusenError, match="too easy"):
        hashed("ada@example.org", "1234")
    monkeypatch.setenv("FUSEN_KEY", KEY)
    assert re.fullmatch(r"\[EMAIL_[0-9a-f]{16}\]", hashed("ada@example.org"))
    assert hashed("ada@example.org") == hashed("ADA@example.org", KEY) != hashed("ada@example.org", "another key")


def test_allowed_and_denied_terms():
    text = "Bluebird: help@example.org, ada@example.org"
    assert fusen.mask(text, kinds=BY_PATTERN, allow="help@example.org", deny=["bluebird"]) == (
        "[REDACTED]: help@example.org, [EMAIL]"
    )


@pytest.mark.parametrize(
    "options",
    [{"kinds": []}, {"kinds": ["NAME"]}, {"method": "blur"}, {"lang": "fr"}, {"method": "reversible", "key": KEY}],
)
def test_settings_that_cannot_work_are_refused(options):
    with pytest.raises(FusenError):
        fusen.mask("text", **{"kinds": BY_PATTERN} | options)
