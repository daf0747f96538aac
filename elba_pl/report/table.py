"""Results as Markdown tables, which also read well in a terminal."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from elba_pl.contracts.measures import MEASURES, SUCCESS, Measure
from elba_pl.contracts.records import BROKEN
from elba_pl.report.intervals import Estimate, difference, estimate
from elba_pl.report.privileges import Privileges
from elba_pl.report.results import episodes_of

Metrics = dict[str, Any]  # what `metrics.json` holds

ROUGH = "†"
ROUGH_NOTE = (
    f"{ROUGH} Under 30 games, or under 10 instances that differ: the interval is likely too narrow."
)
_HEADER = (
    "Model",
    "SR [TLW]",
    "SR (95%)",
    "GC [TLW]",
    "GC (95%)",
    "Consulted",
    "Kept",
    "Previewed",
    "Actioner",
    "Truth",
)

_LLM_USE = (
    "Language model of {}: {calls:,} calls ({cached:,} cached, {retries:,} retries), "
    "{prompt_tokens:,} tokens in and {completion_tokens:,} out; {unparsed:,} replies did not parse."
)


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column is set left, the others right."""
    first, *widths = (max(3, *map(len, column)) for column in zip(header, *rows, strict=True))

    def line(cells: Sequence[str]) -> str:
        rest = (cell.rjust(width) for cell, width in zip(cells[1:], widths, strict=True))
        return f"| {' | '.join([cells[0].ljust(first), *rest])} |"

    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    return "\n".join(map(line, [header, rule, *rows]))


def results_table(
    results: Mapping[str, Metrics | list[Metrics]], baselines: Mapping[str, str] | None = None
) -> str:
    """Return a table in the form of the paper's Table 2, with its caption and its key.

    Args:
        results: For each row, its `metrics.json`, or that of each of its seeds.
        baselines: For each row that is to show a gain, the row that it is measured from.
    """
    runs = {name: each if isinstance(each, list) else [each] for name, each in results.items()}
    captions = dict.fromkeys(caption(metrics) for each in runs.values() for metrics in each)
    privileges = Privileges({name: [m["provenance"] for m in each] for name, each in runs.items()})
    header = [*_HEADER]
    rows = [
        [name, *_cells(each), privileges.actioner(name), privileges.letters(name)]
        for name, each in runs.items()
    ]
    legend = [
        "SR is the success rate and GC the share of goal conditions met, in %, with intervals over "
        "games. Brackets weight them by the trajectory's length.",
        "Per episode: questions put to the answerer, pairs kept, answers previewed.",
    ]
    if privileges.has_goal_answerer:
        column, words = header.index("Consulted") + 1, MEASURES["commander_words"]
        header.insert(column, "Words")
        for row, each in zip(rows, runs.values(), strict=True):
            row.insert(column, value_text(estimate(episodes_of(each), words), words))
        legend.append("Words: those of the Commander's answers, per episode.")
    for name, each in runs.items():
        legend += [_LLM_USE.format(name, **m["llm"]) for m in each if "llm" in m]
    if (seeds := max(map(len, runs.values()))) > 1:
        legend.append(f"Means of {seeds} seeds, where the seed matters.")
    if baselines:
        header.insert(3, "Gain (95%)")
        for row, (name, each) in zip(rows, runs.items(), strict=True):
            row.insert(3, _gain(runs[baselines[name]], each) if name in baselines else "")
        legend.append(
            f"Gain: points of SR over {baselines_in_words(baselines)}, with a paired interval."
        )
    if any(ROUGH in cell for row in rows for cell in row[1:]):
        legend.append(ROUGH_NOTE)
    key = "\n".join([*legend, *privileges.key()])
    return "\n\n".join([*captions, markdown_table(header, rows), key])


def baselines_in_words(baselines: Mapping[str, str]) -> str:
    """Name the rows that gains are measured from, each with its own rows if there are several."""
    names = list(dict.fromkeys(baselines.values()))
    if len(names) < 2:
        return f"“{names[0]}”" if names else "the baseline"
    first, *others = names
    exceptions = (
        f"“{name}” for {', '.join(f'“{row}”' for row, own in baselines.items() if own == name)}"
        for name in others
    )
    return f"“{first}” (but {'; '.join(exceptions)})"


def value_text(result: Estimate, measure: Measure, signed: bool = False) -> str:
    if math.isnan(result.value):
        return "n/a"
    return f"{measure.scale * result.value:{'+' * signed}z.1f}"


def interval_text(result: Estimate, measure: Measure, signed: bool = False) -> str:
    if result.interval is None:
        return "" if math.isnan(result.value) else "one game"
    low, high = (f"{measure.scale * end:{'+' * signed}z.1f}" for end in result.interval)
    return f"{low} to {high}{ROUGH * result.is_rough}"


def instances_of(runs: Sequence[Metrics]) -> set[str]:
    """Equal for runs that can be paired: the hashes cover goals and histories too."""
    return {metrics["provenance"]["instances_hash"] for metrics in runs}


def _gain(baseline: list[Metrics], runs: list[Metrics]) -> str:
    if instances_of(baseline) != instances_of(runs):
        return "other instances"
    gain = difference(episodes_of(baseline), episodes_of(runs))
    return f"{value_text(gain, SUCCESS, True)} ({interval_text(gain, SUCCESS, True)})"


def caption(metrics: Metrics) -> str:
    run = metrics["provenance"]
    if "typed_instruction" in run:
        room = f"a room of the {run['data_kind']} games, in {simulator_of(run)}"
        return f"A typed instruction, which has no goal to check and so no rates; {room}"
    settings = run["settings"]
    if settings.get("answerer") == "person":
        games = f"{settings['split']} of {run['data_kind']} games"
        return f"Conversations with a person, one a row, on {games}, in {simulator_of(run)}"
    lost = lost_episodes(metrics)
    left_out = f", {len(run['left_out'])} left out" if run["left_out"] else ""
    name = settings["benchmark"]
    benchmark = "live (our own benchmark, not TEACh's)" if name == "live" else name.upper()
    return (
        f"{settings['split']}: {len(metrics['traj_stats'])} {benchmark} "
        f"instances ({run['instance_source']}{left_out}) of {run['data_kind']} games, in "
        f"{simulator_of(run)}{f'; {lost} lost to the simulator or a crash' if lost else ''}"
    )


def lost_episodes(metrics: Mapping[str, Any]) -> int:
    """Those that the machinery broke, and not the agent."""
    return sum(episode["ended_by"] in BROKEN for episode in metrics["traj_stats"].values())


def simulator_of(provenance: Mapping[str, Any]) -> str:
    if not (thor := provenance.get("thor")):
        return "the twin (not AI2-THOR)"
    if thor["comparable"]:
        return "AI2-THOR (TEACh's build)"
    return f"AI2-THOR (build {thor['build']}, not comparable with published scores)"


def _cells(runs: list[Metrics]) -> list[str]:
    episodes = episodes_of(runs)
    found = {name: estimate(episodes, measure) for name, measure in MEASURES.items()}
    text = {name: value_text(found[name], measure) for name, measure in MEASURES.items()}
    cells = []
    for rate in ("sr", "gc"):
        cells += [f"{text[rate]} [{text[f'{rate}_tlw']}]", interval_text(found[rate], SUCCESS)]
    return [*cells, text["consulted"], text["kept"], text["previewed"]]
