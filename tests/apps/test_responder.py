"""What the chat's agent does and says about a person's messages, in an invented kitchen."""

import random

import pytest
from kitchen import first, move_into
from playing import shipped_reader
from talking import Talk

from elba_pl.apps.chat.vetting import vet
from elba_pl.contracts.goals import (
    Condition,
    GoalEntry,
    SentenceReading,
    Target,
)
from elba_pl.goal_agent.asking.answers import Understanding
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.language.questions import ABOUT, CHOOSE, LOCATION, MISSING, WHAT_NEXT
from elba_pl.teach.actions import Action
from elba_pl.teach.pose import HEADINGS

pytestmark = pytest.mark.slow  # the first test compiles the map's code


@pytest.fixture(scope="module")
def reader():
    return shipped_reader()


@pytest.fixture
def talk(reader):
    return Talk(reader)


def test_it_does_what_it_was_told_and_nothing_else(talk):
    assert talk.tell("turn the tap on") == "I will turn the faucet on. Done: turn the faucet on."
    assert talk.interactions() == [(Action.TOGGLE_ON, "Faucet")]


@pytest.mark.parametrize("asked", [None, Option(WHAT_NEXT), Option(LOCATION, "Knife")])
def test_what_it_does_not_understand_stops_it_until_it_is_told_to_go_on(talk, asked):
    assert talk.tell("asdf qwerty", asked=asked).startswith("I did not understand. I have stopped.")
    assert not talk.log
    assert talk.tell("ok good").endswith("until you say “go on”.") and not talk.log
    assert talk.tell("go on") == "I will go on. I mean to slice the tomato."
    assert talk.done(Action.SLICE)


@pytest.mark.parametrize(
    "objection", ["no, don't slice the tomato!", "stop", "no!", "great, done", "open the fridge"]
)
def test_a_person_can_interrupt_it(talk, objection):
    talk.tell("slice the tomato", steps=2)
    talk.tell(objection)
    assert not talk.done(Action.SLICE)


def test_a_correction_replaces_the_instruction_and_an_addition_does_not(talk):
    talk.tell("slice the tomato", steps=2)
    reply = talk.tell("no, the apple", steps=0)
    assert reply == "I will no longer slice the tomato. I will slice the apple."
    talk.tell("also open the fridge")
    assert talk.interactions()[1:] == [(Action.SLICE, "Apple"), (Action.OPEN, "Fridge")]


@pytest.mark.parametrize(
    ("text", "asked", "is_dismissed"),
    [
        ("great, done", Option(ABOUT, "Mug"), True),
        ("nothing", Option(ABOUT, "Mug"), False),
        ("no", Option(MISSING), True),
        ("Good job. Now open the fridge.", None, False),
        ("That is all.", Option(WHAT_NEXT), True),
    ],
)
def test_a_person_who_says_that_it_is_done_is_believed(talk, text, asked, is_dismissed):
    talk.tell(text, asked=asked)
    assert talk.responder.is_dismissed == is_dismissed == (not talk.log)


def test_it_and_the_other_one_follow_what_was_handled(talk):
    for text in ("pick up a cup", "put it in the sink", "grab it", "put it in the sink"):
        talk.tell(text)
    assert len(set(talk.done(Action.PICKUP))) == 1
    assert "I will pick up the other cup." in talk.tell("now grab the other cup")
    assert len(set(talk.done(Action.PICKUP))) == 2


@pytest.mark.parametrize("remark", ["good job", "ok thanks", "only if you need to", "hello"])
def test_thanks_end_nothing(talk, remark):
    talk.tell(remark, steps=0, asked=Option(WHAT_NEXT))
    assert not talk.responder.is_dismissed and talk.responder.intentions == ["slice the tomato"]


def test_it_acts_on_no_clause_that_it_did_not_follow(talk):
    reply = talk.tell("turn on the tap, then peel the tomato")
    assert "I did not understand “peel the tomato”, and will not act on that." in reply
    assert talk.interactions() == [(Action.TOGGLE_ON, "Faucet")]


def test_it_keeps_the_order_and_its_promise_after_that_is_all(talk):
    talk.tell("we'll open the fridge later, first turn on the tap", steps=1)
    talk.tell("That is all.", asked=Option(LOCATION, "Faucet"))
    assert talk.interactions() == [(Action.TOGGLE_ON, "Faucet"), (Action.OPEN, "Fridge")]
    assert talk.responder.is_dismissed


def test_an_instruction_as_an_answer_puts_its_guess_aside(talk):
    assert "say “go on”" in talk.tell("turn the tap on", asked=Option(WHAT_NEXT))
    assert talk.interactions() == [(Action.TOGGLE_ON, "Faucet")]
    assert talk.tell("go on", steps=0).endswith("I mean to slice the tomato.")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("no wait, the tomato", ["put the tomato in the fridge"]),
        ("not the fridge, the sink", ["put the apple in the sink"]),
        ("and the tomato too", ["put the apple in the fridge", "put the tomato in the fridge"]),
        ("no, the one on the left", ["put the left apple in the fridge"]),
        ("put everything in the sink", ["put the apple in the sink"]),
        ("mug in sink", ["put the mug in the sink"]),
    ],
)
def test_a_fragment_is_read_against_the_last_instruction(talk, text, wanted):
    talk.tell("put the apple in the fridge", steps=0)
    talk.tell(text, steps=0)
    assert talk.responder.intentions == wanted


@pytest.mark.parametrize("text", ["Knife in microwave", "the microwave"])
def test_a_fragment_that_answers_where_is_a_place(talk, text):
    assert (
        talk.tell(text, steps=0, asked=Option(LOCATION, "Knife")) == "I will look in the microwave."
    )


def test_an_option_may_be_picked_by_its_place_in_the_question(talk):
    options = Condition("Tomato", "sliced"), Condition("Apple", "sliced")
    reply = talk.tell("the second one", steps=0, asked=Option.on(CHOOSE, options))
    assert reply.startswith("I understood: the second.")
    assert options[1] in talk.listener.understanding.posterior.told


def test_it_takes_only_what_fits_a_description(reader):
    talk = Talk(reader, lambda objects: [each.update(isDirty=False) for each in objects])
    assert talk.tell("pick up the dirty cup").endswith("I found no dirty cup that would do.")
    assert not talk.done(Action.PICKUP)


def test_left_and_right_are_as_the_agent_stood(talk):
    memory = talk.follower.memory
    talk.tell("stop")
    for _ in range(4):
        if len(shown := [each for each in memory.objects.in_view if each.kind == "Cabinet"]) > 1:
            break
        talk.tell("turn left")
    assert len(shown) > 1
    columns = {each: talk.follower.memory.objects.middle(each)[::2] for each in shown}
    right = HEADINGS[(memory.pose.yaw + 90) % 360]
    talk.tell("open the cabinet on the right")
    assert max(shown, key=lambda each: columns[each] @ right).state.is_open


def test_it_puts_a_thing_by_another_down_and_back(talk):
    def holders(kind):
        return first(talk.twin.objects, kind)["parentReceptacles"]

    before = holders("Apple")
    talk.tell("pick up the apple")
    assert "Done" in talk.tell("put it back") and holders("Apple") == before
    talk.tell("pick it up")
    assert "Done" in talk.tell("put it by the toaster") and holders("Apple") == holders("Toaster")
    talk.tell("pick it up")
    assert "Done" in talk.tell("put it down") and talk.follower.memory.held is None


def test_an_addition_does_not_end_the_search_for_a_landmark(talk):
    unseen = next(e for e in ("Toaster", "Microwave") if not talk.follower.memory.objects.of(e))
    talk.tell(f"put the apple by the {unseen.lower()}", steps=0)
    assert "do not know where" not in talk.tell("also open the fridge", steps=0)
    assert len(talk.responder.intentions) == 2


def test_its_guess_is_listed_once_and_without_the_impossible(talk):
    wanted = (Target("BreadSliced", ("boiled",)), *[Target("Cabinet", ("open",))] * 3)
    talk.listener.revise(Understanding(talk.listener.understanding.posterior, wanted))
    texts = talk.responder.intentions
    assert texts.count("open the cabinet") == 1 and not any("boil" in each for each in texts)


def test_it_believes_that_there_is_none(talk):
    talk.tell("pick up the kettle", steps=5)
    reply = talk.tell("there isn't one here", asked=Option(LOCATION, "Kettle"))
    assert reply.endswith(
        "I did not manage to pick up the kettle: I found no kettle that would do."
    )
    assert len(talk.log) <= 6


@pytest.mark.parametrize("dirty", [0, 1])
def test_the_cup_to_wash_is_a_dirty_one(reader, dirty):
    def soil(objects):
        for at, cup in enumerate(each for each in objects if each["objectType"] == "Cup"):
            cup["isDirty"] = at == dirty

    talk = Talk(reader, soil)
    assert talk.tell("wash the cup").endswith("Done: wash the cup.")
    assert not any(cup["isDirty"] for cup in talk.all("Cup"))


def test_it_takes_the_one_from_where_it_was_told_and_shuts_what_it_filled(reader):
    talk = Talk(reader, lambda objects: move_into(objects, "Cup", "Microwave", 0.97))
    hidden = first(talk.twin.objects, "Cup")["objectId"]
    talk.tell("move the cup from the microwave to the fridge")
    assert talk.done(Action.PICKUP) == [hidden]
    assert talk.interactions()[-2:] == [(Action.PLACE, "Fridge"), (Action.CLOSE, "Fridge")]


def test_it_says_how_many_it_found_of_all(talk):
    assert talk.tell("put all the cups in the sink", steps=900).endswith("I found 2.")


def test_it_says_what_is_impossible_or_needless(talk):
    assert "the fridge cannot be picked up" in talk.tell("put the fridge in the sink")
    assert "I found that done already." in talk.tell("close the fridge")
    assert not talk.interactions()


def test_it_walks_where_it_is_sent(talk):
    talk.tell("stop")
    assert talk.tell("go to the fridge") == "I will go to the fridge. I am at the fridge."
    assert talk.follower.skills.pixel_on(*talk.follower.memory.objects.of("Fridge"))


def test_a_vague_word_gets_a_meaning_that_the_room_has(talk):
    meanings = (("CoffeeTable", "DiningTable"),)
    reading = SentenceReading("instruction", (GoalEntry("Mug", 1, "CoffeeTable"),), vague=meanings)
    talk.listener.read = lambda text, asked: [reading]
    assert "I take you to mean the dining table" in talk.tell("put the mug on the table")
    assert talk.interactions()[-1] == (Action.PLACE, "DiningTable")


def test_a_reading_that_contradicts_itself_is_unclear(talk):
    reading = SentenceReading("instruction", (GoalEntry("Faucet", states=("off", "on")),))
    assert vet("", [reading], talk.follower.memory.objects)[0].reading.kind == "unclear"


def test_any_message_gets_a_reply(talk):
    rng = random.Random(0)
    pieces = """put|slice|wash|boil|open|turn on|get|don't|the|all the|two|other|cup|egg|fridge|from
    |table|fruit|cutlery|it|in|on|no,|go on|stop|that's all|there is no|go to|left|.|☃""".split("|")
    questions = [None, None, Option(MISSING), Option(ABOUT, "Cup"), Option(LOCATION, "Egg")]
    for _ in range(50):
        text = " ".join(rng.choices(pieces, k=rng.randint(1, 6)))
        assert talk.tell(text, steps=3, asked=rng.choice(questions)), text
