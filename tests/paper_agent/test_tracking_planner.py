"""What the tracking Planner reads, what it may write, and what it learns from."""

from dataclasses import replace

import pytest
import torch

from elba_pl.contracts.timeline import NO_FRAMES, Briefing, Utterance, briefing_of
from elba_pl.language.plans import read_interactions
from elba_pl.language.questions import MISSING, WHAT_NEXT
from elba_pl.learning.config import T5Config
from elba_pl.oracle.reference import needed_plan
from elba_pl.paper_agent.module_configs import PlannerConfig
from elba_pl.paper_agent.planner.tracking.module import TrackingData
from elba_pl.paper_agent.planner.tracking.network import (
    END,
    FIRST_CLASS,
    FIRST_VERB,
    TrackingPlanner,
    TrackingT5,
)
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX

TOKENS = 30
WASH = Briefing("test", (Utterance("Commander", "find the mug", 0),), (), NO_FRAMES)


@pytest.fixture
def network():
    torch.manual_seed(0)
    config = T5Config(base="random", lora_rank=0, dialogue_tokens=TOKENS, output_tokens=7)
    return TrackingT5(config).double().eval()


def test_it_reads_words_and_interactions_in_order_and_then_the_hand(network):
    *said, empty_hand = network.source(WASH)
    taken = WASH.after([("Open", "Fridge"), ("Pickup", "Mug")])
    *before, pickup, full_hand = network.source(taken)
    assert before == said and full_hand != empty_hand  # and the door is left out
    told = network.source(taken.told("where?", "the sink"))
    assert told[: len(said) + 1] == (*said, pickup) and told[-1] == full_hand
    assert told[-3:-1] == tuple(network.tokenizer.encode("the sink", add_special_tokens=False))
    assert network.source(taken.after([("Place", "Sink")]))[-1] == empty_hand


def test_a_long_past_keeps_the_task_and_the_latest_events(network):
    long = WASH.after([("ToggleOn", "Faucet")] * 99 + [("Pickup", "Mug")])
    source, opening = network.source(long), network.source(WASH)[:-1]
    assert source[: len(opening)] == opening and len(source) <= TOKENS + 1
    assert source[-2:] == network.source(WASH.after([("Pickup", "Mug")]))[-2:]


@pytest.mark.parametrize("samples", [0, 8])
def test_it_writes_only_verbs_with_classes_that_are_not_missing(network, samples):
    bias = network.t5.lm_head.bias.data
    liked = [0, FIRST_CLASS - 1, FIRST_CLASS, FIRST_CLASS + CLASS_INDEX["Mug"]]  # Mug alone is one
    liked += [FIRST_CLASS + CLASS_INDEX["Cup"], FIRST_VERB + INTERACTIONS.index("Open")]
    bias[liked] = torch.arange(600.0, 0, -100).to(bias)
    planner = TrackingPlanner(network, samples)
    briefings = [WASH, replace(WASH, missing=frozenset({"Mug"}))]
    plans = [plan.interactions for plan in planner.typed_plans(briefings)]
    count = 1 if samples else 3  # a plan that is made from several drops what is needless
    assert plans == [(("Open", "Mug"),) * count, (("Open", "Cup"),) * count]
    bias[END] = 1000
    assert TrackingPlanner(network, samples).plan(briefings) == [(), ()]


def test_a_plan_depends_on_its_seed_and_not_on_its_batch(network):
    briefings = [WASH, WASH.told("where?", "open the fridge"), WASH.after([("Pickup", "Mug")])]
    together = TrackingPlanner(network, 4).forecasts(briefings)
    assert together == [TrackingPlanner(network, 4).forecasts([each])[0] for each in briefings]
    assert together != TrackingPlanner(network, 4, seed=1).forecasts(briefings)


def test_it_writes_the_plans_that_it_learned_and_is_sure_of_them(network):
    wash = read_interactions("pickup mug; place mug in sink")
    briefings, plans = [WASH.after(wash[:done]) for done in range(3)], [wash, wash[1:], []]
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(80):
        optimiser.zero_grad()
        network.plan_loss(list(map(network.source, briefings)), plans).backward()
        optimiser.step()
    forecasts = TrackingPlanner(network, 8).forecasts(briefings)
    assert [(list(each.plan.interactions), each.doubt) for each in forecasts] == [
        (plan, 0) for plan in plans
    ]


@pytest.mark.slow
def test_it_learns_from_starts_work_half_done_and_answers_but_validates_on_starts(corpus):
    data = TrackingData([corpus], PlannerConfig())
    held_out = [(each.briefing, each.plan) for each in data.examples("valid_seen")]
    assert held_out == [
        (briefing_of(i), needed_plan(i)) for i in corpus.edh_instances("valid_seen")
    ]
    starts = {each.instance_id: briefing_of(each) for each in corpus.edh_instances("train")}
    kinds = set()
    for example in data.examples("train"):
        past, start = example.briefing, starts[example.briefing.episode_id]
        asked = past.dialogue[-2].text if past.dialogue != start.dialogue else None
        kinds.add((past.actions != start.actions, asked, bool(example.plan)))
    what_next, missing = WHAT_NEXT.question().text, MISSING.question().text
    assert kinds >= {(False, None, True), (False, what_next, True), (True, None, False)}
    assert kinds >= {(True, None, True), (True, missing, True), (True, missing, False)}
