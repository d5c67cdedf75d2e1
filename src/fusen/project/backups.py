"""Backing a project up, restoring it, and moving it to PostgreSQL."""

import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from fusen.core import InputError, Progress
from fusen.core.files import replacing, scratch_beside
from fusen.project.locations import new_database
from fusen.project.settings import FILE, Settings
from fusen.project.workspace import Workspace
from fusen.store import trainings
from fusen.store.copying import copy_rows


def _archive_format(path: Path) -> str | None:
    name = path.name.lower()
    return next((format for format, endings, _ in shutil.get_unpack_formats() if name.endswith(tuple(endings))), None)


@contextmanager
def _staged(destination: Path) -> Iterator[Path]:
    with scratch_beside(destination) as scratch:
        (folder := scratch / "project").mkdir(mode=0o700)
        yield folder


def _check_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Give a new folder.")


def _copy_project(workspace: Workspace, folder: Path, progress: Progress) -> None:
    with workspace.database.read() as source, new_database(folder, None) as (target, _):
        # First the model of this snapshot, before the trainer has replaced it.
        version = latest["version"] if (latest := trainings.latest(source)) else 0
        with suppress(FileNotFoundError):
            shutil.copytree(model := workspace.models.folder(version), folder / model.relative_to(workspace.root))
        copy_rows(source, target, progress)
    settings, spec = replace(workspace.settings, database=None), workspace.encoder_spec
    # An encoder's folder is not copied, and a relative name for it would not hold in another place.
    (replace(settings, encoder=spec.source) if spec and Path(spec.source).is_absolute() else settings).write(folder)


def backup(workspace: Workspace, output: Path, progress: Progress) -> None:
    """A backup is itself a project, on SQLite."""
    if not (format := _archive_format(output)):
        _check_free(output)
    with _staged(output) as folder:
        _copy_project(workspace, folder, progress)
        if format:
            with replacing(output) as path:
                Path(shutil.make_archive(str(folder), format, folder)).replace(path)
                path.chmod(0o600)
        else:
            folder.replace(output)


def restore(source: Path, destination: Path) -> None:
    _check_free(destination)
    with _staged(destination) as folder:
        try:
            if source.is_dir():
                shutil.copytree(source, folder, dirs_exist_ok=True)
            elif _archive_format(source) in ("zip", None):
                with zipfile.ZipFile(source) as archive:
                    archive.extractall(folder)
            else:
                with tarfile.open(source) as tar:
                    tar.extractall(folder, filter="data")
        except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error) as error:
            raise InputError(f"{source} is not a whole backup: {error}.") from None
        if not (folder / FILE).is_file():
            raise InputError(f"{source} is not a backup: it holds no {FILE}.")
        if Settings.read(folder).database:
            raise InputError(f"{source} is a live project on PostgreSQL, not a backup. Make one with `fusen backup`.")
        Workspace(folder).database.close()
        folder.replace(destination)


def move(workspace: Workspace, url: str, progress: Progress) -> None:
    """Writers wait during the copy. The new settings are written before they go on, and stop them."""
    if workspace.settings.database:
        raise InputError("The project is on PostgreSQL already. Back it up, and restore that with --db.")
    with workspace.database.write() as source:
        with new_database(workspace.root, url) as (target, saved_url):
            copy_rows(source, target, progress)
        replace(workspace.settings, database=saved_url).write(workspace.root)
