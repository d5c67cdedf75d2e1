"""Real exports and public files, where a copy of them lies beside the repository."""

from pathlib import Path

import pytest
from support import found

from fusen.core import InputError
from fusen.formats import Losses, read_labels, read_records

SAMPLES = Path(__file__).parents[3] / "shared" / "formats"
REFUSED = {
    "sequence_labeling-example.jsonl": "line 3: the record has no 'text'",
    "rich_text_plain-annotations-1.json": "does not cover the words",
    "drugs_patterns.jsonl": "holds patterns",
}
FILES = sorted(path for path in SAMPLES.rglob("*.*") if path.suffix != ".md")


def said(path):
    """By text and annotator: the spans, the relations and the classes."""
    names = {"2": "alice", "3": "bob"}
    return {
        (each.document.text, names.get(each.worker, each.worker)): (
            set(found(each)),
            {(head.label, relation.label, tail.label) for head, tail, relation in each.annotation.links()},
            each.annotation.classes,
        )
        for each in read_records(path, losses=Losses())
        if each.annotation.judged
    }


if FILES:  # not a skip, which CI counts as a failure

    @pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
    def test_each_file_is_read_or_refused_with_the_reason(path):
        if path.name in REFUSED:
            with pytest.raises(InputError, match=REFUSED[path.name]):
                list(read_records(path))
        else:
            assert list(read_records(path, losses=Losses())) or read_labels(path)

    @pytest.mark.parametrize(
        ("name", "parts", "count"),
        [
            ("doccano/sequence-labeling.zip", [0], 16),
            ("doccano/sequence-labeling-grapheme.zip", [0], 8),
            ("doccano/sequence-labeling-grapheme/alice.jsonl", [0], 8),
            ("doccano/relation", [0, 1], 16),
            ("doccano/classification-csv.zip", [2], 16),
            ("doccano/classification-jsonl.zip", [2], 16),
            ("label-studio/export.min.json", [0, 2], 16),
            ("label-studio/export.csv", [0, 2], 16),
        ],
    )
    def test_the_same_answers_in_each_tools_export(name, parts, count):
        """Label Studio's JSON repeats each span's words, so it is the reference."""
        expected, answers = said(SAMPLES / "label-studio/export.json"), said(SAMPLES / name)
        assert len(answers) == count
        for (text, annotator), answer in answers.items():
            has_untyped_arrow = "🎉" in text and annotator == "bob"
            for part in set(parts) - ({1} if has_untyped_arrow else set()):
                assert answer[part] == expected[text, annotator][part]
