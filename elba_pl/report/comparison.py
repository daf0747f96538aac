"""Whether two sets of runs can be compared episode by episode."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.report.run import Run, simulator_of
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import differing_keys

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
