"""A finished run, as its folder tells of it, and whether runs can be compared."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.report.run_folder import RunFolder
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned
from elba_pl.storage.hashing import differing_keys
from elba_pl.storage.migrations import migrate_run

TYPED = "typed_instruction"  # in a chat's provenance
MESSAGES = "messages"  # likewise: all that was said, as step, speaker and text

_AGENTS = {"paper": "Paper's ELBA", "goal": "Goal agent"}  # by `agent_kind`
_RESUME = "Run the command that wrote it again, which resumes."
_REMAKE = "Delete it, and run the command that wrote it again."


class _Settings(msgspec.Struct):
    split: str
    benchmark: str
    agent: str | dict[str, Any]


class _Provenance(msgspec.Struct):
    """What reports rely on."""

    settings: _Settings
    agent_kind: str | None
    weights_origin: str | None
    data_kind: str
    data_hash: str
    instance_source: str
    instances_hash: str
    left_out: Any
    ground_truth: list[str]
    weights: dict[str, str]


@dataclass(frozen=True)
class Run:
    root: Path
    metrics: dict[str, Any]  # what `metrics.json` holds

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return migrate_run(self.metrics["provenance"])

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.provenance["settings"])

    @cached_property
    def episodes(self) -> list[EpisodeRecord]:
        """The records without their actions and logs, which can take gigabytes."""
        blank: dict[str, Any] = {"consultations": [], "pred_actions": []}
        stats = [each | blank for each in self.metrics["traj_stats"].values()]
        return msgspec.convert(stats, list[EpisodeRecord])

    @cached_property
    def damage(self) -> str | None:
        """What shows at a glance that its records cannot be read, if anything does."""
        path, lines = RunFolder(self.root).episodes_file, 0
        with suppress(OSError), path.open("rb") as file:
            lines = sum(line.endswith(b"\n") for line in file)
        if (total := len(self.episodes)) <= lines:
            return None
        return f"{path}: it lacks {total - lines} of {total} episodes. {_RESUME}"

    @property
    def records(self) -> list[EpisodeRecord]:
        return self.read_records(with_logs=True)

    def read_records(self, with_logs: bool) -> list[EpisodeRecord]:
        """Read the whole records, which `RunFolder.records` describes."""
        if self.damage:
            raise ElbaError(self.damage)
        folder = RunFolder(self.root)
        records = folder.records(with_logs)
        if {each.instance_id for each in records} != self.metrics["traj_stats"].keys():
            raise ElbaError(f"{folder.episodes_file}: it has another run's episodes. {_REMAKE}")
        return records

    @property
    def agent(self) -> str:
        """Its agent's name, or the import path of a class."""
        kind = self.provenance["agent_kind"]
        return _AGENTS.get(kind, kind) if kind else name_of(self.settings["agent"])

    @property
    def price(self) -> float | None:
        return self.settings.get("price")

    @property
    def asks(self) -> bool:
        return any(each.questions_consulted or each.questions_kept for each in self.episodes)

    @property
    def is_chat(self) -> bool:
        """Whether it is a saved conversation with a person."""
        return self.settings.get("answerer") == "person"

    @property
    def is_synthetic(self) -> bool:
        return bool(self.provenance["data_kind"] == "synthetic")

    @property
    def world(self) -> str:
        return f"{self.provenance['data_kind']} games in {simulator_of(self.provenance)}"

    @property
    def caption(self) -> str:
        """Which instances it played, of which games, in which simulator."""
        made, split, name = self.provenance, self.settings["split"], self.settings["benchmark"]
        world = f"{made['data_kind']} games, in {simulator_of(made)}"
        if TYPED in made:
            about = "A typed instruction, which has no goal to check and so no rates"
            return f"{about}; a room of the {world}"
        if self.is_chat:
            return f"Conversations with a person, one a row, on {split} of {world}"
        left_out = f", {len(made['left_out'])} left out" if made["left_out"] else ""
        broken = lost_episodes(self.metrics)
        lost = f"; {broken} lost to the simulator or a crash" if broken else ""
        benchmark = "live (our own benchmark, not TEACh's)" if name == "live" else name.upper()
        instances = f"{benchmark} instances ({made['instance_source']}{left_out})"
        return f"{split}: {len(self.episodes)} {instances} of {world}{lost}"


def name_of(part: str | dict[str, Any]) -> str:
    """Return what a setting that may be a class calls it, without the class's arguments."""
    return part if isinstance(part, str) else str(part["class_path"])


def lost_episodes(metrics: dict[str, Any]) -> int:
    """Count those that the machinery broke, and not the agent."""
    return sum(episode["ended_by"] in BROKEN for episode in metrics["traj_stats"].values())


def simulator_of(provenance: dict[str, Any]) -> str:
    if not (thor := provenance.get("thor")):
        return f"the {'rough ' * ('roughness' in provenance)}twin (not AI2-THOR)"
    if thor["comparable"]:
        return "AI2-THOR (TEACh's build)"
    return f"AI2-THOR (build {thor['build']}, not comparable with published scores)"


def read_run(root: Path) -> Run:
    if not (path := root / "metrics.json").exists():  # it is written last
        raise ElbaError(f"{root}: the run is gone or unfinished: no metrics.json. {_RESUME}")
    run = Run(root, read_versioned(path, "run", _REMAKE))
    try:
        msgspec.convert(run.provenance, _Provenance)
        is_empty = not run.episodes
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise ElbaError(f"{path}: it is damaged ({error}). {_REMAKE}") from error
    if is_empty:
        raise ElbaError(f"{path}: it has no episodes. {_REMAKE}")
    for stats in run.metrics["traj_stats"].values():
        stats.pop("pred_actions", None)  # nine tenths of the memory
    return run


# What may explain why two runs have other goals for the same instances.
_GOAL_SOURCES = ("data_hash", "instance_source", "atlas_hash", "twin_version", "cut_version")
# What "success" means: of which task, and within how many steps and failed actions.
METRIC_FORM = ("benchmark", "max_traj_steps", "max_api_fails")


def differing_share(a: Sequence[EpisodeRecord], b: Sequence[EpisodeRecord]) -> float:
    """Of episodes in which any action, chosen question or keeping of one is another."""

    def decisions(record: EpisodeRecord) -> object:
        return record.pred_actions, [(c.step, c.chosen, c.kept) for c in record.consultations]

    return sum(decisions(x) != decisions(y) for x, y in zip(a, b, strict=True)) / len(a)


def check_comparable(a: Sequence[Run], b: Sequence[Run], across_simulators: bool = False) -> None:
    """Refuse sides that differ in metric, instances, goals or, unless allowed, simulator."""
    first, *others = *a, *b
    for other, key in product(others, METRIC_FORM):
        if (own := first.settings.get(key)) != other.settings.get(key):
            raise ElbaError(
                f"{first.root} and {other.root} measure success differently: "
                f"--{key.replace('_', '-')} is {own} and {other.settings.get(key)}. "
                "Evaluate both with the same."
            )
    _check_instances(a, b)
    for run_a, run_b in product(a, b):
        _check_goals(run_a, run_b)
    for other in others:
        if _simulator(other) != _simulator(first) and not across_simulators:
            raise ElbaError(
                f"{first.root} ran in {_simulator(first)}, and {other.root} in "
                f"{_simulator(other)}. Pass --across-simulators to compare them anyway."
            )


def _simulator(run: Run) -> str:
    if (made := run.provenance).get("thor"):
        return simulator_of(made)
    # Another version or atlas is another world, even if the goals come from official files.
    rough = f" and roughness {made['roughness']}" if "roughness" in made else ""
    return f"the twin {made['twin_version']} with atlas {made['atlas_hash']}{rough}"


def _check_instances(a: Sequence[Run], b: Sequence[Run]) -> None:
    names = [",".join(str(run.root) for run in side) for side in (a, b)]
    counts = [Counter(e.instance_id for run in side for e in run.episodes) for side in (a, b)]
    extras = []
    for name, own, other in zip(names, counts, counts[::-1], strict=True):
        if repeated := sorted(instance for instance, count in own.items() if count > 1):
            raise ElbaError(
                f"{name}: {len(repeated)} instances occur more than once, such as {repeated[0]}. "
                "Pool only runs on different instances, such as a seen and an unseen split."
            )
        if extra := own - other:
            extras.append(f"{len(extra)} are only in {name}, such as {min(extra)}")
    if extras:
        raise ElbaError(
            f"The runs are on different instances: {'; '.join(extras)}. "
            "Evaluate both with the same --data, --split, --benchmark and --limit."
        )


def _check_goals(a: Run, b: Run) -> None:
    """A run has one hash over all of its instances, goals included."""
    ids_a, ids_b = ({each.instance_id for each in run.episodes} for run in (a, b))
    if ids_a.isdisjoint(ids_b) or a.provenance["instances_hash"] == b.provenance["instances_hash"]:
        return
    if ids_a != ids_b:
        raise ElbaError(
            f"{a.root} and {b.root} share only some instances, so their goals cannot be checked. "
            "Pool runs of the same splits on both sides."
        )
    sources = ({key: run.provenance[key] for key in _GOAL_SOURCES} for run in (a, b))
    keys = ", ".join(["instances_hash", *differing_keys(*sources)])
    raise ElbaError(
        f"{a.root} and {b.root} have different goals or histories for their instances: their "
        f"manifests differ in {keys}. Evaluate both with the same --data, --instances and release."
    )
