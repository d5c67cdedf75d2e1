"""Made-up values that look like the real ones."""

import random
import string
from collections.abc import Callable
from datetime import date, timedelta

import regex
from faker import Faker

from fusen.core import Language
from fusen.text import fold

_LOCALES = {"en": "en_US", "ja": "ja_JP", "zh": "zh_CN"}
_ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase, "０１２３４５６７８９")
_WORD = regex.compile(r"[\p{L}\p{N}]+")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}ー\s・]+")
_NUMERIC_DATE = regex.compile(r"\d{4}([-/.])\d\d?\1\d\d?")
_ATTEMPTS = 20


def _scrambled(value: str, chance: random.Random) -> str:
    """Other digits and letters in the same places. Other scripts have no such substitute, and become digits."""

    def other(character: str) -> str:
        alphabet = next((each for each in _ALPHABETS if character in each), string.digits)
        return chance.choice(alphabet) if character.isalnum() else character

    return "".join(map(other, value))


class Surrogates:
    """The same seed gives the same value. One instance serves one thread."""

    def __init__(self, language: Language) -> None:
        self._language, self._faker = language, Faker(_LOCALES[language])
        faker = self._faker
        self._makers: dict[str, Callable[[str], str]] = {
            "EMAIL": lambda _: faker.safe_email(),
            "URL": lambda _: f"https://{faker.safe_domain_name()}/{faker.uri_path()}",
            "IP": lambda value: faker.ipv6() if value.count(":") > 1 else faker.ipv4_private(),
            "ADDRESS": lambda _: faker.address().replace("\n", ", "),
            "PLACE": lambda _: faker.city(),
            "NATIONALITY": lambda _: faker.country(),
            "ORG": lambda _: faker.company(),
            "PHONE": lambda _: faker.phone_number(),
            "CARD": lambda _: faker.credit_card_number(),
            "DATE": lambda value: self._date(value, 2000),
            "BIRTH_DATE": lambda value: self._date(value, 1960),
            "AGE": self._age,
            **dict.fromkeys(("NATIONAL_ID", "BANK", "POSTCODE", "ID"), lambda value: _scrambled(value, faker.random)),
        }

    def __call__(self, value: str, kind: str, whole: str, seed: bytes) -> str | None:
        """None where there is nothing to make up. `whole` is the full name that the value is part of, or the value."""
        if kind != "PERSON" and kind not in self._makers:
            return None
        self._faker.seed_instance(seed)
        for _ in range(_ATTEMPTS):
            made = self._name(value, whole) if kind == "PERSON" else self._makers[kind](value)
            if made and fold(value) not in fold(made):
                return made
        return None

    def _name(self, value: str, whole: str) -> str | None:
        faker, latin = self._faker, bool(regex.search(r"\p{Latin}", whole))
        if self._language == "en":
            family, given = faker.last_name(), faker.first_name()
        elif latin:
            family, given = faker.last_romanized_name(), faker.first_romanized_name()
        elif self._language == "ja" and _KANA.fullmatch(whole):
            family, given = faker.last_kana_name(), faker.first_kana_name()
        else:
            family, given = faker.last_name(), faker.first_name()
        if fold(family) in fold(whole) or fold(given) in fold(whole):
            return None
        first, last = (given, family) if latin else (family, given)
        if len(value) < len(whole):
            return first if fold(whole).startswith(fold(value)) else last
        if len(_WORD.findall(value)) > 1:
            return f"{first} {last}"
        return family if latin or len(value) <= (2 if self._language == "ja" else 1) else first + last

    def _date(self, value: str, first_year: int) -> str:
        day = date(first_year, 1, 1) + timedelta(self._faker.random.randrange(25 * 365))
        if numeric := _NUMERIC_DATE.match(value):
            return day.isoformat().replace("-", numeric[1])
        return f"{day:%B} {day.day}, {day.year}" if self._language == "en" else f"{day.year}年{day.month}月{day.day}日"

    def _age(self, value: str) -> str:
        years = str(self._faker.random.randrange(20, 80))
        if regex.search(r"\d", value):
            return str(regex.sub(r"\d+", years, value))
        return years + {"en": "", "ja": "歳", "zh": "岁"}[self._language]
