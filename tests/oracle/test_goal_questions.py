"""What the Commander makes of questions in other people's words, and what it charges for them."""

import random
from dataclasses import replace

import msgspec
import pytest
from scenes import LEFT, MIDDLE, RIGHT, kitchen, thing

from elba_pl.contracts.goals import Condition, Goal, TaskCall
from elba_pl.contracts.questions import Answer, Question
from elba_pl.language import goal_questions
from elba_pl.language.questions import ABOUT, APPEARANCE, CONFIRM, HOW_MANY, LOCATION
from elba_pl.language.tokens import NUMERALS
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.controls import TamperedAnswerer
from elba_pl.oracle.answerers.goal import queries as q
from elba_pl.oracle.answerers.goal.answerer import GoalAnswerer
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.oracle.answerers.goal.scene import CommanderScene, task_hints
from elba_pl.oracle.answerers.goal.truth import needs_of
from elba_pl.oracle.answerers.goal.wording import banks
from elba_pl.teach.lexicon import OBJECT_CLASSES
from elba_pl.teach.objects import PICKUPABLE, RECEPTACLES

WASHING = Goal(task=TaskCall(115, ("Plate",)))
SANDWICH = Goal(task=TaskCall(302, ("1", "1")))
FORK = Goal((Condition("Fork", "in", "Sink"),))
USUAL = banks()["usual"]


@pytest.fixture(scope="module")
def scene():
    """A clean plate is in front and a dirty one to the right. The mug is to the left."""
    plates = thing("Plate", MIDDLE, pickupable=True), thing("Plate", 2 * RIGHT, z=0.6, isDirty=True)
    others = thing("Mug", LEFT, pickupable=True), thing("Fork", 2 * LEFT, pickupable=True)
    room = kitchen(*others, *plates).backend
    seen = room.objects, room.pose, room.walkable, room.portrait
    return CommanderScene(*seen, WASHING, needs_of(WASHING), ("Wash the plates.",), "game.live", 0)


def wanting(scene, goal):
    return replace(scene, goal=goal, unmet=needs_of(goal))


def ask(scene, text, **given):
    return GoalAnswerer(AnswererConfig("goal", **given), 0).answer(Question("", text, None), scene)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Could you help me find a bowl?", q.Describe("location", "Bowl")),
        ("Can you locate the bowl?", q.Describe("location", "Bowl")),
        ("where is thebowl?", q.Describe("location", "Bowl")),
        ("Which cabinet is the plate in?", q.Describe("location", "Plate")),
        ("Hi! How are you? Where's the bread?", q.Describe("location", "Bread")),
        ("I checked the fridge. Where is it?", q.Describe("location", "Pillow")),
        ("Can you list all the steps?", q.WhatNext()),
        ("Did I miss anything?", q.WhatNext()),
        ("What comes first?", q.WhatNext()),
        ("Could you please clarify what you'd like me to do next?", q.WhatNext()),
        ("Have I finished the task?", q.IsDone()),
        ("One bowl or more?", parse_question("How many bowls?")),
        ("How many?", parse_question("How many pillows?")),
        ("How many slices?", parse_question("How many tomato slices?")),
        ("I have the knife. Should I slice it?", parse_question("Should I slice the tomato?")),
        ("Where do they go?", q.About("Pillow")),
    ],
)
def test_it_reads_a_question_against_the_conversation(text, query):
    latest_first = ["Put them near the stove", "Find the pillows.", "Slice the tomato."]
    assert query and parse_question(text, latest_first) == query


@pytest.mark.parametrize(
    ("earlier", "text", "meant"),
    [
        (["the mug is under the tv", "get the mug"], "where is it?", "Where is the mug?"),
        (["knife is in the drawer", "cook 2 slices of potato"], "how do you want it cooked?",
         "How do you want the potato slices cooked?"),
        (["boil a potato"], "I have the lettuce. Should I cook it?", "Should I cook the lettuce?"),
        (["cut two tomato slices"], "Where should I put them?", "Where do the tomato slices go?"),
    ],
)  # fmt: skip
def test_it_is_what_is_sought_and_not_just_the_last_name(earlier, text, meant):
    assert parse_question(text, earlier) == parse_question(meant) is not None


@pytest.mark.parametrize(
    "text", ["Can I cook the whole potato before slicing it?", "How many slices of each?"]
)
def test_it_does_not_choose_between_readings_that_differ(text):
    assert parse_question(text, ["I need tomato and potato"]) is None


def test_it_is_not_what_was_only_seen():
    found = parse_question("I see a lamp on the table. Where is it?", ["boil a potato"])
    assert found in (None, q.Describe("location", "Potato"))


@pytest.mark.slow
def test_the_agents_own_questions_are_understood():
    def parsed(kind, phrase):
        return parse_question(kind.question(phrase=phrase).text)

    def claim(condition):
        return condition.target()._replace(number=q.ANY_NUMBER)

    rng, places = random.Random(0), sorted(RECEPTACLES.intersection(OBJECT_CLASSES))
    loose = sorted(PICKUPABLE.intersection(OBJECT_CLASSES) | {"TomatoSliced", "EggCracked"})
    conditions = [Condition(name, "in", rng.choice(places)) for name in loose]
    conditions += [Condition(name, rng.choice(("taken", "held", "clean"))) for name in loose]
    for each in conditions:
        assert parsed(CONFIRM, goal_questions.action(each)) == q.Confirm((claim(each),))
        assert parsed(HOW_MANY, goal_questions.counting(each)) == q.HowMany(claim(each))
        three = [each, *rng.sample([c for c in conditions if c != each], 2)]
        options = tuple(q.Confirm((claim(c),)) for c in three)
        assert parsed(CONFIRM, goal_questions.alternatives(three)) == q.Choose(options)
    for name in OBJECT_CLASSES[1:]:
        assert parse_question(ABOUT.question(name).text) == q.About(name)
        for kind in (LOCATION, APPEARANCE):
            assert parse_question(kind.question(name).text) == q.Describe(kind.name, name)


@pytest.mark.parametrize(
    ("text", "word"),
    [("Should I paint the mug?", "paint"), ("Should I put the mug under the sink?", "under"),
     ("Should I put the tomato in the fridge without cutting it?", "without"),
     ("Where is the blue plate?", "blue"), ("What should I do with the zucchini?", "zucchini"),
     ("Should I put 0 mugs in the sink?", "0"), ("Should I put 100 mugs in the sink?", "100")],
)  # fmt: skip
def test_it_names_the_word_that_it_did_not_follow(scene, text, word):
    answer = ask(scene, text)
    assert not answer.understood and f'"{word}' in answer.text


@pytest.mark.parametrize(
    ("text", "is_dirty_one"),
    [("the dirty plate", True), ("the clean plate", False), ("the other plate", False),
     ("the plate on the right", True), ("the plate on the left", False),
     ("the plate by the mug", False)],
)  # fmt: skip
def test_which_one(scene, text, is_dirty_one):
    assert ("right" in ask(scene, f"Where is {text}?").text) == is_dirty_one


def test_the_other_one_is_not_the_one_in_hand(scene):
    assert "right" in ask(wanting(scene, FORK), "Where is the other plate?").text
    held = [each | {"isPickedUp": bool(each.get("isDirty"))} for each in scene.objects]
    assert ask(replace(scene, objects=held), "Are there any more plates?").text in USUAL["no"]


@pytest.mark.parametrize(
    ("goal", "text", "kind"),
    [
        (WASHING, "Are there any more dirty plates?", "yes"),
        (WASHING, "Is there a second plate?", "yes"),
        (WASHING, "Is there a second mug?", "no"),
        (WASHING, "Where is the dirty mug?", "absent"),
        (WASHING, "Should I wash the plate on the right?", "yes"),
        (WASHING, "Should I wash the plate on the left?", "no"),
        (WASHING, "Should I put the plates anywhere specific after washing them?", "no"),
        (SANDWICH, "Is the sandwich ready?", "no"),
    ],
)
def test_it_answers_of_the_room_and_the_goal_together(scene, goal, text, kind):
    assert ask(wanting(scene, goal), text).text in USUAL[kind]


def test_all_of_them_is_given_as_their_number(scene):
    assert ask(scene, "How many?").text.lower().startswith(("2", "two"))


@pytest.mark.parametrize(
    ("text", "cost"),
    [("Do you want lettuce or tomato on the sandwich?", 2), ("Which food should I slice?", 12)],
)
def test_each_thing_that_is_named_is_charged(scene, text, cost):
    answer = ask(wanting(scene, SANDWICH), text)
    assert "lettuce" in answer.text and "tomato" in answer.text and answer.cost == cost


@pytest.mark.parametrize(
    ("text", "cost"),
    [("Should I wash the plate?", 1), ("The mug or the plate?", 1), ("Where is the plate?", 1),
     ("What about the mug?", 1), ("What next?", 4), ("Should I paint the mug?", 0),
     ("Where are the plate and the mug?", 2), ("How many plates and mugs?", 2)],
)  # fmt: skip
def test_an_answer_costs_what_it_reveals(scene, text, cost):
    honest = GoalAnswerer(AnswererConfig("goal"), seed=0)
    tampered = (TamperedAnswerer(honest, how, [scene], 0) for how in ("foreign", "reworded"))
    for answerer in (honest, *tampered):
        answer = answerer.answer(Question("own", text, None), scene)
        assert (answer.cost, answer.understood) == (cost, cost > 0)


def test_a_hint_costs_each_of_its_conditions():
    potatoes = task_hints(TaskCall(107, ("2", "Potato", "in", "Bowl")))
    assert q.Reply("needs", potatoes).cost == 12  # cooked, in the bowl, and the bowl clean
    assert q.Reply("needs", FORK.conditions, stray=FORK.conditions[0]).cost == 5
    first, second, *_ = task_hints(TaskCall(303, ("1", "1", "0")))
    # The second also tells that the lettuce goes on that plate.
    assert q.Reply("needs", (second,)).cost == q.Reply("needs", (first,)).cost + 4


def test_free_text_and_stored_answers_cost_by_their_length():
    assert [Answer("word " * n, "person").cost for n in (0, 3, 4, 8, 9)] == [1, 1, 4, 4, 8]
    assert Answer("What do you mean?", "person", understood=False).cost == 0
    stored = msgspec.json.decode(b'{"text": "Yes.", "source": "commander"}', type=Answer)
    assert stored == Answer("Yes.", "commander", 1, True)


@pytest.mark.parametrize("name", ["food", "plate", "sandwich"])
def test_no_name_fetches_the_whole_recipe(scene, name):
    answer = ask(wanting(scene, SANDWICH), f"What should I do with the {name}?")
    assert answer.understood and answer.text.count(".") == 1


def test_a_class_that_gives_away_the_goals_object_costs_a_condition(scene):
    answer = ask(wanting(scene, FORK), "Where is the silverware?")
    assert "fork" in answer.text and answer.cost == 5
    assert ask(scene, "Where is the silverware?").cost == 1


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("Is it the knife or the mug or the plate or the fork?", {}),
        ("What should stay whole?", {}),
        ("Should they all be dirty and in one place?", {}),
        ("Should I wash the plate, slice the bread, hold the mug or open the fridge?", {}),
        ("Should I wash the plate? Should I slice the tomato?", {}),
        ("Should I paint the plate?", {"unknown_answers": 0.5, "wrong_answers": 0.5}),
        ("What should I do with the plate?", {"questions": "closed"}),
        ("Which food should I slice?", {"questions": "closed"}),
    ],
)
def test_a_refusal_is_free_and_the_same_whatever_is_wanted(scene, text, given):
    scenes = scene, wanting(scene, SANDWICH), replace(scene, unmet=(), objects=())
    (answer,) = {ask(each, text, **given) for each in scenes}
    assert (answer.cost, answer.understood) == (0, False)


def test_of_several_questions_it_answers_one_and_says_so(scene):
    answer = ask(scene, "Should I wash the mug? Where is the mug? What next?")
    assert "mug" in answer.text and answer.text.endswith(*USUAL["several"]) and answer.cost == 1


def test_the_wording_of_a_no_tells_nothing_more(scene):
    scenes = scene, wanting(scene, SANDWICH), wanting(scene, FORK), replace(scene, unmet=())
    for text in ("Should I open the safe?", "The laptop or the pillow?", "What about the vase?"):
        assert len({ask(each, text) for each in scenes}) == 1


@pytest.mark.parametrize(
    ("text", "chore"),
    [("What can I cut the bread with?", "sliced"), ("How do I boil the potato?", "boiled"),
     ("Should I use the microwave or the stove to cook it?", "cooked"),
     ("The sink is full. Can I move some things out?", "move")],
)  # fmt: skip
def test_how_a_chore_is_done_tells_nothing_of_the_goal(scene, text, chore):
    (answer,) = {ask(each, text) for each in (scene, wanting(scene, SANDWICH))}
    assert (answer.text, answer.cost) == (q.MEANS[chore], 1)
    assert ask(scene, text, wrong_answers=1.0).text in {*q.MEANS.values()} - {answer.text}
    assert not ask(scene, text, questions="closed").understood


@pytest.mark.parametrize(
    ("goal", "text", "number"),
    [
        (WASHING, "How many plates are left to wash?", 2),
        (WASHING, "How many more mugs?", 0),
        (Goal((Condition("Plate", "clean"),)), "How many more plates?", 1),
        (Goal((Condition("Plate", "in", "Sink", 3),)), "How many more plates?", 2),
        (Goal(task=TaskCall(110, ("Silverware", "in", "Sink"))), "How many more forks?", 1),
    ],
)
def test_it_counts_only_what_is_left_to_do(scene, goal, text, number):
    sink = thing("Sink", 0.0, receptacle=True)
    more = [thing("Plate", 0.1, parent=sink, isDirty=True), thing("Spoon", 0.3)]
    room = replace(wanting(scene, goal), objects=[*scene.objects, sink, *more])
    said = ask(room, text).text.lower()
    assert said.startswith((str(number), NUMERALS[number] if number else "none"))


def test_of_two_questions_in_a_sentence_it_answers_the_first_and_says_so(scene):
    answer = ask(scene, "How many plates should I wash, and where should I put them?")
    assert answer.text.lower().startswith(("all", "every")) and answer.cost == 1
    assert answer.text.endswith(*USUAL["several"])
