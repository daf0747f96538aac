"""Checks of the trained modules, each apart from rollouts."""

from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch

from elba_pl.contracts.coverage import PUT, PUT_TOGETHER, canonical, coverage, covers, decide
from elba_pl.contracts.goals import Goal, GoalBelief, TaskCall
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.models import GoalModels
from elba_pl.language.questions import GENERATED
from elba_pl.learning import ranks
from elba_pl.learning.batches import chunks, map_by_length, spread
from elba_pl.learning.config import RANDOM_BASE, T5Config
from elba_pl.learning.data import TRAIN_SPLIT
from elba_pl.learning.rouge import rouge_l
from elba_pl.learning.t5 import TextToText
from elba_pl.oracle.goals import conditions_of, true_goal
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.evaluator.module import EvaluatorModule
from elba_pl.paper_agent.generator.network import CandidateExtractor
from elba_pl.paper_agent.models import PaperModels
from elba_pl.paper_agent.planner.baselines import constant_plan, nearest_plans
from elba_pl.paper_agent.planner.t5.module import plan_examples
from elba_pl.paper_agent.proposer import Topic, answer_fits
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import Benchmark, EdhInstance, Instance
from elba_pl.teach.subgoals import SEPARATOR, subgoals
from elba_pl.training.job import Sources, recipes_of

_BENCHMARKS: dict[Benchmark, str] = {"edh": "EDH", "tfd": "TfD", "live": "live"}
_QUARTILES = 4
_RIVALS = 32  # pairs among which recall is measured

Figures = dict[str, float]


def assess_belief(config: EvalConfig, corpus: Corpus, models: GoalModels) -> Figures:
    """Score the beliefs on each benchmark."""
    figures: Figures = {}
    for benchmark, title in _BENCHMARKS.items():
        instances = corpus.instances(config.split, benchmark).instances
        with models.running(["belief"]):
            beliefs = models.belief(config.seed).beliefs(list(map(briefing_of, instances)))
        truths = [_truth(corpus, config.split, instance) for instance in instances]
        figures |= {f"{title}, {k}": value for k, value in figures_of(beliefs, truths).items()}
    return figures


def _truth(corpus: Corpus, split: str, instance: Instance) -> Goal:
    if isinstance(instance, EdhInstance):  # which spares reading its game
        return Goal(conditions_of(instance.state_changes.objects))
    task = true_goal(instance, read_game(corpus.folder.game_file(split, instance.game_id))).task
    return Goal(task=task and canonical(task))


def figures_of(beliefs: Sequence[GoalBelief], truths: Sequence[Goal]) -> Figures:
    """Return how often the beliefs are right, and whether they know how often."""
    pairs, decided = list(zip(beliefs, truths, strict=True)), list(map(decide, beliefs))
    predicted = np.array(list(map(coverage, decided, beliefs)))
    covered = np.array(list(map(covers, decided, truths)))
    figures = {
        "the decided goal covers the true one": covered.mean(),
        "the likeliest goal is the true one": np.mean([b.goals[0] == true for b, true in pairs]),
        "the true goal is in the belief": np.mean([true in b.goals for b, true in pairs]),
    }
    if truths[0].task:
        figures['the likeliest is true, or is "in one" for "on any"'] = np.mean(
            [b.goals[0] in (true, _in_one(true)) for b, true in pairs]
        )
    else:
        figures["conditions in the decided goal"] = np.mean([len(g.conditions) for g in decided])
    error = 0.0
    quartiles = np.array_split(np.argsort(predicted, kind="stable"), min(_QUARTILES, len(pairs)))
    for number, rows in enumerate(quartiles, 1):
        figures[f"quartile {number}: predicted coverage"] = predicted[rows].mean()
        figures[f"quartile {number}: real coverage"] = covered[rows].mean()
        error += abs(predicted[rows].sum() - covered[rows].sum()) / len(pairs)
    return {label: float(value) for label, value in (figures | {"ECE": error}).items()}


def _in_one(goal: Goal) -> Goal:
    is_put = goal.task and goal.task.task_id == PUT
    return Goal(task=TaskCall(PUT_TOGETHER, goal.task.params)) if goal.task and is_put else goal


def assess_planner(config: PaperConfig, corpus: Corpus, models: PaperModels) -> Figures:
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


def assess_generator(config: PaperConfig, corpus: Corpus, models: PaperModels) -> Figures:
    """Whether the question depends on the answer, for the answers that plans really supply."""
    briefings = [briefing_of(each) for each in corpus.edh_instances(config.split)]
    with models.running(["planner", "generator"]):
        plans = zip(briefings, models.planner(config).plan(briefings), strict=True)
        proposals = models.proposer(config).candidates([Topic(*each) for each in plans])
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


def assess_evaluator(config: PaperConfig, corpus: Corpus, models: PaperModels) -> Figures:
    """The figures of its validation curves, on the examples that its training would make."""
    models.require(["actioner", "evaluator"])
    module = models.bundle.load("evaluator", EvaluatorModule)
    sources = Sources(corpus, models.train_config, models.bundle)
    data: Any = recipes_of(models.train_config).job("evaluator", module.config, sources).data
    with torch.no_grad():
        return module.means_over(map(data.collate, chunks(data.examples(config.split), _RIVALS)))


def _mean(values: Sequence[float]) -> float:
    return fmean(values) if values else 0.0


# The filter for ill-formed pairs is checked by a model that neither made nor filtered them.
_JUDGE = "google/flan-t5-base"
_PROMPT = "Question: {}\nReply: {}\nDoes the reply answer the question? yes or no"
# The judge says no to most of the players' own replies, so the bar on its log-odds is not 0. It is
# midway between the medians of 64 real and 64 shuffled exchanges of train.
_BAR = -2.4
_REQUESTS = 600
_CONTROLS = 100
_BATCH = 16


class Pair(NamedTuple):
    question: str
    answer: str


Judge = Callable[[Sequence[Pair]], list[float]]  # log-odds that each answer fits its question


def assess_filter(config: EvalConfig, corpus: Corpus, models: PaperModels) -> Figures:
    """What `answer_fits` keeps and how that is judged, beside a check of the judge itself."""
    pairs = generated_pairs(corpus, config.split, models, _REQUESTS)
    if not pairs:
        raise ElbaError(f"{config.split} has no sub-goals to ask about. Choose another --split.")
    judge = load_judge(RANDOM_BASE if config.preset.startswith("tiny") else _JUDGE)
    return filter_figures(pairs, judge) | judge_figures(corpus, config.split, judge)


def filter_figures(pairs: Sequence[Pair], judge: Judge) -> Figures:
    """A figure over no pairs is left out."""
    scores = judge(pairs)
    fits = [answer_fits(*pair) for pair in pairs]
    kept = [score for score, fit in zip(scores, fits, strict=True) if fit]
    dropped = [score for score, fit in zip(scores, fits, strict=True) if not fit]
    figures = {"distinct pairs": float(len(pairs)), "share kept": fmean(fits)}
    for name, group in {"before": scores, "after": kept, "of those dropped": dropped}.items():
        if group:
            figures[f"judged well-formed, {name}"] = _passing(group)
    if kept and dropped:
        figures["AUC, kept over dropped"] = _auc(kept, dropped)
    return figures


def judge_figures(corpus: Corpus, split: str, judge: Judge) -> Figures:
    """Players' questions that name an object, since any instruction answers "what next?"."""
    extractor, exchanges = CandidateExtractor(), corpus.exchanges(split)
    specific = [Pair(e.question, e.answer) for e in exchanges if extractor.objects(e.question)]
    real = spread(list(dict.fromkeys(specific)), _CONTROLS)
    replies = sorted({exchange.answer for exchange in exchanges})
    if not real or len(replies) < 2:
        return {"control pairs": 0.0}
    draw = keyed_random(0, "shuffled replies")
    shuffled = [Pair(q, draw.choice([r for r in replies if r != answer])) for q, answer in real]
    true, false = judge(real), judge(shuffled)
    return {
        "control pairs": float(len(real)),
        "judged well-formed, players' pairs": _passing(true),
        "judged well-formed, the same shuffled": _passing(false),
        "AUC, players' pairs over shuffled": _auc(true, false),
    }


def load_judge(base: str) -> Judge:
    """Return the judge, on this rank's device. It stays in fp32, in which its bar was set."""
    device = ranks.own_device()
    model = TextToText(T5Config(base=base, lora_rank=0)).eval().to(device)
    yes, no = (model.tokenizer(word)["input_ids"][0] for word in ("yes", "no"))

    @torch.no_grad()
    def log_odds(prompts: list[str]) -> list[float]:
        start = torch.full((len(prompts), 1), model.t5.config.decoder_start_token_id, device=device)
        logits = model.t5(**model.encode(prompts), decoder_input_ids=start).logits[:, 0]
        return (logits[:, yes] - logits[:, no]).tolist()

    return lambda pairs: map_by_length(log_odds, [_PROMPT.format(*p) for p in pairs], len, _BATCH)


def generated_pairs(corpus: Corpus, split: str, models: PaperModels, requests: int) -> list[Pair]:
    """Distinct pairs. Reference sub-goals stand in for plans, so the Planner plays no part."""
    extractor = CandidateExtractor()
    wanted = []
    for each in corpus.edh_instances(split):
        briefing = briefing_of(each)
        goals = subgoals(each.driver_actions_future, each.driver_action_history)
        wanted += [(briefing, a.text) for a in extractor.answers(tuple(g.text for g in goals))]
    wanted = spread(wanted, requests)
    with models.running(["generator"]):
        questions = models.generator.generate(wanted)
    return sorted({Pair(q, answer) for q, (_, answer) in zip(questions, wanted, strict=True)})


def _passing(scores: Sequence[float]) -> float:
    return fmean(score > _BAR for score in scores)


def _auc(higher: Sequence[float], lower: Sequence[float]) -> float:
    """The chance that one of the first outscores one of the second. It needs no bar."""
    return fmean((a > b) + (a == b) / 2 for a in higher for b in lower)


ASSESSMENTS: dict[str, Callable[[Any, Corpus, Any], Figures]] = {
    "planner": assess_planner,
    "generator": assess_generator,
    "filter": assess_filter,
    "evaluator": assess_evaluator,
    "belief": assess_belief,
}
