"""The record of one episode, a line of `episodes.jsonl`, and what is measured over records.

These are the only definitions: `rollout/metrics.py` sums them during a run, and `report/` after it.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from elba_pl.contracts.agent import Consultation, GivenUp, Trace
from elba_pl.contracts.goals import Condition, Goal
from elba_pl.contracts.questioner import Plan
from elba_pl.teach.progress import Score, length_weight

# `error` is the agent's own Fault. The last three are the machinery's: every simulator failed, in
# the episode or before it began; or some code raised an exception. A `person` can end a chat,
# and `max_turns` is a text agent's limit on commands and questions.
Ending = Literal[
    "stop", "max_api_fails", "max_traj_steps", "max_turns", "person", "error",
    "simulator_lost", "init_failed", "crashed",
]  # fmt: skip
BROKEN: tuple[Ending, ...] = ("simulator_lost", "init_failed", "crashed")
# Why an episode failed. It is `unknown` if no other cause fits.
Cause = Literal[
    "wrong_goal", "not_found", "interaction_failed", "undone", "out_of_steps", "unknown"
]


def never_acted(ended_by: str, traj_len: int) -> bool:
    """Return whether the agent broke down at its first step, which `traj_len` counts."""
    return ended_by == "error" and traj_len == 1


class InteractionRecord(Struct):
    """One interaction that the agent tried."""

    step: int
    action: str
    held: str | None  # the type that was in the hand before it
    target: str | None  # the type that it acted on; if it failed, any class that the move named
    worked: bool


class LogEntry(NamedTuple):
    """What a text agent logged, or a command of its own with the result."""

    step: int
    fields: dict[str, Any]


class Usage(Struct):
    """What an episode asked of the language model. Tokens count those of cached replies too."""

    calls: int = 0
    cached: int = 0  # of those calls
    retries: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    unparsed: list[str] = []  # the replies that did not have the form that was asked for


class EpisodeRecord(Score, kw_only=True):
    """TEACh's record, followed by what ELBA adds."""

    instance_id: str
    game_id: str
    reward: float = 0.0
    predicted_stop: int
    num_api_fails: int
    error: int = 0
    init_success: bool = True
    pred_actions: list[tuple[str, tuple[float, float] | None]]  # points are [y, x], as in TEACh
    ended_by: Ending
    error_message: str | None = None
    attempts: int = 1  # each in a new simulator
    final_conditions_total: int
    final_conditions_open: int
    questions_consulted: int
    questions_kept: int
    answers_previewed: int
    questions_ill_timed: int | None = None  # of those chosen; None in older records
    consultations: list[Consultation]
    task_type: str | None = None  # of the game; None if the episode never began
    room: str | None = None
    confusion_trace: Trace = {}  # empty for an agent that does not ask
    has_goal: bool = True  # False for an instruction typed in a chat, whose scores are all 0
    first_plan: Plan | None = None  # the Planner's, in words; None if the agent used none
    # Older records have none of the rest.
    commander_words: int | None = None  # in the answers to the questions consulted
    questions_not_understood: int = 0  # they are not among those consulted
    cost: int = 0  # of all that the answers revealed
    price: float | None = None  # of one unit of that cost; None if answers were free
    interactions: list[InteractionRecord] = []
    goal: Goal | None = None  # the true one
    unmet: list[Condition | str] = []  # EDH's open conditions, or phrases for a whole task
    pursued: Goal | None = None  # by the agent's account, as are the next two
    plans: list[tuple[int, Plan]] = []  # each with its step; without an account, the first plan
    given_up: list[GivenUp] = []
    cause: Cause | Ending | None = None  # None on success; the ending if it was cut short
    log: list[LogEntry] = []  # of a text agent
    llm: Usage | None = None  # a reader's calls are with the episode that ended next

    @property
    def net_success(self) -> float:
        """Success, less the price of the answers."""
        return self.success - (self.price or 0) * self.cost

    def mark_out_of_turns(self) -> None:
        """Note that the last Stop was not the agent's choice."""
        if self.ended_by == "stop":
            self.ended_by, self.predicted_stop = "max_turns", 0
            self.cause = None if self.success else "max_turns"


class Measure(NamedTuple):
    """A ratio of two sums over episodes.

    Attributes:
        label: Its name in tables and figures.
        terms: What an episode adds to the numerator, and what to the denominator.
        is_rate: Whether it is a fraction, shown in %. Otherwise it is a count per episode.
    """

    label: str
    terms: Callable[[EpisodeRecord], tuple[float, float]]
    is_rate: bool = True

    @property
    def scale(self) -> int:
        return 100 if self.is_rate else 1


# The four rates are TEACh's official forms. The paper's published numbers are these.
MEASURES = {
    "sr": Measure("SR", lambda r: (r.success, r.has_goal)),
    # Eq. 12, with each episode weighted by its reference length.
    "sr_tlw": Measure("SR [TLW]", lambda r: (r.path_len_weighted_success_spl, r.gt_path_len)),
    # Conditions completed, over conditions open at the start.
    "gc": Measure("GC", lambda r: (r.completed_goal_conditions, r.total_goal_conditions)),
    # From each episode's own share of its open conditions.
    "gc_tlw": Measure(
        "GC [TLW]", lambda r: (r.path_len_weighted_goal_condition_spl, r.gt_path_len)
    ),
    "net_success": Measure("Net success", lambda r: (r.net_success, r.has_goal)),
    "cost": Measure("Cost", lambda r: (r.cost, 1), False),
    "not_understood": Measure("Not understood", lambda r: (r.questions_not_understood, 1), False),
    "consulted": Measure("Questions consulted", lambda r: (r.questions_consulted, 1), False),
    "kept": Measure("Pairs kept", lambda r: (r.questions_kept, 1), False),
    "previewed": Measure("Answers previewed", lambda r: (r.answers_previewed, 1), False),
    # Older records did not count them.
    "commander_words": Measure(
        "Commander's words",
        lambda r: (r.commander_words or 0, r.commander_words is not None),
        False,
    ),
    "steps": Measure("Steps", lambda r: (r.traj_len, 1), False),
}
SUCCESS, NET_SUCCESS = MEASURES["sr"], MEASURES["net_success"]


def _share_held(record: EpisodeRecord) -> float:
    """The share of all the goal's conditions that hold at the episode's end."""
    if record.ended_by in BROKEN:
        return 0
    return 1 - record.final_conditions_open / max(1, record.final_conditions_total)


# The rates as the paper's §5.2 words them: plain means over episodes.
PER_EPISODE_MEASURES = {
    "episode_gc": Measure("GC per episode", lambda r: (_share_held(r), 1)),
    "episode_sr_tlw": Measure("SR [TLW] per episode", lambda r: (r.success_spl, 1)),
    "episode_gc_tlw": Measure(
        "GC [TLW] per episode",
        lambda r: (_share_held(r) * length_weight(r.gt_path_len, r.traj_len), 1),
    ),
}
