"""`project.terms`: the entries of dictionaries, and the head words of phrase rules."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fusen.core import InputError
from fusen.core.labels import check_name
from fusen.formats import ReadOptions, read_records
from fusen.project.source_building import built, labelled_examples
from fusen.project.workspace import Workspace
from fusen.sources import Term
from fusen.sources.dictionary import Dictionary, extract_terms
from fusen.sources.term_files import holds_examples, read_terms
from fusen.store import documents, labels, sources
from fusen.store.sources import TERM_KINDS
from fusen.text import fold

if TYPE_CHECKING:
    from fusen.sources.term_proposals import ProposedTerm

FROM_EXAMPLES = "examples"


def terms_from(workspace: Workspace, what: str, read: ReadOptions, label: str | None) -> Iterable[Term]:
    """The terms of a table or word list, or those that a labelled file or the project's own examples hold."""
    path, language = Path(what), workspace.language
    if not what:
        return []
    if what == FROM_EXAMPLES:
        examples = labelled_examples(workspace)
    elif holds_examples(path, read):
        with workspace.database.read() as connection:
            gold = {
                each.document.text for batch in documents.walk(connection, documents.having("gold")) for each in batch
            }
        examples = [each for each in read_records(path, read) if not each.gold and each.document.text not in gold]
    else:
        with workspace.database.read() as connection:
            names = [name for kind, name in labels.keys(connection) if kind == "span"]
        return read_terms(path, read, names, label or (names[0] if len(names) == 1 else None))
    if not (terms := [term for term in extract_terms(examples, language) if label in (None, term.label)]):
        raise InputError("There are no labelled spans to take terms from. Gold documents only measure.")
    # A term is withheld from its own document only where a person's answer is there to be compared with.
    answered = {each.document.id for each in (examples if what == FROM_EXAMPLES else labelled_examples(workspace))}
    return [term if term.only_in in answered else replace(term, only_in=None) for term in terms]


class Terms:
    """Each method takes the name of a dictionary or phrases source."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._database = workspace, workspace.database

    def of(self, name: str, holding: str = "", limit: int | None = None) -> list[Term]:
        with self._database.read() as connection:
            key = sources.named(connection, name).key
            return [Term(*row) for row in sources.read_terms(connection, key, False, holding, limit)]

    def put(self, name: str, term: str, label: str | None) -> None:
        """Add or retype a term; or with None remove it, so that it is not proposed again either."""
        check_name(term, "The term")
        with self._database.write() as connection:
            source = sources.named(connection, name)
            if source.kind not in TERM_KINDS:
                raise InputError(f"{name} is a {source.kind} source, which has no terms.")
            labels.add_missing(connection, "span", [label or ""])
            sources.remove_terms(connection, source.key, term.strip())
            sources.add_terms(connection, source.key, [(term.strip(), label or "", None)], rejected=label is None)
            sources.start_again(connection, source.key)

    def propose(self, name: str, limit: int = 30) -> "list[ProposedTerm]":
        """Phrases of the pool that are used as the dictionary's terms are, best first."""
        from fusen.project.planning import pool_of
        from fusen.sources.term_proposals import propose_terms

        workspace = self._workspace
        with self._database.read() as connection:
            source = sources.named(connection, name)
            rejected = {fold(term) for term, _, _ in sources.read_terms(connection, source.key, rejected=True)}
        texts = [each.document.text for each in pool_of(workspace, 0.5)]
        texts += [each.document.text for each in labelled_examples(workspace, 200)]
        dictionary = built(workspace, replace(source, kind="dictionary"))
        assert isinstance(dictionary, Dictionary)
        return propose_terms(
            dictionary, workspace.features(texts, workspace.encoder(wait=False)[0], True), rejected, limit
        )
