"""`ELBA/Twin-v0`: episodes in the twin under TEACh's protocol, an action at a time."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.lib.mixins import NDArrayOperatorsMixin

from elba_pl.contracts.agent import Move
from elba_pl.contracts.observation import NO_INSTANCE, Observation
from elba_pl.contracts.timeline import Frames
from elba_pl.env.asking import LONGEST_LINE, Asking
from elba_pl.env.checks import checked_flag, checked_integer, checked_sim, checked_text
from elba_pl.env.episode_env import EpisodeEnv, Fields, InstancePool, Start, Transition
from elba_pl.env.text_space import UnicodeText
from elba_pl.oracle.experts.expert import expert_for
from elba_pl.oracle.pointer import true_percept
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.sim.backend import Backend, Point
from elba_pl.sim.driver import select
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, TEXT, Action
from elba_pl.teach.files import MAX_METRES, MAX_OBJECTS
from elba_pl.teach.instance import Instance
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, base_type, uncut_type

ASK = len(ACTIONS)  # the action that puts a question, where there is an answerer
_NO_POINT = (0.0, 0.0)  # what a batch holds for an action that needs none


def action_space(can_ask: bool) -> spaces.Dict:
    parts: dict[str, Any] = {
        "action": spaces.Discrete(len(ACTIONS) + can_ask),
        "object": spaces.Discrete(len(OBJECT_CLASSES)),
        "point": spaces.Box(0, 1, (2,), np.float32),
    }
    if can_ask:
        parts["question"] = UnicodeText(LONGEST_LINE)
    return spaces.Dict(**parts)


def read_action(action: Any, can_ask: bool) -> Move | str:
    """Return the move that an action stands for, or its question."""
    if not (isinstance(action, Mapping) and "action" in action):
        raise ElbaError(f"The action is {reprlib.repr(action)}. Give such as {{'action': 1}}.")
    index = checked_integer("action", action["action"], 0, len(ACTIONS) - 1 + can_ask)
    if index == ASK:
        return checked_text("question", action.get("question"))
    target = checked_integer("object", action.get("object") or 0, 0, len(OBJECT_CLASSES) - 1)
    if ACTIONS[index] not in INTERACTIONS:
        return Move(ACTIONS[index])
    point = _checked_point(action["point"]) if "point" in action else None
    return Move(ACTIONS[index], OBJECT_CLASSES[target] if target else None, point)


def aimed(move: Move, room: Backend) -> Move:
    """Drop a move's point if it names a class, unless the point picks out one of that class."""
    if not (move.object_class and move.point):
        return move
    clicked = None if move.point == _NO_POINT else select(room, Action(move.action), move.point)
    is_of_class = clicked and base_type(clicked["objectId"]) == move.object_class
    return move if is_of_class else replace(move, point=None)


def action_of(move: Move, can_ask: bool) -> Fields:
    """Return the member of the action space that stands for a move."""
    return {
        "action": ACTIONS.index(Action(move.action)),
        "object": CLASS_INDEX.get(move.object_class or "", 0),
        "point": np.array(move.point or _NO_POINT, np.float32),
    } | ({"question": ""} if can_ask else {})


def _checked_point(point: Any) -> Point:
    try:
        x, y = map(float, point)
    except (TypeError, ValueError):
        x = y = -1.0
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise ElbaError(f"point is {reprlib.repr(point)}. Give an x and a y from 0 to 1.")
    return x, y


def image_spaces(size: int, masks: bool, depth: bool) -> dict[str, Space[np.ndarray]]:
    shape = size, size
    found: dict[str, Space[np.ndarray]] = {"frame": spaces.Box(0, 255, (*shape, 3), np.uint8)}
    if masks:
        found["masks"] = spaces.Box(0, len(OBJECT_CLASSES) - 1, shape, np.uint8)
        found["instances"] = spaces.Box(NO_INSTANCE, MAX_OBJECTS, shape, np.int16)
    if depth:
        found["depth"] = spaces.Box(0, MAX_METRES, shape, np.float32)
    return found


def images_of(view: Observation, masks: bool, depth: bool) -> Fields:
    """Return a view's arrays, as `image_spaces` lists them. Masks and depth need its percept."""
    images: Fields = {"frame": view.frame}
    if view.percept and masks:
        names = (uncut_type(o.object_type).removesuffix("Basin") for o in view.percept.objects)
        # NO_INSTANCE indexes the last.
        classes = np.array([*(CLASS_INDEX.get(name, 0) for name in names), 0], np.uint8)
        images["masks"] = classes.take(view.percept.instances)
        images["instances"] = view.percept.instances.copy()  # the episode keeps its own
    if view.percept and depth:
        images["depth"] = view.percept.depth.clip(0, MAX_METRES)
    return images


class PastFrames(NDArrayOperatorsMixin, Sequence[Frames]):
    """Stands for an array, (steps, size, size, 3), which is read when it is first used.

    It cannot be an array itself: Gymnasium's vector environments stack those, and pasts differ in
    length. It has an array's attributes, and `np.asarray` gives the array.

    Args:
        read: Returns the frames.
    """

    def __init__(self, read: Callable[[], Frames]) -> None:
        self._read = read

    @cached_property
    def _frames(self) -> Frames:
        return self._read()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        frames = np.asarray(self._frames, dtype)
        return frames.copy() if copy else frames

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = (each._frames if isinstance(each, PastFrames) else each for each in inputs)
        return getattr(ufunc, method)(*arrays, **options)

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: Any) -> Any:
        return self._frames[index]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._frames, name)

    def __eq__(self, other: Any) -> Any:
        """Two pasts are equal as a whole, which is what Gymnasium's checker asks."""
        if isinstance(other, PastFrames):
            return np.bool_(np.array_equal(self._frames, other._frames))
        return self._frames == other

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the frames, and not the corpus."""
        return PastFrames, (self._frames.view,)


_LARGEST_FRAME = 4096


class TwinEnv(EpisodeEnv):
    """The reward is 1 if the goal holds when the episode ends, unless arguments add to it.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`.
        frame_size: An observation's `frame` is (frame_size, frame_size, 3).
        expert: Put the expert's next action, which is ground truth, in each `info`.
        render_mode: `rgb_array`, for `render` to return a large frame.
        instance_ids: Play only these.
        sim: `twin`, or `rough` for the twin with Unity's refusals and flaws.
        masks: Observe each pixel's class, and its instance. They are ground truth.
        depth: Observe each pixel's depth in metres. It is ground truth.
        progress_reward: Paid out in shares as the goal's conditions are met, and taken back if
            they are undone.
        answerer: With one, the action `ASK` puts a question. Beyond the budget it fails.
        budget: Most questions in an episode. Default: 3, which a price lifts.
        question_cost: Taken from the reward for each.
        price: Taken from the reward for each unit of an answer's cost.
        answering: The answerer's settings.
    """

    def __init__(
        self,
        data: str | Path | None = None,
        split: str = "train",
        benchmark: str = "edh",
        frame_size: int = 64,
        expert: bool = False,
        render_mode: str | None = None,
        *,
        instance_ids: Iterable[str] | None = None,
        sim: str = "twin",
        masks: bool = False,
        depth: bool = False,
        progress_reward: float = 0.0,
        answerer: Any = None,
        budget: int | None = None,
        question_cost: float = 0.0,
        price: float | None = None,
        **answering: Any,
    ) -> None:
        size = checked_integer("frame_size", frame_size, 1, _LARGEST_FRAME)
        self._asking = Asking(answerer, budget, question_cost, price, **answering)
        self._can_ask, self._has_expert = self._asking.has_answerer, checked_flag("expert", expert)
        self._masks, self._depth = checked_flag("masks", masks), checked_flag("depth", depth)
        perceive = partial(true_percept, size=size) if masks or depth else None
        rough, price = checked_sim(sim) == "rough", self._asking.price
        rules = Rules(size, sees_history=False, perceive=perceive, is_rough=rough, price=price)
        pool = InstancePool(data, split, benchmark, instance_ids)
        super().__init__(pool, rules, render_mode, progress_reward)
        parts: Fields = image_spaces(size, masks, depth)
        parts["dialogue"] = self._asking.dialogue_space(pool)
        if self._can_ask:
            parts["questions_left"] = spaces.Discrete(self._asking.budget + 1)
        self.observation_space = spaces.Dict(**parts)
        self.action_space = action_space(self._can_ask)

    def _begin(self, start: Start) -> tuple[Any, Fields]:
        self._asking.begin(start)
        self._expert = expert_for(start.instance, self._twin) if self._has_expert else None
        frames = PastFrames(partial(self._past_frames, start.instance))
        past = {"past_actions": self._episode.briefing.actions, "past_frames": frames}
        return self._observe(), self._info() | past

    def _act(self, action: Any) -> Transition:
        meant, episode, reward = read_action(action, self._can_ask), self._episode, 0.0
        if isinstance(meant, Move):
            episode.take(aimed(meant, self._twin))
            if meant.action in INTERACTIONS:
                reward += self._reward_for_progress()
        elif self._asking.left:
            _, reward = self._asking.ask(episode, meant)
        else:  # TEACh fails this action, so that an episode of nothing but questions ends
            episode.take(Move(TEXT))
        observation = self._observe()
        if episode.ending:
            return self._ended(observation, reward, episode.record([]))
        return observation, reward, False, False, self._info()

    def _observe(self) -> Fields:
        observation = images_of(self._episode.observe(), self._masks, self._depth)
        observation["dialogue"] = self._asking.dialogue
        return observation | ({"questions_left": self._asking.left} if self._can_ask else {})

    def _info(self) -> Fields:
        info: Fields = {"instance_id": self._episode.briefing.episode_id}
        if self._expert:
            info["expert_action"] = action_of(self._expert.next_move(self._twin), self._can_ask)
        return info

    def _past_frames(self, instance: Instance) -> Frames:
        rules = Rules(self._rules.frame_size)
        (episode,) = open_episodes(self._pool.corpus, self._pool.split, [instance], rules)
        return episode.briefing.frames
