"""What could be asked about a plan: the templates, and the QA Generator's questions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from elba_pl.contracts.plans import Interaction, held_after, held_in
from elba_pl.contracts.questioner import Plan, QuestionGenerator, TypedPlan
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import mentions, subgoal_text
from elba_pl.language.questions import GENERATED, Phrase, plan_candidates
from elba_pl.paper_agent.generator.network import CandidateExtractor
from elba_pl.paper_agent.tracker import Tracker, sought_in
from elba_pl.storage.memo import Memo
from elba_pl.teach.lexicon import classes_of

_REMEMBERED = 4096  # topics; more than a batch has, and the networks have memos of their own


class Topic(NamedTuple):
    """What questions are made from."""

    briefing: Briefing  # as the episode began
    plan: Plan  # the sub-goals that are asked about
    tracked: tuple[Phrase, ...] | None = None  # the current and the next, if they are known

    @classmethod
    def now(cls, briefing: Briefing, tracker: Tracker, track: bool) -> "Topic":
        if track:
            return cls._current(briefing, tracker.remaining, tracker.held)
        return cls(briefing, tracker.plans[0][1])

    @classmethod
    def along(cls, briefing: Briefing, plan: TypedPlan, track: bool) -> Iterator["Topic"]:
        """Yield the topics of an episode that goes as it was first planned."""
        if not track:
            yield cls(briefing, plan.words)
        for done in range(len(plan.interactions) if track else 0):
            held = held_after(plan.interactions[:done], held_in(briefing))
            yield cls._current(briefing, plan.interactions[done:], held)

    @classmethod
    def _current(cls, briefing: Briefing, rest: Sequence[Interaction], held: str | None) -> "Topic":
        current = Phrase(subgoal_text(rest, held), sought_in(rest))
        if not rest:
            return cls(briefing, (), (current,))
        following = Phrase(subgoal_text(rest, held, 1), sought_in(rest[1:]))
        return cls(briefing, (current.text,), (current, following))


class Proposer:
    """Makes candidate questions. Kept pairs do not reach the Generator, so a topic is worked once.

    Args:
        extractor: Finds the objects and the candidate answers in a plan.
        generator: Words a question for each such answer. None if only templates are asked.
        has_templates: False for the Generator's questions alone.
        drops_misfits: Whether to drop generated questions that their answer does not fit.
        remembers: False works every topic anew, as a baseline for speed.
    """

    def __init__(
        self,
        extractor: CandidateExtractor,
        generator: QuestionGenerator | None,
        has_templates: bool = True,
        drops_misfits: bool = False,
        remembers: bool = True,
    ) -> None:
        self._extractor, self._generator = extractor, generator
        self._has_templates, self._drops_misfits = has_templates, drops_misfits
        self._memo: Memo[list[Candidate]] = Memo("candidates", capacity=_REMEMBERED * remembers)

    def candidates(self, topics: Sequence[Topic]) -> list[list[Candidate]]:
        """Return each topic's candidates. Those that the plan answers have their answers."""
        return self._memo.map(self._work_out, topics, lambda t: (t.briefing.dialogue, *t[1:]))

    def _work_out(self, topics: list[Topic]) -> list[list[Candidate]]:
        proposals = [self._templates(topic) if self._has_templates else [] for topic in topics]
        if self._generator is None:
            return proposals
        wanted = [(i, a) for i, t in enumerate(topics) for a in self._extractor.answers(t.plan)]
        texts = self._generator.generate([(topics[i].briefing, a.text) for i, a in wanted])
        for (index, answer), text in zip(wanted, texts, strict=True):
            if not self._drops_misfits or answer_fits(text, answer.text):
                proposals[index].append(GENERATED.pair(text, answer))
        return proposals

    def _templates(self, topic: Topic) -> list[Candidate]:
        if topic.tracked is None:
            return self._extractor.templates(topic.plan)
        return plan_candidates(filter(None, [topic.tracked[0].object]), topic.tracked)


_PLACES = frozenset(
    "ArmChair Bathtub Bed Box Cabinet Chair CoffeeTable CounterTop Desk DiningTable DogBed Drawer "
    "Dresser Floor Fridge GarbageCan LaundryHamper Microwave Ottoman Safe Shelf SideTable Sink "
    "Sofa Stool StoveBurner TVStand Toilet".split()
)
# These are places only for one type or class of object.
_PLACES_FOR = {"Toaster": "Bread", "CoffeeMachine": "Mug"} | dict.fromkeys(
    ("Bowl", "Pan", "Plate", "Pot"), "Food"
)
_VERB = re.compile(r"(find|pick ?up|place|pour|slice|open|close|toggle o(?:n|ff))\b")
_STUTTER = re.compile(r"\b(\w+) \1\b")
_WANTS_STEP = re.compile(
    r"\bwhats?\b.*\b(?:do(?! (?:i|you|we)\b)|next|first|now|else|tasks?|step)\b"
    r"|\b(?:now|then) what$|^(?:and )?next\b|\banything else\b"
    r"|\bhow (?:(?:do|can|should|may) (?:i|we)|to)\b"
)
_WANTS_THING = re.compile(r"\b(?:whats?|which)\b(?! (?:colou?r|size|way|side|direction)\b)")


class _Reply(NamedTuple):
    verb: str | None  # None for a noun
    objects: tuple[str, ...]


def answer_fits(question: str, answer: str) -> bool:
    """Where takes a place, what-to-do a sub-goal, and what or which a noun that is news.

    Nothing in a plan answers yes or no, how many, or why. A shared object is not enough: Appendix
    D's ill-formed pair, "How is the bowl on the self arranged? Place potato in bowl", has one. The
    rules see form, not truth: the place may be wrong.
    """
    question, answer = _plain(question), _plain(answer)
    verb = _VERB.match(answer)
    reply, asked = _Reply(verb[1] if verb else None, mentions(answer)), mentions(question)
    if not reply.objects or _STUTTER.search(question):
        return False
    if " or " in question and len(set(asked)) > 1:
        return reply.objects[-1] in asked
    if re.search(r"\bwheres?\b", question):
        return _locates(asked, reply)
    if _WANTS_STEP.search(question):
        return reply.verb is not None and (not asked or not set(asked).isdisjoint(reply.objects))
    if _WANTS_THING.search(question):
        return reply.verb is None and reply.objects[0] not in asked
    return False


def _locates(asked: tuple[str, ...], reply: _Reply) -> bool:
    place = reply.objects[-1]
    if place in asked:
        return False
    if reply.verb in ("place", "pour"):
        return len(reply.objects) > 1 and (not asked or reply.objects[0] in asked)
    if reply.verb not in (None, "find", "open"):
        return False
    return place in _PLACES or any(_PLACES_FOR.get(place) in classes_of(name) for name in asked)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower())))
