"""Names, organisations and addresses, with the real models. In the cases, ⟦...⟧ is what must be found, and no more."""

import random
import re
from functools import cache
from itertools import pairwise

import pytest

from fusen.core import FusenError
from fusen.masking.finding import Finder


@cache
def finder(language):
    try:
        return Finder(language)
    except FusenError as error:
        pytest.skip(str(error))


def letters(text, ranges):
    return "".join(
        each if any(start <= at < end for start, end in ranges) else "_"
        for at, each in enumerate(text)
        if each.isalnum()
    )


def check(language, case, heading=None):
    text, ranges = "", []
    for index, piece in enumerate(re.split("[⟦⟧]", case)):
        ranges += [(len(text), len(text) + len(piece))] * (index % 2)
        text += piece
    [spans] = finder(language).find([text], [heading])
    assert letters(text, [(span.start, span.end) for span in spans]) == letters(text, ranges)
    return [span.label for span in spans]


@pytest.mark.parametrize(
    "case",
    [
        "hi this is ⟦mark thompson⟧, pls tell ⟦jake⟧ and ⟦olumide⟧ that the standup is moved",
        "PATIENT ⟦JOHN MCALLISTER⟧ WAS ADMITTED WITH CHEST PAIN.",
        "Dear Ms. ⟦O'Brien-Lee⟧,\nKind regards,\n⟦Tobias van der Merwe⟧\nAccount Manager\n⟦Northwind Traders Ltd⟧",
        "Agent: May I have your name?\nCustomer: ⟦Rose Baker⟧\nAgent: Thank you ⟦Rose⟧.\nCustomer: Thanks a lot",
        "Mr ⟦Young⟧ said the young dog will be fine. ⟦Young⟧ left at noon.",
        "cant login to the app, keeps crashing after the update. i take ibuprofen for my Parkinson's disease",
        "Our contact is ⟦山田太郎⟧さん in ⟦Osaka⟧.",
    ],
)
def test_english_names(case):
    check("en", case)


@pytest.mark.parametrize(
    "case",
    [
        "⟦山田　太郎⟧（⟦やまだ　たろう⟧）様　性別:男",
        "先日お電話した⟦小鳥遊⟧ですが、⟦長曽我部⟧さんはいらっしゃいますか。",
        "本日の担当は⟦John Smith⟧と⟦マリア・ガルシア⟧です。",
        "⟦株式会社サンプル商事⟧ 営業部 ⟦五十嵐⟧部長、⟦青葉台中央病院⟧より紹介。",
        "名義 ⟦ﾔﾏﾀﾞ ﾀﾛｳ⟧\n⟦山 田 花 子⟧ 様",
        "お客様のご要望により仕様を変更しました。皆様、橋本病の既往とすりガラス様の陰影があります。",
    ],
)
def test_japanese_names(case):
    check("ja", case)


@pytest.mark.parametrize(
    "case",
    [
        "⟦王建国⟧，男，现任⟦北京华夏科技股份有限公司⟧董事长。",
        "⟦小王⟧，你跟⟦张⟧总说一下，⟦刘洋⟧下午不来了。",
        "这个项目由⟦David Miller⟧和⟦迈克尔·约翰逊⟧共同负责。",
        "谢谢你，明白了。工资提高了，总体来说大家都很满意。",
    ],
)
def test_chinese_names(case):
    check("zh", case)


@pytest.mark.parametrize(
    ("language", "case"),
    [
        ("en", "Send it to ⟦1600 Pennsylvania Avenue NW, Washington, DC 20500⟧ by Friday."),
        ("en", "i live at ⟦42 maple drive, springfield, il 62704⟧ now"),
        ("en", "⟦Flat 3B, Rosewood Court, 221 Kingsland Road, London E2 8AS⟧"),
        ("en", "⟦350 Fifth Avenue, 34th Floor\nNew York, NY 10118-3299⟧\nThanks for your help"),
        ("en", "We live at ⟦Unit 4/27 Wattle Cres, Parramatta NSW 2150⟧ and the dog barks."),
        ("en", "She stays at ⟦Hauptstraße 17a, 10827 Berlin, Germany⟧. Please update it."),
        ("en", "Try ⟦12 rue de la Paix, 75002 Paris⟧"),
        ("ja", "⟦東京都渋谷区渋谷2丁目21-1 渋谷ヒカリエ 11階⟧でお願いします。"),
        ("ja", "⟦神奈川県横浜市西区みなとみらい二丁目二番一号ランドマークタワー３４０５号室⟧に転居しました。"),
        ("ja", "⟦北海道札幌市中央区北1条西2丁目\nコーポ白樺203⟧です。"),
        ("ja", "⟦世田谷区三軒茶屋2の11の22⟧に住んでます"),
        ("zh", "请寄到⟦广东省深圳市南山区高新南一道8号创维大厦A座1203室⟧，谢谢"),
        ("zh", "请送到⟦幸福小区12栋3单元602室⟧，放门口就行。"),
    ],
)
def test_an_address_is_one_span(language, case):
    assert check(language, case) == ["ADDRESS"]


@pytest.mark.parametrize(
    ("language", "heading", "case"),
    [
        ("en", "last_name", "⟦long⟧"),
        ("en", "customer", "Where is my order?"),
        ("en", "product name", "Samsung Galaxy"),
        ("en", "question", "Can ⟦Ingeborg⟧ call me?"),
        ("ja", "フリガナ", "⟦メイ⟧"),
        *[("en", None, each) for each in ("Name", "created_at", "Sheet1", "PERSON", "Status", "Notes", "")],
        *[("ja", None, each) for each in ("氏名", "住所", "電話番号", "備考", "フリガナ", "顧客一覧")],
        *[("zh", None, each) for each in ("姓名", "地址", "金额", "备注")],
    ],
)
def test_cells_and_headings(language, heading, case):
    check(language, case, heading)


def test_an_address_ends_before_the_name_on_the_next_line():
    assert check("en", "⟦9 Elm St, Boise, ID 83701⟧\n⟦Anna Vasquez⟧") == ["ADDRESS", "PERSON"]


def test_a_name_after_5000_words():
    text = "the parcel was late again and nobody called back " * 560 + "Ingeborg Vasquez wrote."
    assert [text[span.start : span.end] for span in finder("en").find([text])[0]] == ["Ingeborg Vasquez"]


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
def test_any_jumble_gives_sound_spans_whatever_its_batch(language):
    pieces = re.split(
        ",", "さん,様,山田,王,某,总,東京都,市,路,1号,丁目,㈱,病院,公司,人,籍,日本,氏名:,Mr,Jo,St,Apt,12,ｶﾞ"
    )
    pieces += [*"İ🎉 \n\t\u200b\u0301\ud800\0(),.-|"]
    chance = random.Random(0)
    texts = ["".join(chance.choices(pieces, k=chance.randint(0, 9))) for _ in range(80)]
    found = finder(language).find(texts)
    for text, spans in zip(texts, found, strict=True):
        assert all(0 <= span.start < span.end <= len(text) for span in spans)
        assert all(first.end <= second.start for first, second in pairwise(spans))
    assert [finder(language).find([text])[0] for text in texts[:10]] == found[:10]
