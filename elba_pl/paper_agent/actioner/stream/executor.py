"""The stream Actioner's executor, which tells it the current sub-goal at each step.

An answer such as "to your left" is true of one place and heading. The compass keeps it true as
the agent walks on, and crosses it with later answers.

The agent interacts only for its sub-goal, to open or close a door, to stop a microwave, or to free
its hand. As a search drags on, opening a door gains a few nats: the kind that an answer named, else
the Actioner's guess, else at last any in view.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.agent import Move
from elba_pl.contracts.plans import DOOR_ACTIONS, Interaction
from elba_pl.contracts.questions import Candidate
from elba_pl.language.plans import mentions
from elba_pl.language.questions import LOCATION
from elba_pl.paper_agent.actioner.stream.network import (
    ACTION_INDEX,
    BLOCKED,
    COUNTS,
    DISTANCES,
    FEATURE_SIZES,
    SECTORS,
    StepFeatures,
    StreamActioner,
)
from elba_pl.paper_agent.executor import EpisodeState, Executor, Trial
from elba_pl.teach.actions import MOTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, SHUT_AWAY
from elba_pl.teach.pose import GRID, Cell, Pose

_DEGREES = {"front": 0, "ahead": 0, "right": 90, "behind": 180, "left": 270}
_ANGLES, _RANGES = np.meshgrid(np.linspace(-42, 42, 15), np.linspace(0.5, 3.5, 13))


class _Hint(NamedTuple):
    places: NDArray[np.float64]  # (n, 2): where the object may be, in metres from the start
    holder: str | None


class Compass:
    def __init__(self) -> None:
        self.pose = Pose((0, 0), 0, 0)
        self._trodden: Counter[Cell] = Counter([self.pose.cell])
        self._blocked: set[Cell] = set()
        self._hints: dict[str, _Hint] = {}

    @property
    def is_blocked(self) -> bool:
        return self.pose.after(Action.FORWARD).cell in self._blocked

    def note(self, action: str, object_class: str | None, worked: bool) -> None:
        """Account for one step."""
        if action in MOTIONS and worked:
            self.pose = self.pose.after(action)
            self._trodden[self.pose.cell] += action == Action.FORWARD
        elif action == Action.FORWARD:
            self._blocked.add(self.pose.after(action).cell)
        elif worked and action == Action.PICKUP:
            self._hints.pop(object_class or "", None)
        elif worked and action == Action.CLOSE:  # the door may have been what blocked the way
            self._blocked.clear()

    def hear(self, sought: str, answer: str) -> None:
        """Take in where an object is, if the answer names a side or a holder."""
        side = next((word for word in re.findall(r"\w+", answer.lower()) if word in _DEGREES), None)
        holder = next((name for name in mentions(answer) if name != sought), None)
        old = self._hints.get(sought)
        places = old.places if old else np.empty((0, 2))
        if side:
            heading = self.pose.yaw + _DEGREES[side]
            east, north = (places - self.pose.xz).T
            places = places[
                abs((np.degrees(np.arctan2(east, north)) - heading + 180) % 360 - 180) <= 45
            ]
            if not len(places):  # the first answer, or one that contradicts the others
                angles = np.radians(heading + _ANGLES)
                offsets = np.stack([np.sin(angles), np.cos(angles)], -1) * _RANGES[..., None]
                places = offsets.reshape(-1, 2) + self.pose.xz
        if side or holder:
            self._hints[sought] = _Hint(places, holder)

    def holder_of(self, object_class: str | None) -> str | None:
        """Return the class that an object was said to be in or on."""
        hint = self._hints.get(object_class or "")
        return hint.holder if hint else None

    def annotate(self, features: StepFeatures, sought: str | None) -> StepFeatures:
        """Return `features` with what lies ahead, and where the `sought` class was said to be."""
        trodden = self._trodden[self.pose.after(Action.FORWARD).cell]
        features = features._replace(
            ahead=BLOCKED if self.is_blocked else min(trodden, BLOCKED - 1)
        )
        hint = self._hints.get(sought or "")
        if hint is None:
            return features
        features = features._replace(holder=CLASS_INDEX[hint.holder or "None"])
        if not len(hint.places):
            return features
        east, north = hint.places.mean(0) - self.pose.xz
        turn = (math.degrees(math.atan2(east, north)) - self.pose.yaw) / 360
        distance = min(int(math.hypot(east, north) / (2 * GRID)), DISTANCES - 1)
        return features._replace(sector=1 + round(turn * SECTORS) % SECTORS, distance=1 + distance)


_MOTIONS = (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT, Action.LOOK_UP, Action.LOOK_DOWN)
_URGE_A_STEP, _MOST_URGE, _ANY_DOOR_AFTER = 0.2, 4.0, 30  # nats; nats; steps


@dataclass(kw_only=True)
class _StreamEpisode(EpisodeState):
    compass: Compass = field(default_factory=Compass)
    focus: str | None = None  # the class that the object head last chose, if not the sub-goal's
    visits: Counter[int] = field(default_factory=Counter)  # to each view, during this sub-goal
    turn: int = 0  # the tracker's, when the last features were made

    def next_features(self) -> StepFeatures:
        """Return the features that go with the present view, and count that view as visited."""
        tracker, last = self.tracker, self.last_move or Move(Action.STOP)
        self.compass.note(last.action, last.object_class, not self.failed)
        if self.turn != tracker.turn:
            self.turn, self.focus, self.visits = tracker.turn, None, Counter()
        self.visits[self.view.view_id] += 1
        subgoals = map(_indices, (tracker.current, tracker.following, tracker.previous))
        features = StepFeatures(
            ACTION_INDEX[Action(last.action)],
            int(self.failed),
            *(index for pair in subgoals for index in pair),
        )._replace(
            held=CLASS_INDEX[tracker.held or "None"],
            focus=CLASS_INDEX[self.focus or "None"],
            visits=min(self.visits[self.view.view_id], COUNTS) - 1,
            search=min(tracker.steps.bit_length(), FEATURE_SIZES.search - 1),
        )
        return self.compass.annotate(features, tracker.sought)

    def suspect(self, current: Interaction) -> str | None:
        """Return the kind of door to try, for an object that is not in view."""
        if current.action != Action.PICKUP or self.view.shows(current.target):
            return None
        if holder := self.compass.holder_of(current.target):
            return holder if holder in SHUT_AWAY else None
        if self.focus in SHUT_AWAY:
            return self.focus
        in_view = (name for name in sorted(SHUT_AWAY) if self.view.shows(name))
        return next(in_view, None) if self.tracker.steps > _ANY_DOOR_AFTER else None


def _indices(subgoal: Interaction | None) -> tuple[int, int]:
    return (ACTION_INDEX[subgoal.action], CLASS_INDEX[subgoal.target]) if subgoal else (0, 0)


class StreamExecutor(Executor):
    actioner: StreamActioner
    state = _StreamEpisode

    def keep(self, trial: Trial, pairs: Mapping[int, Candidate]) -> None:
        super().keep(trial, pairs)
        for slot, pair in pairs.items():
            episode, question = self.episodes[slot], pair.question
            assert isinstance(episode, _StreamEpisode)
            if question.kind == LOCATION.name and question.object and pair.answer:
                episode.compass.hear(question.object, pair.answer.text)

    def _look(self, episodes: Sequence[EpisodeState]) -> Sequence[object]:
        features = [e.next_features() for e in episodes if isinstance(e, _StreamEpisode)]
        states, views = [e.actioner_state for e in episodes], [e.view for e in episodes]
        return self.actioner.advance(states, features, views)

    def _choose(self, episode: EpisodeState, actions: list[float], objects: list[float]) -> Move:
        assert isinstance(episode, _StreamEpisode)
        tracker, chosen = episode.tracker, int(np.argmax(objects))
        if (current := tracker.current) is None:
            return Move(Action.STOP)
        episode.focus = OBJECT_CLASSES[chosen] if chosen else None  # 0 is the sub-goal's own
        suspect = episode.suspect(current)
        focus = (None if tracker.held else suspect) or episode.focus or current.target
        preparing = [*DOOR_ACTIONS, *[Action.TOGGLE_OFF] * (focus == "Microwave")]
        preparing += [Action.PLACE] * bool(current.action == Action.PICKUP and tracker.held)
        moves = [
            Move(m) for m in _MOTIONS if not (episode.compass.is_blocked and m == Action.FORWARD)
        ]
        moves += [Move(*current)] * episode.view.shows(current.target)
        moves += [Move(action, focus) for action in preparing if episode.view.shows(focus)]
        urges = {Move(Action.OPEN, suspect): min(_MOST_URGE, tracker.steps * _URGE_A_STEP)}

        def worth(move: Move) -> float:
            logit = actions[ACTION_INDEX[Action(move.action)]]
            return logit + urges.get(move, 0) - episode.penalty(move)

        return max(moves, key=worth)
