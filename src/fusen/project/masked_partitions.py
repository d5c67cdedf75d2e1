"""Masking a file or a folder of partitions, here or on a cluster."""

import secrets
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from fusen.core import InputError, Progress, no_progress
from fusen.masking import Masker, MaskSettings, keys, mask_file
from fusen.masking.run import MaskReport
from fusen.project.cluster import Loaded, connected
from fusen.project.masking import Masking
from fusen.project.partitions import each_partition
from fusen.project.workspace import Workspace


def _masker(settings: MaskSettings, key: str | None, project: Path | None) -> Masker:
    return Masking(Workspace(project)).masker(settings, key) if project else Masker(settings, key)


def _mask(masker: Callable[[], Masker], options: dict[str, Any], files: tuple[Path, Path]) -> MaskReport:
    return mask_file(masker(), *files, **options)


def mask_files(
    settings: MaskSettings,
    source: Path,
    output: Path,
    *,
    key: str | None = None,
    project: Path | None = None,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> MaskReport:
    """`options` are those of `mask_file`. A folder's maps are written beside its masked partitions."""
    # One key for all partitions and workers, so that a value gets the same surrogate in each.
    secret = keys.secret_or_default(key) or (secrets.token_hex() if settings.method == "surrogate" else None)
    masker = Loaded(partial(_masker, settings, secret, project and project.resolve()))
    with connected(scheduler) as cluster:
        if not source.is_dir():
            if cluster is None:
                return _mask(masker, options | {"progress": progress}, (source, output))
            whole = {name: each.resolve() if isinstance(each, Path) else each for name, each in options.items()}
            return cluster.submit(_mask, masker, whole, (source.resolve(), output.resolve())).result()
        if settings.method == "pseudonym":
            raise InputError("Pseudonyms are numbered within one file. For a folder, use --method hash or surrogate.")
        if options.get("map") or options.get("report"):
            raise InputError("--map and --report name one file. Mask a folder without them, or its files one by one.")
        documents, kinds, left_out = 0, Counter[str](), set[str]()
        for report in each_partition(partial(_mask, masker, options), source, output, cluster):
            documents += report.documents
            kinds.update(report.kinds)
            left_out.update(report.left_out)
            progress(report.documents)
        return MaskReport(documents, dict(kinds.most_common()), sorted(left_out))
