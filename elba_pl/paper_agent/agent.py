"""ELBA: the agent that asks, with Algorithm 1 as its loop.

A confused step takes two inquiries. The first previews the answer to every candidate, since pairs
are ranked; the second puts the chosen question. In ask-first mode questions are ranked alone, and
there is only the second. Then the Actioner tries the pair.

An answer that is for the Planner changes the plan, and the step begins again.
"""

from collections.abc import Collection, Mapping, Sequence

from elba_pl.agent.confusion import Confusion, ConfusionMeasure
from elba_pl.agent.timing import AskingPolicy
from elba_pl.contracts.agent import (
    Account,
    Consultation,
    Crash,
    Decision,
    Inquiry,
    RolloutAgent,
    Trace,
)
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Answer, Candidate, open_questions, with_answers
from elba_pl.contracts.timeline import Briefing
from elba_pl.paper_agent.executor import Executor
from elba_pl.paper_agent.questioner import AskingHistory, Questioner
from elba_pl.rollout.questions import QuestionLog
from elba_pl.storage.errors import PartError

Replies = Mapping[int, Sequence[Answer | None]]


class ELBAAgent(RolloutAgent):
    """An `Agent` that asks questions between its executor's observing and moving.

    Args:
        executor: Observes and moves.
        confusion: Measures how confused the executor's Actioner is.
        policy: Decides when to ask, and whether to keep an answer.
        questioner: Decides what to ask.
    """

    def __init__(
        self,
        executor: Executor,
        confusion: ConfusionMeasure,
        policy: AskingPolicy,
        questioner: Questioner,
    ) -> None:
        self._executor = executor
        self._confusion = confusion
        self._policy = policy
        self._questioner = questioner
        self._histories: dict[int, AskingHistory] = {}
        self._previewing: set[int] = set()

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        """Start an episode in each of these slots."""
        self._executor.begin(briefings)
        for slot in briefings:
            questions = QuestionLog(self._questioner.config.budget)
            self._histories[slot] = AskingHistory(self._executor.episodes[slot], questions)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        """Return an `Inquiry` for each slot that asks at this step, and a move for the others."""
        self._executor.observe(observations)
        belief = self._executor.belief(observations.keys())
        moves = self._executor.intentions(observations.keys(), belief)
        confusions = self._confusion.measure(belief)
        for slot, confusion, move in zip(observations, confusions, moves, strict=True):
            self._histories[slot].note(confusion, move)
        return self._consider(observations.keys())

    def resume(self, answers: Replies) -> Mapping[int, Decision]:
        """Go on after an `Inquiry`: from previews to a question, or from its answer to a move."""
        previews = {slot: each for slot, each in answers.items() if slot in self._previewing}
        replies = {slot: each for slot, each in answers.items() if slot not in previews}
        self._previewing -= previews.keys()
        return self._choose(previews) | self._listen(replies)

    def trace(self, slot: int) -> Trace:
        """Return the episode's confusion before each action."""
        return self._histories[slot].trace if slot in self._histories else {}

    def first_plan(self, slot: int) -> Plan | None:
        return self._executor.first_plan(slot)

    def account(self, slot: int) -> Account | None:
        return self._executor.account(slot)

    def end(self, slot: int) -> list[Consultation]:
        """Free a slot and hand over its consultations."""
        self._executor.end(slot)
        self._previewing.discard(slot)
        history = self._histories.pop(slot, None)
        return history.consultations if history else []

    def _consider(self, slots: Collection[int]) -> dict[int, Decision]:
        """Ask what to do, ask for the Actioner's sake (line 4), or move."""
        asking: list[int] = []
        decisions: dict[int, Decision] = {}
        for slot in slots:
            history = self._histories[slot]
            try:
                question = self._questioner.about_goal(history)
                if question and self._is_time(history, is_confused=True):
                    history.open([Candidate(question)]).scores = [1.0]
                    decisions[slot] = history.put(Candidate(question))
                elif self._wants_to_ask(history):
                    asking.append(slot)
            except PartError as error:
                decisions[slot] = Crash(str(error))
        decisions |= self._propose(asking)
        return decisions | self._executor.move([slot for slot in slots if slot not in decisions])

    def _wants_to_ask(self, history: AskingHistory) -> bool:
        questioner = self._questioner
        if questioner.checks_move(history) and not questioner.config.policy:
            return True
        if not questioner.may_ask(history):
            return False
        if questioner.config.ask == "subgoal":
            return self._is_time(history, history.is_new_subgoal)
        is_lost = questioner.has_waited(history) and self._confusion.is_high(history.confusion)
        return self._is_time(history, is_lost or questioner.checks_move(history))

    def _is_time(self, history: AskingHistory, is_confused: bool) -> bool:
        episode = history.episode
        return self._policy.should_ask(episode.briefing.episode_id, episode.step, is_confused)

    def _propose(self, slots: Sequence[int]) -> dict[int, Decision]:
        """Open a consultation in each of these slots that has candidates, and inquire."""
        proposals = self._questioner.candidates([self._histories[slot] for slot in slots])
        opened = {slot: each for slot, each in zip(slots, proposals, strict=True) if each}
        for slot, candidates in opened.items():
            self._histories[slot].open(candidates)
        if self._questioner.config.ask_first:
            return self._choose(dict.fromkeys(opened))
        self._previewing |= opened.keys()
        return {slot: Inquiry(open_questions(each), preview=True) for slot, each in opened.items()}

    def _choose(
        self, previews: Mapping[int, Sequence[Answer | None] | None]
    ) -> dict[int, Decision]:
        """Score each slot's candidates, draw one, and return the inquiry that puts it (line 6).

        Args:
            previews: For each slot, the answers to its open candidates; None in ask-first mode.
        """
        if not previews:
            return {}
        proposed = {slot: self._histories[slot].latest.candidates for slot in previews}
        rivals = [
            proposed[slot] if answers is None else with_answers(proposed[slot], answers)
            for slot, answers in previews.items()
        ]
        all_scores = self._questioner.scores(self._executor.belief(previews.keys()).hidden, rivals)
        inquiries: dict[int, Decision] = {}
        for slot, candidates, scores in zip(previews, rivals, all_scores, strict=True):
            history = self._histories[slot]
            history.latest.candidates, history.latest.scores = candidates, scores
            # A preview only ranks. To learn that the room lacks something, it must ask.
            answered = {each.question for each in candidates}
            unanswered = (each for each in proposed[slot] if each.question not in answered)
            chosen = next(filter(self._questioner.shows_absence, unanswered), None)
            if candidates and not chosen:
                drawn = candidates[self._questioner.draw(history, scores)]
                # What the Planner answered consults nobody; any other answer must be asked for.
                chosen = drawn if drawn in proposed[slot] else Candidate(drawn.question)
            inquiries[slot] = history.put(chosen)
        return inquiries

    def _listen(self, replies: Replies) -> dict[int, Decision]:
        """Give each answer to the Planner or to the Actioner, and go on."""
        pairs: dict[int, Candidate] = {}
        replanning = []
        for slot, answers in replies.items():
            history = self._histories[slot]
            if (chosen := history.latest.chosen) is None:
                continue
            pair = history.latest.chosen = Candidate(chosen.question, chosen.answer or answers[0])
            if not chosen.answer:
                history.questions.note(history.episode.step, pair)
            if self._questioner.changes_plan(history, pair):
                replanning.append(slot)
            elif self._questioner.is_worth_trying(pair):
                pairs[slot] = pair
        self._executor.replan(replanning)
        crashes = self._try(pairs) if pairs else {}
        moves = self._executor.move([slot for slot in replies if slot not in replanning])
        return moves | crashes | self._consider(replanning)

    def _try(self, pairs: Mapping[int, Candidate]) -> dict[int, Crash]:
        """Let the Actioner hear each pair, and keep those that help (lines 8 to 19).

        Returns:
            The slots in which a user's measure or policy raised an exception.
        """
        crashes, kept = {}, {}
        trial = self._executor.try_answers(pairs)
        for slot, after in zip(pairs, self._confusion.measure(trial.belief), strict=True):
            history = self._histories[slot]
            history.latest.confusion_after = after
            try:
                history.latest.kept = self._keeps(history, after)
            except PartError as error:
                crashes[slot] = Crash(str(error))
            if history.latest.kept:
                kept[slot] = pairs[slot]
        self._executor.keep(trial, kept)
        return crashes

    def _keeps(self, history: AskingHistory, after: Confusion) -> bool:
        """An answer that holds a sure mistake back raises the confusion, and must be kept."""
        has_fallen = self._confusion.has_fallen(history.confusion, after)
        is_needed = self._questioner.checks_move(history)
        keeps_all = self._questioner.config.keep == "all"
        return keeps_all or self._policy.should_keep(has_fallen or is_needed)
