"""TEACh's Driver in AI2-THOR, where a history is replayed by acting it out."""

from elba_pl.sim.backend import Point
from elba_pl.sim.driver import Driver
from elba_pl.sim.thor.backend import Thor
from elba_pl.sim.thor.restore import restore
from elba_pl.sim.thor.unity import SimulatorError, Unity
from elba_pl.teach.actions import Action
from elba_pl.teach.game import Event, Game
from elba_pl.teach.objects import SceneObject


class ThorDriver(Driver):
    backend: Thor

    def __init__(self, unity: Unity, game: Game) -> None:
        """Start Unity, and bring it to the game's initial state."""
        super().__init__(Thor(unity, game.room))
        restore(self.backend, game)

    def follow(self, event: Event) -> bool:
        """Repeat a successful event, and repair a click that misses. Failing that, raise."""
        if not (event.success and (event.is_motion or event.is_interaction)):
            return True
        point = None if event.x is None or event.y is None else (event.x, event.y)
        done = self.step(event.name, point)
        if event.oid and self.last_target != event.oid:
            done = self.repair(event)
        if not done:
            raise SimulatorError(
                f"the history's {event.name} at {event.time_start:.1f} s cannot be replayed"
            )
        return True

    def repair(self, event: Event) -> bool:
        """Force a recorded interaction on its recorded object.

        TEACh first tries a pixel from a camera that is not the Driver's, which can only misfire.
        """
        return self.hand_allows(Action(event.name)) and super().follow(event)

    def _cut(self, source: SceneObject, point: Point, force: bool) -> list[SceneObject]:
        return self.backend.slice(source, point, force)

    def _transfer(self, obj: SceneObject, liquid: str | None, force: bool) -> bool:
        return self.backend.set_liquid(obj, liquid, force)
