"""Episodes as the rows of a table: their goals, plans, interactions and endings in words."""

from typing import Any, NamedTuple

from elba_pl.contracts.goals import Goal
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.records import EpisodeRecord, InteractionRecord
from elba_pl.language.checklist import task_title
from elba_pl.language.goal_questions import instruction
from elba_pl.teach.lexicon import words
from elba_pl.teach.tasks import task_name


class Wording(NamedTuple):
    label: str  # in a table
    sentence: str = ""  # in the viewer, filled in from the run's settings


ENDINGS = {
    "stop": Wording("Chose Stop", "The agent chose Stop."),
    "max_api_fails": Wording(
        "Too many failed actions", "It reached the limit of {max_api_fails} failed actions."
    ),
    "max_traj_steps": Wording("Out of steps", "It reached the limit of {max_traj_steps} steps."),
    "max_turns": Wording("Out of turns", "It ran out of turns."),
    "person": Wording("Ended by the person", "The person ended the conversation."),
    "error": Wording("Agent's fault", "The agent broke down."),
    "simulator_lost": Wording("Simulator lost", "The simulator was lost."),
    "init_failed": Wording("Never began", "The simulator could not set the room up."),
    "crashed": Wording("Crashed", "The program raised an exception."),
}
CAUSES = {  # those without a sentence add nothing to the ending's
    "wrong_goal": Wording("Wrong goal", "what it set out to do would not have met the goal"),
    "not_found": Wording("Not found", "it did not find an object"),
    "interaction_failed": Wording("An interaction failed", "an interaction failed"),
    "undone": Wording("Undone", "it undid what had been met"),
    "out_of_steps": Wording("Out of steps"),
    "unknown": Wording("Unknown"),
}
_AS_RECORDED = (
    "instance_id", "game_id", "task_type", "room", "success", "completed_goal_conditions",
    "total_goal_conditions", "traj_len", "gt_path_len", "num_api_fails", "ended_by", "cause",
    "cost", "net_success",
)  # fmt: skip


def episode_row(record: EpisodeRecord) -> dict[str, Any]:
    """Return a record's scores, and as lists of phrases what was wanted, planned and done."""
    asked = [each.chosen for each in record.consultations if each.chosen]
    return (
        {name: getattr(record, name) for name in _AS_RECORDED}
        | {
            "goal": _goal_phrases(record.goal) if record.goal else [],
            "pursued": _goal_phrases(record.pursued) if record.pursued else [],
            "unmet": [
                each if isinstance(each, str) else instruction(each) for each in record.unmet
            ],
            "plan": list(_first_plan(record)),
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
    return f"Its first plan: {'; '.join(plan)}." if (plan := _first_plan(record)) else ""


def _first_plan(record: EpisodeRecord) -> Plan:
    return record.plans[0][1] if record.plans else record.first_plan or ()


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
