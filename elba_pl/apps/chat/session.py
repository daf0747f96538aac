"""What the page can do: list the rooms, hold one conversation at a time, and save it."""

import logging
import re
import secrets
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from elba_pl.apps.chat.live_episode import FRAME_SIZE, GoalChat, LiveEpisode
from elba_pl.assembly.models import BuiltAgent, open_models
from elba_pl.corpus.corpus import InstanceSet
from elba_pl.evaluation.evaluate import circumstances, identity_of
from elba_pl.learning.batches import spread
from elba_pl.report.run import MESSAGES, TYPED
from elba_pl.report.run_folder import RunFolder
from elba_pl.report.viewer.film import Album, FilmedDriver, data_uri
from elba_pl.report.viewer.room_map import goal_spots, room_map, spots
from elba_pl.report.viewer.story import ending_text, game_title, typed_instance
from elba_pl.rollout.metrics import elba_summary, teach_summary, traj_stats
from elba_pl.settings.evaluation import AgentConfig
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import EdhInstance, Instance
from elba_pl.teach.lexicon import base_type

log = logging.getLogger(__name__)

QUALITY = 85  # of the frames
_SPEAKERS = {"message": "Person", "answer": "Person", "question": "Agent", "reply": "Agent"}


class ChatSession:
    def __init__(self, config: AgentConfig) -> None:
        self._corpus = corpus = open_corpus(config)
        found = corpus.instances(config.split, config.benchmark, config.instances)
        self._instances = {e.instance_id: e for e in spread(found.instances, config.limit)}
        self._models = models = open_models(corpus, config)
        self.config = models.settled(config.for_chat() if config.asks else config)
        self._source = found.source
        self._root = self.config.out or runs_folder(corpus, self.config) / "chat"
        self._root.mkdir(parents=True, exist_ok=True)  # now, and not after a conversation
        self._rooms = self._tasks_by_room()
        # The networks and the ray caster load now, and not at the first click.
        self._build([])
        self.preview(min(self._rooms))
        self.live: LiveEpisode | None = None
        self.token = ""  # names the conversation, so that a stale tab cannot steer another
        self.saved: dict[str, Path] = {}  # by token
        self._save_error = ""  # of the last try

    def menu(self) -> dict[str, Any]:
        games = f"{self.config.split} of {self._corpus.kind} games"
        return {"world": f"{games}, in the twin (not AI2-THOR)", "rooms": self._rooms}

    def preview(self, room: str) -> dict[str, Any]:
        """The room as a typed instruction would find it."""
        twin = self._corpus.twin_at(self.config.split, self._typed(room, ""))
        (moment,) = FilmedDriver(twin, None, album := Album(FRAME_SIZE)).moments
        return {
            "frame": data_uri(album.webp(moment.frame, QUALITY)),
            "moment": moment,
            "map": room_map(twin),
            "spots": spots(twin, lambda obj: obj["pickupable"]),
        }

    def start_task(self, instance_id: str) -> None:
        if instance_id not in self._instances:
            raise ElbaError(f"There is no task {instance_id!r}. Choose one from the list.")
        self._start(self._instances[instance_id], is_typed=False)

    def start_typed(self, room: str, instruction: str) -> None:
        if not instruction.strip():
            raise ElbaError("The instruction is empty. Type one, or choose a task.")
        self._start(self._typed(room, instruction.strip()), is_typed=True)

    def live_episode(self, token: str) -> LiveEpisode:
        if self.live is None or token != self.token:
            raise ElbaError("That conversation is over, as another has begun. Reload the page.")
        return self.live

    def close(self) -> None:
        """End and save the conversation, unless nothing has happened in it."""
        live = self.live
        if live and (live.driver.steps or live.log or live.record):
            live.leave()
            self.save_if_over()

    def save_if_over(self) -> None:
        if self.live and self.live.record and self.token not in self.saved:
            try:
                self.saved[self.token] = self._save(self.live)
            except (OSError, ElbaError) as error:
                self._save_error = str(error)
                raise
            log.info("Saved: %s", self.saved[self.token])

    def state(self) -> dict[str, Any] | None:
        if (live := self.live) is None:
            return None
        subject, checklist = live.question and live.question.object, live.checklist
        if subject:
            marked = spots(live.twin, lambda obj: base_type(obj["objectId"]) == subject)
        elif checklist:
            marked = goal_spots(live.twin, checklist.task)
        else:
            marked = spots(live.twin, lambda obj: obj["pickupable"])
        record, moments = live.record, live.driver.moments
        end = record and {
            "success": bool(record.success) if checklist else None,
            "text": ending_text(record, vars(self.config), checklist, moments),
            "folder": str(self.saved.get(self.token, "")),
            "error": "" if self.token in self.saved else self._save_error,
        }
        return {
            "token": self.token,
            "setting": live.setting,
            "moments": moments,
            "last_step": live.driver.steps[-1] if live.driver.steps else None,
            "spots": marked,
            "exchanges": [each._asdict() for each in live.log if each.kind == "answer"],
            "question": live.question,
            "log": [each._asdict() for each in live.log],
            "listens": live.listens,
            "waiting": live.is_waiting,
            "doing": live.doing,
            "understood": live.understood,
            "budget": self.config.budget,
            "end": end,
        }

    def _start(self, instance: Instance, is_typed: bool) -> None:
        self.close()
        built = self._build([instance])
        kind = GoalChat if built.listens else LiveEpisode
        live = kind(self.config, self._corpus, built, instance, is_typed)
        live.begin()
        self.live, self.token = live, secrets.token_hex(8)

    def _build(self, instances: list[Instance]) -> BuiltAgent:
        built: BuiltAgent = self._models.build(self.config.for_chat(), instances)
        return built

    def _save(self, live: LiveEpisode) -> Path:
        record, config = live.record, self.config
        assert record is not None
        played = InstanceSet([live.instance], self._source, {})
        identity = identity_of(config, self._corpus, played, self._models, live.built)
        identity["settings"]["answerer"] = "person"
        if not record.has_goal:
            identity[TYPED] = live.instance.dialog_history[0][1]
        if live.listens:
            said = (line for line in live.log if line.kind in _SPEAKERS and line.text)
            identity[MESSAGES] = [(step, _SPEAKERS[kind], text) for step, kind, text in said]
        summary = elba_summary([record])
        if record.total_goal_conditions:
            summary |= teach_summary([record], config.max_traj_steps, config.max_api_fails)
        else:  # no rate is defined
            summary = {"questions": summary["questions"]}
        provenance = identity | circumstances(config, self._models)
        run = RunFolder(self._new_folder())
        run.claim(identity)
        run.append(record)
        run.write_metrics(summary | {"provenance": provenance, "traj_stats": traj_stats([record])})
        return run.root

    def _new_folder(self) -> Path:
        """Two chats may share the root, so only making the folder tells that it was free."""
        for number in count(1):
            with suppress(FileExistsError):
                (folder := self._root / f"chat-{number:03}").mkdir()
                break
        return folder

    def _typed(self, room: str, instruction: str) -> Instance:
        """The room is as the first of its games begins."""
        if room not in self._rooms:
            raise ElbaError(f"There is no room {room!r}. Choose one from the list.")
        return typed_instance(self._instances[self._rooms[room][0]["id"]].game_id, instruction)

    def _tasks_by_room(self) -> dict[str, list[dict[str, str]]]:
        by_game: dict[str, list[Instance]] = defaultdict(list)
        for instance in self._instances.values():
            by_game[instance.game_id].append(instance)
        rooms: dict[str, list[dict[str, str]]] = defaultdict(list)
        for game_id, instances in by_game.items():
            game = read_game(self._corpus.folder.game_file(self.config.split, game_id))
            rooms[game.room] += [
                {"id": each.instance_id, "title": game_title(game), "cue": _cue(each)}
                for each in instances
            ]
        return {room: rooms[room] for room in sorted(rooms, key=_natural_order)}


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(6), name)


def _cue(instance: Instance) -> str:
    """A line to know a task by: the Commander's latest of some length, or a whole game's first."""
    said = [text for speaker, text in instance.dialog_history if speaker == "Commander"]
    said = said[::-1] if isinstance(instance, EdhInstance) else said
    return max(said, key=lambda text: len(text.split()) > 2, default="")
