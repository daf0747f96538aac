"""That the benchmarks run, and compare like with like. Their times are not tested."""

import json
from types import SimpleNamespace

import pytest
import torch
from paths import CHECKOUT
from torch.utils.flop_counter import FlopCounterMode

from elba_pl.apps.bench import actioner, env_steps, generator, gpu, rollout, twin
from elba_pl.apps.bench.actioner import TINY
from elba_pl.apps.bench.checkout import Checkout, Cost
from elba_pl.cli.main import main
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.errors import ElbaError


def test_the_cached_actioner_does_less_arithmetic_for_the_same_logits(monkeypatch):
    def operations(work, repeats=1):
        with FlopCounterMode(display=False) as counter:
            work()
        return counter.get_total_flops()

    monkeypatch.setattr(actioner, "seconds", operations)
    monkeypatch.setattr(actioner, "_floor", lambda *_: [])
    figures = {f.key: f.value for f in actioner.bench_actioner(TINY).findings}
    assert figures["actioner_logit_error"] < 1e-4
    assert figures["actioner_speedup"] > 2


def test_rollouts_are_set_against_batch_one_with_no_cache(data, weights, monkeypatch, capsys):
    real, seconds = rollout.evaluate_with, {"starts": 99, "cold": 4, "warm": 2, "plain": 20}
    runs = {}

    def with_known_times(config, *others):
        runs[config.out.name] = config.batch_size, config.cache
        real(config, *others)
        phases = {"agent": seconds[config.out.name], "loading": 1000}
        (config.out / "timing.json").write_text(json.dumps({"seconds_by_rank": [phases]}))

    monkeypatch.setattr(rollout, "evaluate_with", with_known_times)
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
def test_the_gpu_checks_pass_on_a_cpu(monkeypatch):
    def in_this_process(*words, hides_gpus=False):
        assert main(words) == 0

    monkeypatch.setattr(gpu, "_elba", in_this_process)
    figures = {f.key: f.value for f in gpu.bench_gpu(TINY, 1, presets=("tiny-stream",)).findings}
    assert figures["gpu_tiny-stream_fp32_differing_share"] == 0


def test_the_generator_is_set_against_its_products(data, weights, monkeypatch, capsys):
    monkeypatch.setattr(generator, "_cpu_seconds", lambda work: 1)
    flags = ["--preset=tiny", f"--data={data}", f"--weights={weights}", "--limit=1", "--json"]
    assert main(["bench", "generator", *flags]) == 0
    figures = json.loads(capsys.readouterr().out)
    ratio = figures["generator_ms"] / figures["generator_floor_ms"]
    assert figures["generator_over_floor"] == pytest.approx(ratio)


def test_waits_are_set_against_the_baseline_in_caches_of_their_own(data, monkeypatch, capsys):
    calls = []

    def python(checkout, *words):
        calls.append((checkout.cache, words[1] if words[0] != "-m" else words[2]))
        is_ours = checkout.cache != calls[0][0]
        return Cost(2 if is_ours else 8, 1, "300" if is_ours else "100")

    monkeypatch.setattr(Checkout, "python", python)
    assert (
        main(["bench", "env", "first", f"--data={data}", f"--baseline={CHECKOUT}", "--json"]) == 0
    )
    figures = json.loads(capsys.readouterr().out)
    assert (figures["first_speedup"], figures["env_speedup"]) == (4, 3)
    assert [kind for _, kind in calls] == [
        *sorted(2 * ["eval", "motions"]),
        *2 * ["expert"],
        "vector",
    ]
    assert len({cache for cache, _ in calls}) == 2


def test_a_checkout_runs_its_own_code_and_its_failure_is_named(tmp_path):
    with pytest.raises(ElbaError, match="holds no elba_pl/"):
        Checkout(tmp_path, tmp_path / "scratch")
    (package := tmp_path / "elba_pl").mkdir()
    (package / "__init__.py").touch()
    (package / "__main__.py").write_text("import sys\nprint('old')\nsys.exit(sys.argv[1] or 0)")
    checkout = Checkout(tmp_path, tmp_path / "scratch")
    assert checkout.elba("").printed == "old\n"
    with pytest.raises(ElbaError, match="a measured command failed: no games"):
        checkout.elba("no games")


@pytest.mark.parametrize("kind", ["motions", "vector", "expert"])
@pytest.mark.slow
def test_the_environment_is_played(data, monkeypatch, kind):
    monkeypatch.setattr(env_steps, "_STEPS", 3)
    monkeypatch.setattr(env_steps, "time", SimpleNamespace(process_time=iter([0, 1]).__next__))
    assert env_steps.steps_a_second(kind, data, "train", 1) == 3 * (16 if kind == "vector" else 1)
