"""`--answerer goal`: it reads a question's text, and answers from the goal and the room."""

import random
from collections.abc import Sequence

from elba_pl.contracts.coverage import changes_for, names_in
from elba_pl.contracts.goals import ALL, OPPOSITE, Condition, Goal, Target
from elba_pl.contracts.questions import CONDITION_COST, FACT_COST, Answer, Question
from elba_pl.contracts.scene import Scene
from elba_pl.language.names import GROUPS, noun
from elba_pl.language.paraphrases import reworded
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal import queries as q
from elba_pl.oracle.answerers.goal.parsing import Parse, parse_message
from elba_pl.oracle.answerers.goal.queries import Need, Query, Reply, Trait
from elba_pl.oracle.answerers.goal.room import Room
from elba_pl.oracle.answerers.goal.scene import CommanderScene, task_parts
from elba_pl.oracle.answerers.goal.truth import is_kind, needs_of, subject_of, true_reply, yes_or_no
from elba_pl.oracle.answerers.goal.wording import reply_text
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.lexicon import OBJECT_CLASSES
from elba_pl.teach.objects import SceneObject, is_piece
from elba_pl.teach.progress import check_progress

_FALSE_ENDS = 1 / 3  # of the wrong answers that should have named something to do


def wrong_reply(
    query: Query, truth: Reply, goal: Goal, rng: random.Random, places: Sequence[str]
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
    if isinstance(query, q.Choose) and truth.kind in ("choice", "neither"):
        others = [Reply("choice", number=index) for index in range(len(query.options))]
        return rng.choice([each for each in others if each != truth] or [Reply("neither")])
    if truth.kind == "number":
        near = (1, 2) if truth.number in (0, ALL) else (truth.number - 1, truth.number + 1)
        return Reply("number", number=rng.choice(near))
    if truth.kind not in ("needs", "nothing", "done"):
        return Reply("nothing") if truth.kind == "names" else truth
    if truth.needs and rng.random() < _FALSE_ENDS:
        return Reply("nothing" if isinstance(query, q.About) else "done")
    needs = list(truth.needs) or [_pretext(query, goal, rng)]
    index = rng.randrange(len(needs))
    needs[index] = _altered(needs[index], goal, rng, places)
    return Reply("needs", tuple(needs))


def _pretext(query: Query, goal: Goal, rng: random.Random) -> Need:
    """Return something to be mistaken about, where nothing is left to do."""
    if isinstance(query, q.About):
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
        parse = parse_message(question.text, reversed(scene.dialogue))
        if refusal := self._refusal(parse):  # of the words alone, so that it tells nothing
            text = reply_text(None, refusal, rng, self._config.wording)
            unread = f' I could not follow "{" ".join(parse.unread)}".' * bool(parse.unread)
            return Answer(text + unread, "commander", refusal.cost, understood=False)
        room = Room(scene, parse.traits)
        said = [self._said(query, parse, room, scene, rng) for query in parse.queries]
        if parse.has_more:
            said.append((reply_text(None, Reply("several"), rng, self._config.wording), 0))
        return Answer(" ".join(text for text, _ in said), "commander", sum(n for _, n in said))

    def _refusal(self, parse: Parse) -> Reply | None:
        if not parse.queries:
            return Reply("several" if parse.has_more else "unclear")
        first = parse.queries[0]
        if self._config.questions == "closed" and not isinstance(first, q.Closed):
            return Reply("refused")
        listed = first.options if isinstance(first, q.Choose) else parse.queries
        return Reply("long") if len(listed) > q.MOST_OPTIONS else None

    def _said(
        self, query: Query, parse: Parse, room: Room, scene: CommanderScene, rng: random.Random
    ) -> tuple[str, int]:
        """Return the answer to one query, and its cost."""
        config, draw = self._config, rng.random()
        is_wrong = draw < config.unknown_answers + config.wrong_answers
        if draw < config.unknown_answers:
            reply = Reply("unknown")
        elif isinstance(query, q.HowTo):
            others = [text for chore, text in q.MEANS.items() if chore != query.chore]
            return rng.choice(others) if is_wrong else q.MEANS[query.chore], FACT_COST
        elif not isinstance(query, q.Describe):
            reply = _true_reply(query, parse.traits, room, scene)
            if is_wrong:
                reply = wrong_reply(query, reply, scene.goal, rng, _furniture(scene))
        elif (obj := room.needed(query.object)) is None:
            reply = Reply("absent" if query.object or scene.unmet else "done")
        elif text := self._description(query, obj, scene, rng if is_wrong else None):
            text = reworded(text, rng, unseen=config.wording == "held-out")
            text = text[0].upper() + text[1:] + ("" if text.endswith((".", "!")) else ".")
            # "Where is the silverware?" would tell for nothing that the goal is about the fork.
            named = names_in((c for need in scene.unmet for c in changes_for(need)), False)
            tells_goal = query.object in GROUPS and obj["objectType"] in named
            return text, FACT_COST + CONDITION_COST * tells_goal
        else:
            reply = Reply("unknown")
        text = reply_text(query, reply, rng, config.wording)
        if len(parse.queries) > 1 and isinstance(query, q.HowMany | q.Describe):
            name = query.claim.object if isinstance(query, q.HowMany) else query.object
            text = f"{noun(name or '').capitalize()}: {text}"
        return text, reply.cost

    def _description(
        self, query: q.Describe, obj: SceneObject, scene: Scene, mistake: random.Random | None
    ) -> str | None:
        """With `mistake`, it describes another object, one of which something else is true."""
        name = obj["objectType"].replace("Sliced", "Slice")
        text = self._scene_answerer.describe(query.kind, name, obj, scene)
        if mistake:
            loose = [each for each in scene.objects if each["pickupable"]]
            others = mistake.sample(loose, len(loose))
            said = (self._scene_answerer.describe(query.kind, name, o, scene) for o in others)
            text = next((each for each in said if each and each != text), None)
        return text


def _true_reply(query: Query, traits: Sequence[Trait], room: Room, scene: CommanderScene) -> Reply:
    """Return the answer that the goal gives, put right where it depends on the room."""
    if isinstance(query, q.Observe | q.Choose | q.HowMany) and _is_about_room(query):
        return room.reply(query)
    if isinstance(query, q.HowMany) and query.is_still:
        return Reply("number", number=room.remaining(query.claim))
    reply, task = true_reply(query, scene.goal, scene.unmet), scene.goal.task
    if isinstance(query, q.IsDone) and query.dish and task:
        dish = task_parts(task).get(query.dish)
        return yes_or_no(dish is not None and check_progress(dish, scene.objects).success)
    if isinstance(query, q.HowMany) and reply.number == ALL and not query.claim.conditions():
        return reply._replace(number=room.lacking(query.claim))
    if isinstance(query, q.Confirm) and reply.kind == "yes":  # but perhaps not of that instance
        picked = {each.object for each in traits if not is_piece(each.object)}
        return yes_or_no(all(room.lacking(c) for c in query.claims if c.object in picked))
    return reply._replace(stray=room.stray(reply.needs))


def _is_about_room(query: q.Observe | q.Choose | q.HowMany) -> bool:
    if isinstance(query, q.Choose):
        return isinstance(query.options[0], q.Observe)
    return isinstance(query, q.Observe) or query.in_room


def _furniture(scene: Scene) -> list[str]:
    """Return the types of the room's fixed receptacles, but for those that take one thing only."""
    types = {o["objectType"] for o in scene.objects if o["receptacle"] and not o["pickupable"]}
    narrow = {"CoffeeMachine", "Floor", "HandTowelHolder", "Toaster", "Toilet", "TowelHolder"}
    return sorted(types.intersection(OBJECT_CLASSES) - narrow)
