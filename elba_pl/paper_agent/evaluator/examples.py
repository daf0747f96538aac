"""The QA Evaluator's examples: from a listening E.T.'s play, or for the paper's from the games.

In play, a pair's gain is how much it raises the log-probability of the expert's action and object.
"""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import torch
from torch import Tensor
from tqdm import tqdm

from elba_pl.contracts.agent import Inquiry
from elba_pl.contracts.questioner import TypedPlan
from elba_pl.contracts.questions import Candidate, open_questions, with_answers
from elba_pl.contracts.scene import Scene
from elba_pl.contracts.timeline import Briefing, FrameKind, Frames, Utterance, dialogue_of
from elba_pl.corpus.corpus import Corpus, open_frames
from elba_pl.corpus.replay import FrameCache, replay_steps
from elba_pl.language.questions import WHAT_NEXT, Phrase, plan_candidates
from elba_pl.learning.belief import Belief
from elba_pl.learning.data import TRAIN_SPLIT, sources_of
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.actioner.et.inference import ETActioner
from elba_pl.paper_agent.actioner.et.module import seen_through
from elba_pl.paper_agent.actioner.listening.module import ListeningModule
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.dagger.play import Round, TaskSampler
from elba_pl.paper_agent.evaluator.module import Choice
from elba_pl.paper_agent.models import PaperModels
from elba_pl.paper_agent.proposer import Proposer, Topic
from elba_pl.storage.cache import cached_value
from elba_pl.storage.hashing import code_hash, hash_value, keyed_random
from elba_pl.teach.instance import EdhInstance
from elba_pl.teach.subgoals import SubGoal, subgoals

log = logging.getLogger(__name__)

_SUBGOALS = 3  # of each task. The Generator's questions about them are most of the work
_MAX_STEPS = 40
_HELP_RATES = (0.0, 0.3)
_SYNTHETIC = 0.2  # share of the episodes, beside real games
_HELD_OUT_EPISODES = 5  # training episodes, for each one that validates the Evaluator
_PAIRS_VERSION = 1  # raise it when the same inputs give other pairs
_TEMPLATES_A_MOMENT = 2  # all five would drown TEACh's own pairs


class _WeighingRound(Round):
    """Before the learner hears anything at a step, tries every candidate on it."""

    def __init__(self, module: ListeningModule, proposer: Proposer, scene: SceneAnswerer) -> None:
        stand_ins = [WHAT_NEXT.question().text]
        super().__init__(module.actioner, _HELP_RATES, _MAX_STEPS, "choices", stand_ins)
        self.choices: list[Choice] = []
        self._proposer, self._scene = proposer, scene

    def hear(self) -> None:
        lessons, episodes, actioner = self.batch.episodes, self.agent.episodes, self.agent.actioner
        slots = [
            s for s in lessons if episodes[s].tracker.current and lessons[s].steps[-1].object > 0
        ]
        topics = [Topic.now(episodes[s].briefing, episodes[s].tracker, True) for s in slots]
        for slot, proposed in zip(slots, self._proposer.candidates(topics), strict=True):
            pairs, state = self._pairs(slot, proposed), episodes[slot].actioner_state
            after = actioner.belief(actioner.try_utterances([state] * len(pairs), pairs))
            before, step = actioner.belief([state]), lessons[slot].steps[-1]
            gains = _fit(after, step.action, step.object) - _fit(before, step.action, step.object)
            self.choices.append(Choice.of(before.hidden[0], pairs, gains.tolist()))
        super().hear()

    def _pairs(self, slot: int, proposed: list[Candidate]) -> list[tuple[str, str]]:
        inquiry = Inquiry(open_questions(proposed), preview=True)
        answered = with_answers(proposed, self.batch.answer({slot: inquiry}, self._scene)[slot])
        keyed_random(slot, len(self.choices), "order").shuffle(answered)
        return [(each.question.text, each.answer.text) for each in answered if each.answer]


def _fit(belief: Belief, action: int, target: int) -> Tensor:
    actions, objects = belief.logits()
    return actions.log_softmax(-1)[:, action] + objects.log_softmax(-1)[:, target]


def played_choices(
    corpora: Sequence[Corpus],
    count: int,
    actioner: ListeningModule,
    models: PaperModels,
    config: PaperConfig,
    split: str,
) -> list[Choice]:
    """Return the choices of a split's episodes. Without a Generator, they have only templates.

    Args:
        corpora: The games, and perhaps the synthetic ones.
        count: Episodes in training.
        actioner: The bundle's.
        models: Of its bundle.
        config: Says which candidates are proposed.
        split: Of those games.
    """
    corpora = sources_of(split, corpora)
    count = count // (1 if split == TRAIN_SPLIT else _HELD_OUT_EPISODES) + 1
    used = [name for name in ("actioner", "generator") if models.bundle.has(name)]
    if "generator" not in used:
        log.warning(
            "%s has no Generator, so the Evaluator learns templates only.", models.bundle.root
        )
    made_by = code_hash("paper_agent", "language", "oracle"), models.require(used), config.qa

    @torch.no_grad()
    def play(corpus: Corpus, episodes: int) -> list[Choice]:
        with models.running(used):
            proposer = models.proposer(config, has_generator="generator" in used)
            sampled = TaskSampler(corpus, split, seed=1).tasks(0, episodes)
            tasks = [task._replace(plan=task.plan[:_SUBGOALS]) for task in sampled]
            plans = ((task.briefing, TypedPlan(tuple(task.plan), ())) for task in tasks)
            proposer.candidates([t for each in plans for t in Topic.along(*each, True)])  # at once
            player = _WeighingRound(actioner, proposer, SceneAnswerer(config.colours))
            player.play(tqdm(tasks, f"Playing {split}", leave=False, disable=None))
        return player.choices

    synthetic = round(count * _SYNTHETIC) if len(corpora) > 1 else 0
    choices = []
    for corpus, episodes in zip(corpora, (count - synthetic, synthetic), strict=False):
        file = corpus.cache / f"choices-{hash_value(made_by, split, episodes)}.msgpack"
        choices += cached_value(file, list[Choice], partial(play, corpus, episodes))
    return choices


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
    states = actioner.start([Briefing(game_id, dialogue, recent, views[:-1])])
    return actioner.belief(actioner.advance(states, [None], [views[-1]])).hidden[0].cpu()


def _draw_steps(instance: EdhInstance, count: int) -> list[int]:
    """Draw from the steps that lead up to an interaction."""
    future, start = instance.driver_actions_future, len(instance.driver_action_history)
    length = max((i + 1 for i, record in enumerate(future) if record.is_interaction), default=0)
    rng = keyed_random(0, instance.instance_id, "moments")
    return rng.sample(range(start, start + length), min(count, length))


def recorded_choices(
    corpora: Sequence[Corpus],
    kind: FrameKind,
    actioner: ETActioner,
    actioner_hash: str,
    per_instance: int,
    split: str,
) -> list[Choice]:
    """Return TEACh's own pairs, and templates at `per_instance` steps of each instance."""

    def build(corpus: Corpus, frames: FrameCache) -> list[Choice]:
        made_from = corpus, split, seen_through(actioner.network.visual, frames), actioner
        examples = [*_teach_pairs(*made_from), *_oracle_pairs(*made_from, per_instance)]
        keyed_random(0, split, "pairs").shuffle(examples)  # so that validation batches mix games
        return examples

    choices, made_by = [], (_PAIRS_VERSION, actioner_hash, actioner.config)
    for corpus in sources_of(split, corpora):
        frames = open_frames(corpus, split, actioner.config.frame_size, kind)
        ids = [instance.instance_id for instance in corpus.edh_instances(split)]
        key = hash_value(*made_by, frames.folder.name, per_instance, ids)
        file = corpus.cache / f"pairs-{key}.msgpack"
        choices += cached_value(file, list[Choice], partial(build, corpus, frames))
    return choices


def _teach_pairs(
    corpus: Corpus, split: str, frames: FrameCache, actioner: ETActioner
) -> Iterator[Choice]:
    for each in tqdm(corpus.exchanges(split), "Reading questions", leave=False, disable=None):
        hidden = hidden_state(actioner, frames, each.game_id, each.dialogue, each.actions)
        yield Choice.of(hidden, [(each.question, each.answer)], [])


def _oracle_pairs(
    corpus: Corpus, split: str, frames: FrameCache, actioner: ETActioner, per_instance: int
) -> Iterator[Choice]:
    """Yield templates at some steps of each instance's future, just before the human's action."""
    instances = tqdm(corpus.edh_instances(split), f"Replaying {split}", leave=False, disable=None)
    for game_id, of_game in groupby(instances, lambda instance: instance.game_id):
        wanted = {step: each for each in of_game for step in _draw_steps(each, per_instance)}
        game, driver = corpus.open(split, game_id)
        for step, _ in enumerate(replay_steps(driver, game.events)):
            if instance := wanted.get(step):
                records = instance.driver_action_history + instance.driver_actions_future
                past = dialogue_of(instance.history), [each.action_name for each in records[:step]]
                hidden = hidden_state(actioner, frames, game_id, *past)
                pairs = _templates(subgoals(records[step:], records[:step]), driver.backend)
                rng = keyed_random(0, instance.instance_id, step, "templates")
                for pair in rng.sample(pairs, min(_TEMPLATES_A_MOMENT, len(pairs))):
                    yield Choice.of(hidden, [pair], [])


def _templates(upcoming: list[SubGoal], scene: Scene) -> list[tuple[str, str]]:
    phrases = [Phrase(goal.text, goal.target) for goal in upcoming]
    candidates = plan_candidates([upcoming[0].target], phrases)
    candidates.sort(key=lambda each: each.answer is None)  # the draw depends on the order
    answers = [SceneAnswerer().answer(each, scene) for each in open_questions(candidates)]
    return [(c.question.text, c.answer.text) for c in with_answers(candidates, answers) if c.answer]
