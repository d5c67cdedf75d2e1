"""How Fusen compiles and threads its numeric loops."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar, cast

import numba
from threadpoolctl import ThreadpoolController

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first call and keep the machine code on disk. Sums may be reordered, so that they vectorise."""
    fast = {"reassoc", "contract", "arcp"}
    return cast(F, numba.njit(function, cache=True, nogil=True, fastmath=fast, error_model="numpy"))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_blas_thread() -> AbstractContextManager[object]:
    """For work that is already spread over the cores, or too small to spread: idle BLAS threads spin."""
    return cast(AbstractContextManager[object], _libraries().limit(limits=1, user_api="blas"))
