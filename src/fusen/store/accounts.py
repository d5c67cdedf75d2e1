"""People who can sign in, and their tokens. Only hashes of passwords and tokens are stored."""

import time
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import Connection, select

from fusen.core import NotFoundError
from fusen.store import votes
from fusen.store.prepared import Prepared, given
from fusen.store.schema import accounts, offers, tokens, voters

Role = Literal["annotator", "reviewer", "owner"]
ROLES: tuple[Role, ...] = get_args(Role)
Purpose = Literal["invitation", "session", "api", "predict"]
KEY = accounts.c["key"]


@dataclass(frozen=True, slots=True)
class Account:
    """`quota` is the most documents that they are given; `password` is a hash, and None until they have joined."""

    key: int
    name: str
    role: Role
    quota: int | None
    password: str | None


@dataclass(frozen=True, slots=True)
class Token:
    digest: str
    name: str
    purpose: Purpose
    created: float


_ACCOUNTS = select(KEY, voters.c.name, accounts.c.role, accounts.c.quota, accounts.c.password).join(voters)
_TOKENS = select(tokens.c.digest, voters.c.name, tokens.c.purpose, tokens.c.created).join(voters)
_NAMED = Prepared(_ACCOUNTS.where(voters.c.name == given("name")))
_VALID_TOKEN = Prepared(
    _TOKENS.where(tokens.c.digest == given("digest"), tokens.c.expires.is_(None) | (tokens.c.expires > given("now")))
)


def all_accounts(connection: Connection) -> list[Account]:
    return [Account(*row) for row in connection.execute(_ACCOUNTS.order_by(KEY))]


def find(connection: Connection, name: str) -> Account | None:
    return next((Account(*row) for row in _NAMED(connection, name=name)), None)


def named(connection: Connection, name: str) -> Account:
    if account := find(connection, name):
        return account
    raise NotFoundError(f"There is no user called {name!r}. Add them with `fusen user add`.")


def add(connection: Connection, name: str, role: Role, quota: int | None) -> None:
    connection.execute(
        accounts.insert().values(key=votes.voter_key(connection, name, "person"), role=role, quota=quota)
    )


def update(connection: Connection, account: Account, **changes: Any) -> None:
    connection.execute(accounts.update().where(KEY == account.key).values(**changes))


def remove(connection: Connection, account: Account) -> None:
    """Their answers stay."""
    for table, column in ((tokens, tokens.c.voter), (offers, offers.c.voter), (accounts, KEY)):
        connection.execute(table.delete().where(column == account.key))


def add_token(connection: Connection, name: str, digest: str, purpose: Purpose, seconds: float | None) -> None:
    now, voter = time.time(), votes.voter_key(connection, name, "person")
    connection.execute(tokens.delete().where(tokens.c.expires < now))
    row = {"digest": digest, "voter": voter, "purpose": purpose, "created": now, "expires": seconds and now + seconds}
    connection.execute(tokens.insert().values(row))


def find_token(connection: Connection, digest: str) -> Token | None:
    return next((Token(*row) for row in _VALID_TOKEN(connection, digest=digest, now=time.time())), None)


def api_tokens(connection: Connection) -> list[Token]:
    query = _TOKENS.where(tokens.c.purpose.in_(["api", "predict"])).order_by(tokens.c.created)
    return [Token(*row) for row in connection.execute(query)]


def remove_token(connection: Connection, digest: str) -> None:
    connection.execute(tokens.delete().where(tokens.c.digest == digest))


def remove_tokens(connection: Connection, account: Account, *purposes: Purpose) -> None:
    connection.execute(tokens.delete().where(tokens.c.voter == account.key, tokens.c.purpose.in_(purposes)))
