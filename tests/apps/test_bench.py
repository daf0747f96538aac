"""That the benchmarks run, and compare like with like. Their times are not tested."""

import json
import shutil

import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from elba_pl.apps.bench import actioner, benchmarks, twin
from elba_pl.apps.bench.actioner import TINY
from elba_pl.cli.main import main
from elba_pl.sim.twin.backend import Twin


def test_the_cached_actioner_does_less_arithmetic_for_the_same_logits(monkeypatch):
    def operations(work, repeats=1):
        with FlopCounterMode(display=False) as counter:
            work()
        return counter.get_total_flops()

    monkeypatch.setattr(actioner, "seconds", operations)
    figures = {f.key: f.value for f in actioner.bench_actioner(TINY).findings}
    assert figures["actioner_logit_error"] < 1e-4
    assert figures["actioner_speedup"] > 2 and figures["listening_speedup"] > 0


def test_rollouts_are_set_against_batch_one_with_no_cache(data, weights, monkeypatch, capsys):
    real, seconds = benchmarks.evaluate_with, {"starts": 99, "cold": 4, "warm": 2, "plain": 20}
    runs = {}

    def with_known_times(config, *others):
        runs[config.out.name] = config.batch_size, config.cache
        real(config, *others)
        phases = {"agent": seconds[config.out.name], "loading": 1000}
        (config.out / "timing.json").write_text(json.dumps({"seconds_by_rank": [phases]}))

    monkeypatch.setattr(benchmarks, "evaluate_with", with_known_times)
    flags = ["--preset", "tiny", "--data", data, "--weights", weights, "--limit", 1, "--json"]
    assert main(["bench", "rollout", *map(str, flags)]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (runs["plain"], runs["cold"], runs["warm"]) == ((1, "none"), (8, "disk"), (8, "disk"))
    assert (figures["rollout_speedup"], figures["rollout_warm_speedup"]) == (5, 10)
    assert figures["rollout_differing_share"] == 0


def test_the_twin_is_set_against_the_baseline_at_the_same_size(corpus, monkeypatch):
    rendered = []

    def a_second_a_pixel(work):
        rendered.clear()
        work()
        return sum(rendered)

    monkeypatch.setattr(Twin, "render", lambda self, size: rendered.append(size))
    monkeypatch.setattr(twin, "seconds", a_second_a_pixel)
    monkeypatch.setattr(twin, "_miniworld", lambda size, steps: 3 * size)
    figures = {f.key: f.value for f in twin.bench_twin(corpus, "train", steps=20).findings}
    assert (figures["twin_step_ms"], figures["twin_step_ms_224"]) == (64_000, 224_000)
    assert figures["twin_speedup"] == figures["twin_speedup_224"] == 3


def test_what_a_benchmark_lacks_is_said_first(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for names, remedy in (([], "EXTRAS=bench"), (["gpu"], "sees no GPU")):
        assert main(["bench", *names]) == 2
        said = capsys.readouterr().err
        assert remedy in said and "Measuring" not in said


@pytest.mark.skipif(torch.cuda.is_available(), reason="there, run `make check-gpu` itself")
@pytest.mark.slow
def test_the_gpu_checks_pass_on_a_cpu(data, weights, monkeypatch):
    def in_this_process(*words, hides_gpus=False):
        if words[0] == "train":  # it then finds that it has nothing left to train
            shutil.copytree(weights, words[-1], dirs_exist_ok=True)
            words += ("--data", str(data))
        assert main(words) == 0

    monkeypatch.setattr(benchmarks, "_elba", in_this_process)
    figures = {f.key: f.value for f in benchmarks.bench_gpu(TINY, 1).findings}
    assert figures["gpu_tiny_fp32_differing_share"] == 0
