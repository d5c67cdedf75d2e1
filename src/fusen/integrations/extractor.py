"""`fusen.load`: a trained model, without its project."""

import os
from pathlib import Path
from typing import Any

from fusen.core import InputError, Label, Language, Progress, Record, no_progress
from fusen.formats import ReadOptions, WriteOptions
from fusen.learn import Model, load_model
from fusen.learn.model_files import find_model, package_model
from fusen.project.frames import RecordList
from fusen.project.inputs import PathLike, Records
from fusen.project.predicting import predict


class Extractor:
    """Call it with a text for that text's record. Several threads may share it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.language: Language = model.language
        self.labels = model.labels()

    def __call__(self, text: str) -> Record:
        return self.predict([text])[0]

    def predict(
        self,
        source: Records,
        output: PathLike | None = None,
        *,
        scheduler: str | None = None,
        progress: Progress = no_progress,
        **reading: Any,
    ) -> RecordList:
        """Label texts, records, a DataFrame or a file, as `Project.predict` does."""
        if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110 (Path raises on a long text)
            raise InputError("A string names a file, and there is none such. For one text, call model(text).")
        labels = [Label(name, kind) for kind, names in self.labels.items() for name in names]
        options = ReadOptions(self.language, **reading), WriteOptions(self.language, labels, tokens=False)
        return predict(self.model, source, output, *options, scheduler, progress)

    def package(self, folder: PathLike) -> None:
        """Write the model and its encoder as one folder."""
        package_model(self.model, Path(folder))

    def __repr__(self) -> str:
        return f"<Extractor {self.language} {self.labels}>"


def load(path: PathLike) -> Extractor:
    """The model in a folder that `fusen package` wrote, or a project's newest."""
    return Extractor(load_model(find_model(Path(path).expanduser())))
