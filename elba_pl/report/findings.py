"""What an experiment found, in sentences."""

import math
from collections import Counter, defaultdict

from elba_pl.report.results import Results
from elba_pl.report.sheet import Number

_VERDICTS = {
    1: "For {rows}, success is clearly higher than for {baseline}.",
    -1: "For {rows}, success is clearly lower than for {baseline}.",
    0: "For {rows}, the difference from {baseline} could be noise.",
}


def findings(view: Results) -> list[str]:
    """Return a sentence for each baseline and verdict, clear gains first; else each row's rate."""
    if all(run.is_chat for run in view.all_runs):
        judged = [each for row in view.runs for each in view.episodes[row] if each.has_goal]
        counts = f"Conversations: {len(view.runs)}. With a goal to check: {len(judged)}"
        return [f"{counts}, of which {sum(each.success for each in judged)} met it."]
    groups: dict[tuple[int, str], list[str]] = defaultdict(list)
    for row in view.runs:
        if isinstance(change := view.gain(row), Number) and _has_value(change):
            verdict = int(math.copysign(change.estimate.is_clear, change.estimate.value))
            facts = f"{change.value} points; {_won_and_lost(view, row)}"
            if change.is_across_agents:
                agents = map(view.privileges.agent, (row, view.index.baselines[row]))
                facts += f"; a gain across agents, {' over '.join(agents)}"
            groups[verdict, view.index.baselines[row]].append(_described(view, row, facts))
    if not groups:
        rated = [row for row in view.runs if _has_value(view.level(row))]
        rows = ", ".join(_described(view, row) for row in rated)
        return [f"Success, with no paired rows to give a gain: {rows}."] if rated else []
    return [
        sentence.format(baseline=_described(view, baseline), rows=" and ".join(members))
        for verdict, sentence in _VERDICTS.items()
        for (own, baseline), members in groups.items()
        if own == verdict
    ]


def _has_value(number: Number) -> bool:
    return not math.isnan(number.estimate.value)


def _described(view: Results, row: str, *facts: str) -> str:
    ceiling = ["a ceiling, not a result of asking well"] * view.privileges.is_ceiling(row)
    return f"“{row}” ({'; '.join([f'{view.level(row).value}%', *facts, *ceiling])})"


def _won_and_lost(view: Results, row: str) -> str:
    own, other = (_success_by_instance(view, name) for name in (row, view.index.baselines[row]))
    won, lost = (sum(a[key] > b[key] for key in own) for a, b in ((own, other), (other, own)))
    return f"{won} won, {lost} lost"


def _success_by_instance(view: Results, row: str) -> dict[str, float]:
    seeds = Counter(record.instance_id for record in view.episodes[row])
    wins = Counter(record.instance_id for record in view.episodes[row] if record.success)
    return {instance: wins[instance] / count for instance, count in seeds.items()}
