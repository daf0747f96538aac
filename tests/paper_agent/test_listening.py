"""The listening E.T.: its steps against its one pass, its trials, and its executor."""

import random
import zlib
from dataclasses import replace

import numpy as np
import pytest
import torch
from msgspec import structs

from elba_pl.agent.confusion import GradientConfusion
from elba_pl.contracts.agent import Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import NO_FRAMES, Briefing, Utterance
from elba_pl.paper_agent.actioner.listening.module import (
    LabelledStep,
    ListeningModule,
    Shown,
    Trajectory,
    collate,
    varied,
)
from elba_pl.paper_agent.actioner.listening.network import CELL, Cues, ListeningExecutor, opening
from elba_pl.paper_agent.config import ExecutorConfig
from elba_pl.paper_agent.module_configs import ActionerConfig, ListeningConfig
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

SIZE = 16
SHAPE = ListeningConfig(16, 2, frame_size=SIZE, channels=4, word_buckets=64, window=5)
PAIR = ("Where is the mug?", "The mug is to your left.")
ORDER = Utterance("Commander", "wash the mug on your left", 0)
PASTS = [
    Briefing("silent", (), (), NO_FRAMES),
    Briefing("told", (ORDER,), (), NO_FRAMES).after([("Open", "Fridge"), ("Pickup", "Mug")]),
]
LEFT, RIGHT = ACTIONS.index(Action.TURN_LEFT), ACTIONS.index(Action.TURN_RIGHT)


@pytest.fixture
def module():
    torch.manual_seed(0)
    module = ListeningModule(ActionerConfig("listening", listening=SHAPE))
    return module.double().eval().requires_grad_(False)


def invented(length, heard_at=()):
    """Steps with random frames and cues, which are the same whatever is heard."""
    rng = np.random.default_rng(length)
    return [
        LabelledStep(
            zlib.compress(rng.bytes(SIZE * SIZE * 3)),
            rng.integers(0, 9, (SIZE // CELL) ** 2, np.uint8).tobytes(),
            Cues(*rng.integers(0, 2, 4).tolist()),
            LEFT,
            1,
            PAIR if step in heard_at else None,
        )
        for step in range(length)
    ]


def frame_of(step):
    return np.frombuffer(zlib.decompress(step.frame), np.uint8).reshape(SIZE, SIZE, 3)


def logits_of(actioner, states):
    return torch.cat(actioner.belief(states).logits(), 1)


def stepped(actioner, past, steps, trials=0):
    """Return the logits after each token. Each step also has `trials` that are not kept."""
    states, rows = actioner.start([past]), []
    for step in steps:
        states = actioner.advance(states, [step.cues], [frame_of(step)])
        for _ in range(trials):
            actioner.try_utterances(states, [("A trial that", "is not kept.")])
        rows.append(logits_of(actioner, states))
        if step.heard:
            states = actioner.try_utterances(states, [step.heard])
            rows.append(logits_of(actioner, states))
    return torch.cat(rows)


def test_a_step_at_a_time_gives_the_logits_of_one_pass(module):
    episodes = list(zip(PASTS, [invented(9, {0, 3, 4}), invented(4, {3})], strict=True))
    shown = [Shown(Trajectory(opening(p, SHAPE.history_events), steps)) for p, steps in episodes]
    whole = torch.cat(module(collate(shown))[:2], 1)
    assert len(whole) == 17
    torch.testing.assert_close(torch.cat([stepped(module.actioner, *e) for e in episodes]), whole)


def test_a_trial_that_is_not_kept_leaves_no_trace(module):
    episode = PASTS[1], invented(6, {2})
    tried, untried = (stepped(module.actioner, *episode, trials) for trials in (2, 0))
    assert torch.equal(tried, untried)


def test_the_first_of_two_trials_can_still_be_kept(module):
    actioner, steps = module.actioner, invented(2, {0})
    states = actioner.advance(actioner.start(PASTS[:1]), [steps[0].cues], [frame_of(steps[0])])
    kept = actioner.try_utterances(states, [PAIR])
    actioner.try_utterances(states, [("Another", "pair.")])
    after = actioner.advance(kept, [steps[1].cues], [frame_of(steps[1])])
    assert torch.equal(logits_of(actioner, after)[0], stepped(actioner, PASTS[0], steps)[-1])


def test_a_pair_enters_at_its_step_and_is_remembered(module):
    silent, told = (stepped(module.actioner, PASTS[1], invented(5, at)) for at in ((), {2}))
    assert torch.equal(told[:3], silent[:3])
    assert ((told[3:] - silent[2:]).abs().amax(1) > 1e-4).tolist() == [True] * 3


def test_gradient_confusion_is_the_slope_that_finite_differences_find(module):
    actioner, steps = module.actioner, invented(2)
    cues, frames = [step.cues for step in steps], list(map(frame_of, steps))
    belief = actioner.belief(actioner.advance(actioner.start(PASTS), cues, frames))
    guesses = [logits.argmax(-1, keepdim=True) for logits in belief.logits()]

    def loss(shift):
        heads = zip(belief.heads(belief.hidden + shift, belief.context), guesses, strict=True)
        return sum(-logits.log_softmax(-1).gather(1, guess) for logits, guess in heads)

    shifts = 1e-6 * torch.eye(SHAPE.width, dtype=torch.float64)
    slopes = torch.cat([(loss(shift) - loss(-shift)) / 2e-6 for shift in shifts], 1)
    found = [each["gradient"] for each in GradientConfusion(0).measure(belief)]
    assert found == pytest.approx(slopes.norm(dim=1).tolist(), rel=1e-6) and found[0] != found[1]


def test_the_past_opens_with_the_task_and_has_no_doors():
    greeted = replace(PASTS[1], dialogue=(ORDER._replace(text="hi"), ORDER))
    past = greeted.told("Anything else?", "no")
    events = [e.text or OBJECT_CLASSES[e.target] for e in opening(past, 3)]
    assert events == [ORDER.text, "Mug", "Anything else?", "no"]


def test_a_mirror_swaps_pixels_turns_and_words_together():
    (step,) = invented(1)
    step = structs.replace(step, cues=Cues(last_action=LEFT), heard=("Which way?", "left"))
    original, outcomes = Trajectory(opening(PASTS[1], 4), [step]), set()
    plain = collate([Shown(original)])
    for seed in range(8):
        batch = collate([varied(original, random.Random(seed))])
        maps = batch.classes.view(-1, SIZE // CELL), plain.classes.view(-1, SIZE // CELL).flip(1)
        flips = torch.equal(batch.frames, plain.frames.flip(2)), torch.equal(*maps)
        turns = batch.labels[0, 0].item(), batch.cues[0, 0].item()
        outcomes.add((*flips, *turns, "right" in batch.pasts[0][0].text, "right" in batch.lines[1]))
    assert outcomes == {
        (False, False, LEFT, LEFT, False, False),
        (True, True, RIGHT, RIGHT, True, True),
    }


@pytest.mark.parametrize(
    ("views", "patience", "expected"),
    [
        ([0, 1, 2, 3], 0, ["Forward"] * 4),
        ([0, 0], 0, ["Forward", "Turn Left"]),  # it failed
        ([0, 1] * 3, 0, ["Forward"] * 4 + ["Turn Left"] * 2),  # twice from each view is enough
        ([0, 1] * 3, 2, ["Forward"] * 4 + ["Stop"] * 2),
    ],
)
def test_the_executor_shuns_what_it_has_tried_from_a_view(module, views, patience, expected):
    liking = {Action.BACKWARD: 9.0, Action.FORWARD: 8.0, Action.TURN_LEFT: 5.0}
    actions = torch.tensor([[liking.get(action, 0.0) for action in ACTIONS]])
    module.network.heads = lambda hidden, sought: (actions, sought)
    agent = ListeningExecutor(module.actioner, None, ExecutorConfig(patience=patience))
    agent.begin({0: PASTS[0]})
    frames = (np.full((SIZE, SIZE, 3), view, np.uint8) for view in views)
    assert [agent.act({0: Observation(each)})[0] for each in frames] == list(map(Move, expected))
