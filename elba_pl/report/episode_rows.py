"""Episodes as the rows of a table, with their goals, plans and interactions in words."""

from typing import Any

from elba_pl.contracts.goals import Goal
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.records import EpisodeRecord, InteractionRecord
from elba_pl.language.checklist import task_title
from elba_pl.language.goal_questions import instruction
from elba_pl.teach.lexicon import words
from elba_pl.teach.tasks import task_name

_AS_RECORDED = (
    "instance_id", "game_id", "task_type", "room", "success", "completed_goal_conditions",
    "total_goal_conditions", "traj_len", "gt_path_len", "num_api_fails", "ended_by", "cause",
    "cost", "net_success",
)  # fmt: skip


def episode_row(record: EpisodeRecord) -> dict[str, Any]:
    """Return a record's scores, and as lists of phrases what was wanted, planned and done."""
    first_plan = record.plans[0][1] if record.plans else record.first_plan
    asked = [each.chosen for each in record.consultations if each.chosen]
    return (
        {name: getattr(record, name) for name in _AS_RECORDED}
        | {
            "goal": _goal_phrases(record.goal) if record.goal else [],
            "pursued": _goal_phrases(record.pursued) if record.pursued else [],
            "unmet": [
                each if isinstance(each, str) else instruction(each) for each in record.unmet
            ],
            "plan": list(first_plan or ()),
            "interactions": [_interaction(each) for each in record.interactions],
            "questions": [each.question.text for each in asked if not is_own(each)],
        }
        | ({"log": [{"step": step} | fields for step, fields in record.log]} if record.log else {})
    )


def is_own(pair: Candidate) -> bool:
    """Return whether the agent's own Planner answered, so that nobody was asked."""
    return pair.answer is not None and pair.answer.source == "planner"


def intent_text(record: EpisodeRecord) -> str:
    """Return a sentence on what the agent set out to do; nothing if it gave no account."""
    if record.pursued:
        return f"The goal that it pursued: {'; '.join(_goal_phrases(record.pursued)) or 'nothing'}."
    plan = record.plans[0][1] if record.plans else record.first_plan
    return f"Its first plan: {'; '.join(plan)}." if plan else ""


def _goal_phrases(goal: Goal) -> list[str]:
    tasks = [task_title(task_name(goal.task.task_id), goal.task.params)] if goal.task else []
    conditions = [*goal.conditions, *(c for each in goal.targets for c in each.conditions())]
    return tasks + [instruction(each) for each in conditions if each.number]


def _interaction(tried: InteractionRecord) -> str:
    notes = [f"holding {words(tried.held)}"] if tried.held else []
    notes += [] if tried.worked else ["failed"]
    return ", ".join(
        [f"{tried.step}: {words(tried.action)} {words(tried.target or '')}".strip(), *notes]
    )
