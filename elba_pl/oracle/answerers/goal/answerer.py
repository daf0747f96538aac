"""`--answerer goal`: it reads a question's text, and answers from the goal and the room."""

import random
from collections.abc import Sequence

from elba_pl.contracts.goals import ALL, OPPOSITE, Condition, Goal, Target
from elba_pl.contracts.questions import FACT_COST, Answer, Question
from elba_pl.contracts.scene import Scene
from elba_pl.language.paraphrases import reworded
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.oracle.answerers.goal.queries import (
    About,
    Choose,
    Closed,
    Describe,
    HowMany,
    Need,
    Observe,
    Query,
    Reply,
)
from elba_pl.oracle.answerers.goal.room import Room
from elba_pl.oracle.answerers.goal.scene import CommanderScene
from elba_pl.oracle.answerers.goal.truth import is_kind, needs_of, subject_of, true_reply
from elba_pl.oracle.answerers.goal.wording import reply_text
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.lexicon import OBJECT_CLASSES

USUAL_PLACES = ("Cabinet", "CounterTop", "DiningTable", "Fridge", "Sink")
_FALSE_ENDS = 1 / 3  # of the wrong answers that should have named something to do


def wrong_reply(
    query: Query, truth: Reply, goal: Goal, rng: random.Random, places: Sequence[str] = USUAL_PLACES
) -> Reply:
    """Return another reply than the true one. A reply that asserts nothing stays as it is.

    Args:
        query: The question.
        truth: Its true answer.
        goal: What is wanted, which a wrong instruction resembles.
        rng: Draws the mistake.
        places: The receptacle types that a wrong instruction may name.
    """
    if truth.kind in ("yes", "no", "pieces"):
        return Reply("no" if truth.kind == "yes" else "yes")
    if isinstance(query, Choose) and truth.kind in ("choice", "neither"):
        others = [Reply("choice", number=index) for index in range(len(query.options))]
        return rng.choice([each for each in others if each != truth] or [Reply("neither")])
    if truth.kind == "number":
        near = (1, 2) if truth.number in (0, ALL) else (truth.number - 1, truth.number + 1)
        return Reply("number", number=rng.choice(near))
    if truth.kind not in ("needs", "nothing", "done"):
        return truth
    if truth.needs and rng.random() < _FALSE_ENDS:
        return Reply("nothing" if isinstance(query, About) else "done")
    needs = list(truth.needs) or [_pretext(query, goal, rng)]
    index = rng.randrange(len(needs))
    needs[index] = _altered(needs[index], goal, rng, places)
    return Reply("needs", tuple(needs))


def _pretext(query: Query, goal: Goal, rng: random.Random) -> Need:
    """Return something to be mistaken about, where nothing is left to do."""
    if isinstance(query, About) and not query.as_place:
        return Condition(query.object, "taken")
    return rng.choice(needs_of(goal) or [Condition("Mug", "taken")])


def _altered(need: Need, goal: Goal, rng: random.Random, places: Sequence[str]) -> Need:
    if isinstance(need, Condition) and need.state in OPPOSITE:
        return need._replace(state=OPPOSITE[need.state])
    need, wanted = subject_of(need), map(subject_of, needs_of(goal))
    right = [need.object, *(each.place for each in wanted if each.object == need.object)]
    wrong = [place for place in places if not any(is_kind(place, name) for name in right)]
    place = rng.choice(wrong or ["Floor"])
    if isinstance(need, Target):
        return need._replace(place=place, is_together=False)
    return Condition(need.object, "in", place, need.number)


class GoalAnswerer:
    """Answers every question, if only to say that it did not understand.

    Args:
        config: Which questions it takes, its wording, and how often it is wrong or does not know.
        seed: Of those draws.
    """

    sees_goal = True

    def __init__(self, config: AnswererConfig, seed: int) -> None:
        self._config, self._seed = config, seed
        self._scene_answerer = SceneAnswerer(config.colours)

    def answer(self, question: Question, scene: Scene) -> Answer:
        assert isinstance(scene, CommanderScene)
        # The text tells apart the questions of one inquiry, which share a scene.
        rng = keyed_random(self._seed, scene.episode_id, scene.asked, question.text, "commander")
        query = parse_question(question.text, reversed(scene.dialogue))
        reply = self._reply(query, scene, rng)
        if isinstance(reply, Reply):
            text = reply_text(query, reply, rng, self._config.wording)
            return Answer(text, "commander", reply.cost, reply.is_understood)
        text = reworded(reply, rng, unseen=self._config.wording == "held-out")
        stop = "" if text.endswith((".", "!")) else "."
        return Answer(text[0].upper() + text[1:] + stop, "commander", FACT_COST)

    def _reply(self, query: Query | None, scene: CommanderScene, rng: random.Random) -> Reply | str:
        """Return a reply, or the text of one of the paper's answers."""
        if query is None:
            return Reply("unclear")
        if self._config.questions == "closed" and not isinstance(query, Closed):
            return Reply("refused")
        draw = rng.random()
        if draw < self._config.unknown_answers:
            return Reply("unknown")
        is_wrong = draw < self._config.unknown_answers + self._config.wrong_answers
        room = Room(scene, scene.unmet)
        if isinstance(query, Describe):
            return self._description(query, room, scene, rng if is_wrong else None)
        if isinstance(query, Observe | Choose | HowMany) and _is_about_room(query):
            reply = room.reply(query)
        else:
            reply = true_reply(query, scene.goal, scene.unmet)
            reply = reply._replace(stray=room.stray(reply.needs))
        return wrong_reply(query, reply, scene.goal, rng, _furniture(scene)) if is_wrong else reply

    def _description(
        self, query: Describe, room: Room, scene: CommanderScene, mistake: random.Random | None
    ) -> Reply | str:
        """With `mistake`, it describes another object, one of which something else is true."""
        if (obj := room.needed(query.object)) is None:
            return Reply("absent" if query.object or scene.unmet else "done")
        name = obj["objectType"].replace("Sliced", "Slice")
        text = self._scene_answerer.describe(query.kind, name, obj, scene)
        if mistake:
            loose = [each for each in scene.objects if each["pickupable"]]
            others = mistake.sample(loose, len(loose))
            said = (self._scene_answerer.describe(query.kind, name, o, scene) for o in others)
            text = next((each for each in said if each and each != text), None)
        return text or Reply("unknown")


def _is_about_room(query: Observe | Choose | HowMany) -> bool:
    if isinstance(query, Choose):
        return isinstance(query.options[0], Observe)
    return isinstance(query, Observe) or query.in_room


def _furniture(scene: Scene) -> list[str]:
    """Return the types of the room's fixed receptacles, but for those that take one thing only."""
    types = {o["objectType"] for o in scene.objects if o["receptacle"] and not o["pickupable"]}
    narrow = {"CoffeeMachine", "Floor", "HandTowelHolder", "Toaster", "Toilet", "TowelHolder"}
    return sorted(types.intersection(OBJECT_CLASSES) - narrow)
