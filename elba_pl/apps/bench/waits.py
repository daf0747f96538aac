"""What a researcher waits for, timed in this checkout and, just before, in another."""

import json
import shutil
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean

from elba_pl.apps.bench.checkout import Checkout, Cost
from elba_pl.apps.bench.finding import Finding, Report
from elba_pl.report.results import read_results

_ENV_STEPS = Path(__file__).with_name("env_steps.py")
_EPISODES = {"motions": 160, "expert": 80}


class Waits:
    """The benchmarks. They share the mapped games, and Table 2's cold run.

    Args:
        checkouts: The baseline, if there is one, and then ours.
        data: The dataset folder.
        split: The split that is played.
        limit: How many of its instances Table 2 plays. Default: all.
    """

    def __init__(
        self, checkouts: Sequence[Checkout], data: Path, split: str, limit: int | None
    ) -> None:
        self._checkouts, self._ours = checkouts, checkouts[-1]
        self._data, self._split, self._limit = data.absolute(), split, limit
        self._episodes = f"{limit or 'all'} instances of {split}"

    def first(self) -> Report:
        return Report(
            f"`elba eval --agent stop` on {self._split} with an empty cache, which maps the rooms, "
            "and cuts and replays the split's games",
            _seconds("first", "First command", self._first),
        )

    def env(self) -> Report:
        self._prepare()
        motions, expert = ([self._rate(c, kind) for c in self._checkouts] for kind in _EPISODES)
        vector = [*motions[:-1], self._rate(self._ours, "vector")]
        return Report(
            f"Twin-v0 at 64 px on {self._split}, with a reset after 100 steps at most. The vector "
            "environment is set against the baseline's single one",
            [
                *_rates("env", "Random motions", motions),
                *_rates("env_vector", "The same, 16 side by side", vector),
                *_rates("env_expert", "The expert", expert),
            ],
        )

    def table2(self) -> Report:
        cold = self._cold
        warm, shown = ([self._table2(c, "warm") for c in self._checkouts] for _ in range(2))
        return Report(
            f"Table 2 with one seed on {self._episodes}. Warm is the same into another folder, "
            "with the plans, questions and embeddings stored",
            [
                *_seconds("table2_cold", "Cold", cold),
                *_seconds("table2_warm", "Warm", warm),
                *_seconds("table2_shown", "Shown again", shown),
                Finding("table2_gb", "Peak memory", cold[-1].gigabytes, "GB"),
                *self._against_baseline("table2", "cold"),
            ],
        )

    def bf16(self) -> Report:
        exact = self._cold
        cost = self._from_cold(self._ours, "bf16", "--text-precision=bf16")
        findings = _seconds("table2_cold", "Cold", exact)
        findings += _seconds("bf16_cold", "Cold, bf16", [*exact[:-1], cost])
        findings += self._against_baseline("table2", "cold")
        folders = [self._ours.scratch / name for name in ("cold", "bf16")]
        findings.append(_differing("bf16", "fp32", *folders))
        for precision, folder in zip(("fp32", "bf16"), folders, strict=True):
            rate = fmean(e["success"] for row, e in _episodes(folder) if row.startswith("ELBA"))
            label = f"SR of the rows that ask, {precision}"
            findings.append(Finding(f"bf16_sr_{precision}", label, 100 * rate, "%"))
        return Report(f"Table 2 with --text-precision bf16 on {self._episodes}", findings)

    def paper(self) -> Report:
        from elba_pl.apps.bench.old_bundle import write_paper_bundle  # it imports torch

        write_paper_bundle(bundle := self._ours.scratch / "cpu-et")
        flags = "--preset=cpu-et", f"--weights={bundle}"
        costs = [self._from_cold(checkout, "paper", *flags) for checkout in self._checkouts]
        return Report(
            f"Table 2 of the paper's method, cpu-et, with one seed on {self._episodes}",
            [
                *_seconds("paper_cold", "Cold", costs),
                Finding("paper_gb", "Peak memory", costs[-1].gigabytes, "GB"),
                *self._against_baseline("paper", "paper"),
            ],
        )

    @cached_property
    def _first(self) -> list[Cost]:
        flags = "--agent=stop", f"--data={self._data}", f"--split={self._split}"
        return [checkout.elba("eval", *flags) for checkout in self._checkouts]

    @cached_property
    def _cold(self) -> list[Cost]:
        return [self._from_cold(checkout, "cold") for checkout in self._checkouts]

    def _prepare(self) -> None:
        """Have the games mapped and cut, which only `first` is to count."""
        assert self._first

    def _rate(self, checkout: Checkout, kind: str) -> float:
        episodes = _EPISODES.get(kind, _EPISODES["motions"])
        said = checkout.python(_ENV_STEPS, kind, self._data, self._split, episodes)
        return float(said.printed)

    def _from_cold(self, checkout: Checkout, out: str, *flags: str) -> Cost:
        self._prepare()
        memos, aside = checkout.cache / "questions", checkout.cache / "questions-aside"
        if memos.exists():  # a warm run may yet need them
            memos.rename(aside)
        cost = self._table2(checkout, out, *flags)
        if aside.exists():
            shutil.copytree(aside, memos, dirs_exist_ok=True)
            shutil.rmtree(aside)
        return cost

    def _table2(self, checkout: Checkout, out: str, *flags: str) -> Cost:
        where = f"--data={self._data}", f"--split={self._split}", f"--out={out}"
        limit = [f"--limit={self._limit}"] if self._limit else []
        return checkout.elba("experiment", "table2", "--seeds=0", *where, *limit, *flags)

    def _against_baseline(self, key: str, out: str) -> list[Finding]:
        folders = [checkout.scratch / out for checkout in self._checkouts]
        return [_differing(key, "the baseline", *folders)] if len(folders) > 1 else []


def _seconds(key: str, label: str, costs: Sequence[Cost]) -> list[Finding]:
    values = [cost.seconds for cost in costs]
    return _side_by_side(key, label, values, "CPU-seconds", values[0] / values[-1])


def _rates(key: str, label: str, rates: Sequence[float]) -> list[Finding]:
    return _side_by_side(key, label, rates, "steps a CPU-second", rates[-1] / rates[0])


def _side_by_side(
    key: str, label: str, values: Sequence[float], unit: str, speedup: float
) -> list[Finding]:
    ours = Finding(key, label, values[-1], unit)
    if len(values) == 1:
        return [ours]
    baseline = Finding(f"{key}_baseline", f"{label}: baseline", values[0], unit)
    return [baseline, ours, Finding(f"{key}_speedup", f"{label}: speed-up", speedup, "×")]


def _episodes(folder: Path) -> list[tuple[str, dict[str, float]]]:
    """Each row's episodes with their actions, which `read_results` leaves out."""
    return [
        (label, episode)
        for label, (run,) in read_results(folder).runs.items()
        for episode in json.loads((run.root / "metrics.json").read_text())["traj_stats"].values()
    ]


def _differing(key: str, rival: str, first: Path, second: Path) -> Finding:
    pairs = zip(_episodes(first), _episodes(second), strict=True)
    count = sum(a["pred_actions"] != b["pred_actions"] for (_, a), (_, b) in pairs)
    return Finding(f"{key}_differing", f"Episodes with other actions than in {rival}", count)
