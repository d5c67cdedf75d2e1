"""Optional dependencies."""

from importlib.util import find_spec

from fusen.core.errors import FusenError

_MODULES = {"cluster": "distributed", "neural": "torch", "parquet": "pyarrow", "postgres": "psycopg"}


def has_extra(extra: str) -> bool:
    return find_spec(_MODULES.get(extra, extra)) is not None


def require_extra(extra: str, what: str) -> None:
    if not has_extra(extra):
        raise FusenError(f"{what} needs the {extra} extra. In a clone of Fusen: pip install '.[{extra}]'")
