"""Finding personal data with no training: patterns, checksums, context words, dictionaries and pretrained models."""

from fusen.masking.finding.finder import Finder
from fusen.masking.finding.kinds import KINDS, Kind
from fusen.masking.finding.labels import announced_kind
from fusen.masking.finding.uniting import unite

__all__ = ["KINDS", "Finder", "Kind", "announced_kind", "unite"]
