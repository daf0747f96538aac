"""The goal agent, with somebody else deciding when and what it asks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from elba_pl.contracts.agent import Consultation, Decision, Inquiry
from elba_pl.contracts.ask_context import AskContext, ContextPolicy, Proposal
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.goal_agent.asker import GoalAskingAgent
from elba_pl.goal_agent.asking.chooser import Ranking
from elba_pl.goal_agent.asking.conditions import Option, conditions_in
from elba_pl.language.questions import MISSING, WHAT_NEXT


class _Moment(NamedTuple):
    """A decision is offered again only when one of these has changed."""

    questions: int
    has_work: bool
    long_search: tuple[Option, int] | None  # the latest: its question, and its first step


class SteeredAsker(GoalAskingAgent):
    """Waits wherever a question could matter, and always before an episode's first action.

    For a slot that waits, `act` and `resume` return an empty inquiry, and `steer` its decision.

    Attributes:
        waiting: What each such slot shows whoever decides.
    """

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.waiting: dict[int, AskContext] = {}
        self._moments: dict[int, _Moment] = {}
        self._rankings: dict[int, dict[str, Ranking]] = {}  # of a slot that waits, by kind
        self._chosen: Ranking | None = None

    def steer(self, slot: int, kind: str | None) -> Decision:
        """Ask the best question of a kind. With None, or no question of that kind, act on."""
        del self.waiting[slot]
        self._chosen = self._rankings.pop(slot).get(kind or "")
        return super()._decide(slot, may_ask=True)

    def context(self, slot: int, rankings: Mapping[str, Ranking] | None = None) -> AskContext:
        """Return a slot's present state, with the best candidate of each of these rankings."""
        posterior = self.conversations[slot].listener.understanding.posterior
        episode, (goals, weights) = self.executor.episodes[slot], posterior.belief
        scored = (pair for each in (rankings or {}).values() for pair in zip(*each, strict=True))
        candidates = [Proposal(option.question().text, score) for option, score in scored]
        return AskContext(
            episode.briefing.episode_id,
            episode.follower.memory.steps,
            dict(self._measure(slot)),
            1 - max(posterior.belief.weights),
            None if self._rules.budget is None else self._left(slot),
            slot in self._moments and self._moments[slot].has_work,
            {
                kind: Proposal(each.best.question().text, max(each.scores))
                for kind, each in (rankings or {}).items()
            },
            sorted(candidates, key=lambda each: -each.score),
            episode.briefing.dialogue,
            [each.chosen for each in self.conversations[slot].consultations if each.chosen],
            self._rules.stakes.price,
            lambda: list(zip(map(conditions_in, goals), weights, strict=True)),
            posterior.hidden_state,
        )

    def end(self, slot: int) -> list[Consultation]:
        for by_slot in (self.waiting, self._moments, self._rankings):
            by_slot.pop(slot, None)
        return super().end(slot)

    def _ranking(self, slot: int) -> Ranking | None:
        return self._chosen

    def _decide(self, slot: int, may_ask: bool) -> Decision:
        follower, before = self.executor.episodes[slot].follower, self._moments.get(slot)
        has_work, search = follower.peek() is not None, self._search_question(slot)
        long_search = before.long_search if before else None
        if search and follower.skills.search_steps >= self._rules.wait:
            long_search = search, follower.memory.steps - follower.skills.search_steps
        else:
            search = None
        now = _Moment(len(self.conversations[slot].asked), has_work, long_search)
        self._moments[slot] = now
        is_open = now != before and self._left(slot) > 0
        rankings = self._by_kind(slot, has_work, search) if is_open else {}
        if before and not rankings:
            return super()._decide(slot, may_ask=False)
        self._rankings[slot], self.waiting[slot] = rankings, self.context(slot, rankings)
        return Inquiry((), preview=False)

    def _by_kind(self, slot: int, has_work: bool, search: Option | None) -> dict[str, Ranking]:
        rankings = {search.kind.name: Ranking([search], [1.0])} if search else {}
        if self._may_ask_about_goal(self.conversations[slot]):
            ranking = self._about_goal(slot, not has_work)
            for option, score in zip(ranking.options, ranking.scores, strict=True):
                kind = "what_next" if option.kind in (WHAT_NEXT, MISSING) else option.kind.name
                own = rankings.setdefault(kind, Ranking([], []))
                own.options.append(option)
                own.scores.append(score)
        return rankings


class PolicyAsker(SteeredAsker):
    """An `Agent` that a policy steers, for all the waiting slots at once.

    Args:
        steering: The policy.
        interpret: Says what its own question asks, given the earlier lines, the latest first.
        parts: Those of a `GoalAskingAgent`, whose own timing is not used.
    """

    def __init__(
        self, steering: ContextPolicy, interpret: Callable[[str, list[str]], Option], *parts: Any
    ) -> None:
        super().__init__(*parts)
        self._steering, self._interpret = steering, interpret

    def steer(self, slot: int, kind: str | None) -> Decision:
        """`kind` may also be the text of a question: a candidate's, or the policy's own."""
        if kind and kind.endswith("?"):
            context, rankings = self.waiting[slot], self._rankings[slot]
            options = {o.question().text: o for each in rankings.values() for o in each.options}
            said = [each.text for each in context.dialogue]
            said += [e.text for pair in context.answers for e in (pair.question, pair.answer) if e]
            rankings[kind] = Ranking([options.get(kind) or self._interpret(kind, said[::-1])], [1])
        return super().steer(slot, kind)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        return {**super().act(observations), **self._steer_all()}

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        return {**super().resume(answers), **self._steer_all()}

    def _steer_all(self) -> dict[int, Decision]:
        if not (slots := list(self.waiting)):
            return {}
        kinds = self._steering.choose(list(self.waiting.values()))
        return {slot: self.steer(slot, kind) for slot, kind in zip(slots, kinds, strict=True)}
