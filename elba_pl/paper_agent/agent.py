"""ELBA: the agent that asks.

In the paper's way a confused step takes two inquiries. The first previews the answer to every
candidate, since it ranks pairs; the second puts the chosen question. In ask-first mode questions
are ranked alone, and there is only the second. Then the Actioner tries the pair.
"""

from collections.abc import Mapping, Sequence

from elba_pl.agent.confusion import Confusion, ConfusionMeasure
from elba_pl.agent.timing import AskingPolicy
from elba_pl.contracts.agent import Account, Consultation, Crash, Decision, Inquiry, Trace
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import Answer, Candidate, open_questions, with_answers
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.questions import kind_of
from elba_pl.paper_agent.executor import Executor
from elba_pl.paper_agent.questioner import AskingHistory, Questioner
from elba_pl.storage.blame import PartError

Replies = Mapping[int, Sequence[Answer | None]]


class ELBAAgent:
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
            self._histories[slot] = AskingHistory(self._executor.episodes[slot])

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        """Return an `Inquiry` for each slot that asks at this step, and a move for the others."""
        self._executor.observe(observations)
        confusions = self._confusion.measure(self._executor.belief(observations.keys()))
        asking, crashes = {}, {}
        for slot, confusion in zip(observations, confusions, strict=True):
            history = self._histories[slot]
            history.note(confusion)
            try:
                if self._questioner.may_ask(history) and self._wants_to_ask(history, confusion):
                    asking[slot] = confusion
            except PartError as error:
                crashes[slot] = Crash(str(error))
        moves = self._executor.move([slot for slot in observations if slot not in asking])
        return moves | self._propose(asking) | crashes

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
        """Return the plan that the executor began with, or else the one that was asked about."""
        followed = self._executor.first_plan(slot)
        if followed is None and slot in self._histories:
            return self._histories[slot].plan
        return followed

    def account(self, slot: int) -> Account | None:
        """Return the executor's account of the episode."""
        return self._executor.account(slot)

    def end(self, slot: int) -> list[Consultation]:
        """Free a slot and hand over its consultations."""
        self._previewing.discard(slot)
        history = self._histories.pop(slot, None)
        return history.consultations if history else []

    def _wants_to_ask(self, history: AskingHistory, confusion: Confusion) -> bool:
        is_lost = self._confusion.is_high(confusion) and self._questioner.has_waited(history)
        is_confused = is_lost or self._questioner.doubts_plan(history)
        episode = history.episode
        return self._policy.should_ask(episode.briefing.episode_id, episode.step, is_confused)

    def _propose(self, asking: Mapping[int, Confusion]) -> dict[int, Decision]:
        """Open a consultation in each of these slots, and return its first inquiry."""
        proposals = self._questioner.candidates([self._histories[slot] for slot in asking])
        for (slot, confusion), candidates in zip(asking.items(), proposals, strict=True):
            self._histories[slot].open(confusion, candidates)
        if self._questioner.config.ask_first:
            return self._choose(dict.fromkeys(asking))
        self._previewing |= asking.keys()
        return {
            slot: Inquiry(open_questions(candidates), preview=True)
            for slot, candidates in zip(asking, proposals, strict=True)
        }

    def _choose(
        self, previews: Mapping[int, Sequence[Answer | None] | None]
    ) -> dict[int, Decision]:
        """Score each slot's candidates, draw one, and return the inquiry that puts it.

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
            consultation = history.latest
            consultation.candidates, consultation.scores = candidates, scores
            if candidates:
                drawn = candidates[self._questioner.draw(history, scores)]
                # What the Planner answered consults nobody; any other answer must be asked for.
                consultation.chosen = (
                    drawn if drawn in proposed[slot] else Candidate(drawn.question)
                )
            questions = open_questions([consultation.chosen] if consultation.chosen else [])
            history.consulted += len(questions)
            inquiries[slot] = Inquiry(questions, preview=False)
        return inquiries

    def _listen(self, replies: Replies) -> dict[int, Decision]:
        """Decide which answers to keep, tell the executor what they mean, and move."""
        pairs: dict[int, tuple[str, str]] = {}
        for slot, answers in replies.items():
            consultation = self._histories[slot].latest
            if consultation.chosen is None:
                continue
            question = consultation.chosen.question
            answer = consultation.chosen.answer or answers[0]
            consultation.chosen = Candidate(question, answer)
            if kind_of(question).instructs:
                consultation.kept = bool(answer and answer.text)
            elif answer:
                pairs[slot] = (question.text, answer.text)
        crashes = self._try(pairs) if pairs else {}
        readings = {slot: self._questioner.read(self._histories[slot].latest) for slot in replies}
        self._executor.receive({slot: each for slot, each in readings.items() if each})
        return self._executor.move(replies.keys()) | crashes

    def _try(self, pairs: Mapping[int, tuple[str, str]]) -> dict[int, Crash]:
        """Let the Actioner hear each pair, and keep those that help (Algorithm 1, lines 8-19).

        Returns:
            The slots in which a user's measure or policy raised an exception.
        """
        crashes = {}
        trial = self._executor.try_answers(pairs)
        keeps_all = self._questioner.config.keep == "all"
        for slot, after in zip(pairs, self._confusion.measure(trial.belief), strict=True):
            consultation = self._histories[slot].latest
            consultation.confusion_after = after
            try:
                has_fallen = self._confusion.has_fallen(consultation.confusion_before, after)
                consultation.kept = keeps_all or self._policy.should_keep(has_fallen)
            except PartError as error:
                crashes[slot] = Crash(str(error))
        self._executor.keep(trial, [slot for slot in pairs if self._histories[slot].latest.kept])
        return crashes
