"""A run folder together with the games that it was run on."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import sample_folder
from elba_pl.report.run import TYPED, Run
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.sim.twin.rough import refusals_hash
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.edh_goal import edh_task
from elba_pl.teach.game import GameSetup
from elba_pl.teach.instance import EdhInstance, Instance, TfdInstance
from elba_pl.teach.tasks import Task, task_of


class ViewedRun(Run):
    """It keeps its whole records, so it should not outlive its viewer."""

    @classmethod
    def of(cls, run: Run) -> "ViewedRun":
        return cls(run.root, run.metrics)

    @cached_property
    def by_id(self) -> dict[str, EpisodeRecord]:
        return {record.instance_id: record for record in self.records}

    @property
    def is_replayable(self) -> bool:
        return bool(self.settings["sim"] != "thor")

    def record(self, episode_id: str) -> EpisodeRecord:
        if episode_id not in self.by_id:
            raise ElbaError(
                f"{self.root}: no episode {episode_id!r}. Give an instance_id of its "
                f"episodes.jsonl, such as {min(self.by_id)}."
            )
        return self.by_id[episode_id]

    def check_corpus(self, corpus: Corpus) -> None:
        if corpus.data_hash != self.provenance["data_hash"]:
            raise ElbaError(
                f"{corpus.folder.root}: its games are not those that {self.root} was run on. "
                "Give that run's dataset folder as --data."
            )
        if self.is_replayable and (version := self.provenance["twin_version"]) != TWIN_VERSION:
            raise ElbaError(
                f"{self.root}: it ran in version {version} of the twin, and "
                f"cannot be replayed in version {TWIN_VERSION}. Evaluate again."
            )
        if self.provenance.get("roughness") not in (None, refusals_hash()):
            raise ElbaError(f"{self.root}: its rough twin had other refusals. Evaluate again.")

    def instances(self, corpus: Corpus, ids: Sequence[str]) -> list[Instance]:
        records = [*map(self.record, ids)]
        if text := self.provenance.get(TYPED):
            return [typed_instance(record.game_id, text) for record in records]
        split, source = self.settings["split"], self.provenance["instance_source"]
        played = corpus.instances(split, self.settings["benchmark"], source).instances
        found = {each.instance_id: each for each in played}
        if missing := set(ids) - found.keys():
            raise ElbaError(
                f"{corpus.folder.root}: {split} has no instance {min(missing)}, which "
                f"{self.root} ran. Give that run's dataset folder as --data, or evaluate again."
            )
        return [found[name] for name in ids]


class Games:
    """Opens the games of runs, each folder once, since hashing them takes seconds.

    Args:
        data: The dataset folder. Default: where each run found it.
    """

    def __init__(self, data: Path | None) -> None:
        self._data, self._open = data, cache(Corpus)

    @property
    def data_hash(self) -> str | None:
        return self._open(self._data).data_hash if self._data else None

    def of(self, run: ViewedRun) -> Corpus:
        folder = self._data or run.provenance["data_folder"]
        corpus = self._open(
            Path(folder) if folder else sample_folder(run.provenance["sample_games"])
        )
        run.check_corpus(corpus)
        return corpus


def typed_instance(game_id: str, instruction: str) -> Instance:
    """A person's instruction, to be carried out from a game's initial state."""
    return TfdInstance(
        game_id=game_id,
        instance_id=f"{game_id}.typed",
        dialog_history=[("Commander", instruction)],
        driver_actions_future=[],
    )


def goal_of(instance: Instance, game: GameSetup) -> Task:
    if isinstance(instance, EdhInstance):
        return edh_task(instance.state_changes.objects)
    return task_of(game)
