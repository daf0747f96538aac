"""One game's room, to be stepped freely: no episode, no limits, and everything in plain sight."""

import copy
from collections.abc import Sequence
from pathlib import Path

from elba_pl.oracle.pointer import point_at_class
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.backend import Point, View
from elba_pl.sim.driver import Driver
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.game import game_id_of
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Cell, Pose
from elba_pl.teach.progress import Progress, check_progress
from elba_pl.teach.tasks import task_of


class Simulator:
    def __init__(self, data: str | Path | None = None, game_id: str | None = None) -> None:
        """At the start of a game. The defaults are the synthetic sample and its first game."""
        corpus = open_corpus(DataConfig(None if data is None else Path(data)))
        files = [p for p in corpus.folder.game_files() if game_id in (None, game_id_of(p.name))]
        if not files:
            raise ElbaError(
                f"{corpus.folder.root}: no game {game_id!r}. Give the name of a file under "
                "games/, without .game.json."
            )
        game, self._twin = corpus.twin(files[0].parent.name, game_id_of(files[0].name))
        self._task = task_of(game)

    @property
    def objects(self) -> Sequence[SceneObject]:
        """AI2-THOR's metadata with TEACh's `simbot*` properties. Read it; do not change it."""
        return self._twin.objects

    @property
    def pose(self) -> Pose:
        return self._twin.pose

    @property
    def walkable(self) -> frozenset[Cell]:
        return self._twin.walkable

    def step(self, action: Action | str, point: Point | None = None) -> bool:
        """Whether it succeeded. An interaction needs an (x, y) from the top left, from 0 to 1."""
        if action not in ACTIONS:
            raise ElbaError(f"No action {action!r}. Choose one of {', '.join(ACTIONS)}.")
        return Driver(self._twin).step(Action(action), point)

    def render(self, size: int = 224) -> View:
        """The RGB frame, and a mask of indices into `objects`, with -1 for none."""
        return self._twin.render(size)

    def point_at(self, object_class: str) -> Point | None:
        """A point on the largest object of a class in view."""
        return point_at_class(self._twin, object_class)

    def progress(self) -> Progress:
        """How far the game's task is done."""
        return check_progress(self._task, self.objects)

    def fork(self) -> "Simulator":
        """An independent copy, cheap enough for search."""
        other = copy.copy(self)
        other._twin = self._twin.fork()
        return other
