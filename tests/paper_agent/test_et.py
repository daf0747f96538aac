from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from elba_pl.contracts.timeline import Briefing, Utterance, dialogue_of
from elba_pl.paper_agent.actioner.et.inference import ETActioner, RecomputingActioner
from elba_pl.paper_agent.actioner.et.module import IGNORED, ActionerData, ActionerModule
from elba_pl.paper_agent.actioner.et.network import EpisodicTransformer
from elba_pl.paper_agent.actioner.et.vocabulary import (
    STEP_NAMES,
    UNKNOWN,
    Vocabulary,
    collect_words,
)
from elba_pl.paper_agent.evaluator.examples import hidden_state
from elba_pl.paper_agent.module_configs import ActionerConfig, ETConfig
from elba_pl.teach.actions import ACTIONS

SMALL = ETConfig(
    width=16,
    heads=2,
    frame_size=32,
    dialogue_tokens=10,
    max_tokens=24,
    history_steps=4,
    max_steps=12,
)
WORDS = collect_words([])


def small_actioner(config=SMALL):
    torch.manual_seed(0)
    return ETActioner(EpisodicTransformer(config, len(WORDS)).double().eval(), Vocabulary(WORDS))


def views(count, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, 32, 32, 3), np.uint8)


def briefing(text, history):
    return Briefing("e", (Utterance("Commander", text, 0),), ("Text",) * history, views(history))


def first_step(actioner, text):
    return actioner.advance(actioner.start([briefing(text, 1)]), [None], views(1))


@pytest.mark.parametrize("positions", [1250, 24], ids=["fixed positions", "sliding positions"])
@pytest.mark.parametrize("layers", [1, 2, 3])
@pytest.mark.slow
def test_cached_steps_equal_a_fresh_pass(positions, layers):
    actioner = small_actioner(replace(SMALL, positions=positions, layers=layers))
    states = actioner.start(
        [briefing("find the mug", 0), briefing("open the fridge", 1), briefing("", 9)]
    )
    for step in range(20):
        actions = [ACTIONS[(step + i) % 17] if step else None for i in range(3)]
        states = actioner.advance(states, actions, views(3, step))
        if step == 5:
            states[1:] = actioner.try_utterances(
                states[1:], [["where is the mug?", "in the sink"]] * 2
            )
        for state, hidden in zip(states, actioner.belief(states).hidden, strict=True):
            ids = torch.tensor([state.words]), torch.tensor([[*state.actions, 0]])
            fresh = actioner.network(ids[0], state.frames.rows[None], ids[1])[0, -1]
            torch.testing.assert_close(hidden, fresh, atol=1e-9, rtol=0)
            assert len(state.frames) <= SMALL.max_steps


def test_the_recomputing_baseline_gives_the_same_logits():
    cached = small_actioner()
    logits = []
    for actioner in (cached, RecomputingActioner(cached.network, cached.vocabulary)):
        states = actioner.start([briefing("find the mug", 0), briefing("open the fridge", 3)])
        for step in range(15):
            states = actioner.advance(states, [ACTIONS[step] if step else None] * 2, views(2, step))
            if step % 4 == 0:
                states = actioner.try_utterances(states, [["where is the mug?", "left"]] * 2)
        logits.append(actioner.belief(states).logits())
    torch.testing.assert_close(*logits, atol=1e-9, rtol=0)


def test_one_state_can_be_advanced_in_two_ways():
    actioner = small_actioner()

    def after(states, *actions):
        for action in actions:
            states = actioner.advance(states, [action], views(1, len(action)))
        return states

    fork = after(first_step(actioner, "find the mug"), "Forward")
    left, right = after(fork, "Turn Left"), after(fork, "Turn Right")
    actioner.try_utterances(left, [["where is the mug?", "left"]])  # and rejected
    for states, turn in ((left, "Turn Left"), (right, "Turn Right")):
        alone = after(first_step(actioner, "find the mug"), "Forward", turn, "Open")
        assert torch.equal(*(actioner.belief(s).hidden for s in (after(states, "Open"), alone)))


def test_unknown_words_do_not_cut_off_the_dialogue():
    actioner = small_actioner()
    mug, cup = (first_step(actioner, f"zork zork zork zork {name}") for name in ("mug", "cup"))
    assert mug[0].words.count(UNKNOWN) == 4
    assert not torch.allclose(actioner.belief(mug).hidden, actioner.belief(cup).hidden)


def test_a_trial_leaves_its_state_alone_and_the_oldest_pairs_go_first():
    actioner = small_actioner()
    states = original = first_step(actioner, "find the mug")
    before = actioner.belief(original).hidden
    for name in ("apple", "bowl", "cup"):
        states = actioner.try_utterances(states, [[f"where is the {name}?", "left"]])
    heard = {WORDS[word] for word in states[0].words}
    assert heard & {"mug", "apple", "bowl", "cup"} == {"mug", "bowl", "cup"}
    assert torch.equal(actioner.belief(original).hidden, before)


def test_training_labels_stop_and_sees_what_a_rollout_sees(corpus):
    config = ActionerConfig(model=replace(SMALL, max_steps=200))
    data = ActionerData([corpus], config)
    module = ActionerModule(config, data.words).eval()
    instances = corpus.edh_instances("train")[:6]
    batch = data.collate(data.train_examples[:6])
    logits, _ = module(batch)
    for row, instance in enumerate(instances):
        (labelled,) = torch.nonzero(batch.action_labels[row] != IGNORED, as_tuple=True)
        names = [STEP_NAMES[label] for label in batch.action_labels[row, labelled]]
        assert names == [*(r.action_name for r in instance.driver_actions_future), "Stop"]
        past = [record.action_name for record in instance.driver_action_history]
        frames, dialogue = corpus.frames("train", 32), dialogue_of(instance.history)
        hidden = hidden_state(module.actioner, frames, instance.game_id, dialogue, past)
        torch.testing.assert_close(
            module.network.heads(hidden, hidden)[0], logits[row, labelled[0]]
        )


def test_a_resnet_encoder_stays_frozen(tmp_path):
    shape = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8, 8, 8, 16], depths=[1] * 4)
    transformers.ResNetModel(shape).save_pretrained(tmp_path)
    config = replace(SMALL, visual_encoder="resnet", resnet_base=str(tmp_path))
    network = EpisodicTransformer(config, len(WORDS)).train()
    frames, _ = network.see(torch.from_numpy(views(2)))
    frames.sum().backward()
    assert frames.shape == (2, 16)
    assert not network.visual.resnet.training
    assert all(parameter.grad is None for parameter in network.visual.parameters())
