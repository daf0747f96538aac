"""ELBA: the agent that asks.

In the paper's way a confused step takes two inquiries. The first previews the answer to every
candidate, since it ranks pairs; the second puts the chosen question. In ask-first mode questions
are ranked alone, and there is only the second. Then the Actioner tries the pair.
"""

from collections.abc import Mapping, Sequence

from elba_pl.agent.asking.questioner import Conversation, Questioner
from elba_pl.agent.confusion import Confusion, ConfusionMeasure
from elba_pl.agent.executors.et import ActionerAgent
from elba_pl.agent.executors.stream import FollowerAgent
from elba_pl.agent.timing import AskingPolicy
from elba_pl.contracts.agent import Consultation, Decision, Inquiry, Trace
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.questions import (
    PLAN_QUESTION,
    Answer,
    Candidate,
    Question,
    open_questions,
    with_answers,
)
from elba_pl.contracts.timeline import Briefing

Replies = Mapping[int, Sequence[Answer | None]]


class ELBAAgent:
    def __init__(
        self,
        body: ActionerAgent | FollowerAgent,
        confusion: ConfusionMeasure,
        policy: AskingPolicy,
        questioner: Questioner,
    ) -> None:
        self._body = body
        self._confusion = confusion
        self._policy = policy
        self._questioner = questioner
        self._talks: dict[int, Conversation] = {}
        self._previewing: set[int] = set()

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        self._body.begin(briefings)
        self._talks |= {slot: Conversation(self._body.episodes[slot]) for slot in briefings}

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        self._body.observe(observations)
        readings = self._confusion.measure(self._body.belief(observations.keys()))
        asking = {}
        for slot, reading in zip(observations, readings, strict=True):
            talk = self._talks[slot]
            talk.note(reading)
            if self._questioner.may_ask(talk) and self._wants_to_ask(talk, reading):
                asking[slot] = reading
        decisions = self._body.move([slot for slot in observations if slot not in asking])
        proposals = self._questioner.candidates([self._talks[slot] for slot in asking])
        for (slot, reading), candidates in zip(asking.items(), proposals, strict=True):
            self._talks[slot].open(
                Consultation(self._body.episodes[slot].step, reading, candidates)
            )
        if self._questioner.manners.ask_first:
            return decisions | self._choose(dict.fromkeys(asking))
        self._previewing |= asking.keys()
        return decisions | {
            slot: Inquiry(open_questions(self._talks[slot].log[-1].candidates), preview=True)
            for slot in asking
        }

    def resume(self, answers: Replies) -> Mapping[int, Decision]:
        previews = {slot: each for slot, each in answers.items() if slot in self._previewing}
        replies = {slot: each for slot, each in answers.items() if slot not in previews}
        self._previewing -= previews.keys()
        return self._choose(previews) | self._listen(replies)

    def trace(self, slot: int) -> Trace:
        return talk.trace if (talk := self._talks.get(slot)) else {}

    def first_plan(self, slot: int) -> Plan | None:
        followed = self._body.first_plan(slot)
        return talk.plan if followed is None and (talk := self._talks.get(slot)) else followed

    def end(self, slot: int) -> list[Consultation]:
        self._previewing.discard(slot)
        return talk.log if (talk := self._talks.pop(slot, None)) else []

    def _wants_to_ask(self, talk: Conversation, reading: Confusion) -> bool:
        is_lost = self._confusion.is_high(reading) and self._questioner.has_waited(talk)
        is_confused = is_lost or self._questioner.doubts_plan(talk)
        episode = talk.episode
        return self._policy.should_ask(episode.briefing.episode_id, episode.step, is_confused)

    def _choose(
        self, previews: Mapping[int, Sequence[Answer | None] | None]
    ) -> dict[int, Decision]:
        """A slot's previews are None in ask-first mode."""
        if not previews:
            return {}
        proposed = {slot: self._talks[slot].log[-1].candidates for slot in previews}
        rivals = [
            proposed[slot] if answers is None else with_answers(proposed[slot], answers)
            for slot, answers in previews.items()
        ]
        all_scores = self._questioner.scores(self._body.belief(previews.keys()).hidden, rivals)
        inquiries: dict[int, Decision] = {}
        for slot, candidates, scores in zip(previews, rivals, all_scores, strict=True):
            consultation = self._talks[slot].log[-1]
            consultation.candidates, consultation.scores = candidates, scores
            if candidates:
                drawn = candidates[self._questioner.draw(self._talks[slot], scores)]
                # What the Planner answered consults nobody; any other answer must be asked for.
                consultation.chosen = (
                    drawn if drawn in proposed[slot] else Candidate(drawn.question)
                )
            questions = open_questions([consultation.chosen] if consultation.chosen else [])
            self._talks[slot].consulted += len(questions)
            inquiries[slot] = Inquiry(questions, preview=False)
        return inquiries

    def _listen(self, replies: Replies) -> dict[int, Decision]:
        heard: dict[int, tuple[Question, str]] = {}
        instructions: dict[int, str] = {}
        missing: dict[int, str] = {}
        for slot, answers in replies.items():
            consultation = self._talks[slot].log[-1]
            if (chosen := consultation.chosen) is None:
                continue
            question, answer = chosen.question, chosen.answer or answers[0]
            consultation.chosen = Candidate(question, answer)
            if question == PLAN_QUESTION:
                consultation.kept = bool(answer and answer.text)
                instructions |= {slot: answer.text} if answer and answer.text else {}
            elif answer:
                heard[slot] = (question, answer.text)
            elif self._questioner.means_missing(question) and question.object:
                missing[slot] = question.object
        if heard:
            self._try(heard)
        if isinstance(self._body, FollowerAgent):
            self._body.instruct(instructions)
            self._body.give_up(missing)
        return self._body.move(replies.keys())

    def _try(self, heard: Mapping[int, tuple[Question, str]]) -> None:
        """Lines 8 to 19 of Algorithm 1."""
        actioner, episodes = self._body.actioner, self._body.episodes
        trials = actioner.try_utterances(
            [episodes[slot].state for slot in heard], [(q.text, a) for q, a in heard.values()]
        )
        readings = self._confusion.measure(actioner.belief(trials))
        for slot, trial, after in zip(heard, trials, readings, strict=True):
            consultation = self._talks[slot].log[-1]
            consultation.confusion_after = after
            has_fallen = self._confusion.has_fallen(consultation.confusion_before, after)
            consultation.kept = self._questioner.manners.keep_all or bool(
                self._policy.should_keep(has_fallen)
            )
            if consultation.kept:
                episodes[slot].state = trial
                episodes[slot].remember(*heard[slot])
