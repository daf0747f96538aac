"""The shipped reader, on sentences that no training reads."""

import io
import json
import sys
from random import Random

import msgspec
import pytest
import torch
from everyday import TOPIC, everyday_cases, in_full, in_short
from hypothesis import given
from hypothesis import strategies as st

from elba_pl.cli.main import main
from elba_pl.contracts.goals import (
    ALL,
    OPPOSITE,
    Condition,
    GoalEntry,
    SentenceReading,
    Whereabouts,
)
from elba_pl.goal_agent.asking.conditions import instructed_targets
from elba_pl.goal_agent.config import ReaderModelConfig
from elba_pl.goal_agent.reader.module import ReaderModule
from elba_pl.goal_agent.reader.network import Messages, ReaderNetwork, Sentence
from elba_pl.goal_agent.reader.reading import LONGEST_TEXT, LearnedReader
from elba_pl.language.names import CLASSES, MEANINGS
from elba_pl.language.tokens import tokenize
from elba_pl.oracle.answerers.goal.queries import Reply
from elba_pl.oracle.answerers.goal.wording import reply_text
from elba_pl.training.bundle.bundle import SHIPPED

_JOINTS = "put it in on off open shut away the two all no don't slice and other 0 7 100 . , ? ;"
_WORDS = st.sampled_from(list(MEANINGS)) | st.sampled_from(_JOINTS.split())
_SHORT = st.text(st.characters(), max_size=80) | st.lists(_WORDS).map(" ".join)
# Hypothesis seldom draws a long text, so short ones are repeated up to the limit.
_TEXTS = _SHORT | _SHORT.map(lambda text: (f"{text} " * LONGEST_TEXT)[:LONGEST_TEXT])


@pytest.fixture(scope="module")
def reader():
    return LearnedReader(SHIPPED["cpu"].load("reader", ReaderModule).network, is_literal=True)


@pytest.fixture(scope="module")
def guessing_reader():
    return LearnedReader(SHIPPED["cpu"].load("reader", ReaderModule).network)


@pytest.mark.parametrize(
    ("name", "least"),
    [("everyday.txt", 0.98), ("answers.txt", 0.93), ("chat.txt", 0.9), ("unseen.txt", 0.93)],
)
def test_it_reads_sentences_that_it_was_not_trained_on_or_says_that_it_cannot(reader, name, least):
    texts, wanted = zip(*everyday_cases(name), strict=True)
    readings = reader.read(texts, [TOPIC] * len(texts))
    missed = [(t, r) for t, w, r in zip(texts, wanted, readings, strict=True) if in_short(r) != w]
    silently = [text for text, reading in missed if not reading.unread]
    assert 1 - len(missed) / len(texts) >= least and len(silently) <= 3, missed


def test_it_reads_negation_order_descriptions_and_what_it_cannot_follow(reader):
    texts, wanted = zip(*everyday_cases("kinds.txt"), strict=True)
    found = map(in_full, reader.read(texts, [TOPIC] * len(texts)))
    assert [case for case in zip(texts, wanted, found, strict=True) if case[1] != case[2]] == []


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Get the cup. Rinse it. Then it goes in the sink.", "Cup>Sink+clean"),
        ("Put the egg in the microwave. Turn it on.", "Egg>Microwave Microwave+on"),
        ("Slice the apple. Put two slices in the bowl.", "Apple*2>Bowl+sliced"),
        ("Put a pen on the bed. Put a pen on the desk.", "Pen>Bed Pen>Desk"),
        ("Open the safe. That's all.", "Safe+open last"),
        ("Open the safe. Thanks!", "Safe+open"),
        ("Yes. Thank you.", "yes"),
        ("It's behind you. Look in the drawer.", "place behind in=Drawer"),
        ("There is an apple in the sink. Slice it.", "Apple+sliced"),
        ("Put the xylophone on the bed. Wash it.", "unclear"),
    ],
)
def test_sentences_follow_on_from_each_other(reader, text, wanted):
    assert in_short(reader.read([text], [TOPIC])[0]) == wanted


@pytest.mark.parametrize(
    ("text", "said", "meant"),
    [
        ("Put the pillow on the chair.", "Pillow>Chair", "Pillow>ArmChair"),
        ("Put away the CDs.", "unclear", "CD*2>Drawer"),
        ("Wash the cup.", "Cup+clean", "Cup+clean"),
        ("Put all the fruit in the bowl.", "Fruit*all>Bowl", "Fruit*all>Bowl"),
        ("Put the cup and the mug in the sink.", "Cup>Sink Mug>Sink", "Cup>Sink Mug>Sink"),
        ("Put the cooked potato on the plate.", "Potato>Plate+cooked", "Potato>Plate+cooked"),
    ],
)
def test_only_the_default_reader_guesses(reader, guessing_reader, text, said, meant):
    assert [in_short(each.read([text])[0]) for each in (reader, guessing_reader)] == [said, meant]


def test_it_reads_the_commanders_usual_instructions(reader):
    rng = Random(0)
    wanted = [
        Condition(name, "in", place, number)
        for name, number in [("Mug", 1), ("Pan", 1), ("Fork", ALL), ("TomatoSliced", 3)]
        for place in ("Sink", "Plate", "CounterTop", "Shelf", "Fridge")
    ] * 10
    texts = [reply_text(None, Reply("needs", (each,)), rng) for each in wanted]
    found = [[c for t in instructed_targets(r) for c in t.conditions()] for r in reader.read(texts)]
    wrong = [text for text, a, b in zip(texts, wanted, found, strict=True) if [a] != b]
    assert not wrong


def test_a_pronoun_needs_a_topic(reader):
    known, unknown = reader.read(["put it on the plate"] * 2, ["TomatoSliced", None])
    assert known.goal == (GoalEntry("Tomato", place="Plate"),)
    assert (unknown.kind, unknown.goal) == ("unclear", ())


def test_it_says_what_it_could_not_be_sure_of(reader):
    (reading,) = reader.read(["No, put the pillows on the table. Blorp the znark."])
    assert (reading.verdict, reading.uncounted) == ("no", ("Pillow",))
    assert reading.unread == ("Blorp the znark.",)
    assert reader.read(["Wash the mug and then mop the floor."])[0].unread == ("mop the floor",)
    assert reading.vague[0][0] == reading.goal[0].place and "SideTable" in reading.vague[0]


def test_an_instruction_may_also_say_where_to_look(reader):
    (reading,) = reader.read(["Wash the pan. It's in the cupboard."])
    assert in_short(reading) == "Pan+clean" and reading.place == Whereabouts(container="Cabinet")


def test_a_text_that_is_empty_or_too_long_is_unclear(reader):
    texts = [
        "",
        " ?! ",
        "open the safe".ljust(LONGEST_TEXT + 1),
        "open the safe".ljust(LONGEST_TEXT),
    ]
    assert [each.kind for each in reader.read(texts)] == ["unclear"] * 3 + ["instruction"]


@given(_TEXTS, st.none() | st.sampled_from(CLASSES), st.booleans())
def test_any_text_gets_a_whole_reading_whatever_is_read_with_it(
    reader, guessing_reader, text, topic, is_literal
):
    reader = reader if is_literal else guessing_reader
    (reading,) = reader.read([text], [topic])
    assert msgspec.json.decode(msgspec.json.encode(reading), type=SentenceReading).kind
    assert (reading.kind == "instruction") >= bool(reading.goal)
    assert reading.kind != "instruction" or reading.goal or reading.avoid
    assert reading.kind != "place" or reading.place
    assert all(e.object in CLASSES and (e.states or e.place in CLASSES) for e in reading.goal)
    assert not any(OPPOSITE.get(state) in e.states for e in reading.goal for state in e.states)
    assert reader.read(["wash the mug and the plate", text], [None, topic])[1] == reading


def test_the_command_prints_a_json_line_for_each_line(monkeypatch, capsys):
    lines = b"put it in the fridge\r\n\n\xff\xfe\ndo not open the safe"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
    assert main(["read", "--topic", "Egg"]) == 0
    first, empty, stray, last = map(json.loads, capsys.readouterr().out.splitlines())
    assert first["goal"] == [{"object": "Egg", "count": 1, "in": "Fridge", "states": []}]
    assert (first["avoid"], empty["kind"], stray["kind"]) == ([], "unclear", "unclear")
    assert (last["kind"], last["goal"], last["avoid"]) == ("instruction", [], ["Safe"])


def test_the_command_refuses_an_endless_line_without_reading_it_all(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a" * 3_000_000)))
    assert main(["read"]) == 2
    assert "over 1 MB" in capsys.readouterr().err and sys.stdin.buffer.tell() < 2_000_000


@pytest.mark.parametrize("flag", ["--topic", "--weights", "--score"])
def test_the_command_refuses_what_does_not_exist(flag, capsys):
    assert main(["read", flag, "Nowhere"]) == 2
    assert "Nowhere" in capsys.readouterr().err


@pytest.mark.parametrize("thing", ["lamp", "light", "tv", "tap"])
@pytest.mark.parametrize("state", ["on", "off"])
def test_a_switch_is_turned_the_way_that_was_said(reader, thing, state):
    for reading in reader.read([f"turn {state} the {thing}", f"switch the {thing} {state}"]):
        assert [entry.states for entry in reading.goal] == [(state,)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("That toilet brush is disgusting. Bin it.", "ScrubBrush>GarbageCan"),
        ("Someone left a book in the fridge. Could you put it on a shelf?", "Book>Shelf"),
        ("I'm making a salad. Please chop the lettuce.", "Lettuce+sliced"),
        ("Put the grapes in the bowl. Put the coaster on the table.", "unclear"),
    ],
)
def test_a_remark_orders_nothing_but_says_what_it_means(reader, text, wanted):
    assert in_short(reader.read([text])[0]) == wanted


def test_the_members_disagreement_is_doubt():
    network = ReaderNetwork(ReaderModelConfig(members=2, width=8)).eval()
    for member, kind in ((network, 0), (network.others[0], 1)):
        member.facets.weight.data.zero_()
        member.facets.bias.data = 50.0 * (torch.arange(len(member.facets.bias)) == kind)
    logits = network.consensus(Messages.of([Sentence(tokenize("yes"))]), torch.tensor([[0, 0]]))
    assert logits.facets[0].softmax(1)[0, :2].tolist() == pytest.approx([0.5, 0.5])
