"""The user's secret, and the keys made from it."""

import hashlib
import hmac
import os
from functools import lru_cache

from fusen.core import InputError

VARIABLE = "FUSEN_KEY"
_SHORTEST = 8


def secret_or_default(secret: str | None) -> str | None:
    secret = (os.environ.get(VARIABLE, "") if secret is None else secret).strip() or None
    if secret and len(secret) < _SHORTEST:
        raise InputError(f"The key is too easy to guess. Use at least {_SHORTEST} characters.")
    return secret


def required(secret: str | None) -> str:
    if secret := secret_or_default(secret):
        return secret
    raise InputError(f"This needs a secret key. Put it in the variable {VARIABLE}, or in a file given with --key-file.")


@lru_cache(maxsize=4)
def stretched(secret: str, salt: bytes = b"fusen mask") -> bytes:
    """32 bytes that are slow to compute, so that trying out passphrases is slow too."""
    return hashlib.scrypt(os.fsencode(secret), salt=salt, n=2**15, r=8, p=1, maxmem=2**26, dklen=32)


def digest(key: bytes, *parts: str) -> bytes:
    return hmac.digest(key, "\0".join(parts).encode(errors="surrogatepass"), "sha256")
