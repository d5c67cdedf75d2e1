"""Finding and replacing personal data."""

from fusen.masking.files import mask_file, unmask_file
from fusen.masking.masker import Masked, Masker, mask
from fusen.masking.run import MaskReport
from fusen.masking.settings import MaskSettings

__all__ = ["MaskReport", "MaskSettings", "Masked", "Masker", "mask", "mask_file", "unmask_file"]
