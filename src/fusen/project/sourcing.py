"""`project.sources`: registering and removing sources."""

from collections.abc import Mapping
from hashlib import sha256
from itertools import chain, count
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from fusen.core import InputError, Label, NotFoundError, Record
from fusen.core.labels import check_name
from fusen.formats import ReadOptions
from fusen.formats.lines import stem
from fusen.project.inputs import PathLike
from fusen.project.source_building import context_for, labelled_examples
from fusen.project.source_stats import SourceStats, source_errors, source_stats
from fusen.project.terms import FROM_EXAMPLES, terms_from
from fusen.project.workspace import Workspace
from fusen.rules import PythonRule, Rule, read_rules
from fusen.sources import Source
from fusen.sources.label_maps import DROPPED, OTHERS, UNTYPED, propose_label_map
from fusen.sources.protocol import build_source, run_source
from fusen.sources.rule_sources import RuleSource, python_rules
from fusen.store import labels, sources, votes
from fusen.store.sources import TERM_KINDS, Registered
from fusen.text import fold

_PRIORITIES = {"dictionary": 3, "phrases": 2, "rules": 2}
_MAP_EXAMPLES = 300


def _add_targets(connection: Connection, label_map: Mapping[str, str]) -> None:
    known = {UNTYPED, DROPPED, *(label.name for label in labels.all_labels(connection))}
    labels.add_missing(connection, "span", (name for name in label_map.values() if name not in known))


def _declarative(connection: Connection, name: str) -> Registered:
    if "rule" not in (source := sources.named(connection, name)).options:
        raise InputError(f"{name} is not a declarative rule.")
    return source


class Sources:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._database = workspace, workspace.database

    def all(self) -> list[Registered]:
        with self._database.read() as connection:
            return sources.all_sources(connection)

    def _labels(self) -> list[Label]:
        with self._database.read() as connection:
            return labels.all_labels(connection)

    def _put(self, connection: Connection, name: str, kind: str, what: str, options: Mapping[str, Any]) -> int:
        check_name(name, "A source's name")
        kinds = {source.name: source.kind for source in sources.all_sources(connection)}
        if (name, "rule") in votes.all_voters(connection) and kinds.get(name) != kind:
            raise InputError(f"Another source is called {name!r}. Remove it, or give this one a --name.")
        return sources.put(connection, name, kind, what, {"priority": _PRIORITIES.get(kind, 1), **options})

    def add(
        self,
        kind: str,
        what: PathLike = "",
        *,
        name: str | None = None,
        label: str | None = None,
        label_map: Mapping[str, str] | None = None,
        reading: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> list[Registered]:
        """Register a source, in place of any of that name. A file of rules gives one source per rule.

        `reading` takes a file's `text_column` and `encoding`; `options` go to the source.
        """
        kind, what = kind.lower(), str(what)
        read = ReadOptions(self._workspace.language, **(reading or {}))
        options = {key: value for key, value in (options or {}).items() if value is not None}
        if kind == "rules":
            return self._add_rules_file(Path(what), read)
        if kind in TERM_KINDS:
            what = what if read.name or what in ("", FROM_EXAMPLES) else str(Path(what).resolve())
            name = name or self._free_name(stem(read.name or what) or kind, read.name or what)
            self._add_terms(name, kind, what, read, label, options | {"map": dict(label_map or {})})
        else:
            what = str(Path(what).resolve()) if kind == "model" and what and Path(what).is_dir() else what
            name = name or self._free_name(
                options.get("model", kind) if "://" in what else Path(what).name or kind, what
            )
            self._add_built(name, kind, what, label_map, options)
        return [source for source in self.all() if source.name == name]

    def _free_name(self, name: str, what: str) -> str:
        """Only the same file or model takes a source's place unasked; another of that name gets a number."""
        taken = {source.name for source in self.all() if source.what != what or not what}
        return next(each for each in chain([name], (f"{name} {number}" for number in count(2))) if each not in taken)

    def _add_terms(
        self, name: str, kind: str, what: str, read: ReadOptions, label: str | None, options: dict[str, Any]
    ) -> None:
        build_source(kind, context_for(self._workspace, what, options))  # so that bad options fail now
        label_map = options.pop("map")
        terms = terms_from(self._workspace, what, read, label)
        with self._database.write() as connection:
            key = self._put(connection, name, kind, read.name or what, options)
            sources.remove_terms(connection, key)
            mapped = ((term, label_map.get(term.label, term.label)) for term in terms)
            rows = (
                (term.text, "" if ours == UNTYPED else ours, term.only_in) for term, ours in mapped if ours != DROPPED
            )
            sources.add_terms(connection, key, rows)
            counts = sources.term_labels(connection, key)
            if what and not any(counts):
                problem = "no labels. Give them one with --label" if counts else "no terms"
                raise InputError(f"{read.name or what} has {problem}.")
            labels.add_missing(connection, "span", counts)
            sources.start_again(connection, key)

    def _add_built(
        self, name: str, kind: str, what: str, label_map: Mapping[str, str] | None, options: dict[str, Any]
    ) -> None:
        source = build_source(kind, context_for(self._workspace, what, options))
        options["votes_on"] = list(getattr(source, "votes_on", ["span"]))
        names = [label.name for label in self._labels() if label.kind == "span"]
        if label_map:
            label_map = {OTHERS: DROPPED} | {label.name: label.name for label in self._labels()} | dict(label_map)
        elif kind == "model" and names and options["votes_on"] == ["span"]:
            label_map = {OTHERS: UNTYPED} | self._proposed_map(source) | {name: name for name in names}
        with self._database.write() as connection:
            _add_targets(connection, label_map or {})
            sources.start_again(connection, self._put(connection, name, kind, what, options | {"map": label_map or {}}))

    def _proposed_map(self, source: Source) -> dict[str, str]:
        examples = [
            each for each in labelled_examples(self._workspace, _MAP_EXAMPLES) if each.annotation.spans is not None
        ]
        found = run_source(source, [Record(each.document) for each in examples]) if examples else []
        return propose_label_map(
            (each.annotation.spans or (), finding.annotation.spans or ())
            for each, finding in zip(examples, found, strict=True)
        )

    def set_label_map(self, name: str, label_map: Mapping[str, str]) -> None:
        with self._database.write() as connection:
            source = sources.named(connection, name)
            _add_targets(connection, label_map or {})
            self._put(connection, name, source.kind, source.what, {**source.options, "map": dict(label_map)})

    def _add_rules_file(self, path: Path, read: ReadOptions) -> list[Registered]:
        if not path.is_file():
            raise InputError(f"{path} does not exist.")
        path = path.resolve()
        rules: list[Rule] | list[PythonRule]
        rules = (
            list(python_rules(path).values())
            if path.suffix.lower() == ".py"
            else read_rules(path, read, self._labels())
        )
        with self._database.write() as connection:
            for source in sources.all_sources(connection):
                if source.what == str(path) and source.name not in {rule.name for rule in rules}:
                    sources.remove(connection, source.key)
            for rule in rules:
                self._put_rule(connection, rule, str(path))
        return [source for source in self.all() if source.what == str(path)]

    def _put_rule(self, connection: Connection, rule: Rule | PythonRule, what: str, **options: Any) -> None:
        if isinstance(rule, Rule):
            known = {fold(name) for kind, name in labels.keys(connection) if kind == "span"}
            if unknown := sorted(label for label in rule.entity_labels if fold(label) not in known):
                raise InputError(f"A rule looks for entity({unknown[0]!r}), but the project has no such span label.")
            options["rule"] = rule.to_json()
        else:
            options |= {"function": rule.name, "digest": sha256(Path(what).read_bytes()).hexdigest()}
        labels.add_missing(connection, rule.kind, [rule.label] if isinstance(rule, Rule) else rule.labels)
        self._put(connection, rule.name, "rules", what, options | {"votes_on": [rule.kind]})

    def add_rule(self, rule: Rule, *, replaces: str | None = None, explanation: str | None = None) -> None:
        """Register a declarative rule, and the words that it was made from."""
        with self._database.write() as connection:
            if replaces not in (None, rule.name):
                sources.remove(connection, _declarative(connection, replaces).key)
            self._put_rule(connection, rule, "", **({"explanation": explanation} if explanation else {}))

    def remove_rule(self, name: str) -> None:
        with self._database.write() as connection:
            sources.remove(connection, _declarative(connection, name).key)

    def start_again(self, name: str) -> None:
        with self._database.write() as connection:
            sources.start_again(connection, sources.named(connection, name).key)

    def add_object(self, source: Source | PythonRule, name: str | None = None) -> None:
        """Register a function made with `@rule`, or any `Source`. Its votes are stored, but its code is not:
        to apply it to new documents in a later run, add it again."""
        name = name or getattr(source, "name", type(source).__name__)
        with self._database.write() as connection:
            if isinstance(source, PythonRule):
                labels.add_missing(connection, source.kind, source.labels)
            votes_on = [source.kind] if isinstance(source, PythonRule) else list(getattr(source, "votes_on", ["span"]))
            sources.start_again(
                connection, self._put(connection, name, "code", "", {"votes_on": votes_on, "priority": 2})
            )
        context = context_for(self._workspace, "", {})
        self._workspace.sources_in_code[name] = (
            RuleSource(source, context) if isinstance(source, PythonRule) else source
        )

    def notice_edited_files(self) -> None:
        """Register again the Python files that have changed, so that their rules start again."""
        for what, digest in {(each.what, each.options["digest"]) for each in self.all() if "digest" in each.options}:
            if Path(what).is_file() and sha256(Path(what).read_bytes()).hexdigest() != digest:
                self._add_rules_file(Path(what), ReadOptions())

    def remove(self, name: str) -> list[str]:
        """Remove a source or an imported weak voter by name, or a file's rules by its path, with their votes."""
        path = str(Path(name).resolve())
        with self._database.write() as connection:
            names = [each for each, kind in votes.all_voters(connection) if (each, kind) == (name, "rule")]
            names = names or [
                each.name for each in sources.all_sources(connection) if each.what in (name, path) and name
            ]
            for each in names:
                sources.remove(connection, votes.voter_key(connection, each, "rule"))
        if not names:
            raise NotFoundError(f"There is no source called {name!r}. `fusen source list` shows them.")
        return names

    def stats(self) -> list[SourceStats]:
        return source_stats(self._workspace)

    def errors(self, name: str, limit: int = 50) -> dict[str, list[dict[str, Any]]]:
        """Excerpts of what a source marked `wrong` or `missed` on labelled documents, and where it `failed`."""
        return source_errors(self._workspace, name, limit)
