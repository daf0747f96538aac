"""Moments in the humans' games, as the Actioner and the answerer would meet them."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor
from tqdm import tqdm

from elba_pl.contracts.scene import Scene
from elba_pl.contracts.timeline import Briefing, Frames, Utterance, dialogue_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.frames import FrameCache
from elba_pl.corpus.replay import replay_steps
from elba_pl.paper_agent.actioner.et.features import FeatureCache
from elba_pl.paper_agent.actioner.et.inference import ETActioner
from elba_pl.paper_agent.actioner.et.vocabulary import step_id
from elba_pl.storage.draws import keyed_random
from elba_pl.teach.instance import EdhInstance
from elba_pl.teach.subgoals import SubGoal, subgoals


class Moment(NamedTuple):
    """Just before one of the human's steps. `scene` is live, and moves on with the iteration."""

    instance: EdhInstance
    step: int
    hidden: Tensor
    scene: Scene
    upcoming: list[SubGoal]


def hidden_state(
    actioner: ETActioner,
    frames: FrameCache,
    game_id: str,
    dialogue: tuple[Utterance, ...],
    actions: Sequence[str],
) -> Tensor:
    """The Actioner's hidden state after a game's first `actions`."""
    recent = tuple(actions[-actioner.config.history_steps :])
    views: Frames = frames.read(game_id, len(actions) - len(recent), len(actions) + 1)
    if isinstance(frames, FeatureCache):
        return _from_features(actioner, dialogue, recent, torch.from_numpy(views))
    states = actioner.start([Briefing(game_id, dialogue, recent, views[:-1])])
    return actioner.belief(actioner.advance(states, [None], [views[-1]])).hidden[0].cpu()


@torch.no_grad()
def _from_features(
    actioner: ETActioner, dialogue: Sequence[Utterance], actions: Sequence[str], features: Tensor
) -> Tensor:
    """An Actioner's own methods take frames, and would run the frozen ResNet on them again."""
    network, vocabulary = actioner.network, actioner.vocabulary
    said = vocabulary.encode(utterance.text for utterance in dialogue)
    words = [*said[-actioner.config.dialogue_tokens :], vocabulary.end_of_dialogue]
    frames = network.embed(features.to(network.positions))[0]
    steps = [*map(step_id, actions), 0]  # nothing attends to the last action
    word_ids, step_ids = (torch.tensor([ids], device=frames.device) for ids in (words, steps))
    return network(word_ids, frames[None], step_ids)[0, -1].cpu()


def moments(
    corpus: Corpus, split: str, frames: FrameCache, actioner: ETActioner, per_instance: int
) -> Iterator[Moment]:
    """Some steps of each instance's future, drawn from those that lead up to an interaction."""
    instances = tqdm(corpus.edh_instances(split), f"Replaying {split}", leave=False, disable=None)
    for game_id, of_game in groupby(instances, lambda instance: instance.game_id):
        wanted = {step: each for each in of_game for step in _draw_steps(each, per_instance)}
        game, driver = corpus.open(split, game_id)
        for step, _ in enumerate(replay_steps(driver, game.events)):
            if instance := wanted.get(step):
                records = instance.driver_action_history + instance.driver_actions_future
                actions = [record.action_name for record in records[:step]]
                hidden = hidden_state(
                    actioner, frames, game_id, dialogue_of(instance.history), actions
                )
                yield Moment(
                    instance, step, hidden, driver.backend, subgoals(records[step:], records[:step])
                )


def _draw_steps(instance: EdhInstance, count: int) -> list[int]:
    future, start = instance.driver_actions_future, len(instance.driver_action_history)
    length = max((i + 1 for i, record in enumerate(future) if record.is_interaction), default=0)
    rng = keyed_random(0, instance.instance_id, "moments")
    return rng.sample(range(start, start + length), min(count, length))
