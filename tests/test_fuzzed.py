"""Noise, and any input on which the fuzzer has seen a parser fail."""

from pathlib import Path

import pytest
from fuzzed import feed

NOISE = b'\x00\xff{"[\t\n(PK'
FOUND = sorted(Path(__file__).parent.glob("fixtures/fuzzed/*/*"))
CASES = [(target, NOISE) for target in ("a.jsonl", "a.csv", "a.conll", "a.ann", "a.zip", "a.xlsx", "rule", "ja")]


@pytest.mark.parametrize(("target", "data"), CASES + [(path.parent.name, path.read_bytes()) for path in FOUND])
def test_it_is_read_or_refused_with_a_message(target, data, tmp_path):
    assert feed(target, data, tmp_path) in ("read", "refused")
