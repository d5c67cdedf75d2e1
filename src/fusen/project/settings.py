"""fusen.toml."""

import tomllib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import tomlkit

from fusen.core import InputError, Language, NotFoundError
from fusen.core.files import replacing
from fusen.core.languages import check_language
from fusen.encoder import EncoderSpec
from fusen.encoder.named import ACCURATE, DEFAULT, NAMED

FILE = "fusen.toml"
FORMAT = 1
NO_ENCODER = "none"


@dataclass(frozen=True, slots=True)
class Settings:
    """`database` is a PostgreSQL URL without its password; with none, the project's own file is used."""

    language: Language
    encoder: str | None = None
    encoder_layers: int | None = None
    database: str | None = None

    def encoder_spec(self, root: Path) -> EncoderSpec | None:
        """A relative folder counts from the project's."""
        name = self.encoder or DEFAULT
        if name.lower() == NO_ENCODER:
            return None
        if name.lower() in NAMED:
            spec = NAMED[name.lower()][self.language]
            return replace(spec, layers=self.encoder_layers or spec.layers)
        folder = root / Path(name).expanduser()
        return EncoderSpec(str(folder.resolve()) if folder.is_dir() else name, self.encoder_layers)

    def write(self, root: Path) -> None:
        document = tomlkit.document()
        document.update({"format": FORMAT, "language": self.language})
        document.add(tomlkit.comment(f'"{DEFAULT}", "{ACCURATE}", a Hugging Face name, a folder, or "{NO_ENCODER}".'))
        document["encoder"] = DEFAULT
        document.update({key: value for key, value in asdict(self).items() if value is not None})
        with replacing(root / FILE) as path:
            path.write_text(tomlkit.dumps(document), encoding="utf-8")

    @classmethod
    def read(cls, root: Path) -> "Settings":
        path = root / FILE
        if not path.is_file():
            raise NotFoundError(f"{root} is not a Fusen project. Create one with: fusen init {root} --lang en")
        try:
            data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from None
        types = {"format": int, "language": str, "encoder": str, "encoder_layers": int, "database": str}
        if isinstance(version := data.get("format"), int) and version > FORMAT:
            raise InputError(f"{root} was written by a newer Fusen. Upgrade Fusen to open it.")
        for key, value in data.items():
            if key not in types:
                raise InputError(f"{path}: there is no setting {key!r}. The settings are: {', '.join(types)}.")
            if not isinstance(value, types[key]):
                raise InputError(f"{path}: {key} must be {'a number' if types[key] is int else 'in quotes'}.")
        data.pop("format", None)
        return cls(check_language(data.pop("language", "")), **data)
