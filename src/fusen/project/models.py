"""A project's numbered models. The highest number is the current one."""

import shutil
import threading
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fusen.learn import Model

_KEPT = 3  # a process that is still reading an older one must find it there


class Models:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loading = threading.Lock()
        self._loaded: tuple[int, Model] | None = None

    def folder(self, version: int) -> Path:
        return self._folder / f"{version:06d}"

    def _versions(self) -> list[int]:
        return sorted(int(path.parent.name) for path in self._folder.glob("[0-9]" * 6 + "/model.json"))

    def version(self) -> int:
        """0 while there is no model."""
        return max(self._versions(), default=0)

    def current(self) -> "tuple[int, Model] | None":
        from fusen.learn import load_model  # Numba takes a while to import, and most commands need no model

        with self._loading:
            version = self.version()
            if not version:
                self._loaded = None
            elif self._loaded is None or self._loaded[0] != version:
                self._loaded = version, load_model(self.folder(version))
            return self._loaded

    def publish(self, version: int, model: "Model") -> None:
        from fusen.learn import save_model

        save_model(model, self.folder(version))
        with self._loading:
            self._loaded = version, model
        for old in self._versions()[:-_KEPT]:
            shutil.rmtree(self.folder(old), ignore_errors=True)
