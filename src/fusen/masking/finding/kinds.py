"""The kinds of personal data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from fusen.core import InputError, Language


@dataclass(frozen=True, slots=True)
class Kind:
    """What a kind is called in each language."""

    en: str
    ja: str
    zh: str

    def tag(self, language: Language) -> str:
        return {"en": self.en, "ja": self.ja, "zh": self.zh}[language]


KINDS: Mapping[str, Kind] = {
    "EMAIL": Kind("EMAIL", "メールアドレス", "邮箱"),
    "IP": Kind("IP", "IPアドレス", "IP地址"),
    "URL": Kind("URL", "URL", "网址"),
    "NATIONAL_ID": Kind("NATIONAL_ID", "公的番号", "证件号码"),
    "CARD": Kind("CARD", "カード番号", "卡号"),
    "BANK": Kind("BANK", "口座番号", "银行账号"),
    "BIRTH_DATE": Kind("BIRTH_DATE", "生年月日", "出生日期"),
    "DATE": Kind("DATE", "日付", "日期"),
    "POSTCODE": Kind("POSTCODE", "郵便番号", "邮编"),
    "PHONE": Kind("PHONE", "電話番号", "电话"),
    "AGE": Kind("AGE", "年齢", "年龄"),
    "ID": Kind("ID", "ID", "编号"),
    "ADDRESS": Kind("ADDRESS", "住所", "地址"),
    "PERSON": Kind("PERSON", "氏名", "姓名"),
    "ORG": Kind("ORG", "組織名", "机构"),
    "PLACE": Kind("PLACE", "地名", "地名"),
    "NATIONALITY": Kind("NATIONALITY", "国籍", "国籍民族"),
    "OTHER": Kind("REDACTED", "非公開", "已隐去"),
}
"""Where two kinds fit the same characters equally well, the earlier one names them. OTHER is for denied terms."""


def checked_kinds(names: Iterable[str] | None) -> frozenset[str]:
    kinds = frozenset(KINDS if names is None else (name.strip().upper() for name in names))
    if unknown := sorted(kinds.difference(KINDS)):
        raise InputError(f"There is no kind of personal data named {unknown[0]}. The kinds are {', '.join(KINDS)}.")
    return kinds
