"""Checks of the Planner, the QA Generator and the QA Evaluator, each apart from rollouts."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from elba_pl.apps.config import EvalConfig
from elba_pl.apps.models import Models
from elba_pl.contracts.questions import Candidate, open_questions, with_answers
from elba_pl.contracts.timeline import Briefing, Utterance, dialogue_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.images import open_frames
from elba_pl.learning.data import TRAIN_SPLIT
from elba_pl.learning.rouge import rouge_l
from elba_pl.oracle.answerer import SceneAnswerer
from elba_pl.planner.baselines import constant_plan, nearest_plans
from elba_pl.planner.data import plan_examples
from elba_pl.teach.instance import EdhInstance
from elba_pl.teach.subgoals import SEPARATOR
from elba_pl.training.moments import moments

Figures = dict[str, float]

_MOMENTS = 3  # for each instance


def assess_planner(config: EvalConfig, corpus: Corpus, models: Models) -> Figures:
    """Rouge-L beside look-ups that learn nothing, all scored on the same strings."""
    models.require(["planner"])
    train, held_out = plan_examples(corpus, TRAIN_SPLIT), plan_examples(corpus, config.split)
    briefings = [_briefing(each) for each in corpus.edh_instances(config.split)]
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
    models.require(["planner", "generator"])
    briefings = [_briefing(each) for each in corpus.edh_instances(config.split)]
    asked = [
        [c.question.text for c in candidates if c.question.kind == "generated"]
        for candidates in models.proposer(config).candidates(briefings)
    ]
    changes = [a != b for texts in asked for a, b in combinations(texts, 2)]
    everything = [text for texts in asked for text in texts]
    return {
        "question changes with the answer": _mean(changes),
        "distinct questions within an instance": _mean([len(set(t)) / len(t) for t in asked if t]),
        "distinct questions over the split": len(set(everything)) / max(1, len(everything)),
    }


def assess_evaluator(config: EvalConfig, corpus: Corpus, models: Models) -> Figures:
    """How often the best of a step's own candidates is about the object the human used next."""
    models.require(["actioner", "planner", "generator", "evaluator"])
    briefings = {each.instance_id: _briefing(each) for each in corpus.edh_instances(config.split)}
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
        pairs, questions = models.ranker.scores(moment.hidden.expand(2, -1), [candidates, alone])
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


ASSESSMENTS = {
    "planner": assess_planner,
    "generator": assess_generator,
    "evaluator": assess_evaluator,
}


def _briefing(instance: EdhInstance) -> Briefing:
    """The text models read no frames."""
    no_frames = np.empty((0, 0, 0, 3), np.uint8)
    return Briefing(instance.instance_id, dialogue_of(instance.history), (), no_frames)


def _overlaps(candidates: Sequence[Candidate], dialogue: Sequence[Utterance]) -> list[float]:
    """The share of each pair's words that the dialogue has too."""

    def bag(*texts: str) -> set[str]:
        return set(re.findall(r"\w+", " ".join(texts).lower()))

    said = bag(*(utterance.text for utterance in dialogue))
    pairs = [bag(c.question.text, c.answer.text if c.answer else "") for c in candidates]
    return [len(pair & said) / max(1, len(pair)) for pair in pairs]


def _mean(values: Sequence[float]) -> float:
    return fmean(values) if values else 0.0
