"""The tracking Planner's LightningModule, and its examples: at the start, on the way, when told."""

import random
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from msgspec import Struct
from torch import Tensor
from tqdm import tqdm

from elba_pl.contracts.plans import NEEDS_HAND, Interaction, held_after, held_in
from elba_pl.contracts.timeline import Briefing, briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.questions import MISSING, WHAT_NEXT
from elba_pl.learning.data import TRAIN_SPLIT, CorpusData
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.answerer import GoalAnswerer
from elba_pl.oracle.answerers.goal.scene import commander_scene
from elba_pl.oracle.reference import needed_plan, needed_steps
from elba_pl.paper_agent.module_configs import PlannerConfig
from elba_pl.paper_agent.planner.tracking.network import TrackingT5
from elba_pl.sim.driver import Driver
from elba_pl.storage.cache import cached_value
from elba_pl.storage.hashing import hash_value, keyed_random
from elba_pl.teach.actions import Action
from elba_pl.teach.instance import EdhInstance

_ANSWERS_VERSION = 3  # raise it when the same games give other answers
_PLAIN_COPIES = 2  # of an instance's start, beside one example of each other kind
# The chances that the Commander has answered: at the start, with work left, and with none.
_TOLD_AT_START, _TOLD_ON_THE_WAY, _TOLD_AT_END = 0.3, 0.7, 0.25
_DETOURS = 0.6  # for each instance
_CHARACTERS_A_TOKEN = 4


class _Reply(Struct, array_like=True):
    text: str
    is_done: bool


class TrackingExample(Struct):
    briefing: Briefing
    plan: list[Interaction]


class TrackingData(CorpusData[TrackingExample]):
    def examples_in(self, corpus: Corpus, split: str) -> Iterator[TrackingExample]:
        return _varied(corpus) if split == TRAIN_SPLIT else map(_start, corpus.edh_instances(split))

    def length(self, example: TrackingExample) -> int:
        briefing = example.briefing
        said = sum(2 + len(each.text) // _CHARACTERS_A_TOKEN for each in briefing.dialogue)
        return min(said + sum(map(bool, briefing.targets)), self.config.model.dialogue_tokens)


def _start(instance: EdhInstance) -> TrackingExample:
    return TrackingExample(briefing_of(instance), needed_plan(instance))


def _varied(corpus: Corpus) -> Iterator[TrackingExample]:
    instances = corpus.edh_instances(TRAIN_SPLIT)
    key = hash_value(_ANSWERS_VERSION, [each.instance_id for each in instances])
    answers = cached_value(
        corpus.cache / f"commander-{key}.msgpack",
        dict[str, list[_Reply]],
        lambda: {
            each.instance_id: _answers(corpus, each)
            for each in tqdm(instances, "Asking the Commander", leave=False, disable=None)
        },
    )
    for _, group in groupby(instances, lambda instance: instance.game_id):
        starts = {each.instance_id: (each, _start(each)) for each in group}
        others = [start.plan for _, start in starts.values()]
        for name, (instance, start) in starts.items():
            rng = keyed_random(0, name, "tracking")
            yield from [start] * _PLAIN_COPIES
            yield _told(start, WHAT_NEXT.question().text, answers[name][0])
            yield _on_the_way(instance, start, answers[name], rng)
            if rng.random() < _DETOURS:
                reply = answers[name][-1 if rng.random() < _TOLD_AT_END else 0]
                yield _after_detour(start, rng.choice(others), reply)


def _answers(corpus: Corpus, instance: EdhInstance) -> list[_Reply]:
    """Return the Commander's reply before each of the human's interactions, and at the end."""
    game, twin = corpus.start(TRAIN_SPLIT, instance)
    driver = Driver(twin)
    replies: list[_Reply] = []

    def ask() -> None:
        scene = commander_scene(twin, instance, game)
        answer = GoalAnswerer(AnswererConfig(), len(replies)).answer(WHAT_NEXT.question(), scene)
        replies.append(_Reply(answer.text, not scene.unmet))

    for event in instance.interactions[instance.pred_start_idx :]:
        if event.is_interaction and event.oid:
            ask()
        driver.follow(event)
    ask()
    return replies


def _on_the_way(
    instance: EdhInstance, start: TrackingExample, replies: list[_Reply], rng: random.Random
) -> TrackingExample:
    """Some or all of the human's work is done, and the Commander may have said what is left."""
    steps = needed_steps(instance)
    cut = rng.randint(min(1, len(steps)), len(steps))
    if rng.random() < _TOLD_AT_START:
        start = _told(start, WHAT_NEXT.question().text, replies[0])
    rest = [each for each, is_needed in steps[cut:] if is_needed]
    example = TrackingExample(start.briefing.after(each for each, _ in steps[:cut]), rest)
    if rng.random() >= (_TOLD_ON_THE_WAY if rest else _TOLD_AT_END):
        return example
    return _told(example, MISSING.question().text, replies[min(cut, len(replies) - 1)])


def _after_detour(
    start: TrackingExample, detour: list[Interaction], reply: _Reply
) -> TrackingExample:
    """The agent has done something else, and is told that all the work is still to do, or none."""
    past, plan = start.briefing, start.plan
    detour = [each for each in detour if each not in plan]
    before = held_in(past)
    first = next((e.action for e in plan if e.action in (Action.PICKUP, *NEEDS_HAND)), None)
    if before and before != held_after(detour, before) and first in NEEDS_HAND:
        plan = [Interaction(Action.PICKUP, before), *plan]
    return _told(TrackingExample(past.after(detour), plan), MISSING.question().text, reply)


def _told(example: TrackingExample, question: str, reply: _Reply) -> TrackingExample:
    briefing = example.briefing.told(question, reply.text)
    return TrackingExample(briefing, [] if reply.is_done else example.plan)


class TrackingModule(LearnedModule):
    survives_fp16 = False  # T5's activations overflow
    network: TrackingT5

    def __init__(self, config: PlannerConfig | dict[str, Any]) -> None:
        super().__init__(as_config(config, PlannerConfig))
        self.network = TrackingT5(self.config.model)

    def loss(self, batch: list[TrackingExample]) -> Tensor:
        sources = [self.network.source(each.briefing) for each in batch]
        loss = self.network.plan_loss(sources, [each.plan for each in batch])
        return self.weighted(loss, len(batch))

    def measure(self, batch: list[TrackingExample]) -> Figures:
        return {"loss": (self.loss(batch), len(batch))}
