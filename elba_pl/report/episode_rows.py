"""Episodes as the rows of a table, with their goals, plans and interactions in words."""

from typing import Any

from elba_pl.contracts.goals import Condition, Goal
from elba_pl.contracts.records import EpisodeRecord, InteractionRecord
from elba_pl.language.checklist import task_title
from elba_pl.teach.lexicon import preposition, words
from elba_pl.teach.tasks import task_name

_AS_RECORDED = (
    "instance_id", "game_id", "task_type", "room", "success", "completed_goal_conditions",
    "total_goal_conditions", "traj_len", "gt_path_len", "num_api_fails", "ended_by", "cause",
)  # fmt: skip


def episode_row(record: EpisodeRecord) -> dict[str, Any]:
    """Return a record's scores, and as lists of phrases what was wanted, planned and done."""
    first_plan = record.plans[0][1] if record.plans else record.first_plan
    asked = [each.chosen for each in record.consultations if each.chosen]
    return (
        {name: getattr(record, name) for name in _AS_RECORDED}
        | {
            "goal": _goal_phrases(record.goal) if record.goal else [],
            "unmet": [each if isinstance(each, str) else _condition(each) for each in record.unmet],
            "plan": list(first_plan or ()),
            "interactions": [_interaction(each) for each in record.interactions],
            "questions": [each.question.text for each in asked],
        }
        | ({"log": [{"step": step} | fields for step, fields in record.log]} if record.log else {})
    )


def _goal_phrases(goal: Goal) -> list[str]:
    if goal.task:
        return [task_title(task_name(goal.task.task_id), goal.task.params)]
    return [_condition(each) for each in goal.conditions]


def _condition(condition: Condition) -> str:
    kind, state, place, number = condition
    wanted = f"{preposition(place)} {words(place)}" if place else state
    return f"{f'{number} × ' if number > 1 else ''}{words(kind)}: {wanted}"


def _interaction(tried: InteractionRecord) -> str:
    notes = [f"holding {words(tried.held)}"] if tried.held else []
    notes += [] if tried.worked else ["failed"]
    return ", ".join(
        [f"{tried.step}: {words(tried.action)} {words(tried.target or '')}".strip(), *notes]
    )
