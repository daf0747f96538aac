"""Checks of the Planner, the QA Generator and the QA Evaluator, each apart from rollouts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

import numpy as np
import torch

from elba_pl.apps.checks.assess_belief import assess_belief
from elba_pl.apps.checks.assess_filter import assess_filter
from elba_pl.contracts.questions import Candidate, Question, open_questions, with_answers
from elba_pl.contracts.timeline import Utterance, briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.images import open_frames
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.models import Models
from elba_pl.language.questions import GENERATED
from elba_pl.learning import ranks
from elba_pl.learning.data import TRAIN_SPLIT
from elba_pl.learning.rouge import rouge_l
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.evaluator.gain import read_choices
from elba_pl.paper_agent.evaluator.moments import moments
from elba_pl.paper_agent.planner.baselines import constant_plan, nearest_plans
from elba_pl.paper_agent.planner.t5.data import plan_examples
from elba_pl.teach.subgoals import SEPARATOR
from elba_pl.training.config import MODULES
from elba_pl.training.evaluator_data.gains import choices_file

Figures = dict[str, float]

_MOMENTS = 3  # for each instance
_EPISODES = 100


def assess_planner(config: EvalConfig, corpus: Corpus, models: Models) -> Figures:
    """Rouge-L beside look-ups that learn nothing, all scored on the same strings."""
    train, held_out = plan_examples(corpus, TRAIN_SPLIT), plan_examples(corpus, config.split)
    briefings = [briefing_of(each) for each in corpus.edh_instances(config.split)]
    with models.running(["planner"]):
        plans = models.planner(config).plan(briefings)
    predictions = {
        "Rouge-L": [SEPARATOR.join(plan) for plan in plans],
        "Rouge-L, best constant plan": [constant_plan(train)] * len(held_out),
        "Rouge-L, nearest dialogue": nearest_plans(train, held_out, None),
        "Rouge-L, nearest last two utterances": nearest_plans(train, held_out, 2),
    }
    references = [example.plan for example in held_out]
    return {name: fmean(map(rouge_l, texts, references)) for name, texts in predictions.items()}


def assess_generator(config: EvalConfig, corpus: Corpus, models: Models) -> Figures:
    """Whether the question depends on the answer, for the answers that plans really supply."""
    briefings = [briefing_of(each) for each in corpus.edh_instances(config.split)]
    with models.running(["planner", "generator"]):
        proposals = models.proposer(config).candidates(briefings)
    asked = [
        [c.question.text for c in candidates if c.question.kind == GENERATED.name]
        for candidates in proposals
    ]
    changes = [a != b for texts in asked for a, b in combinations(texts, 2)]
    everything = [text for texts in asked for text in texts]
    return {
        "question changes with the answer": _mean(changes),
        "distinct questions within an instance": _mean([len(set(t)) / len(t) for t in asked if t]),
        "distinct questions over the split": len(set(everything)) / max(1, len(everything)),
    }


def assess_evaluator(config: EvalConfig, corpus: Corpus, models: Models) -> Figures:
    """Score the Evaluator's choices by the measure that suits its objective."""
    if models.architecture.evaluator_objective == "gain":
        with models.running(["actioner", "evaluator"]):
            return _gains_of_choices(config, corpus, models)
    with models.running(MODULES):
        return _picks_of_pairs(config, corpus, models)


def _picks_of_pairs(config: EvalConfig, corpus: Corpus, models: Models) -> Figures:
    """How often the best of a step's own candidates is about the object the human used next."""
    briefings = {each.instance_id: briefing_of(each) for each in corpus.edh_instances(config.split)}
    proposals = dict(
        zip(briefings, models.proposer(config).candidates([*briefings.values()]), strict=True)
    )
    hits: dict[str, list[float]] = defaultdict(list)
    kind = models.bundle.recipe("evaluator").frames
    frames = open_frames(corpus, config.split, models.actioner.config.frame_size, kind)
    for moment in moments(corpus, config.split, frames, models.actioner, _MOMENTS):
        name = moment.instance.instance_id
        answers = [SceneAnswerer().answer(q, moment.scene) for q in open_questions(proposals[name])]
        candidates = with_answers(proposals[name], answers)
        is_right = [c.question.object == moment.upcoming[0].target for c in candidates]
        dialogue = briefings[name].dialogue
        alone = [Candidate(candidate.question) for candidate in candidates]
        hidden = moment.hidden.to(ranks.own_device()).expand(2, -1)
        pairs, questions = models.ranker.scores(hidden, [candidates, alone])
        rankings = {
            "picks the next object": pairs,
            "the same, from questions alone": questions,
            "chance": [0.0] * len(candidates),
            "word overlap with the dialogue": _overlaps(candidates, dialogue),
            "word overlap with the last two utterances": _overlaps(candidates, dialogue[-2:]),
            "ceiling: some candidate is right": list(map(float, is_right)),
        }
        for label, scores in rankings.items():
            best = max(scores, default=0)
            hits[label].append(
                _mean([r for r, s in zip(is_right, scores, strict=True) if s == best])
            )
    return {label: fmean(values) for label, values in hits.items()}


def _gains_of_choices(config: EvalConfig, corpus: Corpus, models: Models) -> Figures:
    """By how many nats the chosen question's answer lowers the stream Actioner's loss."""
    actioner, weights = models.actioner, models.bundle.weights_hash("actioner")
    choices = read_choices(choices_file(corpus, actioner, weights, _EPISODES, config.split))
    rivals = [[Candidate(Question(GENERATED.name, q, None)) for q, _ in c.pairs] for c in choices]
    hidden = torch.tensor([c.hidden for c in choices], device=ranks.own_device())
    scores = models.ranker.scores(hidden, rivals)
    picks = zip(choices, scores, strict=True)
    return {
        "gain of its choice, from questions alone": _mean(
            [c.gains[np.argmax(s)] for c, s in picks]
        ),
        "gain of a random choice": _mean([fmean(c.gains) for c in choices]),
        "ceiling: gain of the best choice": _mean([max(c.gains) for c in choices]),
    }


ASSESSMENTS = {
    "planner": assess_planner,
    "generator": assess_generator,
    "filter": assess_filter,
    "evaluator": assess_evaluator,
    "belief": assess_belief,
}


def _overlaps(candidates: Sequence[Candidate], dialogue: Sequence[Utterance]) -> list[float]:
    """The share of each pair's words that the dialogue has too."""

    def bag(*texts: str) -> set[str]:
        return set(re.findall(r"\w+", " ".join(texts).lower()))

    said = bag(*(utterance.text for utterance in dialogue))
    pairs = [bag(c.question.text, c.answer.text if c.answer else "") for c in candidates]
    return [len(pair & said) / max(1, len(pair)) for pair in pairs]


def _mean(values: Sequence[float]) -> float:
    return fmean(values) if values else 0.0
