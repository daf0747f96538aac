"""What an episode shows an agent that perceives."""

import zlib

import numpy as np

from elba_pl.contracts.agent import Move
from elba_pl.oracle.pointer import true_percept
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.sim.twin.backend import Twin

SPLIT = "valid_seen"


def episode_of(corpus, **rules):
    instances = corpus.instances(SPLIT).instances[:1]
    return next(open_episodes(corpus, SPLIT, instances, Rules(32, **rules)))


def test_a_percept_comes_beside_the_frame_and_masks(corpus):
    plain = episode_of(corpus, masks=True).observe()
    both = episode_of(corpus, masks=True, perceive=true_percept).observe()
    assert plain.percept is None and both.percept.objects
    assert np.array_equal(plain.frame, both.frame) and np.array_equal(plain.masks, both.masks)
    assert plain.view_id == zlib.crc32(plain.frame.tobytes() + plain.masks.tobytes())


def test_no_frame_is_rendered_for_an_agent_that_needs_only_the_percept(corpus, monkeypatch):
    monkeypatch.delattr(Twin, "render")
    episode = episode_of(corpus, perceive=true_percept, sees_frames=False, is_stored=False)
    first = episode.observe()
    assert first.frame.size == episode.briefing.frames.size == 0 and first.masks is None
    episode.take(Move("Turn Left"))
    assert episode.observe().view_id != first.view_id


def test_percepts_are_reused_until_a_click_and_noise_is_not(corpus, monkeypatch):
    made, keys = [], []

    def perceive(room):
        made.append(room.pose)
        return true_percept(room)

    def noise(percept, key):
        keys.append(key)
        return percept

    def counted(*moves):
        made.clear()
        for move in moves:
            episode.take(move)
            episode.observe()
        return len(made)

    episode = episode_of(corpus, perceive=perceive, noise=noise, sees_frames=False)
    circle = [Move("Turn Left")] * 4
    assert counted(*circle, *circle) == 4
    assert keys == [(episode.briefing.episode_id, step) for step in range(1, 9)]
    assert counted(Move("Open", point=(0.5, 0.5))) == 1
    monkeypatch.setattr("elba_pl.rollout.rules.KEPT_BYTES", 1)
    assert counted(*circle, *circle) == 8


def test_drawing_on_a_frame_does_not_change_the_next_view_of_that_pose(corpus):
    episode = episode_of(corpus)
    seen = episode.observe().view_id
    episode.observe().frame[:] = 0
    assert episode.observe().view_id == seen
