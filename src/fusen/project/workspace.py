"""An open project folder: what every operation works on."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fusen.core import Progress, no_progress
from fusen.core.batches import batches
from fusen.encoder import Encoder, VectorCache
from fusen.project.models import Models
from fusen.project.settings import Settings
from fusen.store import Database, StoreError

if TYPE_CHECKING:
    from fusen.learn import Features

DATABASE = "fusen.db"
OWNER = "owner"
_REMEMBERED_TOKENS = 150_000


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.settings = Settings.read(root)
        self.language = self.settings.language
        self.encoder_spec = self.settings.encoder_spec(self.root)
        if not (root / DATABASE).is_file():
            raise StoreError(f"{root / DATABASE} is missing. Restore it from a backup.")
        self.database = Database(self.root / DATABASE)
        self.models = Models(self.root / "models")
        self._caches: dict[Encoder, VectorCache] = {}
        self._remembered: dict[tuple[Encoder | None, str], Features] = {}

    def features(
        self,
        texts: Sequence[str],
        encoder: Encoder | None,
        remember: bool = False,
        progress: Progress = no_progress,
    ) -> "list[Features]":
        """Features of the project's own texts, through the cache on disk.

        With `remember`, the most recently used also stay in memory for the next round of training.
        """
        from fusen.learn.features import BATCH_CHARACTERS, Featurizer

        if encoder and encoder not in self._caches:
            self._caches[encoder] = VectorCache(encoder, self.root / "cache" / "vectors")
        found = {text: known for text in texts if (known := self._remembered.get((encoder, text)))}
        missing = [text for text in dict.fromkeys(texts) if text not in found]
        featurize = Featurizer(self.language, encoder and self._caches[encoder])
        for batch in batches(missing, BATCH_CHARACTERS, len):
            found.update(zip(batch, featurize(batch), strict=True))
            progress(len(batch))
        if remember:
            self._remember({(encoder, text): features for text, features in found.items()})
        return [found[text] for text in texts]

    def _remember(self, used: "dict[tuple[Encoder | None, str], Features]") -> None:
        kept, tokens = {}, 0
        for key, features in (used | self._remembered).items():
            tokens += len(features.tokens) + 1
            if tokens > _REMEMBERED_TOKENS:
                break
            kept[key] = features
        self._remembered = kept
