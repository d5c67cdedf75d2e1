"""The encoders that Fusen chooses for each language. docs/benchmarks.md has the comparison behind them."""

from fusen.core import Language
from fusen.encoder.library import EncoderSpec

DEFAULT, ACCURATE = "default", "accurate"
NAMED: dict[str, dict[Language, EncoderSpec]] = {
    DEFAULT: {
        "en": EncoderSpec("distilbert/distilroberta-base", 4),
        "ja": EncoderSpec("FacebookAI/xlm-roberta-base", 6),
        "zh": EncoderSpec("google-bert/bert-base-chinese", 8),
    },
    ACCURATE: {
        "en": EncoderSpec("FacebookAI/roberta-base", 10),
        "ja": EncoderSpec("FacebookAI/xlm-roberta-base", 10),
        "zh": EncoderSpec("google-bert/bert-base-chinese", 8),
    },
}


def default_encoder(language: Language) -> EncoderSpec:
    return NAMED[DEFAULT][language]
