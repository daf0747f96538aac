"""Examples for the Evaluator of the paper's E.T.: TEACh's own pairs, and templates."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import torch
from torch import Tensor
from tqdm import tqdm

from elba_pl.contracts.questions import open_questions, with_answers
from elba_pl.contracts.scene import Scene
from elba_pl.contracts.timeline import Briefing, FrameKind, Frames, Utterance, dialogue_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.frames import FrameCache
from elba_pl.corpus.images import open_frames
from elba_pl.corpus.replay import replay_steps
from elba_pl.language.questions import Phrase, plan_candidates
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.actioner.et.features import FeatureCache, seen_through
from elba_pl.paper_agent.actioner.et.inference import ETActioner
from elba_pl.paper_agent.actioner.et.vocabulary import step_id
from elba_pl.paper_agent.evaluator.module import Choice
from elba_pl.storage.cache import cached_value
from elba_pl.storage.hashing import hash_value, keyed_random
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


_PAIRS_VERSION = 1  # raise it when the same inputs give other pairs
_TEMPLATES_A_MOMENT = 2  # all five would drown TEACh's own pairs


def recorded_choices(
    corpus: Corpus,
    kind: FrameKind,
    actioner: ETActioner,
    actioner_hash: str,
    per_instance: int,
    split: str,
) -> list[Choice]:
    frames = open_frames(corpus, split, actioner.config.frame_size, kind)

    def build() -> list[Choice]:
        seen = seen_through(actioner.network.visual, frames)
        examples = list(_teach_pairs(corpus, split, seen, actioner))
        for moment in moments(corpus, split, seen, actioner, per_instance):
            examples += _oracle_pairs(moment)
        keyed_random(0, split, "pairs").shuffle(examples)  # so that validation batches mix games
        return examples

    ids = [instance.instance_id for instance in corpus.edh_instances(split)]
    key = hash_value(
        _PAIRS_VERSION, actioner_hash, actioner.config, frames.folder.name, per_instance, ids
    )
    return cached_value(corpus.cache / f"pairs-{key}.msgpack", list[Choice], build)


def _teach_pairs(
    corpus: Corpus, split: str, frames: FrameCache, actioner: ETActioner
) -> Iterator[Choice]:
    for each in tqdm(corpus.exchanges(split), "Reading questions", leave=False, disable=None):
        hidden = hidden_state(actioner, frames, each.game_id, each.dialogue, each.actions)
        yield Choice.of(hidden, [(each.question, each.answer)], [])


def _oracle_pairs(moment: Moment) -> list[Choice]:
    subgoals = [Phrase(goal.text, goal.target) for goal in moment.upcoming]
    candidates = plan_candidates([moment.upcoming[0].target], subgoals)
    candidates.sort(key=lambda each: each.answer is None)  # the draw below depends on the order
    answers = [SceneAnswerer().answer(each, moment.scene) for each in open_questions(candidates)]
    pairs = [
        (c.question.text, c.answer.text) for c in with_answers(candidates, answers) if c.answer
    ]
    rng = keyed_random(0, moment.instance.instance_id, moment.step, "templates")
    drawn = rng.sample(pairs, min(_TEMPLATES_A_MOMENT, len(pairs)))
    return [Choice.of(moment.hidden, [pair], []) for pair in drawn]
