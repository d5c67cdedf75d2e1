"""Getting an encoder by name or folder. Converted encoders are kept in the user's cache, for all projects."""

import hashlib
import os
import shutil
import tempfile
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zlib import crc32

from filelock import FileLock
from platformdirs import user_cache_path

from fusen.core import FusenError
from fusen.encoder.encoder import Encoder

_CONVERSION = 1  # raise when `prepare` writes anything else, so that cached conversions are made again
_CHECKSUM = "checksum"

_opened: dict[Path, Encoder] = {}
_opening = threading.Lock()


class EncoderError(FusenError):
    """Pretrained weights that cannot be had or used."""


@dataclass(frozen=True, slots=True)
class EncoderSpec:
    """A Hugging Face name or a folder, and how many layers to run (by default two thirds)."""

    source: str
    layers: int | None = None
    classifier: bool = False


def _folder(spec: EncoderSpec) -> Path:
    weights = Path(spec.source, "model.safetensors")
    edition = (weights.stat().st_mtime_ns, str(weights.resolve())) if weights.is_file() else None
    return _folder_in(os.environ.get("FUSEN_CACHE"), spec, edition)


@cache
def _folder_in(root: str | None, spec: EncoderSpec, edition: object) -> Path:
    key = hashlib.sha256(repr((_CONVERSION, spec, edition)).encode()).hexdigest()[:12]
    return Path(root or user_cache_path("fusen"), "encoders", f"{Path(spec.source).name}-{key}")


def is_prepared(spec: EncoderSpec) -> bool:
    """Whether `open_encoder` would return without downloading or converting."""
    return _folder(spec).is_dir()


def open_encoder(spec: EncoderSpec) -> Encoder:
    """A cached conversion that is damaged is made again."""
    folder = _folder(spec)
    if folder in _opened:
        return _opened[folder]
    # The hub client, safetensors, tokenizers and ONNX Runtime share no base class for their errors.
    try:
        if not _is_whole(folder):
            _convert(spec, folder)
        with _opening:
            if folder not in _opened:
                _opened[folder] = Encoder(folder)
            return _opened[folder]
    except Exception as error:
        raise EncoderError(f"The pretrained model {spec.source} is not available: {_reason(error)}.") from error


def _checksum(folder: Path) -> bytes:
    checksum = 0
    for path in sorted(set(folder.iterdir()) - {folder / _CHECKSUM}):
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum = crc32(block, checksum)
    return checksum.to_bytes(4)


def _is_whole(folder: Path) -> bool:
    return (folder / _CHECKSUM).is_file() and (folder / _CHECKSUM).read_bytes() == _checksum(folder)


def _reason(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


def _convert(spec: EncoderSpec, folder: Path) -> None:
    # Imported here, as most runs find the encoder converted and need neither the hub client nor onnx.
    from huggingface_hub import snapshot_download

    from fusen.encoder.checkpoint import FILES
    from fusen.encoder.prepare import prepare

    source = Path(spec.source)
    if source.is_absolute() and not source.is_dir():
        raise FileNotFoundError("there is no such folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if _is_whole(folder):
            return
        shutil.rmtree(folder, ignore_errors=True)
        if not source.is_dir():
            source = Path(snapshot_download(spec.source, allow_patterns=FILES))
        converted = Path(scratch, "encoder")
        converted.mkdir()
        prepare(source, converted, spec.layers, spec.classifier)
        (converted / _CHECKSUM).write_bytes(_checksum(converted))
        converted.rename(folder)
