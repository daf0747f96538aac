import math
import random
from collections import Counter

import nltk
import pytest
import spacy
import torch
from rouge_score.rouge_scorer import RougeScorer

from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.language.questions import LEXICON_WORDS
from elba_pl.learning.config import T5Config
from elba_pl.learning.rouge import rouge_l
from elba_pl.learning.t5 import decode
from elba_pl.paper_agent.evaluator.module import n_pair_loss, recall_at, without_copies
from elba_pl.paper_agent.evaluator.network import PairScorer
from elba_pl.paper_agent.generator.network import CandidateExtractor
from elba_pl.paper_agent.module_configs import ScorerConfig
from elba_pl.paper_agent.planner.baselines import constant_plan, nearest_plans
from elba_pl.paper_agent.planner.t5.module import PlanExample, PlannerModule
from elba_pl.paper_agent.planner.t5.network import (
    ConsensusPlanner,
    T5Planner,
    draws_for,
    most_central,
    sample_tokens,
)
from elba_pl.paper_agent.questioner import Ranker
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.memo import Memo
from elba_pl.training.bundle.bundle import Bundle


def said(text):
    return (Utterance("Commander", text, 0),)


@pytest.fixture
def planner():
    torch.manual_seed(0)
    config = T5Config(base="random", lora_rank=2, dialogue_tokens=4, output_tokens=12)
    return T5Planner(config).double().eval()


def test_rouge_l_is_rouge_scores_and_needs_no_nltk_data(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [])
    monkeypatch.setattr(nltk, "download", lambda *_, **__: pytest.fail("downloaded"))
    predictions = ["find mug; pickup mug", "", "place mug on counter top"]
    references = ["find cup; pickup cup; find mug", "find mug", "place mug on counter top"]
    scores = [s["rougeL"] for s in map(RougeScorer(["rougeL"]).score, references, predictions)]
    assert [*map(rouge_l, predictions, references)] == [each.fmeasure for each in scores]
    assert [each.fmeasure for each in scores] == pytest.approx([0.6, 0, 1])


def test_the_planner_reads_the_dialogues_end_and_the_action_names(planner):
    source = planner.source(said("open the fridge and find the red apple"))
    assert source.startswith("find the red apple actions: stop forward backward turn left")
    assert source.endswith("toggle off slice pour")


def test_sampling_follows_the_models_own_distribution(planner):
    sources = ["find mug", "open the fridge and find the apple"]
    allowed = list(range(1, 9))  # 1 ends a sample, so some rows finish early
    draws = torch.stack([draws_for(source, 6, 12) for source in sources])
    with torch.no_grad():
        planner.t5.lm_head.weight.mul_(0.1)
        tokens = sample_tokens(planner.t5, planner.encode(sources), allowed, draws, 0.9, 0.5)
    assert 0 < (tokens[..., -1] == 0).sum() < 12
    for source, samples, rngs in zip(sources, tokens, draws, strict=True):
        for sample, rng in zip(samples, rngs, strict=True):
            labels = sample[sample != 0]
            logits = planner.t5(**planner.encode([source]), labels=labels[None]).logits[0]
            logits = logits.detach() / 0.9
            logits[:, 1] -= 0.5
            shares = logits[:, allowed].softmax(-1).cumsum(-1)
            assert torch.equal((shares < rng[: len(labels), None]).sum(-1) + 1, labels)


def test_greedy_decoding_is_that_of_transformers(literal_weights):
    planner = Bundle(literal_weights).load("planner", PlannerModule).network
    sources = ["find mug", "open the fridge and find the apple", "toast", "water the plant"]
    length = planner.config.output_tokens
    theirs = planner.t5.generate(**planner.encode(sources), max_new_tokens=length, do_sample=False)
    texts = planner.complete(sources)
    assert all(texts) and texts == planner.tokenizer.batch_decode(theirs, skip_special_tokens=True)


def test_a_plan_does_not_depend_on_its_batch(planner):
    briefings = [Briefing("e", said(text), (), None) for text in ("mug", "open the fridge", "sink")]
    alone = [ConsensusPlanner(planner, samples=4).plan([each])[0] for each in briefings]
    assert ConsensusPlanner(planner, samples=4).plan(briefings) == alone


def test_the_most_central_plan_wins():
    middle = ("find mug", "pickup mug", "find sink")
    plans = [("open fridge",), middle[:2], middle, (*middle[1:], "toggle on faucet")]
    assert most_central(plans) == middle


def test_baseline_planners():
    plans = {"make coffee": "find mug", "wash a mug": "find mug; find sink", "a plant": "pour cup"}
    train = [PlanExample(said(text), plan) for text, plan in plans.items()]
    assert constant_plan(train).startswith("find mug")
    assert nearest_plans(train, [PlanExample(said("water a plant"), "")], None) == ["pour cup"]


def test_the_potato_example_of_section_4_3():
    answers = CandidateExtractor().answers(("Pickup potato", "Place the potato on the desk"))
    assert [a.text for a in answers] == ["potato", "pickup potato", "desk", "place potato on desk"]
    assert [a.object for a in answers] == ["Potato", "Potato", "Desk", "Desk"]


def test_the_longest_object_name_wins():
    found = CandidateExtractor().objects("Butter knife from the countertop to the toilet paper")
    assert found == ["ButterKnife", "CounterTop", "ToiletPaper"]


def test_a_spacy_pipeline_can_find_the_nouns(tmp_path):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("attribute_ruler").add([[{"LOWER": "lid"}]], {"POS": "NOUN"})
    pipeline.to_disk(tmp_path)
    answers = CandidateExtractor(str(tmp_path)).answers(("open the lid",))
    assert [answer.text for answer in answers] == ["lid", "open lid"]
    with pytest.raises(ElbaError, match="spacy download"):
        CandidateExtractor("no_such_pipeline")


def test_the_five_templates_of_table_1():
    candidates = CandidateExtractor().templates(("find mug", "pickup mug"))
    assert [(c.question.text, c.answer and c.answer.text) for c in candidates] == [
        ("Where is the mug?", None),
        ("What does the mug look like?", None),
        ("Which direction should I turn to?", None),
        ("What is the current sub-goal?", "find mug"),
        ("What is the next sub-goal?", "pickup mug"),
    ]


def test_identical_pairs_are_not_each_others_negatives():
    logits = torch.tensor([[9.0, 9, -9], [9, 9, -9], [-9, -9, 9]])
    masked = without_copies(logits, [("q", "a"), ("q", "a"), ("q", "b")])
    assert n_pair_loss(masked) < 1e-6
    assert n_pair_loss(logits) == pytest.approx(2 / 3 * math.log(2), abs=1e-5)
    assert (recall_at(1, masked), recall_at(1, logits)) == (1, pytest.approx(1 / 3))


@pytest.mark.parametrize("representation", ["cls", "markers"])
def test_pairs_and_lone_questions_are_scored_by_cosine(representation):
    scorer = PairScorer(ScorerConfig("random", representation), state_width=4).double().eval()
    pairs = [("where is the mug?", "in the sink"), ("where is the mug?", None), ("?", "left")]
    together = scorer.embed_pairs(pairs)
    torch.testing.assert_close(together, torch.cat([scorer.embed_pairs([pair]) for pair in pairs]))
    assert not torch.allclose(together[0], together[1])
    assert together[1].norm().item() == pytest.approx(1)
    # With markers a pair is the mean of two unit vectors.
    assert (together[0].norm() < 0.99) == (representation == "markers")


def test_a_question_is_drawn_from_the_top_k_by_normalised_score():
    ranker = Ranker(PairScorer(ScorerConfig("random"), state_width=4), Memo("embeddings"))
    scores = [0.5 - 0.07 * math.log(3), 0.4, 0.5]  # odds of 1 : 3 at the first temperature
    rng = random.Random(0)
    drawn = Counter(ranker.draw(scores, 2, rng) for _ in range(2000))
    assert drawn.keys() == {0, 2}
    assert drawn[2] / 2000 == pytest.approx(0.75, abs=0.03)


def test_decoding_in_small_passes_gives_the_tokens_of_transformers(monkeypatch):
    torch.manual_seed(0)
    t5 = (planner := T5Planner(T5Config(base="random", lora_rank=0)).eval()).t5
    for weight in t5.parameters():
        torch.nn.init.normal_(weight)  # so that sources differ, and end at different steps
    t5.generation_config.eos_token_id = t5.config.eos_token_id = -1
    inputs = planner.encode([" ".join(LEXICON_WORDS[n : 2 * n]) for n in range(1, 13)])
    endless = t5.generate(**inputs, max_new_tokens=10, do_sample=False)[:, 1:]
    t5.generation_config.eos_token_id = t5.config.eos_token_id = int(endless.flatten().mode()[0])
    theirs = t5.generate(**inputs, max_new_tokens=10, do_sample=False)[:, 1:]
    monkeypatch.setattr("elba_pl.learning.t5._PASS_TOKENS", 40)
    monkeypatch.setattr("elba_pl.learning.t5._SPARSEST", 1)
    ours = decode(t5, inputs, 2, 10, lambda rows, *_: t5.lm_head(rows).argmax(-1))
    assert len({*(theirs != 0).sum(1).tolist()}) > 1
    assert all(torch.equal(sample[:, : theirs.shape[1]], theirs) for sample in ours.unbind(1))
