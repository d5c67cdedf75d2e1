"""Labelled sentences, made by filling the slots of ja.txt and zh.txt."""

import random
import re
import tomllib
from collections import defaultdict
from pathlib import Path

import rjieba
import sudachipy

from fusen.masking.finding.vocabulary import words

HERE = Path(__file__).parent
LABELS = dict.fromkeys(["P", "S", "G", "K", "NICK"], "PERSON") | {"O": "ORG", "L": "PLACE", "A": "PLACE"}
KATAKANA = [chr(code) for code in range(ord("ァ"), ord("ン") + 1)] + list("ーーーンンルスト")
PROBES = 1_500_000


def common_characters(encoding, rows):
    """A national character set's first level, which holds the characters in everyday use."""
    return "".join(bytes([row, cell]).decode(encoding, "ignore") for row in rows for cell in range(0xA1, 0xFF))


def in_hiragana(kana):
    return kana.translate({code: code - 0x60 for code in range(ord("ァ"), ord("ヶ"))})


class Filler:
    def __init__(self, language, seed):
        self.random = random.Random(seed)
        parts = tomllib.loads((HERE / "parts.toml").read_text(encoding="utf-8"))[language]
        self.parts = {name: entries.split() for name, entries in parts.items()}
        self.given_characters = "".join(self.parts["given_characters"])
        self.templates = (HERE / f"{language}.txt").read_text(encoding="utf-8").splitlines()
        self.drawn = defaultdict(list)

    def pick(self, *lists):
        """An entry of one of the lists, which are named or given."""
        chosen = self.random.choice(lists)
        return self.random.choice(self.parts.get(chosen) or self.drawn[chosen] if isinstance(chosen, str) else chosen)

    def string(self, characters, *lengths):
        return "".join(self.random.choices(characters, k=self.random.choice(lengths)))

    def sentence(self):
        text, spans = "", []
        for index, piece in enumerate(re.split(r"\{(\w+)\}", self.random.choice(self.templates))):
            filled = self.slot(piece) if index % 2 else piece
            if index % 2 and piece in LABELS:
                spans.append((len(text), len(text) + len(filled), LABELS[piece]))
            text += filled
        return (text.rstrip("。") if self.random.random() < 0.2 else text), spans

    def slot(self, name):
        number = self.random.randint
        return {
            "P": self.person,
            "S": self.surname,
            "G": self.given,
            "K": self.informal,
            "NICK": self.informal,
            "A": self.address,
            "O": lambda: self.pick("org_forms").format(self.brand()),
            "L": lambda: self.pick("places", "place"),
            "N": lambda: self.pick("nouns", "noun", "loanword") + self.pick([""], [""], "nouns"),
            "H": lambda: self.pick("hiragana"),
            "DEPT": lambda: self.pick("departments"),
            "JOB": lambda: self.pick("jobs"),
            "D": lambda: f"{number(1950, 2030)}年{number(1, 12)}月" + self.pick(["", f"{number(1, 28)}日"]),
            "T": lambda: f"{number(0, 23)}:{number(10, 59)}",
            "AGE": lambda: f"{number(3, 95)}{self.years}",
            "NUM": lambda: self.string("0123456789", 6, 8, 11),
        }[name]()


class Japanese(Filler):
    years = "歳"

    def __init__(self, seed):
        """Sudachi cannot list its words, so random strings are looked up in it."""
        super().__init__("ja", seed)
        dictionary = sudachipy.Dictionary(dict="core")
        self.reader = dictionary.create()
        kanji = common_characters("euc_jp", range(0xB0, 0xD0))
        probes = {self.string(kanji, 2) for _ in range(PROBES)} | {
            self.string(KATAKANA, 3, 4) for _ in range(PROBES // 2)
        }
        probes |= {in_hiragana(self.string(KATAKANA, 3, 4)) for _ in range(PROBES // 4)}
        for probe in sorted(probes):
            if len(tags := {entry.part_of_speech()[1:4] for entry in dictionary.lookup(probe)}) == 1:
                _, group, part = tag = tags.pop()
                if probe[0] < "ァ":
                    self.drawn["hiragana" if tag[0] == "普通名詞" else part + "kana"].append(probe)
                elif tag[0] == "普通名詞":
                    self.drawn["noun" if probe[0] in kanji else "loanword"].append(probe)
                elif probe[0] in kanji:
                    self.drawn["place" if group == "地名" else part].append(probe)
                elif group == "人名":
                    self.drawn["transcribed"].append(probe)

    def surname(self):
        return self.pick("surnames", "surnames", "surnames", "姓", "姓", "姓", "place", "rare_surnames")

    def given(self):
        coined = [self.string(self.given_characters, 2, 2, 3)]
        return self.pick("given", "given", "名", "名", "名kana", coined, coined)

    def person(self):
        style = self.random.random()
        if style < 0.1:
            return (
                self.pick("foreign", "transcribed") + self.pick(["・", "・", " "]) + self.pick("foreign", "transcribed")
            )
        return self.informal() if style < 0.17 else self.surname() + self.pick(["", "", " "]) + self.given()

    def informal(self):
        """A name in kana."""
        parts = (self.pick("surnames", "姓"), self.pick("given"))[: self.pick([1, 2, 2, 2])]
        kana = self.pick(["", " "]).join(
            "".join(m.reading_form() for m in self.reader.tokenize(part)) for part in parts
        )
        return self.pick([kana, kana, in_hiragana(kana)])

    def brand(self):
        return self.pick("brands", "brands", "surnames", "places", "place", "loanword")

    def address(self):
        town = f"{self.pick('places', 'place')}{self.pick(list('市区'))}{self.pick('place')}"
        return self.pick([""], sorted(words("ja", "prefectures"))) + town + "-".join(self.string("123456789", 3))


class Chinese(Filler):
    years = "岁"

    def __init__(self, seed):
        """jieba cannot list its words either."""
        super().__init__("zh", seed)
        self.characters = common_characters("gb2312", range(0xB0, 0xD8))
        self.surnames = sorted(words("zh", "surnames"))
        probes = sorted({self.string(self.characters, 2) for _ in range(PROBES)})
        for word, tag in rjieba.tag(" ".join(probes), False):
            if len(word) == 2 and tag in ("n", "v", "vn", "a", "ns"):
                self.drawn["place" if tag == "ns" else "noun"].append(word)
        self.drawn["loanword"] = [word for word in self.drawn["noun"] if word[0] in self.surnames]

    def surname(self):
        return self.pick(self.surnames, list("王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗"))

    def given(self, lengths=(2,)):
        return self.string(self.characters if self.random.random() < 0.25 else self.given_characters, *lengths)

    def person(self):
        if self.random.random() < 0.07:
            return "·".join(self.pick("foreign") for _ in range(self.pick([1, 2])))
        return self.surname() + self.given((1, 2, 2))

    def informal(self):
        return self.pick(["小" + self.surname(), "老" + self.surname(), "阿" + self.given((1,)), self.given((1,)) * 2])

    def brand(self):
        return self.pick([""], "places") + self.pick("brands", "places", [self.string(self.given_characters, 2)])

    def address(self):
        road = self.pick("brands", "place") + self.pick(["路", "街", "大道"])
        return f"{self.pick('places')}市{self.pick('place', 'places')}区{road}{self.random.randint(1, 999)}号"
