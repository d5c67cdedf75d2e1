"""An open project folder: what every operation works on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock

from fusen.core import Candidate, Progress, no_progress
from fusen.core.batches import batches
from fusen.encoder import Encoder, EncoderError, VectorCache, is_prepared, open_encoder
from fusen.project.locations import location_of
from fusen.project.models import Models
from fusen.project.settings import FILE, Settings
from fusen.store import Database, StoreError

if TYPE_CHECKING:
    from fusen.learn import Features
    from fusen.learn.instances import Instances
    from fusen.sources import Source

OWNER = "owner"
_REMEMBERED_TOKENS = 200_000
_REMEMBERED_ITEMS = 60_000

T = TypeVar("T")
EncoderGetter = Callable[[], Encoder | None]
"""Called only if the text has to be read, as the encoder may first have to be downloaded."""


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.settings = Settings.read(root)
        self.language = self.settings.language
        self.encoder_spec = self.settings.encoder_spec(self.root)
        self._settings_time = 0
        self.database = Database(location_of(self.root, self.settings.database), before_write=self._check_not_moved)
        self.models = Models(self.root / "models")
        self.sources_in_code: dict[str, Source] = {}
        self._memos: dict[str, tuple[object, Any]] = {}
        self._described: dict[tuple[object, ...], Instances] = {}
        self._caches: dict[Encoder, VectorCache] = {}
        self._remembered: dict[tuple[Encoder | None, str], Features] = {}

    def _check_not_moved(self) -> None:
        """An answer that went to the former database would be lost."""
        if (changed := (self.root / FILE).stat().st_mtime_ns) != self._settings_time:
            if Settings.read(self.root).database != self.settings.database:
                raise StoreError("The project has moved to another database. Start Fusen again.")
            self._settings_time = changed

    def lock(self, activity: str) -> FileLock:
        """Keeps two processes from doing the same long work at once, or finishing it out of order."""
        return FileLock(self.root / f".{activity}.lock")

    def memo(self, name: str, key: object, compute: Callable[[], T]) -> T:
        """The last result of that name, if it was computed for an equal key."""
        if name not in self._memos or self._memos[name][0] != key:
            self._memos[name] = key, compute()
        result: T = self._memos[name][1]
        return result

    def encoder(self, wait: bool = True) -> tuple[Encoder | None, str | None]:
        """The encoder, or the reason why there is none. Unless told to `wait`, it is not downloaded."""
        if self.encoder_spec is None:
            return None, f"{FILE} switches the encoder off."
        if not wait and not is_prepared(self.encoder_spec):
            return None, "The encoder has not been downloaded yet."
        try:
            return open_encoder(self.encoder_spec), None
        except EncoderError as error:
            return None, str(error)

    def instances(
        self, items: Sequence[Candidate], encoder: Encoder | None, progress: Progress = no_progress
    ) -> "Instances":
        """What the classifier sees of documents or pairs. Rows are remembered, as most return in the next round."""
        from fusen.learn.instances import Instances, describe

        def key(item: Candidate) -> tuple[object, ...]:
            return encoder, item.document.text, item.head, item.tail

        known = self._described if len(self._described) < _REMEMBERED_ITEMS else {}
        missing = sorted((item for item in items if key(item) not in known), key=lambda item: item.document.text)
        for batch in batches(missing, 500_000, lambda item: len(item.document.text) + 100):
            features = self.features([item.document.text for item in batch], encoder, progress=progress)
            for item, text in zip(batch, features, strict=True):
                known[key(item)] = describe([(text, item.head, item.tail)])
        self._described = known
        return Instances.concatenate(known[key(item)] for item in items)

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
