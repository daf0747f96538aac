"""A check of the filter for ill-formed pairs, by a model that neither made nor filtered them."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

import torch

from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.batches import map_by_length, spread
from elba_pl.learning.config import RANDOM_BASE, T5Config
from elba_pl.learning.t5 import TextToText
from elba_pl.paper_agent.generator.fit import answer_fits
from elba_pl.paper_agent.generator.network import CandidateExtractor
from elba_pl.paper_agent.models import PaperModels
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.subgoals import subgoals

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


def assess_filter(config: EvalConfig, corpus: Corpus, models: PaperModels) -> dict[str, float]:
    """What `answer_fits` keeps and how that is judged, beside a check of the judge itself."""
    pairs = generated_pairs(corpus, config.split, models, _REQUESTS)
    if not pairs:
        raise ElbaError(f"{config.split} has no sub-goals to ask about. Choose another --split.")
    judge = load_judge(RANDOM_BASE if config.preset.startswith("tiny") else _JUDGE)
    return filter_figures(pairs, judge) | judge_figures(corpus, config.split, judge)


def filter_figures(pairs: Sequence[Pair], judge: Judge) -> dict[str, float]:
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


def judge_figures(corpus: Corpus, split: str, judge: Judge) -> dict[str, float]:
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
