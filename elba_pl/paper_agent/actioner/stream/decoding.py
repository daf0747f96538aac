"""From the stream Actioner's logits to a move. Silent and asking agents decode alike.

A move that failed from the same view is never repeated. The agent interacts only for its sub-goal,
to open or close a door, to stop a microwave, or to free its hand.

The expert opens only the right door, so to a learner no door seems likely enough. So as a search
drags on, opening one gains up to `door_urge` nats: the kind that an answer named, else the
Actioner's guess, else after 30 steps any in view.
"""

from collections import Counter
from collections.abc import Sequence

from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.contracts.agent import Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import DOOR_ACTIONS
from elba_pl.paper_agent.actioner.stream.compass import Compass
from elba_pl.paper_agent.actioner.stream.features import ACTION_INDEX
from elba_pl.paper_agent.tracker import Tracker
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import SHUT_AWAY

_MOTIONS = (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT, Action.LOOK_UP, Action.LOOK_DOWN)
_URGE_A_STEP, _ANY_DOOR_AFTER = 0.2, 30  # nats; steps
_NEVER_AGAIN = 2000.0  # nats that a move loses for having failed from this view


class Decoder:
    """Greedy, but a move loses `repeat_penalty` nats for each time it was made from this view."""

    def __init__(self, config: ExecutorConfig) -> None:
        self._config = config
        self._tries: Counter[tuple[int, Move]] = Counter()
        self._failures: Counter[tuple[int, Move]] = Counter()

    def note(self, view_id: int, move: Move, worked: bool) -> None:
        (self._tries if worked else self._failures)[view_id, move] += 1

    def next_subgoal(self) -> None:
        """A path may be walked again for another purpose, but a wall stays a wall."""
        self._tries.clear()

    def choose(
        self,
        logits: Sequence[float],
        focus: str | None,
        tracker: Tracker,
        view: Observation | None,
        view_id: int,
        compass: Compass,
    ) -> Move:
        """Return the best allowed move, or Stop if the plan has run out.

        Args:
            logits: The action head's, one for each of `ACTIONS`.
            focus: The object head's class, if that is not the current sub-goal's.
            tracker: Tells the current sub-goal.
            view: What is seen, with masks. None for the blind control.
            view_id: A checksum of the view, by which repeated moves are counted.
            compass: Tells whether the way is blocked, and what answers said.
        """
        if tracker.current is None:
            return Move(Action.STOP)
        urges: dict[Move, float] = {}
        most_urge = self._config.door_urge
        suspect = _suspect(tracker, compass, focus, view) if most_urge else None
        if suspect:
            focus = focus if tracker.held else suspect
            urges[Move(Action.OPEN, suspect)] = min(most_urge, tracker.steps * _URGE_A_STEP)
        moves = [
            move
            for move in _interactions(tracker, focus)
            if view is None or view.shows(move.object_class or "None")
        ]
        motions = [m for m in _MOTIONS if not (compass.is_blocked and m == Action.FORWARD)]
        return max(
            [*map(Move, motions), *moves],
            key=lambda move: (
                logits[ACTION_INDEX[Action(move.action)]]
                + urges.get(move, 0)
                - self._config.repeat_penalty * self._tries[view_id, move]
                - _NEVER_AGAIN * self._failures[view_id, move]
            ),
        )


def _suspect(
    tracker: Tracker, compass: Compass, focus: str | None, view: Observation | None
) -> str | None:
    """The kind of door to try, for an object that is not in view.

    The expert opens only the right door, so to a learner no single door seems likely enough.
    """
    assert tracker.current is not None
    action, target = tracker.current
    if action != Action.PICKUP or view is None or view.shows(target):
        return None
    if holder := compass.holder_of(target):
        return holder if holder in SHUT_AWAY else None
    if focus in SHUT_AWAY:
        return focus
    in_view = (name for name in sorted(SHUT_AWAY) if view.shows(name))
    return next(in_view, None) if tracker.steps > _ANY_DOOR_AFTER else None


def _interactions(tracker: Tracker, focus: str | None) -> list[Move]:
    """The sub-goal, and what may prepare it. Anything else could undo a goal."""
    assert tracker.current is not None
    action, target = tracker.current
    preparing = [*DOOR_ACTIONS]
    if action == Action.PICKUP and tracker.held:
        preparing.append(Action.PLACE)
    if (focus or target) == "Microwave":
        preparing.append(Action.TOGGLE_OFF)
    return [Move(action, target), *(Move(each, focus or target) for each in preparing)]
