"""Which Actioner and weights each row of a table has, and which ground truth it was given."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_lowercase

from elba_pl.contracts.scene import GOAL_THROUGH_ANSWERS
from elba_pl.report.index import quoted
from elba_pl.report.run import Run


class Privileges:
    def __init__(self, runs: Mapping[str, Sequence[Run]]) -> None:
        self._runs = runs
        truths = dict.fromkeys(truth for row in runs for truth in self._truths(row))
        self._letters = dict(zip(truths, ascii_lowercase, strict=False))

    def actioner(self, row: str) -> str:
        return ", ".join(dict.fromkeys(map(_actioner_of, self._runs[row])))

    def letters(self, row: str) -> str:
        """Return a row's ground truth as letters, which `key` explains."""
        return " ".join(sorted(self._letters[truth] for truth in self._truths(row))) or "none"

    def key(self) -> list[str]:
        """Return the lines that go under a table with a column of `letters`."""
        lines = [f"  {letter}: {truth}" for truth, letter in self._letters.items()]
        heading = ["Ground truth that a row was given:"] if lines else []
        return [*heading, *lines, *self._ceilings(self._runs)]

    def in_sentences(self, rows: Iterable[str] | None = None) -> str:
        """Return the same as one paragraph, for a table that has no such columns."""
        shown = list(self._runs if rows is None else rows)
        groups: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row in shown:
            groups[self.actioner(row), "; ".join(self._truths(row)) or "none"].append(row)
        sentences = [
            f"{quoted(members) if len(groups) > 1 else 'All rows'}: Actioner: {actioner}; "
            f"ground truth: {truth}."
            for (actioner, truth), members in groups.items()
        ]
        return " ".join([*sentences, *self._ceilings(shown)])

    @property
    def has_goal_answerer(self) -> bool:
        """Whether some row asks the goal answerer. Tables then show the Commander's words."""
        return GOAL_THROUGH_ANSWERS in self._letters

    def is_ceiling(self, row: str) -> bool:
        return any(map(_hears_recorded_steps, self._runs[row]))

    def weights(self) -> list[str]:
        """Return a phrase for each set of weights: its origin, its modules' hashes and its rows."""
        rows: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        hashes: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for row, runs in self._runs.items():
            for run in (each.provenance for each in runs if each.provenance["weights"]):
                key = run.get("weights_origin") or "not recorded", run["weights"].get("actioner")
                rows[key][row] = None
                hashes[key] |= {f"{name} {own[:8]}": None for name, own in run["weights"].items()}
        return [
            f"Weights{f' of {quoted(members)}' * (len(rows) > 1)}: {key[0]} "
            f"({', '.join(hashes[key])})"
            for key, members in rows.items()
        ]

    def _truths(self, row: str) -> list[str]:
        return list(
            dict.fromkeys(t for run in self._runs[row] for t in run.provenance["ground_truth"])
        )

    def _ceilings(self, rows: Iterable[str]) -> list[str]:
        told = [row for row in rows if self.is_ceiling(row)]
        if not told:
            return []
        return [
            f"A ceiling, not a result of asking well: in {quoted(told)}, the answerer reads out "
            "the human's recorded steps."
        ]


def _actioner_of(run: Run) -> str:
    if "actioner" not in run.provenance["weights"]:
        return "none"
    return str(run.provenance.get("actioner", "not recorded"))


def _hears_recorded_steps(run: Run) -> bool:
    is_asked = any("through answers" in truth for truth in run.provenance["ground_truth"])
    return is_asked and run.settings.get("answerer") == "commander"
