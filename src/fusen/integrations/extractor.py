"""`fusen.load`: a trained model, without its project."""

from pathlib import Path

from fusen.core import Language, Record
from fusen.formats import ReadOptions
from fusen.learn import Model, load_model
from fusen.learn.model_files import find_model, package_model
from fusen.project.frames import RecordList
from fusen.project.inputs import PathLike, Records, records_of


class Extractor:
    """Call it with a text for that text's record. Several threads may share it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.language: Language = model.language
        self.labels = model.labels()

    def __call__(self, text: str) -> Record:
        return self.predict([text])[0]

    def predict(self, source: Records, **reading: str | None) -> RecordList:
        """Label texts, records, a DataFrame or a file."""
        return RecordList(self.model.predict(records_of(source, ReadOptions(self.language, **reading))))

    def package(self, folder: PathLike) -> None:
        """Write the model and its encoder as one folder."""
        package_model(self.model, Path(folder))

    def __repr__(self) -> str:
        return f"<Extractor {self.language} {self.labels}>"


def load(path: PathLike) -> Extractor:
    """The model in a folder that `fusen package` wrote, or a project's newest."""
    return Extractor(load_model(find_model(Path(path).expanduser())))
