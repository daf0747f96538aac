"""What each row of a table had: agent, weights, code, ground truth, and the priced protocol."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from string import ascii_lowercase
from typing import Any

from elba_pl.contracts.scene import GOAL_THROUGH_ANSWERS
from elba_pl.report.run import Run
from elba_pl.report.run_folder import CODE
from elba_pl.teach.progress import MAX_API_FAILS, MAX_TRAJ_STEPS

_SPLITS = [f"divided_{use}_{rooms}" for use in ("val", "test") for rooms in ("seen", "unseen")]
# The values that it allows. A manifest leaves out most settings that are at their defaults.
_OF_ANY_RUN: dict[str, list[Any]] = {
    "price": [0.03],
    "benchmark": ["edh", "live"],
    "split": _SPLITS,
    "max_traj_steps": [MAX_TRAJ_STEPS],
    "max_api_fails": [MAX_API_FAILS],
    "limit": [None],
    "ids": [None],
}
_OF_ASKING: dict[str, list[Any]] = {
    "answerer": ["goal"],
    **{
        name: [None]
        for name in ("budget", "tamper", "questions", "wording", "wrong_answers", "unknown_answers")
    },
}
_FORBIDDEN_TRUTH = (
    "the goal",
    "whether its guess is right",
    "recorded future",
    "recorded sub-goals",
)


def departures(provenance: Mapping[str, Any]) -> list[str]:
    """Return each way in which a run differs from the protocol; nothing if it followed it."""
    settings, truths = provenance["settings"], provenance["ground_truth"]
    if settings.get("price") is None:
        return ["no --price"]
    found = [
        f"--{name.replace('_', '-')}" + f" {value}" * isinstance(value, str | int | float)
        for name, allowed in (_OF_ANY_RUN | (_OF_ASKING if _may_ask(provenance) else {})).items()
        if (value := settings.get(name)) not in allowed
    ]
    found += ["synthetic games"] * (provenance["data_kind"] == "synthetic")
    return found + [f"given {truth}" for truth in truths if truth in _FORBIDDEN_TRUTH]


def _may_ask(provenance: Mapping[str, Any]) -> bool:
    return any("through answers" in truth for truth in provenance["ground_truth"])


def quoted(rows: Iterable[str]) -> str:
    return ", ".join(f"“{row}”" for row in rows)


class Privileges:
    def __init__(self, runs: Mapping[str, Sequence[Run]]) -> None:
        self._runs = runs
        truths = dict.fromkeys(truth for row in runs for truth in self._truths(row))
        self._letters = dict(zip(truths, ascii_lowercase, strict=False))

    def agent(self, row: str) -> str:
        return ", ".join(dict.fromkeys(run.agent for run in self._runs[row]))

    def are_across_agents(self, row: str, other: str) -> bool:
        return self.agent(row) != self.agent(other)

    def letters(self, row: str) -> str:
        """Return a row's ground truth as letters, which `key` explains."""
        return " ".join(sorted(self._letters[truth] for truth in self._truths(row))) or "none"

    def key(self) -> list[str]:
        """Return the lines that go under a table with a column of `letters`."""
        lines = [f"  {letter}: {truth}" for truth, letter in self._letters.items()]
        heading = ["Ground truth that a row was given:"] if lines else []
        actioners = [
            f"Actioner of {quoted(rows)}: {actioner}"
            for actioner, rows in _grouped(self._runs, self._actioner).items()
            if actioner
        ]
        return [*actioners, *heading, *lines, *self._remarks(list(self._runs))]

    def in_sentences(self, rows: Iterable[str] | None = None) -> str:
        """Return the same as one paragraph, for a table that has no such columns."""
        shown = list(self._runs if rows is None else rows)
        groups = _grouped(shown, self._description)
        sentences = [
            f"{quoted(members) if len(groups) > 1 else 'All rows'}: {description}."
            for description, members in groups.items()
        ]
        return " ".join([*sentences, *self._remarks(shown)])

    @property
    def has_goal_answerer(self) -> bool:
        """Whether some row asks the goal answerer. Tables then show the Commander's words."""
        return GOAL_THROUGH_ANSWERS in self._letters

    def is_ceiling(self, row: str) -> bool:
        """Return whether a row's answerer reads out the human's recorded steps."""
        told = (run for run in self._runs[row] if run.settings.get("answerer") == "commander")
        return any(_may_ask(run.provenance) for run in told)

    def weights(self) -> list[str]:
        """Return a phrase for each set of weights: its origin, its modules' hashes and its rows."""
        rows: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        hashes: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for row, runs in self._runs.items():
            for run in (each.provenance for each in runs if each.provenance["weights"]):
                key = run["weights_origin"], run["weights"].get("actioner")
                rows[key][row] = None
                hashes[key] |= {f"{name} {own[:8]}": None for name, own in run["weights"].items()}
        return [
            f"Weights{f' of {quoted(members)}' * (len(rows) > 1)}: {key[0]} "
            f"({', '.join(hashes[key])})"
            for key, members in rows.items()
        ]

    def other_code(self) -> list[str]:
        """Return a warning if different code made the runs, or else nothing."""
        rows: dict[str, dict[str, None]] = defaultdict(dict)
        for row, runs in self._runs.items():
            for run in runs:
                rows[(run.provenance.get(CODE) or "not recorded")[:12]][row] = None
        codes = "; ".join(f"{code} for {quoted(members)}" for code, members in rows.items())
        warning = f"Different code made these runs, which may explain a difference ({codes})."
        return [warning] if len(rows) > 1 else []

    def _remarks(self, rows: Sequence[str]) -> list[str]:
        groups = _grouped(rows, self._protocol)
        remarks = [
            f"Priced protocol{f' of {quoted(members)}' * (len(groups) > 1)}: {verdict}."
            for verdict, members in groups.items()
        ]
        if told := quoted(filter(self.is_ceiling, rows)):
            remarks.append(
                f"A ceiling, not a result of asking well: in {told}, the answerer reads out the "
                "human's recorded steps."
            )
        return remarks + self.other_code()

    def _protocol(self, row: str) -> str:
        found = dict.fromkeys(each for r in self._runs[row] for each in departures(r.provenance))
        return f"not followed ({', '.join(found)})" if found else "followed"

    def _description(self, row: str) -> str:
        actioner = f" (Actioner: {name})" if (name := self._actioner(row)) else ""
        truth = "; ".join(self._truths(row)) or "none"
        return f"{self.agent(row)}{actioner}; ground truth: {truth}"

    def _actioner(self, row: str) -> str:
        names = (run.provenance.get("actioner") for run in self._runs[row])
        return ", ".join(dict.fromkeys(filter(None, names)))

    def _truths(self, row: str) -> list[str]:
        return list(
            dict.fromkeys(t for run in self._runs[row] for t in run.provenance["ground_truth"])
        )


def _grouped(rows: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
