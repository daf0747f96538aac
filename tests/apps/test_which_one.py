"""Which instance the chat's agent takes, and how closely it looks for it."""

import pytest
from kitchen import first, move_into
from playing import shipped_reader
from talking import Talk

from elba_pl.apps.chat.vetting import vet
from elba_pl.apps.chat.wording import failure_reason
from elba_pl.contracts.goals import GoalEntry, SentenceReading
from elba_pl.corpus.synthetic.rooms import make_object
from elba_pl.goal_agent.memory.objects import ObjectMemory
from elba_pl.goal_agent.skills.outcome import Outcome
from elba_pl.sim.twin.box import Box
from elba_pl.teach.actions import Action

pytestmark = pytest.mark.slow


def vetted(text):
    reader = shipped_reader()
    return vet(text, reader.read([text]), ObjectMemory())[0]


def test_it_takes_the_one_from_a_place_that_was_named_in_passing():
    talk = Talk(shipped_reader(), lambda objects: move_into(objects, "Cup", "Microwave", 0.97))
    hidden = first(talk.twin.objects, "Cup")["objectId"]
    talk.tell("open the microwave, then take the cup out of it and put it in the sink")
    assert talk.done(Action.PICKUP) == [hidden]


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("take the mug and the book off the bed and put them on the desk", "Book:Bed Mug:Bed"),
        ("I threw the salt away, put it on the counter", "SaltShaker:GarbageCan"),
        ("wash the plate, the dirty one in the cabinet", "Plate:Cabinet"),
        ("take the apple out of the fridge and wash the mug", "Apple:Fridge"),
        ("put the apple in the fridge and the mug in the sink", ""),
        ("boil a potato in the pot", ""),
        ("I'm sitting on the sofa, bring me the remote", ""),
        ("bring me the remote, the cat is on the sofa", ""),
        ("I threw the old one away, bring me a sponge", ""),
        ("put the pan on the stove and get an egg out", ""),
        ("slice a tomato then turn off the microwave", ""),
        ("throw away the sponge but keep the ones on the shelf", ""),
    ],
)
def test_only_a_receptacle_with_no_other_part_is_a_source(text, sources):
    assert " ".join(sorted(map(":".join, vetted(text).sources.items()))) == sources


def test_it_takes_no_other_than_the_one_from_that_place():
    talk = Talk(shipped_reader())
    reply = talk.tell("an apple and a cup fell in the sink, put them on the table", steps=900)
    assert "did not manage" in reply and not talk.done(Action.PICKUP)


def test_a_remark_that_they_are_on_is_no_order_and_them_is_all():
    reply = Talk(shipped_reader()).tell("The burners are on!! turn them off", steps=0)
    assert reply == "I will turn every stove knob off."


@pytest.mark.parametrize(
    ("then", "is_cut"),
    [
        ("No need to toast it.", True),
        ("No don't slice it.", False),
        ("Scratch that, leave the bread alone.", False),
    ],
)
def test_only_a_retraction_takes_back_what_the_same_message_asked(then, is_cut):
    talk = Talk(shipped_reader())
    reply = talk.tell(f"Slice the bread. {then}")
    assert bool(talk.done(Action.SLICE)) == is_cut == (f"not understand “{then}”" in reply)


def test_a_later_sentence_may_say_that_it_comes_first():
    reply = Talk(shipped_reader()).tell("Slice the apple. Open the fridge first though", steps=0)
    assert reply == "I will open the fridge. I will slice the apple."


def test_a_pan_on_the_stove_is_not_on_the_counter_already():
    talk = Talk(shipped_reader())
    assert "Done" in talk.tell("take the pan off the stove and put it on the counter")
    assert talk.interactions()[-2:] == [(Action.PICKUP, "Pan"), (Action.PLACE, "CounterTop")]


@pytest.mark.parametrize(
    ("text", "count"),
    [("turn off the stove and get one of the mugs", "all"), ("one of the stoves off", 1)],
)
def test_the_stove_is_all_its_knobs(text, count):
    reading = SentenceReading("instruction", (GoalEntry("StoveKnob", states=("off",)),))
    assert vet(text, [reading], ObjectMemory())[0].reading.goal[0].count == count


def test_it_is_as_vague_as_the_word_that_it_stands_for():
    remark = SentenceReading("unclear", vague=(("SoapBar", "SoapBottle"),))
    order = SentenceReading("instruction", (GoalEntry("SoapBar", place="Sink"),))
    assert vet("", [remark, order], ObjectMemory())[1].meanings["SoapBar"] == [*remark.vague[0]]


def test_it_says_that_it_could_not_reach_what_it_found():
    failures = [Outcome("unreachable", "Television"), Outcome("not_found", "Television")]
    assert "could not reach" in failure_reason(failures, [], SentenceReading("instruction"))


def test_it_looks_into_a_bin_from_close_by():
    def arrange(objects):
        table = first(objects, "SideTable")
        (x, _, z), floor = Box.of(table).centre, first(objects, "Floor")
        objects[:] = [e for e in objects if table["objectId"] not in (e["parentReceptacles"] or ())]
        can = make_object("GarbageCan", Box.around((x, 0.275, z), (0.4, 0.55, 0.4)), floor)
        objects[objects.index(table)] = can
        move_into(objects, "Egg", "GarbageCan", 0.02)

    assert "Done" in Talk(shipped_reader(), arrange).tell("get the egg out of the trash")
