"""`fusen.Project`: one method per command.

Modules that load Numba are imported where they are needed, so that importing and exporting start quickly.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from fusen.core import Annotation, InputError, Label, LabelKind, NotFoundError, Progress, Record, Span, no_progress
from fusen.core.batches import counted
from fusen.core.languages import check_language
from fusen.encoder import Encoder, is_prepared
from fusen.formats import ReadOptions, WriteOptions
from fusen.metrics import Evaluation, HeatMap
from fusen.project import answering, backups, jobs, overview, reading, settings
from fusen.project.background import training_in_background
from fusen.project.cluster import connected
from fusen.project.exporting import ExportReport, export, project_records
from fusen.project.frames import RecordList, Rows, to_pandas
from fusen.project.freshness import apply_sources, is_quick, refresh_consensus
from fusen.project.import_run import import_sources
from fusen.project.importing import ImportReport
from fusen.project.inputs import PathLike, Records, records_of
from fusen.project.locations import new_database
from fusen.project.reviewing import Review
from fusen.project.scheme import Scheme
from fusen.project.tasks import Task, open_task, visible
from fusen.project.users import Users
from fusen.project.workspace import OWNER, Workspace
from fusen.store import policy
from fusen.store.documents import Status
from fusen.store.metadata import Wanted, common_values
from fusen.store.policy import Policy
from fusen.store.sources import Registered, all_sources, named
from fusen.text import fold

if TYPE_CHECKING:
    from pandas import DataFrame

    from fusen.learn import Model
    from fusen.project.applying import Applied
    from fusen.project.auditing import Audit
    from fusen.project.concordance import Concordance
    from fusen.project.consolidating import ConsensusReport
    from fusen.project.explaining import Explained
    from fusen.project.label_studio import LabelStudio
    from fusen.project.masking import Masking
    from fusen.project.rulebook import Rulebook
    from fusen.project.simulation import Simulation
    from fusen.project.source_stats import Stats
    from fusen.project.sourcing import Sources
    from fusen.project.studies import Study
    from fusen.project.suggesting import Suggester
    from fusen.project.terms import Terms
    from fusen.project.training import Learner, TrainingReport


class NoModelError(NotFoundError):
    """Nothing has been trained yet."""


class Project:
    """An open project folder. Its methods can be called from several threads and processes."""

    def __init__(self, folder: PathLike) -> None:
        self._workspace = Workspace(Path(folder))
        self.folder = self._workspace.root
        self.language = self._workspace.language
        self.scheme = Scheme(self._workspace)
        self.users = Users(self._workspace)
        self.review = Review(self._workspace)

    @classmethod
    def init(
        cls,
        folder: PathLike,
        lang: str,
        *,
        spans: Iterable[str] = (),
        relations: Iterable[str] = (),
        classes: Iterable[str] = (),
        multiple_classes: bool = False,
        relation_distance: int | None = None,
        template: str | None = None,
        kinds: Iterable[str] | None = None,
        encoder: PathLike | None = None,
        db: str | None = None,
    ) -> Self:
        """Create a project. `encoder` is a Hugging Face name, a folder, "accurate" or "none"; `db` a PostgreSQL URL.

        The `template` "pii" sets it up for masking all kinds of personal data, or the given `kinds`.
        """
        if template or kinds:
            from fusen.project.masking import template_kinds

            kinds = template_kinds(template, kinds)
        root, language = Path(folder), check_language(lang)
        declared = [
            *map(Label, spans),
            *map(Label.relation, relations),
            *(Label(name, "class") for name in classes),
        ]
        if (root / settings.FILE).exists():
            raise InputError(f"{root} already holds a project.")
        root.mkdir(parents=True, exist_ok=True)
        with new_database(root, db) as (_, database):
            pass
        source = Path(encoder).resolve() if encoder and Path(encoder).is_dir() else encoder
        settings.Settings(language, os.fspath(source) if source else None, database=database).write(root)
        project = cls(root)
        for label in declared:
            if all(fold(label.name) != fold(each.name) for each in project.scheme.labels(label.kind)):
                project.scheme.save(label)
        if template:
            project.masking.set_up(kinds)
        project.scheme.multiple_classes = multiple_classes
        if relation_distance is not None:
            project.scheme.relation_distance = relation_distance
        return project

    def close(self) -> None:
        self._workspace.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def backup(self, output: PathLike, *, progress: Progress = no_progress) -> None:
        """Copy the project as it is at one moment, to a new folder or to a .zip or .tar.gz. Work can go on."""
        backups.backup(self._workspace, Path(output), progress)

    @classmethod
    def restore(
        cls, backup: PathLike, folder: PathLike, *, db: str | None = None, progress: Progress = no_progress
    ) -> Self:
        """Make a project in a new folder from a backup, on SQLite or in the empty PostgreSQL database `db`."""
        backups.restore(Path(backup), Path(folder))
        return cls(folder).move(db, progress=progress) if db else cls(folder)

    def move(self, db: str, *, progress: Progress = no_progress) -> Self:
        """Move from SQLite to an empty PostgreSQL database. This object is closed; go on with the one returned."""
        backups.move(self._workspace, db, progress)
        self.close()
        return type(self)(self.folder)

    def _options(self, **reading: Any) -> ReadOptions:
        return ReadOptions(self.language, **reading)

    def import_(self, *sources: Records, progress: Progress = no_progress, **options: Any) -> ImportReport:
        """Add documents and their labels: all or nothing, and safe to repeat.

        `options` are those of `fusen import`, with `voter` for `--as`. Below, `reading` takes those that say how a
        file is read, such as `format`, `text_column` and `encoding`.
        """
        return import_sources(self._workspace, sources, progress, **options)

    def records(
        self, *, votes: bool = False, parts: bool = False, progress: Progress = no_progress
    ) -> Iterator[Record]:
        """Every document with its consensus, or with `votes` each voter's own labels."""
        return project_records(self._workspace, votes, parts, progress)

    def _encoder(self) -> Encoder | None:
        return self._workspace.encoder()[0]

    def _refresh_consensus(self, progress: Progress) -> None:
        self._apply_quick_sources(progress)
        refresh_consensus(self._workspace, self._encoder, progress=progress)

    def _apply_quick_sources(self, progress: Progress) -> None:
        apply_sources(self._workspace, self._encoder, is_quick, progress)

    def export(self, output: PathLike, *, progress: Progress = no_progress, **options: Any) -> ExportReport:
        """Write `records` to a file. `options` are those of `fusen export`, and `dry_run`, which only counts losses."""
        return export(self._workspace, Path(output), progress, **options)

    @property
    def encoder_is_ready(self) -> bool:
        """False if training would first have to download or convert the encoder."""
        return self._workspace.encoder_spec is None or is_prepared(self._workspace.encoder_spec)

    def train(
        self, learner: "Learner" = "crf", *, wait_for_encoder: bool = True, progress: Progress = no_progress
    ) -> "TrainingReport":
        """Train on the current consensus, starting from the previous model, and make the result current."""
        from fusen.project.training import train

        self._apply_quick_sources(progress)
        return train(self._workspace, *self._workspace.encoder(wait_for_encoder), learner=learner, progress=progress)

    def plan(self) -> None:
        """Choose the documents that `next` hands out. A server does this by itself."""
        from fusen.project.planning import plan

        plan(self._workspace, self._encoder())

    def model(self) -> "tuple[int, Model]":
        """The current model and its version."""
        if current := self._workspace.models.current():
            return current
        raise NoModelError("There is no model yet. Label some documents, then run `fusen train`.")

    def predict(
        self,
        source: Records,
        output: PathLike | None = None,
        *,
        scheduler: str | None = None,
        progress: Progress = no_progress,
        **reading: str | None,
    ) -> RecordList:
        """Label a file or some texts. With `output`, the records stream there instead of being returned.

        A folder of partitions gives a folder. `scheduler` is the address of a Dask cluster to run on.
        """
        from fusen.project.predicting import predict

        options = self._options(**reading), WriteOptions(self.language, self.scheme.labels(), tokens=False)
        return predict(self.model()[1], source, output, *options, scheduler, progress, self.scheme.holds_pairs)

    def package(self, output: PathLike) -> None:
        """Write the current model, with its encoder, as a folder that `fusen.load` runs anywhere."""
        from fusen.learn.model_files import package_model

        package_model(self.model()[1], Path(output))

    def to_pandas(self, rows: Rows = "documents", *, votes: bool = False) -> "DataFrame":
        """`records` as a DataFrame, with a row for each document, span or relation."""
        return to_pandas(self.records(votes=votes), rows)

    def _truth(self, source: Records | None, **reading_options: str | None) -> Iterator[Record]:
        records = (
            reading.gold_records(self._workspace)
            if source is None
            else records_of(source, self._options(**reading_options))
        )
        return (record for record in records if record.annotation.judged)

    def evaluate(
        self, source: Records | None = None, *, progress: Progress = no_progress, **reading: str | None
    ) -> Evaluation:
        """Score the current model on a labelled file, or else on the project's gold documents."""
        from fusen.project.evaluating import evaluate

        model = self.model()[1]
        evaluation = evaluate(model, model.read(counted(self._truth(source, **reading), progress)))
        if not evaluation.kinds:
            raise InputError(
                "There is nothing to score against. Give a file with labels of the kind that the model predicts, "
                "import one with --gold, or cross-validate with --folds 5."
            )
        return evaluation

    def _study(self, progress: Progress) -> "Study":
        from fusen.project.studies import Study

        self._apply_quick_sources(progress)
        return Study(self._workspace, self._encoder(), progress)

    def cross_validate(self, folds: int = 5, *, progress: Progress = no_progress) -> Evaluation:
        """How well people's labels predict each other: a measure of their consistency."""
        return self._study(progress).cross_validate(folds)

    def cross_evaluate(self, by: Literal["voter", "file"] = "voter", *, progress: Progress = no_progress) -> HeatMap:
        """Train on each voter's or file's labels, and score on each other's and on gold."""
        heat_map = self._study(progress).cross_evaluate(by)
        jobs.finish(self._workspace, "cross_evaluation", heat_map.to_json())
        return heat_map

    def compare(
        self, source: Records | None = None, *, progress: Progress = no_progress, **reading: str | None
    ) -> list[dict[str, Any]]:
        """Score models of pseudo-labels only, corrections only and both, on a file or on gold."""
        return self._study(progress).compare(list(self._truth(source, **reading)))

    def label_errors(self, *, progress: Progress = no_progress) -> list[dict[str, Any]]:
        """Find likely label errors from out-of-fold predictions, and put them in the review queue."""
        from fusen.project.label_errors import label_errors

        suspects = label_errors(self._study(progress))
        jobs.finish(self._workspace, "label_errors", suspects)
        return suspects

    @staticmethod
    def simulate(source: Records, test: Records, lang: str, budget: int, **options: Any) -> "Simulation":
        """Replay labelled records as the annotator of a scratch project; see `fusen.simulate`."""
        from fusen.project.simulating import simulate

        return simulate(source, test, lang, budget, **options)

    def request(self, job: jobs.Job) -> None:
        """Ask the background trainer for long work."""
        jobs.request(self._workspace, job)

    def outcome(self, job: jobs.Job) -> dict[str, Any]:
        """Whether such work is still `waiting`, and its last `result` or `error`."""
        return jobs.outcome(self._workspace, job)

    @cached_property
    def sources(self) -> "Sources":
        """Dictionaries, models, rules and language models that vote."""
        from fusen.project.sourcing import Sources

        return Sources(self._workspace)

    @cached_property
    def masking(self) -> "Masking":
        """Masking with what the project's people have marked and its model has learnt."""
        from fusen.project.masking import Masking

        return Masking(self._workspace)

    @cached_property
    def audit(self) -> "Audit":
        """The acceptance check on the masked documents."""
        from fusen.project.auditing import Audit

        return Audit(self._workspace, self.masking)

    @cached_property
    def label_studio(self) -> "LabelStudio":
        """Predictions for Label Studio's tasks, and its annotations as votes."""
        from fusen.project.label_studio import LabelStudio

        return LabelStudio(self._workspace, self)

    @cached_property
    def concordance(self) -> "Concordance":
        """A recurring mention in all its documents, to accept or reject at once."""
        from fusen.project.concordance import Concordance

        return Concordance(self._workspace)

    @cached_property
    def terms(self) -> "Terms":
        """The entries of dictionaries."""
        from fusen.project.terms import Terms

        return Terms(self._workspace)

    @cached_property
    def rules(self) -> "Rulebook":
        """Previews and analysis of rules."""
        from fusen.project.rulebook import Rulebook

        return Rulebook(self._workspace)

    def apply(
        self, *names: str, again: bool = False, scheduler: str | None = None, progress: Progress = no_progress
    ) -> "list[Applied]":
        """Run all sources, or the named ones, on the documents that they have not seen; or `again` on all."""
        chosen = [source.name for source in self._chosen_sources(names)]
        with connected(scheduler) as cluster:
            for name in chosen if again else ():
                self.sources.start_again(name)
            return apply_sources(self._workspace, self._encoder, lambda each: each.name in chosen, progress, cluster)

    def apply_to(
        self,
        source: Records,
        output: PathLike,
        *names: str,
        scheduler: str | None = None,
        progress: Progress = no_progress,
        **reading: str | None,
    ) -> None:
        """Write the sources' votes on a file or a folder of partitions. Nothing is stored in the project."""
        from fusen.project.file_votes import write_votes

        chosen = self._chosen_sources(names)
        write_votes(self._workspace, chosen, source, Path(output), self._options(**reading), scheduler, progress)

    def _chosen_sources(self, names: Sequence[str]) -> list[Registered]:
        self.sources.notice_edited_files()
        with self._workspace.database.read() as connection:
            return [named(connection, name) for name in dict.fromkeys(names)] or all_sources(connection)

    def stats(self) -> "Stats":
        """Each source's coverage, and its precision and recall on labelled documents."""
        from fusen.project.source_stats import Stats, source_stats

        kinds = sorted({label.kind for label in self.scheme.labels()} - {"span"}, reverse=True)
        analyses = {kind: analysis for kind in kinds if (analysis := self.rules.analyse(kind)).rules}
        return Stats(self.status(), source_stats(self._workspace), analyses)

    def explain(
        self,
        text: str,
        label: str,
        example: str | Record | None = None,
        *,
        against: bool = False,
        about: Sequence[Span] = (),
        reading: int = 0,
        replaces: str | None = None,
        voter: str = OWNER,
        dry_run: bool = False,
    ) -> "Explained":
        """Turn the reason why a document has a label into a rule. `reading` picks another than the first."""
        from fusen.project.explaining import Reason, explain_reason

        if isinstance(example, str):
            with self._workspace.database.read() as connection:
                visible(connection, voter, example)
        explained = explain_reason(
            self._workspace, self.rules, Reason(text, label, example, against, about), replaces, voter
        )
        if explained.readings and not dry_run:
            if not 0 <= reading < len(explained.readings):
                raise InputError(f"The explanation has only {len(explained.readings)} readings.")
            self.sources.add_rule(explained.readings[reading][0].rule, replaces=replaces, explanation=text)
        return explained

    def explain_file(self, file: PathLike, *, dry_run: bool = False) -> "Iterator[Explained]":
        """`explain` for each record of a file. Each kept rule is there when the next is filtered."""
        from fusen.project.explaining import explain_reason, read_reasons

        for reason in list(read_reasons(Path(file), self._options())):
            explained = explain_reason(self._workspace, self.rules, reason)
            if explained.readings and not dry_run:
                self.sources.add_rule(explained.readings[0][0].rule, explanation=reason.text)
            yield explained

    def consolidate(self, method: str | None = None, *, progress: Progress = no_progress) -> "ConsensusReport":
        """Merge the votes now. A `method` ("model", "majority" or "dawid-skene") stays the project's."""
        from fusen.project.consolidating import consolidate

        self._apply_quick_sources(progress)
        return consolidate(self._workspace, self._encoder, method, progress=progress)

    def assign(self, **changes: Any) -> Policy:
        """Change how documents are handed out, by the fields of `Policy`, and give the policy now in force."""
        with self._workspace.database.write() as connection:
            if changes:
                policy.put(connection, replace(policy.get(connection), **changes))
            return policy.get(connection)

    def team(self, *, fresh: bool = True, progress: Progress = no_progress) -> dict[str, Any]:
        """Each person's speed, accuracy and habits, and the agreement. Unless `fresh`, habits may lag a little."""
        from fusen.project.quality import team_report

        if fresh:
            self._refresh_consensus(progress)
        return team_report(self._workspace)

    @cached_property
    def _suggester(self) -> "Suggester":
        from fusen.project.suggesting import Suggester

        return Suggester(self._workspace)

    def next(self, voter: str = OWNER) -> Task | None:
        """The document to label next, with suggestions; the same one until it is answered or skipped."""
        return open_task(self._workspace, self._suggester, voter, None)

    def task(self, id: str, voter: str = OWNER) -> Task:
        """One document, with its answer or suggestions."""
        task = open_task(self._workspace, self._suggester, voter, id)
        assert task is not None
        return task

    def answer(self, id: str, annotation: Annotation, voter: str = OWNER, revision: int | None = None) -> int:
        """Store a person's labels, and give the answer's revision."""
        return answering.answer(self._workspace, voter, id, annotation, revision)

    def skip(self, id: str, voter: str = OWNER) -> int:
        """Pass over a document without judging it."""
        return answering.answer(self._workspace, voter, id, None, None)

    def search(
        self,
        words: str = "",
        status: Status = "all",
        label: tuple[LabelKind, str] | None = None,
        after: int = 0,
        limit: int = 50,
        *,
        meta: Wanted | None = None,
    ) -> Sequence[overview.Listed]:
        """A page of the documents that hold all the words."""
        return overview.search(self._workspace, words, status, label, after, limit, meta)

    def metadata(self) -> dict[str, list[str]]:
        """The keys of documents' metadata, each with its commonest values."""
        with self._workspace.database.read() as connection:
            return common_values(connection)

    def status(self) -> dict[str, Any]:
        """Counts of documents, the latest training's report, and what the trainer is doing."""
        return overview.status(self._workspace)

    def progress(self) -> dict[str, Any]:
        """`status`, with counts per label and the learning curves."""
        return overview.progress(self._workspace)

    def training_in_background(self) -> AbstractContextManager[None]:
        """Within the block, another process retrains and replans after every change."""
        return training_in_background(self._workspace, self._warm)

    def _warm(self) -> None:
        self._suggester.warm()
        self.rules.warm()

    def serve(
        self,
        host: str = "127.0.0.1",
        port: int = 8642,
        *,
        allow_hosts: Sequence[str] = (),
        open_browser: bool = False,
        workers: int = 1,
    ) -> None:
        """Serve the page and the API until interrupted, in so many processes. One trainer serves them all."""
        from fusen.web.server import serve

        serve(self, host, port, allow_hosts, open_browser, workers)
