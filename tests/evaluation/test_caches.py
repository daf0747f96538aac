"""What is stored to save time changes no result."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch
from playing import SPLIT, decisions
from tiny import PAPERS
from torch.overrides import TorchFunctionMode

from elba_pl.agents import eval_config
from elba_pl.assembly.models import open_models
from elba_pl.corpus.replay import replay_frames
from elba_pl.evaluation.agents import build_answerer
from elba_pl.evaluation.evaluate import evaluate, evaluate_with
from elba_pl.learning.batches import spread
from elba_pl.learning.pretrained import frozen_hash
from elba_pl.learning.t5 import TextToText
from elba_pl.paper_agent.evaluator.network import PairScorer
from elba_pl.paper_agent.planner.progress.network import ProgressPlanner
from elba_pl.paper_agent.planner.t5.network import ConsensusPlanner
from elba_pl.paper_agent.planner.tracking.network import TrackingPlanner
from elba_pl.report.run_folder import RunFolder
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.storage.cache import cached_value
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.memo import Memo

pytestmark = pytest.mark.slow


@pytest.fixture(params=[*PAPERS, "stream_weights"])
def config(request, data, tmp_path):
    bundle = request.getfixturevalue(request.param)
    where = {"data": data, "weights": bundle, "split": SPLIT, "out": tmp_path / "run"}
    small = {"limit": 6, "max_traj_steps": 5, "precision": "64-true"}
    return eval_config({"preset": "tiny", "ask": "always", **where, **small})


def test_no_cache_and_batch_1_decide_alike(config, tmp_path):
    plain = replace(config, cache="none", batch_size=1, out=tmp_path / "plain")
    assert evaluate(plain)["questions"] == evaluate(config)["questions"]
    fast, slow = (RunFolder(each.out).records() for each in (config, plain))
    assert decisions(fast) == decisions(slow) and sum(r.questions_kept for r in fast)


def test_a_later_run_computes_no_plan_question_or_embedding(config, corpus, tmp_path, monkeypatch):
    def run(name, **changes):
        settings = replace(config, out=tmp_path / name, **changes)
        evaluate_with(settings, corpus, open_models(corpus, settings, memos=tmp_path / "memos"))
        return RunFolder(settings.out).episodes_file.read_bytes()

    def refuse(*_, **__):
        raise ElbaError("computed again")

    cold = run("cold")
    assert {p.name.partition("-")[0] for p in (tmp_path / "memos").iterdir()} == {
        "plans",
        "questions",
        "embeddings",
    }
    for owner, name in [
        (TextToText, "_decode"),
        (ConsensusPlanner, "_draw"),
        (ProgressPlanner, "_draw"),
        (TrackingPlanner, "_draw"),
        (PairScorer, "embed_pairs"),
    ]:
        monkeypatch.setattr(owner, name, refuse)
    assert run("warm") == cold
    for name, changes in {"samples": {"plan_samples": 3}, "fp32": {"precision": None}}.items():
        with pytest.raises(ElbaError, match="computed again"):
            run(name, **changes)
    monkeypatch.setattr(
        "elba_pl.training.bundle.bundle.Bundle.weights_hash", lambda *_: "retrained"
    )
    models = open_models(corpus, config, memos=tmp_path / "memos")
    (briefing,) = (e.briefing for e in open_episodes(corpus, SPLIT, first(corpus, 1), Rules(32)))
    with pytest.raises(ElbaError, match="computed again"):
        models.planner(config).plan([briefing])


def test_another_pretrained_base_is_told_apart():
    network = torch.nn.Linear(2, 2)
    assert frozen_hash(network) is None
    before = frozen_hash(network.requires_grad_(False))
    network.weight[0, 0] += 1
    assert frozen_hash(network) not in (before, None)


def first(corpus, count):
    return corpus.instances(SPLIT).instances[:count]


class Syncs(TorchFunctionMode):
    """Counts the calls that would make the host wait for a GPU."""

    count = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        waits = ("item", "tolist", "cpu", "numpy", "nonzero", "__bool__", "__float__", "__int__")
        self.count += function.__name__ in waits
        return function(*args, **kwargs or {})


def test_a_tick_waits_for_the_device_as_often_whatever_the_batch(config, corpus):
    config = replace(config, planner="outside.MugPlanner", track=False)
    models, counts = open_models(corpus, config), []
    for size in (6, 2, 6):  # the first only fills the question caches
        instances = first(corpus, size)
        built, answerer = models.build(config, instances), build_answerer(config, corpus, instances)
        episodes = open_episodes(corpus, SPLIT, instances, built.rules(config))
        engine = Engine(built.agent, answerer, episodes, size, built.on_queued)
        with torch.no_grad():
            engine.tick()
            with Syncs() as syncs:
                assert not engine.tick()
        counts.append(syncs.count)
    assert 0 < counts[1] == counts[2]


@pytest.mark.parametrize("games", ["corpus", "real_corpus"])
def test_a_stored_start_is_the_replayed_one(request, games):
    corpus = request.getfixturevalue(games)
    for instance in spread(corpus.instances(SPLIT).instances, 12):
        _, driver = corpus.open(SPLIT, instance.game_id)
        *history, view = replay_frames(driver, instance.history, 32)
        replayed, stored = driver.backend, corpus.twin_at(SPLIT, instance)
        assert hash_value(stored.objects, stored.held) == hash_value(
            replayed.objects, replayed.held
        )
        assert (stored.pose, stored.walkable) == (replayed.pose, replayed.walkable)
        assert np.array_equal(stored.render(32).frame, view)
        assert corpus.history_frames(SPLIT, instance, 32).tobytes() == np.array(history).tobytes()


def test_a_memo_is_bounded_and_computes_each_input_once(tmp_path):
    asked = []

    def double(numbers):
        asked.append(numbers)
        return [2 * number for number in numbers]

    memo = Memo("doubles", capacity=2)
    assert memo.map(double, [1, 2, 1, 3]) == [2, 4, 2, 6]
    assert memo.map(double, [3, 1]) == [6, 2]
    assert asked == [[1, 2, 3], [1]]


def test_writers_that_share_a_memo_agree_on_every_value(tmp_path):
    def write(writer):
        memo = Memo("owners", int, lambda: tmp_path / "memo.sqlite")
        return [memo.map(lambda new: [writer] * len(new), [key])[0] for key in range(40)]

    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(write, range(4))
    assert others == [first] * 3
    with closing(sqlite3.connect(tmp_path / "memo.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_damaged_caches_are_built_again_or_named(tmp_path):
    file = tmp_path / "value.msgpack"
    (left := tmp_path / ".0123abcd.value.msgpack").write_bytes(b"a killed writer's")
    assert cached_value(file, list[int], lambda: [1, 2, 3]) == [1, 2, 3] and not left.exists()
    file.write_bytes(file.read_bytes()[:-1])
    assert cached_value(file, list[int], lambda: [4]) == [4]
    with pytest.raises(ElbaError, match="value.msgpack: .*delete this cache file"):
        file.write_bytes(b"no database" * 100)
        Memo("any", int, lambda: file).map(lambda new: new, [1])
