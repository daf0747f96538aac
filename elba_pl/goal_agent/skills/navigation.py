"""Walking over the remembered floor, and getting a remembered object within reach."""

from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

import numpy as np

from elba_pl.goal_agent.memory.floor import TIGHT_COST, index_of
from elba_pl.goal_agent.memory.geometry import BODY_HEIGHT, REACH, USUAL_TILT, Floats
from elba_pl.goal_agent.memory.memory import Attempt, Memory
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.skills.outcome import DONE, Outcome, Skill
from elba_pl.goal_agent.skills.paths import Paths, approach_costs, paths_from
from elba_pl.teach.actions import Action
from elba_pl.teach.pose import Cell, Pose

_PANS = (Action.PAN_LEFT, Action.PAN_RIGHT)
_LANDMARKS = 4  # objects in view, below which a step sideways might not show
_ANY_SIDE, _FROM_THE_FRONT = 9.0, 36.0  # steps that a side is worth
_STRETCH = 8  # steps after which the way is worked out again
_VAIN_POSES, _MOST_STEPS = 5, 150  # for one approach
_IN_REACH = ((False, -0.08), (False, 0.02), (True, 0.02))  # whether by a tight way; metres to spare
_SHORT_BY = (0.8, 2, 3, 4, 5)  # metres; the floor towards a far object shows only on the way
_SHORT_WAY = 3  # motions, for which it does not look down at the floor
_SPARE_REACH = 0.03  # metres; so that more than one pixel of an object is in reach
# What counts against clicking a pixel, in metres from the middle of what is in reach.
_EDGE_COST = 0.3  # for each neighbour that shows something else
_EASY_REACH, _STRETCH_COST = 1.36, 3  # metres, and for each metre beyond them
_VAIN_COST, _VAIN_FADING = 0.7, 0.12  # at a click that was refused; metres in which that fades


class Stance(NamedTuple):
    """How to stand towards an object.

    Attributes:
        least: Metres to keep from it, for a door to swing.
        most: Metres within which it must be.
        anchors: In place of the remembered ones, (n, 6): points, and places to see them from.
    """

    least: float = 0.0
    most: float = REACH
    anchors: Floats | None = None


class Navigator:
    """Moves the agent. All that it knows is in `memory`."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def paths(self, is_bold: bool = False) -> Paths:
        """Return the paths from where the agent stands."""
        memory = self.memory
        return paths_from(memory.pose, memory.floor.step_costs(is_bold), self._has_landmarks())

    def tilt(self, horizon: int) -> Skill:
        """Look up or down to a horizon. What is held may be in the way, at some poses."""
        memory = self.memory
        while memory.pose.horizon != horizon:
            look = Action.LOOK_DOWN if horizon > memory.pose.horizon else Action.LOOK_UP
            if (look, memory.pose, memory.held) in memory.vain_motions:
                return Outcome("refused")
            yield Attempt(look)
        return DONE

    def walk(
        self, paths: Paths, end: Pose, until: Callable[[], bool]
    ) -> Generator[Attempt, None, bool]:
        """Go a stretch towards a pose, and return whether it arrived.

        It stops early if `until` holds, or if the way turns out to be blocked.
        """
        memory, motions = self.memory, paths.motions(end)
        if len(motions) > _SHORT_WAY and memory.pose.horizon < USUAL_TILT:
            yield from self.tilt(USUAL_TILT)
        is_bold = paths.cost(end) > TIGHT_COST + len(motions)
        for count, motion in enumerate(motions):
            cell = memory.pose.after(motion).cell
            if until() or count >= _STRETCH:
                return False
            if count and cell != memory.pose.cell:
                if memory.floor.step_costs(is_bold)[index_of(cell)] == np.inf:
                    return False
                if motion in _PANS and not self._has_landmarks():
                    return False
            yield Attempt(motion)
            if not memory.worked:
                return False
        if not until():
            yield from self.tilt(end.horizon)
        return True

    def go_to(
        self, instance: Instance, stance: Stance | None = None, avoid: Sequence[Cell] = ()
    ) -> Skill:
        """Get to where an instance is in view and within reach.

        Args:
            instance: What to go to.
            stance: How to stand, if not anywhere within reach.
            avoid: Cells from which handling it has failed.
        """
        memory, tried, stance = self.memory, list(avoid), stance or Stance()
        last_step = memory.steps + _MOST_STEPS

        def is_there() -> bool:
            index = memory.objects.in_view.get(instance)
            if index is None or memory.pose.cell in avoid or stance.anchors is not None:
                return False
            is_clear = not stance.least or memory.distance(instance) >= stance.least
            return is_clear and bool(memory.detections.ranges[index] < stance.most - _SPARE_REACH)

        while not is_there():
            if len(tried) >= len(avoid) + _VAIN_POSES or memory.steps > last_step:
                return Outcome("unreachable", instance.kind)
            anchors = memory.objects.anchors(instance) if stance.anchors is None else stance.anchors
            found = self._best_pose(anchors, stance, tried)
            if found is None:
                return Outcome("unreachable", instance.kind)
            paths, end = found
            if (yield from self.walk(paths, end, is_there)) and not is_there():
                if stance.anchors is not None:
                    break
                tried.append(end.cell)
        return DONE

    def pixel_on(self, instance: Instance) -> tuple[int, int] | None:
        """Return a pixel of an instance that is in reach: well inside it, and off vain clicks."""
        memory = self.memory
        if (index := memory.objects.in_view.get(instance)) is None:
            return None
        mask = np.zeros(np.add(memory.percept.instances.shape, 2), np.bool_)
        mask[1:-1, 1:-1] = memory.percept.instances == index
        rows, columns = np.nonzero(mask[1:-1, 1:-1])
        points, (x, z) = memory.points[rows, columns], memory.pose.xz
        ranges = np.linalg.norm(points - np.array((x, BODY_HEIGHT, z), np.float32), axis=1)
        if not (is_near := ranges < REACH).any():
            return None
        edges = 4 - sum(
            mask[rows + down, columns + right].astype(np.int8)
            for down, right in ((0, 1), (2, 1), (1, 0), (1, 2))
        )
        flaws = np.linalg.norm(points - points[is_near].mean(0), axis=1) + _EDGE_COST * edges
        flaws += _STRETCH_COST * np.maximum(ranges - _EASY_REACH, 0)
        for click in instance.vain_clicks:
            flaws += _VAIN_COST * np.exp(-np.linalg.norm(points - click, axis=1) / _VAIN_FADING)
        best = np.where(is_near, flaws, np.inf).argmin()
        return int(rows[best]), int(columns[best])

    def _best_pose(
        self, anchors: Floats, stance: Stance, tried: Sequence[Cell]
    ) -> tuple[Paths, Pose] | None:
        """Return the cheapest pose in reach of the anchors, or else one that is nearer to them."""
        cells = np.array([index_of(cell) for cell in tried], np.int64).reshape(-1, 2)
        horizon = self.memory.pose.horizon
        safe = self.paths()
        for is_bold, extra in (*_IN_REACH, *((False, extra) for extra in _SHORT_BY)):
            paths = self.paths(is_bold) if is_bold else safe
            totals, tilts = approach_costs(
                paths.reached,
                paths.costs,
                anchors,
                cells,
                horizon,
                stance.least,
                stance.most + extra,
                _ANY_SIDE if stance.anchors is None else _FROM_THE_FRONT,
            )
            if totals[best := int(totals.argmin())] < np.inf:
                return paths, paths.pose(best, int(tilts[best]))
        return None

    def _has_landmarks(self) -> bool:
        return len(self.memory.objects.in_view) >= _LANDMARKS
