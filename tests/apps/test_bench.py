"""That the benchmarks run, and compare like with like. Their times are not tested."""

import json

import pytest
import torch

from elba_pl.apps.bench import gpu, twin
from elba_pl.apps.bench.actioner import TINY
from elba_pl.cli.main import main


def test_bench_gives_its_ratios_as_json(data, weights, capsys):
    flags = ["--preset", "tiny", "--data", data, "--weights", weights, "--limit", 1, "--json"]
    assert main(["bench", "actioner", "rollout", *map(str, flags)]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["actioner_logit_error"] < 1e-4
    assert figures["actioner_speedup"] == pytest.approx(
        figures["actioner_recomputed_ms"] / figures["actioner_cached_ms"]
    )
    assert figures["rollout_speedup"] == figures["rollout_plain_s"] / figures["rollout_cold_s"]


def test_the_twin_is_set_against_the_baseline_at_the_same_size(corpus, monkeypatch):
    monkeypatch.setattr(twin, "_miniworld", lambda size, *_: size / 1e3)
    figures = {f.key: f.value for f in twin.bench_twin(corpus, "train", steps=20).findings}
    assert figures["twin_speedup"] == pytest.approx(64 / figures["twin_step_ms"])
    assert figures["twin_speedup_224"] == pytest.approx(224 / figures["twin_step_ms_224"])


def test_what_a_benchmark_lacks_is_said_first(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for names, remedy in (([], "EXTRAS=bench"), (["gpu"], "sees no GPU")):
        assert main(["bench", *names]) == 2
        said = capsys.readouterr().err
        assert remedy in said and "Measuring" not in said


@pytest.mark.skipif(torch.cuda.is_available(), reason="there, run `make check-gpu` itself")
def test_the_gpu_checks_pass_on_a_cpu(monkeypatch):
    def in_this_process(*words, hides_gpus=False):
        assert main(words) == 0

    monkeypatch.setattr(gpu, "_elba", in_this_process)
    figures = {f.key: f.value for f in gpu.bench_gpu(TINY, 1, presets=("tiny-stream",)).findings}
    assert figures["gpu_tiny-stream_fp32_differing_share"] == 0
