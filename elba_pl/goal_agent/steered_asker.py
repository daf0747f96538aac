"""The goal agent, with somebody else deciding when and what it asks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from elba_pl.agent.outside import OutsideContextPolicy
from elba_pl.contracts.agent import Decision, Inquiry
from elba_pl.contracts.ask_context import AskContext, Proposal
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.goal_agent.asker import Conversation, GoalAskingAgent
from elba_pl.goal_agent.asking.chooser import Ranking
from elba_pl.goal_agent.asking.conditions import Option, conditions_in
from elba_pl.language.questions import MISSING, WHAT_NEXT


class _Moment(NamedTuple):
    """A decision is offered again only when one of these has changed."""

    questions: int
    has_work: bool
    long_search: tuple[Option, int] | None  # the latest: its question, and its first step


class SteeredConversation(Conversation):
    """Waits wherever a question could matter, and always before its first action.

    Attributes:
        waiting: What it shows whoever decides. Meanwhile its decision is an empty inquiry.
        rankings: The candidates that it then has, by kind.
    """

    waiting: AskContext | None = None
    rankings: Mapping[str, Ranking] = {}
    _moment: _Moment | None = None

    def decide(self, may_ask: bool = True) -> Decision:
        skills, before = self.follower.skills, self._moment
        has_work, search = self.follower.peek() is not None, self._search_question()
        long_search = before.long_search if before else None
        if search and skills.search_steps >= self._wait:
            long_search = search, self._step - skills.search_steps
        else:
            search = None
        self._moment = _Moment(len(self.asked), has_work, long_search)
        is_open = self._moment != before and self._left > 0
        self.rankings = self._by_kind(has_work, search) if is_open else {}
        if before and not self.rankings:
            return self.steer(None)
        self.waiting = self.context()
        return Inquiry((), preview=False)

    def steer(self, ranking: Ranking | None) -> Decision:
        """Stop waiting, and ask the best of these questions. With None, or no budget, act on."""
        self.waiting, self.rankings = None, {}
        return self._ask(ranking) if ranking and self._left else super().decide(may_ask=False)

    def context(self) -> AskContext:
        """Return its present state."""
        goals, weights = self._posterior.belief
        scored = (pair for each in self.rankings.values() for pair in zip(*each, strict=True))
        candidates = [Proposal(option.question().text, score) for option, score in scored]
        return AskContext(
            self.briefing.episode_id,
            self._step,
            dict(self._confusion()),
            1 - max(weights),
            None if self._config.budget is None else self._left,
            bool(self._moment and self._moment.has_work),
            {
                kind: Proposal(each.best.question().text, max(each.scores))
                for kind, each in self.rankings.items()
            },
            sorted(candidates, key=lambda each: -each.score),
            self.briefing.dialogue,
            self._questions.pairs,
            self._stakes.price,
            lambda: list(zip(map(conditions_in, goals), weights, strict=True)),
            self._posterior.hidden_state,
        )

    def _by_kind(self, has_work: bool, search: Option | None) -> dict[str, Ranking]:
        rankings = {search.kind.name: Ranking([search], [1.0])} if search else {}
        if self._may_ask_about_goal():
            for option, score in zip(*self._about_goal(not has_work), strict=True):
                kind = "what_next" if option.kind in (WHAT_NEXT, MISSING) else option.kind.name
                own = rankings.setdefault(kind, Ranking([], []))
                own.options.append(option)
                own.scores.append(score)
        return rankings


class SteeredAsker(GoalAskingAgent[SteeredConversation]):
    """For a slot that waits, `act` and `resume` return an empty inquiry, and `steer` a decision."""

    @property
    def waiting(self) -> dict[int, AskContext]:
        return {slot: each.waiting for slot, each in self.episodes.items() if each.waiting}

    def context(self, slot: int) -> AskContext:
        return self.episodes[slot].context()

    def steer(self, slot: int, kind: str | None) -> Decision:
        """Ask the best question of a kind. With None, or no question of that kind, act on."""
        return self.episodes[slot].steer(self.episodes[slot].rankings.get(kind or ""))


class PolicyAsker(SteeredAsker):
    """An `Agent` that a policy steers, for all the waiting slots at once.

    Args:
        steering: The policy.
        interpret: Says what its own question asks, given the earlier lines, the latest first.
        parts: Those of a `GoalExecutor`.
    """

    def __init__(
        self,
        steering: OutsideContextPolicy,
        interpret: Callable[[str, list[str]], Option],
        *parts: Any,
    ) -> None:
        super().__init__(*parts)
        self._steering, self._interpret = steering, interpret

    def steer(self, slot: int, kind: str | None) -> Decision:
        """`kind` may also be the text of a question: a candidate's, or the policy's own."""
        if not (kind and kind.endswith("?")):
            return super().steer(slot, kind)
        episode, context = self.episodes[slot], self.waiting[slot]
        options = {o.question().text: o for each in episode.rankings.values() for o in each.options}
        said = [each.text for each in context.dialogue]
        said += [e.text for pair in context.answers for e in (pair.question, pair.answer) if e]
        return episode.steer(Ranking([options.get(kind) or self._interpret(kind, said[::-1])], [1]))

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        return {**super().act(observations), **self._steer_all()}

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        return {**super().resume(answers), **self._steer_all()}

    def _steer_all(self) -> dict[int, Decision]:
        waiting = self.waiting
        kinds = self._steering.choose(list(waiting.values())) if waiting else []
        return {slot: self.steer(slot, kind) for slot, kind in zip(waiting, kinds, strict=True)}
