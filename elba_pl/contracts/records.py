"""The record of one episode: a line of `episodes.jsonl`."""

from typing import Any, Literal, NamedTuple

from msgspec import Struct

from elba_pl.contracts.agent import Consultation, GivenUp, Trace
from elba_pl.contracts.goals import Condition, Goal
from elba_pl.contracts.questioner import Plan
from elba_pl.teach.scores import Score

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
    interactions: list[InteractionRecord] = []
    goal: Goal | None = None  # the true one
    unmet: list[Condition | str] = []  # EDH's open conditions, or phrases for a whole task
    pursued: Goal | None = None  # by the agent's account, as are the next two
    plans: list[tuple[int, Plan]] = []  # each with its step; without an account, the first plan
    given_up: list[GivenUp] = []
    cause: Cause | Ending | None = None  # None on success; the ending if it was cut short
    log: list[LogEntry] = []  # of a text agent
    llm: Usage | None = None  # a reader's calls are with the episode that ended next

    def mark_out_of_turns(self) -> None:
        """Note that the last Stop was not the agent's choice."""
        if self.ended_by == "stop":
            self.ended_by, self.predicted_stop = "max_turns", 0
            self.cause = None if self.success else "max_turns"
