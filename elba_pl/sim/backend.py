"""What a simulator must offer: Unity's primitives, without any of TEACh's rules."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.scene import Scene
from elba_pl.contracts.timeline import Frames
from elba_pl.teach.actions import Action
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Pose

SCREEN = 900  # clicks resolve on a screen this wide, whatever the size of the frames
NO_OBJECT = -1

Mask = NDArray[np.int32]  # for each pixel an index into `objects`, or NO_OBJECT
Point = tuple[float, float]  # (x, y), fractions from the left and the top


class View(NamedTuple):
    frame: Frames
    mask: Mask


class DepthView(NamedTuple):
    mask: Mask
    depth: NDArray[np.float32]  # metres along the camera's axis


class Sight(Protocol):
    """A `View`, or one that makes each image only when it is read."""

    @property
    def frame(self) -> Frames: ...

    @property
    def mask(self) -> Mask: ...


class Backend(Scene, Protocol):
    """Objects keep their identity and their `simbot*` keys. Their order can change with an action.

    A method that returns a bool says whether it acted. `force` waives the physical checks.
    """

    @property
    def held(self) -> SceneObject | None: ...

    def render(self, size: int) -> Sight: ...

    def render_depth(self, size: int) -> DepthView: ...

    def segment(self, rows: range, columns: range) -> Mask:
        """A window of the SCREEN-sized mask. The twin sees past the held object."""
        ...

    def distance_at(self, point: Point) -> float:
        """Metres from the agent's body to what lies under a point."""
        ...

    def balks(self, action: Action, target: SceneObject | None, point: Point | None) -> bool:
        """Whether a step is refused before it is tried. It is asked once at every step."""
        ...

    def move(self, motion: Action) -> bool: ...

    def teleport(self, pose: Pose) -> None: ...

    def pickup(self, obj: SceneObject, force: bool) -> bool: ...

    def put(self, receptacle: SceneObject, point: Point, force: bool) -> bool: ...

    def set_open(self, obj: SceneObject, value: bool, force: bool) -> bool: ...

    def set_toggled(self, obj: SceneObject, value: bool, force: bool) -> bool: ...

    def slice(self, obj: SceneObject, point: Point, force: bool) -> list[SceneObject]:
        """Cut an object, and return its pieces."""
        ...

    def set_liquid(self, obj: SceneObject, liquid: str | None, force: bool = True) -> bool: ...

    def clean(self, obj: SceneObject) -> None: ...
