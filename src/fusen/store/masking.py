"""What a masking project keeps: its settings, and every round of its acceptance check."""

from typing import Any

from sqlalchemy import Connection, exists, func, select

from fusen.store import state
from fusen.store.documents import KEY
from fusen.store.labels import HUMAN
from fusen.store.schema import JUDGED, documents, offers, voters, votes

BY_HAND = (*HUMAN, "gold")
_SPANS_JUDGED = votes.c.judged.bitwise_and(JUDGED["span"]) > 0
_BY_HAND = votes.c.voter.in_(select(voters.c["key"]).where(voters.c.kind.in_(BY_HAND)))
_ANSWERED = exists().where(votes.c.document == KEY, votes.c.current, _SPANS_JUDGED, _BY_HAND)
_WANTS_MORE = (documents.c.missing > 0) | KEY.in_(select(offers.c.document).where(offers.c.returned))
# A blank document is never handed out.
_UNREVIEWED = (~_ANSWERED | _WANTS_MORE) & (func.trim(documents.c.text) != "")


def settings(connection: Connection) -> dict[str, Any] | None:
    """None unless the project is for masking."""
    found: dict[str, Any] | None = state.get(connection, "masking")
    return found


def put_settings(connection: Connection, values: dict[str, Any]) -> None:
    state.put(connection, "masking", values)
    state.note_change(connection, "labels")


def unreviewed(connection: Connection) -> int:
    """The documents that lack an answer that was asked for, or were sent back."""
    return connection.scalar(select(func.count()).select_from(documents).where(_UNREVIEWED)) or 0


def newest_answer(connection: Connection) -> int:
    return connection.scalar(select(func.max(votes.c["key"])).where(_BY_HAND)) or 0


def rounds(connection: Connection) -> list[dict[str, Any]]:
    return list(state.get(connection, "audits", []))


def add_round(connection: Connection, about: dict[str, Any], sample: list[dict[str, Any]], shown: list[object]) -> None:
    """`sample` describes each drawn document, and `shown` is each as it was masked at that moment."""
    state.put(connection, "audits", all_rounds := [*rounds(connection), about])
    state.put(connection, f"audit {len(all_rounds)} sample", sample)
    for position, record in enumerate(shown, 1):
        state.put(connection, f"audit {len(all_rounds)} document {position}", record)


def sample(connection: Connection, round: int) -> list[dict[str, Any]]:
    return list(state.get(connection, f"audit {round} sample"))


def shown(connection: Connection, round: int, position: int) -> dict[str, Any]:
    return dict(state.get(connection, f"audit {round} document {position}"))


def checks(connection: Connection, round: int) -> list[dict[str, Any]]:
    """Oldest first. None is ever changed or removed."""
    return list(state.get(connection, f"audit {round} checks", []))


def add_checks(connection: Connection, round: int, new: list[dict[str, Any]]) -> None:
    state.put(connection, f"audit {round} checks", checks(connection, round) + new)
