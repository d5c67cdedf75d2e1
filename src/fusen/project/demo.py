"""A project of sample text to try Fusen on."""

from dataclasses import replace
from pathlib import Path

from fusen.core import Annotation, Label, Language, Record
from fusen.formats import ReadOptions, read_records
from fusen.project.project import Project

SAMPLES = Path(__file__).parent / "samples"
_LABELLED = 60

_DESCRIPTIONS = {
    "en": {
        "PER": "A person's name, without titles",
        "ORG": "A company, team, university, museum or other body",
        "LOC": "A country, town, natural feature or monument",
        "DATE": "A point in time, also a relative one such as “next week”",
    },
    "ja": {
        "PER": "人名。敬称や肩書きは含めない",
        "ORG": "会社、チーム、大学、美術館などの組織",
        "LOC": "国、都市、山や川、建造物",
        "DATE": "日付や時期。「来週」のような相対表現も含む",
    },
    "zh": {
        "PER": "人名，不含头衔和称谓",
        "ORG": "公司、球队、大学、博物馆等机构",
        "LOC": "国家、城市、山川或名胜",
        "DATE": "日期或时间点，包括“下周”等相对说法",
    },
}
_GUIDELINES = {
    "en": "Mark whole names, and leave out a leading “the”.\nWorks, products, events and durations stay unmarked.",
    "ja": "名前は全体を選択してください。\n作品名、製品名、イベント名、期間の長さには付けません。",
    "zh": "请标注完整的名称。\n作品、产品、活动和时长不用标注。",
}


def sample_records(language: Language) -> list[Record]:
    """Sentences written for Fusen, with model-labelled spans and topics."""
    return list(read_records(SAMPLES / f"{language}.jsonl", ReadOptions(language)))


def create_demo(folder: Path, language: Language) -> Project:
    project = Project.init(folder, language)
    for name, description in _DESCRIPTIONS[language].items():
        project.scheme.save(Label(name, description=description))
    project.scheme.guidelines = _GUIDELINES[language]
    project.import_(
        replace(record, annotation=Annotation(record.annotation.spans if number < _LABELLED else None))
        for number, record in enumerate(sample_records(language))
    )
    return project
