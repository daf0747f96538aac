"""The stream Actioner, its teacher and its training."""

import random

import pytest
import torch
from elba_pl.paper_agent.actioner.stream.batch import stream_batch, varied
from elba_pl.paper_agent.actioner.stream.module import StreamModule
from elba_pl.paper_agent.actioner.stream.trajectory import decompress_views
from safetensors.torch import load_file

from elba_pl.cli.main import main
from elba_pl.contracts.observation import POINTED
from elba_pl.contracts.timeline import briefing_of
from elba_pl.oracle.pointer import observe_with_masks, point_at_class
from elba_pl.oracle.reference import reference_plan
from elba_pl.paper_agent.actioner.stream.network import ACTION_INDEX, StepFeatures, StreamState
from elba_pl.paper_agent.dagger.play import Round
from elba_pl.paper_agent.dagger.tasks import TaskSampler, TrainingTask
from elba_pl.settings.presets import configure
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.edh_goal import edh_task
from elba_pl.teach.lexicon import CLASS_INDEX
from elba_pl.teach.progress import check_progress
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.config import TrainConfig


@pytest.fixture(scope="module")
def module(stream_weights):
    return Bundle(stream_weights).load("actioner", StreamModule)


@pytest.fixture(scope="module")
def played(module, corpus):
    return Round(module.actioner, (1.0,), 20, "test").play(
        TaskSampler(corpus, "train", 0).tasks(0, 24)
    )


@torch.no_grad()
def test_stepping_gives_the_logits_of_one_pass(module, played):
    episodes = [(each, decompress_views(each.steps, 32)) for each in played]
    assert any(s.heard for each in played for s in each.steps)
    assert any(s.told for each in played for s in each.steps)
    actioner, stepped = module.actioner, []
    for trajectory, views in episodes:
        blank = StreamState(torch.zeros(16), torch.zeros(16), StepFeatures())
        states = actioner.try_utterances([blank], [trajectory.opening])
        for step, view in zip(trajectory.steps, views, strict=True):
            states = [states[0]._replace(features=step.features)]
            states = actioner.try_utterances(states, [[step.told] if step.told else []])
            states = actioner.advance(states, [ACTIONS[step.features.last_action]], [view])
            actioner.try_utterances(states, [["A trial that", "is not kept."]])
            stepped.append(actioner.belief(states).logits()[0])
            if step.heard:
                states = actioner.try_utterances(states, [step.heard])
                stepped.append(actioner.belief(states).logits()[0])
    assert torch.allclose(torch.cat(stepped), module(stream_batch(episodes))[0], atol=1e-5)


def test_a_mirror_swaps_pixels_turns_and_words_together(played):
    left, right = ACTION_INDEX[Action.TURN_LEFT], ACTION_INDEX[Action.TURN_RIGHT]
    original = next(each for each in played if any(step.action == left for step in each.steps))
    original.opening = ["on your left"]
    at = [step.action for step in original.steps].index(left)
    views, outcomes = decompress_views(original.steps, 32), set()
    for seed in range(8):
        changed, shown = varied(original, random.Random(seed)).unpacked(32)
        is_flipped = (shown == views[:, :, ::-1]).all()
        outcomes.add((is_flipped, changed.steps[at].action, changed.opening[0]))
    assert outcomes == {(False, left, "on your left"), (True, right, "on your right")}


def test_the_pointer_clicks_the_instance_that_the_agent_is_shown(corpus):
    checked = 0
    for instance in corpus.edh_instances("valid_seen")[:6]:
        twin = corpus.twin_at("valid_seen", instance)
        codes = observe_with_masks(twin, 64).masks
        for name, index in CLASS_INDEX.items():
            point = point_at_class(twin, name, 64)
            assert (point is not None) == (codes == index + POINTED).any()
            if point:
                assert codes[int(64 * point[1]), int(64 * point[0])] == index + POINTED
                checked += 1
    assert checked > 10


def share_taught(corpus, split, instances):
    actioner = StreamModule(configure(TrainConfig, "cpu").actioner).actioner
    tasks = [
        TrainingTask(briefing_of(i), corpus.twin_at(split, i), reference_plan(i)) for i in instances
    ]
    Round(actioner, (1.0,), 300, "test").play(tasks)
    goals = (edh_task(each.state_changes.objects) for each in instances)
    met = [
        check_progress(g, each.twin.objects).success for g, each in zip(goals, tasks, strict=True)
    ]
    return sum(met) / len(met)


def test_the_teacher_reaches_the_goals(corpus):
    assert share_taught(corpus, "valid_seen", corpus.edh_instances("valid_seen")) >= 0.8


def test_the_teacher_reaches_real_goals(real_corpus):
    instances = real_corpus.edh_instances("divided_val_seen")[:60]
    assert share_taught(real_corpus, "divided_val_seen", instances) >= 0.8


def test_stored_starts_are_not_spoilt_by_playing(corpus):
    instance = corpus.edh_instances("valid_seen")[1]
    before = observe_with_masks(corpus.twin_at("valid_seen", instance), 32)
    assert share_taught(corpus, "valid_seen", [instance])
    assert observe_with_masks(corpus.twin_at("valid_seen", instance), 32).view_id == before.view_id


def test_dagger_resumes_to_the_same_weights(data, stream_weights, tmp_path, monkeypatch):
    command = ["train", "actioner", "--preset", "tiny-stream", "--data", str(data)]
    command += ["--out", str(tmp_path)]
    step = StreamModule.training_step

    def failing(self, *arguments):
        if self.global_step == 3:
            raise OSError("no space left")
        return step(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(StreamModule, "training_step", failing)
        assert main(command) == 2
    assert main(command) == 0
    resumed, whole = (
        load_file(f / "actioner/model.safetensors") for f in (tmp_path, stream_weights)
    )
    assert all(torch.equal(resumed[key], whole[key]) for key in whole)
    assert not (tmp_path / "actioner/rounds").exists()
