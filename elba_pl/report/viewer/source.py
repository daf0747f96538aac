"""A run folder together with the games that it was run on."""

from pathlib import Path
from typing import Any

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import sample_folder
from elba_pl.report.comparison import read_run
from elba_pl.report.table import simulator_of
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned
from elba_pl.teach.edh_goal import edh_task
from elba_pl.teach.game import GameSetup
from elba_pl.teach.instance import EdhInstance, Instance, TfdInstance
from elba_pl.teach.tasks import Task, task_of

TYPED = "typed_instruction"  # in a chat's manifest
MESSAGES = "messages"  # likewise: all that was said, as step, speaker and text


class ViewedRun:
    def __init__(self, root: Path) -> None:
        self.run = read_run(root)
        self.root, self.manifest = root, self.run.manifest
        self.settings: dict[str, Any] = self.manifest["settings"]
        self.records = {record.instance_id: record for record in self.run.records}
        self._instances: dict[str, Instance] = {}

    @property
    def is_replayable(self) -> bool:
        return bool(self.settings["sim"] == "twin")

    @property
    def world(self) -> str:
        return f"{self.manifest['data_kind']} games in {simulator_of(self.manifest)}"

    def record(self, episode_id: str) -> EpisodeRecord:
        if episode_id not in self.records:
            raise ElbaError(
                f"{self.root}: no episode {episode_id!r}. Give an instance_id of its "
                f"episodes.jsonl, such as {min(self.records)}."
            )
        return self.records[episode_id]

    def open_corpus(self, data: Path | None) -> Corpus:
        """The games at `data`, or else where they were when the run was made."""
        corpus = Corpus(data or self._recorded_folder())
        self.check_corpus(corpus)
        return corpus

    def check_corpus(self, corpus: Corpus) -> None:
        if corpus.data_hash != self.manifest["data_hash"]:
            raise ElbaError(
                f"{corpus.folder.root}: its games are not those that {self.root} was run on. "
                "Give that run's dataset folder as --data."
            )
        if self.is_replayable and self.manifest["twin_version"] != TWIN_VERSION:
            raise ElbaError(
                f"{self.root}: it ran in version {self.manifest['twin_version']} of the twin, and "
                f"cannot be replayed in version {TWIN_VERSION}. Evaluate again."
            )

    def instance(self, corpus: Corpus, episode_id: str) -> Instance:
        record = self.record(episode_id)
        if text := self.manifest.get(TYPED):
            return typed_instance(record.game_id, text)
        settings, source = self.settings, self.manifest["instance_source"]
        if not self._instances:
            found = corpus.instances(settings["split"], settings["benchmark"], source)
            self._instances.update((each.instance_id, each) for each in found.instances)
        if episode_id not in self._instances:
            raise ElbaError(
                f"{corpus.folder.root}: {settings['split']} has no instance {episode_id}, which "
                f"{self.root} ran. Give that run's dataset folder as --data, or evaluate again."
            )
        return self._instances[episode_id]

    def _recorded_folder(self) -> Path:
        metrics = read_versioned(self.root / "metrics.json", "run", "Evaluate again.")
        provenance = metrics["provenance"]
        if "data_folder" not in provenance:
            raise ElbaError(f"{self.root}: it does not say where its games are. Give --data.")
        folder = provenance["data_folder"]
        return Path(folder) if folder else sample_folder(provenance["sample_games"])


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
