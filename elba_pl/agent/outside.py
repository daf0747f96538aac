"""A user's parts inside an agent: its confusion, timing, Evaluator, Planner and Generator."""

from collections.abc import Sequence
from typing import Annotated, Protocol

from msgspec import Meta
from torch import Tensor

from elba_pl.agent.confusion import Confusion, ConfusionMeasure
from elba_pl.agent.part import Part
from elba_pl.agent.timing import AskingPolicy
from elba_pl.contracts.ask_context import ASK_ACTIONS, AskContext, ContextPolicy, Proposal
from elba_pl.contracts.questioner import Plan, Planner, QuestionGenerator, TypedPlan, TypedPlanner
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import read_plan
from elba_pl.learning.belief import Belief
from elba_pl.storage.plugins import PluginSpec

PLAN_IN_WORDS = "a tuple of sub-goals, such as ('pickup mug', 'place mug in sink')"
_Share = Annotated[float, Meta(ge=0, le=1)]


class OutsideConfusion:
    """A user's `ConfusionMeasure`."""

    def __init__(self, spec: PluginSpec) -> None:
        self._part = Part("--confusion", spec, ConfusionMeasure)

    def measure(self, belief: Belief) -> list[Confusion]:
        given, each = self._part.call("measure", belief), "a dict from names to finite numbers"
        kind = dict[str, float | bool]
        rows = self._part.checked_rows("measure", given, len(belief.hidden), kind, each)
        return [{name: float(value) for name, value in row.items()} for row in rows]

    def is_high(self, confusion: Confusion) -> bool:
        return bool(self._part.call("is_high", dict(confusion)))  # a copy, as ours is recorded

    def has_fallen(self, before: Confusion, after: Confusion) -> bool:
        return bool(self._part.call("has_fallen", dict(before), dict(after)))


class OutsidePolicy:
    """A user's `AskingPolicy`."""

    def __init__(self, spec: PluginSpec) -> None:
        self._part = Part("--policy", spec, AskingPolicy)

    def should_ask(self, episode_id: str, step: int, is_confused: bool) -> bool:
        return bool(self._part.call("should_ask", episode_id, step, is_confused))

    def should_keep(self, confusion_fell: bool) -> bool:
        return bool(self._part.call("should_keep", confusion_fell))


class OutsideContextPolicy:
    """A user's `ContextPolicy`."""

    def __init__(self, spec: PluginSpec) -> None:
        self._part = Part("--policy", spec, ContextPolicy)

    def choose(self, contexts: Sequence[AskContext]) -> list[str | None]:
        given = self._part.call("choose", contexts)
        each = f"a candidate, a question that ends with ?, or one of {ASK_ACTIONS}"
        rows = self._part.checked_rows("choose", given, len(contexts), Proposal | str | None, each)
        kinds = [row.text if isinstance(row, Proposal) else row for row in rows]
        if unknown := [k for k in kinds if k not in ASK_ACTIONS and not str(k).endswith("?")]:
            raise self._part.refusal("choose", unknown[0], each)
        return kinds


class QuestionEvaluator(Protocol):
    def scores(self, hidden: Tensor, rivals: Sequence[Sequence[Candidate]]) -> list[list[float]]:
        """Score each episode's candidates. The goal agent asks only one that scores above 0.

        Args:
            hidden: (episodes, width): the Actioner's hidden state, or that of the belief's network.
            rivals: The candidates of each episode. Only previewed ones have an answer.
        """
        ...


class OutsideEvaluator:
    """A user's `QuestionEvaluator`."""

    def __init__(self, spec: PluginSpec) -> None:
        self._part = Part("--evaluator", spec, QuestionEvaluator)

    def scores(self, hidden: Tensor, rivals: Sequence[Sequence[Candidate]]) -> list[list[float]]:
        given = self._part.call("scores", hidden.clone(), [list(each) for each in rivals])
        each = "a list with a finite number for each candidate"
        rows = self._part.checked_rows("scores", given, len(rivals), list[float], each)
        if [*map(len, rows)] != [*map(len, rivals)]:
            raise self._part.refusal("scores", given, each)
        return rows


class OutsidePlanner(TypedPlanner):
    """A user's `Planner`, which need not have `doubt`."""

    def __init__(self, spec: PluginSpec) -> None:
        self._part = Part("--planner", spec, Planner)

    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        plans = self._part.call("plan", briefings)
        checked = self._part.checked_rows("plan", plans, len(briefings), Plan, PLAN_IN_WORDS)
        return list(map(read_plan, checked))

    def doubt(self, briefing: Briefing) -> float:
        doubt = self._part.call("doubt", briefing) if self._part.attribute("doubt") else 1.0
        return float(self._part.checked("doubt", doubt, _Share | bool, "a number from 0 to 1"))


class OutsideGenerator:
    """A user's `QuestionGenerator`."""

    def __init__(self, spec: PluginSpec) -> None:
        self._part = Part("--generator", spec, QuestionGenerator)

    def generate(self, requests: Sequence[tuple[Briefing, str]]) -> list[str]:
        questions = self._part.call("generate", requests)
        return self._part.checked_rows("generate", questions, len(requests), str, "a string")
