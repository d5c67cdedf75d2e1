"""`project.users`: accounts, invitations, passwords and tokens."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import Any, Literal
from unicodedata import normalize

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection

from fusen.core import IMPORTED, FusenError, InputError, NotFoundError
from fusen.core.labels import check_name
from fusen.project.workspace import OWNER, Workspace
from fusen.store import accounts, attempts
from fusen.store.accounts import ROLES, Purpose, Role
from fusen.text import fold

INVITATION_DAYS, SESSION_DAYS = 7, 30
SHORTEST_PASSWORD = 10
ATTEMPT_SECONDS, ATTEMPTS_PER_NAME, ATTEMPTS_PER_ADDRESS = 300, 5, 50
_TOKEN_ID = 10
_HASHER = PasswordHasher()

Access = Role | Literal["predict"]


class SignInError(FusenError):
    """A password, token or invitation that is not valid."""


class TooManyAttemptsError(FusenError):
    """Someone may be guessing a password."""


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    access: Access

    def may(self, needed: Access) -> bool:
        order = ["predict", *ROLES]
        return order.index(self.access) >= order.index(needed)


def _digest(token: str) -> str:
    """Tokens are long and random, so unlike passwords they need no slow hash."""
    return sha256(token.encode()).hexdigest()


def _issue(connection: Connection, name: str, purpose: Purpose, days: float | None = None) -> str:
    token = f"fsn_{secrets.token_urlsafe(24)}"
    accounts.add_token(connection, name, _digest(token), purpose, days and days * 86400)
    return token


def _plain(name: str) -> str:
    return normalize("NFKC", name).strip()


def _role(role: str) -> Role:
    for known in ROLES:
        if known == role.lower():
            return known
    raise InputError(f"There is no role called {role!r}. Use one of: {', '.join(ROLES)}.")


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())


def role_of(connection: Connection, name: str) -> Role:
    """A name with no account can only come from the library, and gets the least rights."""
    account = accounts.find(connection, name)
    return "owner" if name == OWNER else account.role if account else "annotator"


class Users:
    def __init__(self, workspace: Workspace) -> None:
        self._database = workspace.database

    def add(self, name: str, role: str = "annotator", quota: int | None = None) -> str:
        """Create an account, and give the token of its invitation."""
        check_name(name := _plain(name), "The user's name")
        with self._database.write() as connection:
            taken = {OWNER, IMPORTED, *(each.name.casefold() for each in accounts.all_accounts(connection))}
            if name.casefold() in taken:
                raise InputError(f"The name {name!r} is taken. `fusen user invite` makes a new link for an account.")
            accounts.add(connection, name, _role(role), quota)
            return _issue(connection, name, "invitation", INVITATION_DAYS)

    def invite(self, name: str) -> str:
        """A new invitation, in place of any earlier one. It is also how a forgotten password is replaced."""
        with self._database.write() as connection:
            accounts.remove_tokens(connection, accounts.named(connection, name), "invitation")
            return _issue(connection, name, "invitation", INVITATION_DAYS)

    def change(self, name: str, role: str, quota: int | None) -> None:
        with self._database.write() as connection:
            accounts.update(connection, accounts.named(connection, name), role=_role(role), quota=quota)

    def remove(self, name: str) -> None:
        """End an account, with its sessions and tokens. Its answers stay."""
        if name == OWNER:
            raise InputError("The built-in owner cannot be removed. Delete the project's .token to change its link.")
        with self._database.write() as connection:
            accounts.remove(connection, accounts.named(connection, name))

    def all(self) -> list[dict[str, Any]]:
        with self._database.read() as connection:
            tokens = accounts.api_tokens(connection)
            people = [
                (each.name, each.role, each.quota, bool(each.password)) for each in accounts.all_accounts(connection)
            ]
        listed = [
            {"user": each.name, "id": each.digest[:_TOKEN_ID], "purpose": each.purpose, "created": each.created}
            for each in tokens
        ]
        return [
            {
                "name": name,
                "role": role,
                "quota": quota,
                "joined": joined,
                "tokens": [each for each in listed if each["user"] == name],
            }
            for name, role, quota, joined in [(OWNER, "owner", None, True), *people]
        ]

    def token(self, name: str = OWNER, *, predict_only: bool = False) -> str:
        """A new API token, which has its user's rights or can only predict. It cannot be shown again."""
        with self._database.write() as connection:
            if name != OWNER:
                accounts.named(connection, name)
            return _issue(connection, name, "predict" if predict_only else "api")

    def revoke(self, token: str) -> None:
        """End an API token, given itself or its id."""
        with self._database.write() as connection:
            for each in accounts.api_tokens(connection):
                if token == each.digest[:_TOKEN_ID] or _digest(token) == each.digest:
                    return accounts.remove_token(connection, each.digest)
        raise NotFoundError("There is no such token. `fusen user list` shows their ids.")

    def invited(self, invitation: str) -> str:
        """Whose invitation this is."""
        with self._database.read() as connection:
            return self._invited(connection, invitation)

    def _invited(self, connection: Connection, invitation: str) -> str:
        token = accounts.find_token(connection, _digest(invitation))
        if token is None or token.purpose != "invitation":
            raise SignInError("This invitation has been used or has expired. Ask the owner for a new one.")
        return token.name

    def join(self, invitation: str, password: str) -> str:
        """Use up an invitation to set a password. Ends earlier sessions, and gives a new one's token."""
        self.invited(invitation)
        if len(password) < SHORTEST_PASSWORD:
            raise InputError(f"A password needs at least {SHORTEST_PASSWORD} characters.")
        hashed = _HASHER.hash(normalize("NFKC", password))
        with self._database.write() as connection:
            account = accounts.named(connection, self._invited(connection, invitation))
            accounts.update(connection, account, password=hashed)
            accounts.remove_tokens(connection, account, "invitation", "session")
            return _issue(connection, account.name, "session", SESSION_DAYS)

    def sign_in(self, name: str, password: str, address: str = "") -> str:
        """A session's token. An unknown name takes as long to refuse as a wrong password.

        An attempt counts from its start, so that guesses sent at once cannot all slip in before the first fails.
        """
        tried = _digest(fold(_plain(name)))
        with self._database.write(durable=False) as connection:
            by_name, by_address = attempts.recent(connection, ATTEMPT_SECONDS, tried, address)
            if by_name >= ATTEMPTS_PER_NAME or by_address >= ATTEMPTS_PER_ADDRESS:
                raise TooManyAttemptsError(f"Too many attempts. Try again in {ATTEMPT_SECONDS // 60} minutes.")
            attempts.add(connection, ATTEMPT_SECONDS, tried, address)
            account = next(
                (each for each in accounts.all_accounts(connection) if each.name.casefold() == _plain(name).casefold()),
                None,
            )
        with suppress(VerificationError):
            _HASHER.verify((account and account.password) or _decoy(), normalize("NFKC", password))
            if account:
                with self._database.write() as connection:
                    attempts.forget(connection, tried)
                    return _issue(connection, account.name, "session", SESSION_DAYS)
        raise SignInError("The name or the password is wrong.")

    def sign_out(self, session: str) -> None:
        with self._database.write() as connection:
            accounts.remove_token(connection, _digest(session))

    def identify(self, token: str) -> Caller | None:
        with self._database.read() as connection:
            found = accounts.find_token(connection, _digest(token))
            if found is None or found.purpose == "invitation":
                return None
            return Caller(found.name, "predict" if found.purpose == "predict" else role_of(connection, found.name))
