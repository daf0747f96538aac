"""Runs with the games that they were run on, and all that is shown of one of their instances."""

from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from elba_pl.contracts.agent import Consultation, Trace
from elba_pl.contracts.records import BROKEN, EpisodeRecord, LogEntry
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import sample_folder
from elba_pl.language.checklist import Checklist, task_title
from elba_pl.report.episode_rows import CAUSES, ENDINGS, intent_text
from elba_pl.report.run import MESSAGES, TYPED, Run
from elba_pl.report.viewer.film import Album, FilmedDriver, ReplayedState, ReplayedStep
from elba_pl.report.viewer.room_map import RoomMap, Spot, goal_spots, room_map
from elba_pl.sim.twin.backend import TWIN_VERSION, Twin
from elba_pl.sim.twin.rough import refusals_hash
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import GameSetup, read_game
from elba_pl.teach.instance import EdhInstance, Instance, TfdInstance
from elba_pl.teach.lexicon import words
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import Task, edh_task, task_name, task_of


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


class Setting(Struct):
    """What an instance starts from."""

    episode_id: str
    task: str
    room: str
    dialogue: list[tuple[str, str]]
    goal: list[str] | None  # None for a typed instruction
    map: RoomMap | None  # None if nothing is replayed
    spots: list[Spot]  # of the goal's objects
    messages: list[tuple[int, str, str]] = []  # of a chat: step, speaker and text


class Take(Struct):
    """One run's episode."""

    success: bool | None  # None without a goal
    ending: str
    intent: str
    steps: list[ReplayedStep]
    moments: list[ReplayedState]  # one more than the steps, or none if they cannot be replayed
    consultations: list[Consultation]
    trace: Trace
    log: list[LogEntry] = []


class Story(Struct):
    setting: Setting
    takes: list[Take]


def tell(runs: Sequence[ViewedRun], corpus: Corpus, instance: Instance, album: Album) -> Story:
    """The frames go into `album`."""
    split = runs[0].settings["split"]
    game = read_game(corpus.folder.game_file(split, instance.game_id))
    checklist = None if runs[0].provenance.get(TYPED) else Checklist(goal_of(instance, game))
    start = corpus.twin_at(split, instance) if any(run.is_replayable for run in runs) else None
    takes = []
    for run in runs:
        record = run.record(instance.instance_id)
        steps = [
            ReplayedStep(name, point and (point[1], point[0]))
            for name, point in record.pred_actions
        ]
        moments = []
        if start and run.is_replayable:
            twin = start.fork()
            if run.settings["sim"] == "rough":
                twin.roughen(run.settings["seed"], instance.instance_id)
            driver = FilmedDriver(twin, checklist, album)
            for step in steps:
                driver.step(step.action, step.point)
            _check_replay(run, record, driver, checklist)
            steps, moments = driver.steps, driver.moments
        success = bool(record.success) if checklist else None
        ending = ending_text(record, run.settings, checklist, moments)
        logs = record.consultations, record.confusion_trace, record.log
        takes.append(Take(success, ending, intent_text(record), steps, moments, *logs))
    setting = setting_of(instance, game, checklist, start)
    setting.messages = runs[0].provenance.get(MESSAGES, [])
    return Story(setting, takes)


def setting_of(
    instance: Instance, game: GameSetup, checklist: Checklist | None, start: Twin | None
) -> Setting:
    return Setting(
        instance.instance_id,
        _title(instance, game) if checklist else "a typed instruction",
        game.room,
        list(instance.dialog_history),
        checklist.lines if checklist else None,
        room_map(start) if start else None,
        goal_spots(start, checklist.task) if start and checklist else [],
    )


def _title(instance: Instance, game: GameSetup) -> str:
    title = game_title(game)
    return f"part of “{title}”" if isinstance(instance, EdhInstance) else title


def game_title(game: GameSetup) -> str:
    return task_title(task_name(game.task_id), game.task_params)


def ending_text(
    record: EpisodeRecord,
    settings: dict[str, Any],
    checklist: Checklist | None,
    moments: Sequence[ReplayedState],
) -> str:
    """Why the episode ended, and where it fell short."""
    sentences = [ENDINGS[record.ended_by].sentence.format(**settings)]
    if record.error_message:
        sentences.append(record.error_message)
    if record.ended_by in BROKEN:
        sentences.append("It counts as a failure, whatever it had reached.")
    elif moments and checklist and not record.success:
        lines = zip(checklist.lines, moments[-1].ticks, moments[-1].tallies, strict=True)
        if unmet := [f"“{line}”{tally and f' ({tally})'}" for line, met, tally in lines if not met]:
            others = f", and {len(unmet) - 1} more" if unmet[1:] else ""
            sentences.append(f"Not met: {unmet[0]}{others}.")
        if met := [step for step, moment in enumerate(moments) if all(moment.ticks)]:
            sentences.append(f"The whole goal held at step {met[-1]}, and was then undone.")
    elif left := record.final_conditions_open:
        sentences.append(f"Goal conditions still open: {left} of {record.final_conditions_total}.")
    if record.cause in CAUSES and (cause := CAUSES[record.cause].sentence):
        sentences.append(f"Cause: {cause}.")
    if record.cause and record.given_up:
        names = dict.fromkeys(words(kind) for kind, _ in record.given_up)
        sentences.append(f"It gave up on: {', '.join(names)}.")
    return " ".join(sentences)


def _check_replay(
    run: ViewedRun, record: EpisodeRecord, driver: FilmedDriver, checklist: Checklist | None
) -> None:
    replayed = {"num_api_fails": sum(not step.worked for step in driver.steps)}
    if checklist and record.ended_by not in BROKEN:  # those are not judged on their last state
        final = check_progress(checklist.task, driver.backend.objects)
        replayed |= {
            "success": int(final.success),
            "final_conditions_open": final.open,
            "final_conditions_total": final.total,
        }
    for name, value in replayed.items():
        if value != getattr(record, name):
            raise ElbaError(
                f"{run.root}: replaying {record.instance_id} gives {name} {value}, and its record "
                f"has {getattr(record, name)}, so the frames would not be that episode's. "
                "Evaluate again with this release."
            )
