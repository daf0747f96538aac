"""Results as Markdown tables, which also read well in a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.report.intervals import paired_difference

_HEADER = ("Model", "SR [TLW]", "GC [TLW]", "Consulted", "Kept", "Previewed")


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column is set left, the others right."""
    first, *widths = (max(3, *map(len, column)) for column in zip(header, *rows, strict=True))

    def line(cells: Sequence[str]) -> str:
        rest = (cell.rjust(width) for cell, width in zip(cells[1:], widths, strict=True))
        return f"| {' | '.join([cells[0].ljust(first), *rest])} |"

    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    return "\n".join(map(line, [header, rule, *rows]))


def results_table(results: Mapping[str, Mapping[str, Any]], baseline: str | None = None) -> str:
    """The paper's Table 2, from the `metrics.json` of each row."""
    captions = dict.fromkeys(_caption(metrics) for metrics in results.values())
    header, rows = [*_HEADER], [[name, *_cells(metrics)] for name, metrics in results.items()]
    legend = (
        "SR and GC in %, trajectory-length-weighted in brackets. Per episode: questions put to "
        "the answerer, pairs kept, answers previewed."
    )
    if baseline is not None:
        header.insert(2, "Gain (95%)")
        for row, (name, metrics) in zip(rows, results.items(), strict=True):
            row.insert(2, "" if name == baseline else _gain(results[baseline], metrics))
        legend += f" Gain: points of SR over {baseline!r}, with a paired interval over games."
    return "\n\n".join([*captions, markdown_table(header, rows), legend])


def _gain(baseline: Mapping[str, Any], metrics: Mapping[str, Any]) -> str:
    if baseline["provenance"]["instances_hash"] != metrics["provenance"]["instances_hash"]:
        return "other instances"
    a, b = (
        [EpisodeRecord(**each, consultations=[]) for each in run["traj_stats"].values()]
        for run in (baseline, metrics)
    )
    if len({record.game_id for record in a}) < 2:
        return "one game"
    result = paired_difference(a, b, seed=0)
    low, high = result.success_interval
    return f"{100 * result.success_difference:+z.1f} ({100 * low:+z.1f} to {100 * high:+z.1f})"


def _caption(metrics: Mapping[str, Any]) -> str:
    run = metrics["provenance"]
    settings = run["settings"]
    lost = lost_episodes(metrics)
    left_out = f", {len(run['left_out'])} left out" if run["left_out"] else ""
    return (
        f"{settings['split']}: {metrics['success']['num_evals']} {settings['benchmark'].upper()} "
        f"instances ({run['instance_source']}{left_out}) of {run['data_kind']} games, in "
        f"{simulator_of(run)}{f'; {lost} lost to the simulator' if lost else ''}"
    )


def lost_episodes(metrics: Mapping[str, Any]) -> int:
    endings = [episode["ended_by"] for episode in metrics["traj_stats"].values()]
    return endings.count("init_failed") + endings.count("simulator_lost")


def simulator_of(provenance: Mapping[str, Any]) -> str:
    if not (thor := provenance.get("thor")):
        return "the twin (not AI2-THOR)"
    if thor["comparable"]:
        return "AI2-THOR (TEACh's build)"
    return f"AI2-THOR (build {thor['build']}, not comparable with published scores)"


def _cells(metrics: Mapping[str, Any]) -> list[str]:
    pairs = (
        (metrics["success"]["success_rate"], metrics["path_length_weighted_success_rate"]),
        (
            metrics["goal_condition_success"]["goal_condition_success_rate"],
            metrics["path_length_weighted_goal_condition_success_rate"],
        ),
    )
    return [
        *(f"{100 * plain:z.1f} [{100 * weighted:z.1f}]" for plain, weighted in pairs),
        *(f"{metrics['questions'][key]:.1f}" for key in ("consulted", "kept", "previewed")),
    ]
