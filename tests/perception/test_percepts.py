"""True perception tells nothing of what is out of view, and noisy perception errs as stated."""

import copy
import random
from functools import partial

import numpy as np
import pytest

from elba_pl.agents import eval_config
from elba_pl.assembly.models import open_models
from elba_pl.contracts.observation import NO_INSTANCE, Observation
from elba_pl.oracle.pointer import PERCEPT_SIZE, true_percept
from elba_pl.perception.config import PerceptionConfig
from elba_pl.perception.noise import LOOK_ALIKES, noisy_percept
from elba_pl.rollout.rules import Rules
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import Action
from elba_pl.teach.game import read_game


def same(first, second):
    arrays = zip(first[:2], second[:2], strict=True)
    return all(np.array_equal(*pair) for pair in arrays) and first.objects == second.objects


@pytest.fixture(scope="module")
def games(corpus):
    return [read_game(path) for path in corpus.folder.game_files()[:4]]


@pytest.fixture(scope="module")
def percept(corpus, games):
    """The fullest view from a game's first cell."""
    twin, views = Twin(games[0].initial_state, corpus.atlas.facts(games[0].game_id)), []
    for _ in range(4):
        twin.move(Action.TURN_LEFT)
        views.append(true_percept(twin))
    return max(views, key=lambda view: len(view.objects))


def changed(twin, objects):
    """The same room with other objects. A new twin would infer other counters from them."""
    other = twin.fork()
    other.restore(twin.snapshot()._replace(objects=objects, solids={}))
    return other


def dirtied(objects, hidden):
    return [o | {"isDirty": not o["isDirty"]} if o["objectId"] in hidden else o for o in objects]


def removed(objects, hidden):
    return [obj for obj in objects if obj["objectId"] not in hidden]


def moved(objects, hidden):
    """Under the floor, where no view reaches."""
    objects = copy.deepcopy(objects)
    for obj in (obj for obj in objects if obj["objectId"] in hidden):
        obj["position"]["y"] -= 5
        obj["axisAlignedBoundingBox"]["center"]["y"] -= 5
        obj["parentReceptacles"] = obj["objectOrientedBoundingBox"] = None
    return objects


def shuffled(objects, hidden):
    """In another order, and with the ids of loose objects swapped. The atlas knows the others."""
    rng = random.Random(0)
    places = {tuple(obj["objectId"].split("|")[1:4]) for obj in objects if obj["pickupable"]}
    others = dict(zip(sorted(places), rng.sample(sorted(places), len(places)), strict=True))

    def renamed(value):
        if isinstance(value, list):
            return [renamed(each) for each in value]
        parts = value.split("|") if isinstance(value, str) else []
        place = others.get(tuple(parts[1:4]))
        return "|".join([parts[0], *place, *parts[4:]]) if place else value

    return [{k: renamed(v) for k, v in obj.items()} for obj in rng.sample(objects, len(objects))]


@pytest.mark.parametrize("change", [dirtied, removed, moved, shuffled])
def test_nothing_out_of_view_changes_the_true_percept(corpus, games, change):
    for game in games:
        twin = Twin(game.initial_state, corpus.atlas.facts(game.game_id))
        for _ in range(4):
            twin.move(Action.TURN_LEFT)
            in_view = set(twin.render_depth(PERCEPT_SIZE).mask.ravel().tolist())
            loose = ((i, obj) for i, obj in enumerate(twin.objects) if obj["pickupable"])
            hidden = {obj["objectId"] for index, obj in loose if index not in in_view}
            other = changed(twin, change(twin.objects, hidden))
            assert other.objects != twin.objects or not hidden
            assert same(true_percept(other), true_percept(twin))


def test_noise_is_drawn_by_seed_and_step_and_leaves_the_truth_alone(percept):
    before, noisy = copy.deepcopy(percept), partial(noisy_percept, PerceptionConfig())
    draws = [(0, ("a", 0)), (0, ("a", 1)), (0, ("b", 0)), (1, ("a", 0)), (0, ("a", 0))]
    views = [Observation(np.empty(0), percept=noisy(seed, percept, key)) for seed, key in draws]
    assert len({view.view_id for view in views}) == 4 and views[0].view_id == views[-1].view_id
    assert same(percept, before)
    quiet = PerceptionConfig(drop_rate=0, mislabel_rate=0, depth_error=0)
    assert same(noisy_percept(quiet, 0, percept, ("a", 0)), percept)
    blind = noisy_percept(PerceptionConfig(drop_rate=1), 0, percept, ("a", 0))
    assert not blind.objects and (blind.instances == NO_INSTANCE).all()
    assert not noisy(0, blind, ("a", 0)).objects


def test_noisy_percepts_are_well_formed_and_err_at_their_rates(percept):
    draws, areas = 300, np.bincount(percept.instances[percept.instances >= 0])
    seen, mislabelled, errors = np.zeros(len(areas)), [], []
    is_near = np.isfinite(percept.depth)
    for step in range(draws):
        instances, depth, objects = noisy_percept(PerceptionConfig(), 0, percept, ("a", step))
        assert (instances.dtype, depth.dtype) == (np.int16, np.float32)
        shown = instances != NO_INSTANCE
        numbers, firsts = np.unique(instances[shown], return_index=True)
        assert numbers.tolist() == list(range(len(objects))) and (np.diff(firsts) > 0).all()
        sources = percept.instances[shown][firsts]
        assert np.array_equal(np.bincount(instances[shown]), areas[sources])
        seen[sources] += 1
        for told, source in zip(objects, sources, strict=True):
            true_type = percept.objects[source].object_type
            assert told.object_type in (true_type, *LOOK_ALIKES.get(true_type, ()))
            mislabelled += [told.object_type != true_type] * (true_type in LOOK_ALIKES)
        errors.append(depth[is_near] / percept.depth[is_near] - 1)
    assert seen[areas.argmin()] < seen[areas.argmax()]
    assert 0.05 < 1 - seen.mean() / draws < 0.15
    assert 0.02 < np.mean(mislabelled) < 0.04
    assert np.std(errors) == pytest.approx(0.02, rel=0.1)
    assert np.median(np.abs(np.diff(errors))) < 0.002


def shown_under(**settings):
    config = eval_config(settings)
    return open_models(None, config).build(config).rules(config)


def test_the_settings_reach_the_rules_of_an_agent_that_perceives(percept):
    true = shown_under(ask="never", perception=True)  # as YAML reads `perception: true`
    assert (true.perceive, true.noise, true.sees_frames) == (true_percept, None, False)
    noisy = shown_under(ask="never", perception="noisy", seed=3, drop_rate=0.5)
    expected = noisy_percept(PerceptionConfig(drop_rate=0.5), 3, percept, ("a", 0))
    assert same(noisy.noise(percept, ("a", 0)), expected)
    assert shown_under(agent="outside.MugGrabber", budget=None) == Rules(64)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pointer": "detector"}, "--pointer is a setting of the paper's agent"),
        ({"perception": "noisy", "preset": "cpu-et"}, "--perception is a setting of the goal"),
        ({"perception": "noisy", "agent": "outside.MugGrabber"}, "shown only frames"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(settings, message):
    with pytest.raises(ElbaError, match=message):
        shown_under(**settings)
