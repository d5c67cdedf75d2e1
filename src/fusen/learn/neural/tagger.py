"""A trained BiLSTM-CRF."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from fusen.core import FusenError
from fusen.core.arrays import Floats
from fusen.learn.features import Features
from fusen.learn.tagger import Tagger

if TYPE_CHECKING:
    from fusen.learn.neural.reader import Reader


def require_torch() -> None:
    try:
        import_module("torch")
    except ImportError as error:
        raise FusenError(
            "The bilstm and alcrowd learners, and their models, need PyTorch. "
            "Install the 'neural' extra: in Fusen's folder, pip install '.[neural]'."
        ) from error


@dataclass(frozen=True)
class NeuralTagger(Tagger):
    """The usual CRF, over the vectors of BiLSTMs instead of the encoder's. `network` holds their weights."""

    network: Mapping[str, Floats] = field(kw_only=True)

    @cached_property
    def _reader(self) -> "Reader":
        require_torch()
        from fusen.learn.neural.reader import Reader

        return Reader.from_arrays(self.network)

    def scores(self, features: Features) -> Floats:
        return super().scores(replace(features, vectors=self._reader.vectors(features)))
