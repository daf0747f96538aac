"""ELBA: the agent that asks.

A confused step takes two inquiries. The first previews the answer to every candidate, since the
paper ranks pairs; the second puts the chosen question. Then the Actioner tries the pair.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from elba_pl.agent.confusion import ConfusionMeasure
from elba_pl.agent.proposer import Proposer
from elba_pl.agent.ranker import Ranker
from elba_pl.agent.silent import ActionerAgent
from elba_pl.agent.timing import AskingPolicy
from elba_pl.contracts.agent import Consultation, Decision, Inquiry
from elba_pl.contracts.draws import keyed_random
from elba_pl.contracts.questions import Answer, Candidate, open_questions, with_answers
from elba_pl.contracts.timeline import Briefing, Frames

Replies = Mapping[int, Sequence[Answer | None]]


@dataclass(frozen=True)
class Questioner:
    """The Questioner of Algorithm 1."""

    proposer: Proposer
    ranker: Ranker
    top_k: int
    seed: int

    def prepare(self, briefings: Sequence[Briefing]) -> None:
        """Work ahead for queued episodes: the text models are far faster on a batch."""
        proposals = self.proposer.candidates(briefings)
        self.ranker.embed([c for each in proposals for c in each if c.answer is not None])


class ELBAAgent:
    def __init__(
        self,
        body: ActionerAgent,
        confusion: ConfusionMeasure,
        policy: AskingPolicy,
        questioner: Questioner,
    ) -> None:
        self._body = body
        self._confusion = confusion
        self._policy = policy
        self._questioner = questioner
        self._log: dict[int, list[Consultation]] = defaultdict(list)
        self._previewing: set[int] = set()

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        self._body.begin(briefings)

    def act(self, frames: Mapping[int, Frames]) -> Mapping[int, Decision]:
        self._body.observe(frames)
        episodes = self._body.episodes
        readings = self._confusion.measure(self._body.belief(frames.keys()))
        asking = {
            slot: reading
            for slot, reading in zip(frames, readings, strict=True)
            if self._policy.should_ask(
                episodes[slot].briefing.episode_id,
                episodes[slot].step,
                self._confusion.is_high(reading),
            )
        }
        decisions = self._body.move([slot for slot in frames if slot not in asking])
        proposals = self._questioner.proposer.candidates([episodes[s].briefing for s in asking])
        for (slot, reading), candidates in zip(asking.items(), proposals, strict=True):
            self._log[slot].append(Consultation(episodes[slot].step, reading, candidates))
            decisions[slot] = Inquiry(open_questions(candidates), preview=True)
        self._previewing |= asking.keys()
        return decisions

    def resume(self, answers: Replies) -> Mapping[int, Decision]:
        previews = {slot: each for slot, each in answers.items() if slot in self._previewing}
        replies = {slot: each for slot, each in answers.items() if slot not in previews}
        self._previewing -= previews.keys()
        return self._choose(previews) | self._listen(replies)

    def end(self, slot: int) -> list[Consultation]:
        return self._log.pop(slot, [])

    def _choose(self, previews: Replies) -> dict[int, Decision]:
        if not previews:
            return {}
        questioner = self._questioner
        proposed = {slot: self._log[slot][-1].candidates for slot in previews}
        rivals = [with_answers(proposed[slot], previews[slot]) for slot in previews]
        all_scores = questioner.ranker.scores(self._body.belief(previews.keys()).hidden, rivals)
        inquiries: dict[int, Decision] = {}
        for slot, candidates, scores in zip(previews, rivals, all_scores, strict=True):
            consultation, episode = self._log[slot][-1], self._body.episodes[slot]
            consultation.candidates, consultation.scores = candidates, scores
            if candidates:
                chance = keyed_random(
                    questioner.seed, episode.briefing.episode_id, episode.step, "pair"
                )
                drawn = candidates[questioner.ranker.draw(scores, questioner.top_k, chance)]
                # What the Planner answered consults nobody; any other answer must be asked for.
                consultation.chosen = (
                    drawn if drawn in proposed[slot] else Candidate(drawn.question)
                )
            chosen = [consultation.chosen] if consultation.chosen else []
            inquiries[slot] = Inquiry(open_questions(chosen), preview=False)
        return inquiries

    def _listen(self, replies: Replies) -> dict[int, Decision]:
        heard: dict[int, tuple[str, str]] = {}
        for slot, answers in replies.items():
            consultation = self._log[slot][-1]
            if (chosen := consultation.chosen) is None:
                continue
            if answer := chosen.answer or answers[0]:
                consultation.chosen = Candidate(chosen.question, answer)
                heard[slot] = (chosen.question.text, answer.text)
        if heard:
            self._try(heard)
        return self._body.move(replies.keys())

    def _try(self, heard: Mapping[int, tuple[str, str]]) -> None:
        """Lines 8 to 19 of Algorithm 1."""
        actioner, episodes = self._body.actioner, self._body.episodes
        trials = actioner.try_utterances(
            [episodes[slot].state for slot in heard], list(heard.values())
        )
        readings = self._confusion.measure(actioner.belief(trials))
        for slot, trial, after in zip(heard, trials, readings, strict=True):
            consultation = self._log[slot][-1]
            consultation.confusion_after = after
            has_fallen = self._confusion.has_fallen(consultation.confusion_before, after)
            consultation.kept = bool(self._policy.should_keep(has_fallen))
            if consultation.kept:
                episodes[slot].state = trial
