"""What needs no model: patterns, labels, recurrence and offsets. In the cases, ⟦KIND value⟧ is what must be found."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fusen.core import FusenError, InputError, Span
from fusen.masking.finding import KINDS, Finder, announced_kind, english, unite
from fusen.masking.finding.detectors import NAMED_KINDS
from fusen.masking.finding.plain import PlainText

PATTERN_KINDS = set(KINDS) - NAMED_KINDS


def shown(text, spans):
    for span in reversed(spans):
        text = f"{text[: span.start]}⟦{span.label} {text[span.start : span.end]}⟧{text[span.end :]}"
    return text


def unmarked(case):
    return re.sub(r"⟦[A-Z_]+ |⟧", "", case)


def marked(text, language="en", heading=None, kinds=PATTERN_KINDS, extra=None, **lists):
    return shown(text, Finder(language, kinds, **lists).find([text], [heading], extra=extra and [extra])[0])


@pytest.mark.parametrize(
    "case",
    [
        "カード番号は⟦CARD 4242424242424242⟧です",
        "⟦PHONE ０９０－１２３４－５６７８⟧、⟦PHONE 090ー1234ー5679⟧、⟦PHONE 〇三-一二三四-五六七八⟧",
        "⟦PHONE 03(1234)5678⟧か⟦PHONE +81 90 1234 5678⟧、⟦PHONE 0120‐444‐444⟧まで",
        "⟦PHONE 090\u200b-1234\n-5678⟧",
        "1,⟦PHONE 090-1234-5678⟧,45 ⟦PHONE 09087654321⟧人事部",
        "⟦CARD 4242 4242 4242 4242⟧ ⟦PHONE 090-1234-5678⟧",
        "⟦CARD 3782 822463 10005⟧ exp ⟦DATE 12/27⟧, card ending in ⟦CARD 4242⟧",
        "⟦PHONE (415) 555-0132 x12⟧ or ⟦PHONE 020 7946 0958⟧; call me on ⟦PHONE 555 0199⟧",
        "手机⟦PHONE 138 0013 8000⟧，座机⟦PHONE 010-62345678转801⟧",
        "⟦EMAIL a.o'neil+x@mail.example.co.uk⟧. ⟦EMAIL jo [at] example [dot] com⟧",
        "⟦EMAIL ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ⟧まで",
        "(⟦URL https://example.com/u/jo?tab=1⟧), ⟦URL www.example.org⟧. ⟦URL example.com/in/jo⟧",
        "from ⟦IP 192.168.4.20⟧:8080 and ⟦IP 2001:db8::8a2e:370:7334⟧.",
        "⟦BANK GB82 WEST 1234 5698 7654 32⟧ or ⟦BANK de89370400440532013000⟧, sort code ⟦BANK 20-45-77⟧",
        "普通 ⟦BANK 1234567⟧ 名義",
        "⟦NATIONAL_ID 460-89-9847⟧, passport no. ⟦NATIONAL_ID X1234567⟧",
        "driver's licence is ⟦NATIONAL_ID D400-7836-0001⟧",
        "⟦NATIONAL_ID 1234 5678 9018⟧と免許証番号は第⟦NATIONAL_ID 301234567890⟧号",
        "身份证⟦NATIONAL_ID 11010519491231002X⟧",
        "⟦POSTCODE 〒１５０－０００２⟧、邮编⟦POSTCODE 518057⟧, ⟦POSTCODE SW1A 1AA⟧, zip is ⟦POSTCODE 78701⟧",
        "⟦DATE 令和元年五月一日⟧、⟦DATE H30.4.1⟧、⟦DATE 二〇二三年十月一日⟧、⟦DATE 4月5日⟧",
        "生年月日：⟦BIRTH_DATE 昭和５５年４月１日⟧、⟦BIRTH_DATE 1985年6月12日⟧生まれ",
        "Born ⟦BIRTH_DATE 3 May 1980⟧, seen ⟦DATE March 5th, 2024⟧ and ⟦DATE 2024-03-09T10:00:00Z⟧",
        "A ⟦AGE 67⟧-year-old, aged ⟦AGE forty-two⟧; I'm ⟦AGE 31⟧.",
        "⟦AGE 三十九歳⟧、⟦AGE 40代⟧、⟦AGE 63岁⟧",
        "会員番号: ⟦ID A-102938⟧、**患者ID**：⟦ID 0045⟧、工号⟦ID 10086⟧",
        'MRN ⟦ID 00482913⟧ {"customer_id": "⟦ID c_81x⟧", "password": "⟦ID hunter!2⟧"}',
        "| tel | age | note |\n|---|---|---|\n| ⟦PHONE 5550199⟧ | ⟦AGE 29⟧ | 31 |",
    ],
)
def test_values_are_found_whole_and_named(case):
    assert marked(unmarked(case), "ja") == case


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose 12.5% to $4,500,000.00 across 2019 2020 2021; see page 118, 1/2 of table 4.",
        "BP 120/80, version 2.14.1, error code 5001, pi is 3.14159265358979, run report.py at 10:22:31.",
        "You may 2x it. We waited 45 minutes and I am 100% sure.",
        "売上は12,500,000円、3-5営業日、L4/5に膨隆、商品番号: 48213、第3四半期",
        "营收3500万元，同比增长12.5%，共1000000000元",
    ],
)
def test_ordinary_numbers_stay(text):
    assert marked(text) == text


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        *[
            (each, "PERSON")
            for each in ("Name", "customer_name", "firstName", "氏　名", "担当者名", "フリガナ", "收件人")
        ],
        *[(each, "PHONE") for each in ("Phone No.", "mobile2", "電話番号（自宅）", "手机号码", "TEL")],
        *[(each, "ID") for each in ("member_id", "Employee #", "会員番号", "病历号")],
        *[(each, None) for each in ("id", "product_name", "File name", "商品名", "件名", "page", "price", "text", "")],
        ("email_address", "EMAIL"),
        ("Date of birth", "BIRTH_DATE"),
        ("Name of employer", "ORG"),
        ("会社名", "ORG"),
        ("ご住所", "ADDRESS"),
    ],
)
def test_headings_announce_kinds(heading, kind):
    assert announced_kind(heading) == kind


@pytest.mark.parametrize(
    ("heading", "case"),
    [
        ("phone", " ⟦PHONE 5550199⟧"),
        ("会員番号", "⟦ID 42⟧"),
        ("年齢", "⟦AGE 45⟧"),
        ("phone", "n/a"),
        ("phone", "phone"),
        ("price", "123456789"),
        ("id", "⟦EMAIL jo@example.com⟧"),
        (None, "⟦PHONE 9012345678⟧"),
        (None, "⟦PHONE 819012345678⟧"),
        (None, "⟦CARD 4111111111111110⟧"),
        (None, "1700000123"),
        (None, "1700000123456"),
        (None, "2500000"),
    ],
)
def test_cells(heading, case):
    assert marked(unmarked(case), "ja", heading) == case


@pytest.mark.parametrize(
    ("language", "case"),
    [
        ("en", "⟦PERSON Will Okafor⟧ will call. Ask ⟦PERSON OKAFOR⟧, ⟦PERSON okafor⟧ or ⟦PERSON Will⟧, not Okaforson."),
        ("ja", "⟦PERSON 山田 太郎⟧です。⟦PERSON 山田太郎⟧、⟦PERSON 山田⟧の件"),
        ("ja", "⟦PERSON 林健太⟧です。⟦PERSON 林⟧は林檎を買った"),
        ("ja", "⟦PERSON ヤマダ タロウ⟧、⟦PERSON ﾔﾏﾀﾞ⟧、⟦PERSON やまだたろう⟧"),
        ("zh", "⟦PERSON 欧阳建国⟧来了，⟦PERSON 建国⟧说⟦PERSON 欧阳⟧是复姓"),
        ("zh", "⟦PERSON 林小明⟧来了，⟦PERSON 林⟧说森林很大"),
        ("en", "⟦ID 77-120-4⟧ is ⟦ID 771204⟧ but not 9771204"),
    ],
)
def test_a_value_found_once_is_found_wherever_it_recurs(language, case):
    kind, value = re.match(r"⟦(\w+) (.*?)⟧", case).groups()
    assert marked(unmarked(case), language, kinds=(), extra=[Span(0, len(value), kind)]) == case


def test_values_recur_within_a_group_and_no_further():
    found = Finder("en", ["ID"]).find(["7731", "about 7731", "about 7731"], ["member_id", None, None], groups=[1, 1, 2])
    assert found == [[Span(0, 4, "ID")], [Span(6, 10, "ID")], []]


def test_overlapping_finds_leave_no_digit():
    assert marked("pay 4242424242424242.com now") == "pay ⟦URL 4242424242424242.com⟧ now"


def test_allowed_terms_stay_and_denied_terms_go():
    text = "Help@Example.com, jo@example.com, 0120 444 444, project  ＯＲＣＡ, orcas"
    found = marked(text, allow=["help@example.com", "0120-444-444"], deny=["Project Orca", "orca"])
    assert found == "Help@Example.com, ⟦EMAIL jo@example.com⟧, 0120 444 444, ⟦OTHER project  ＯＲＣＡ⟧, orcas"


def test_a_denied_term_goes_from_a_compound_and_must_be_matchable():
    assert marked("プロジェクトｵﾙｶの件", "ja", deny=["オルカ"]) == "プロジェクト⟦OTHER ｵﾙｶ⟧の件"
    with pytest.raises(InputError, match="a letter or a digit"):
        Finder("en", (), deny=["***"])


def test_only_the_chosen_kinds_are_found():
    text = "Born 3 May 1980, seen 4 May 2020, jo@example.com"
    assert marked(text, kinds=["birth_date"]) == "Born ⟦BIRTH_DATE 3 May 1980⟧, seen 4 May 2020, jo@example.com"
    assert marked(text, kinds=["DATE"]) == "Born ⟦DATE 3 May 1980⟧, seen ⟦DATE 4 May 2020⟧, jo@example.com"
    with pytest.raises(InputError, match="PHONE"):
        Finder("en", ["telephone"])


def test_a_model_that_cannot_load_stops_the_work(monkeypatch, tmp_path):
    monkeypatch.setattr(english, "MODEL", str(tmp_path / "missing"))
    with pytest.raises(FusenError, match=r"cannot be found.*FUSEN_CACHE"):
        Finder("en")
    assert Finder("en", ["EMAIL"]).find(["a@example.com"]) == [[Span(0, 13, "EMAIL")]]


AWKWARD = st.lists(st.sampled_from([*"a1 -:\n①İßﬁ㈱𠮷🎉", "ｶﾞ", "e\u0301", "\u200b", "\ufe0f", "９", "年", "@"])).map(
    "".join
)


@given(AWKWARD, AWKWARD)
def test_offsets_hold_among_characters_that_change_length(before, after):
    number = "０９０－１２\u200b３４－５６７８"
    text = f"{before}。{number}。{after}"
    [spans] = Finder("ja", PATTERN_KINDS).find([text])
    assert any(span.start <= len(before) + 1 and len(before) + 1 + len(number) <= span.end for span in spans)
    assert all(0 <= span.start < span.end <= len(text) for span in spans)
    assert all(first.end <= second.start for first, second in pairwise(spans))


@given(AWKWARD.filter(bool), st.data())
def test_a_span_from_elsewhere_is_never_cut(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    [spans] = Finder("ja", ()).find([text], extra=[[Span(start, end, "PERSON")]])
    assert any(span.start <= start and end <= span.end for span in spans)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8))))
def test_uniting_keeps_exactly_the_characters(ranges):
    spans = [Span(start, start + length, "ID") for start, length in ranges]
    covered = [at for span in unite(spans) for at in range(span.start, span.end)]
    assert covered == sorted({at for span in spans for at in range(span.start, span.end)})


def test_the_plain_view():
    assert PlainText("ﾔﾏﾀﾞ ０３−１２ ①2 ㈱コーヒー").text == "ヤマダ 03-12 ①2 (株)コーヒー"
