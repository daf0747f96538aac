"""Commands in words, run in the synthetic rooms."""

from types import SimpleNamespace

import pytest
from hypothesis import given, strategies
from kitchen import Kitchen

from elba_pl.contracts.goals import Which
from elba_pl.contracts.timeline import NO_FRAMES, Briefing, Utterance
from elba_pl.goal_agent.text.commands import (
    TARGETS,
    Command,
    parse_command,
    split_description,
    type_name,
    types_named,
)
from elba_pl.goal_agent.text.driver import TextDriver
from elba_pl.goal_agent.text.look import history_text
from elba_pl.oracle.pointer import true_percept
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.objects import PICKUPABLE, RECEPTACLES

SPLIT = "valid_seen"


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("Pick up the Mug.", ("pickup", "mug")),
        ("pick the mug 2 up", ("pickup", "mug 2")),
        ("goto CounterTop_1", ("go to", "countertop 1")),
        ("put mug 1 in the sink", ("place", "sink", "mug 1")),
        ("put it down on top of the sofa", ("place", "sofa")),
        ("place sink", ("place", "sink")),
        ("put the mug down", ("place", None, "mug")),
        ("drop it", ("place",)),
        ("put the bread next to the toaster", ("place", None, "bread", "toaster")),
        ("put bread on the counter by the sink", ("place", "counter by sink", "bread")),
        ("pour water into the plant", ("pour", "plant")),
        ("turn the tap on", ("toggle on", "tap")),
        ("ToggleOff faucet 1", ("toggle off", "faucet 1")),
        ("find another remote", ("find another", "remote")),
        ("put mug 1 in/on sink", ("place", "sink", "mug 1")),
        ("move mug 1 to sink", ("place", "sink", "mug 1")),
        ("move to sink", ("go to", "sink")),
        ("take mug 1 from countertop 1", ("pickup", "mug 1", None, "countertop 1")),
        ("take the egg out of the fridge", ("pickup", "egg", None, "fridge")),
        ("slice bread 1 with knife 1", ("slice", "bread 1")),
        ("use desklamp 1", ("toggle on", "desklamp 1")),
        ("Done!", ("stop",)),
    ],
)
def test_everyday_spellings(text, command):
    assert parse_command(text) == Command(*command)


@pytest.mark.parametrize("text", ["", "pickup", "I think I will stop", "dance", "put in " * 9999])
def test_other_text_is_no_command(text):
    assert parse_command(text) is None


def test_a_name_means_what_suits_the_verb():
    assert types_named("cup") == ["Cup"]
    assert types_named("sink", TARGETS["toggle on"]) == ["Faucet"]
    assert types_named("sink", TARGETS["place"]) == ["Sink", "SinkBasin"]
    assert types_named("slice of bread") == ["BreadSliced"]
    assert {"Fork", "Spoon"} < set(types_named("cutlery", PICKUPABLE))
    for kind in PICKUPABLE | RECEPTACLES:
        assert kind in types_named(type_name(kind))


def test_a_description_is_split_from_the_name_only_if_it_is_followed():
    assert split_description("dirty plate by sink") == ("plate", Which("", ("dirty",), near="Sink"))
    assert split_description("cup on left") == ("cup", Which("", ("left",)))
    assert split_description("pillow on moon") == ("pillow on moon", Which(""))


@pytest.mark.slow
def test_a_description_picks_out_an_instance():
    def soil(objects):
        for at, cup in enumerate(each for each in objects if each["objectType"] == "Cup"):
            cup["isDirty"] = at == 1

    room, driver = Kitchen(arrange=soil), TextDriver(Briefing("id", (), (), NO_FRAMES))
    driver.memory.observe(true_percept(room.twin))

    def do(command):
        driver.start(command)
        while move := driver.move():
            room.driver.step(move.action, move.point)
            driver.observe(SimpleNamespace(percept=true_percept(room.twin), frame=NO_FRAMES))
        return driver.result

    assert do("pickup the red cup")[1:] == ("not_understood", 0)
    for command, wanted in [("take the dirty cup", True), ("take the other one", False)]:
        assert do(command)
        assert [cup["isDirty"] for cup in room.all("Cup") if cup["isPickedUp"]] == [wanted]


def test_the_history_has_what_was_said_and_done_in_order_and_what_that_left():
    actions = "Forward Open Pickup Slice Place Pickup ToggleOn ToggleOff".split()
    targets = None, "Fridge", "Knife", "Bread", "CounterTop", "Bread", "Faucet", "Faucet"
    said = Utterance("Commander", "Slice it.", 0), Utterance("Commander", "Now toast.", 4)
    assert history_text(Briefing("id", said, actions, NO_FRAMES, targets)).splitlines() == [
        "Commander: Slice it.",
        "Driver did: open fridge",
        "Driver did: pickup knife",
        "Driver did: slice bread",
        "Commander: Now toast.",
        "Driver did: place knife on counter top",
        "Driver did: pickup bread",
        "Driver did: toggle on faucet",
        "Driver did: toggle off faucet",
        "That left: fridge open, knife on counter top, some bread sliced, bread in the hand.",
    ]


class Played:
    def __init__(self, corpus, index=0):
        instance = corpus.instances(SPLIT, "tfd").instances[index]
        rules = Rules(64, perceive=true_percept, sees_frames=False)
        (self.episode,) = open_episodes(corpus, SPLIT, [instance], rules)
        self.driver = TextDriver(self.episode.briefing)
        self.driver.observe(self.episode.observe())

    def do(self, command):
        self.driver.start(command)
        while not self.episode.ending and (move := self.driver.move()):
            self.episode.take(move)
            if not self.episode.ending:
                self.driver.observe(self.episode.observe())
        return self.driver.result


@pytest.mark.slow
def test_commands_change_the_room_and_count_every_step(corpus):
    played = Played(corpus)
    commands = ["pickup mug", "put it in the sink", "turn on the tap", "turn off faucet 1"]
    commands += ["take mug from sink", "pour it into the sink", "slice the bread"]
    commands += ["open fridge", "find coffee machine"]
    results = [played.do(command) for command in commands]
    assert played.do("place it in the coffee machine")[1:] == ("impossible", 0)
    results.append(played.do("stop"))
    assert all(results), results
    record = played.episode.record([])
    assert sum(result.steps for result in results) == record.traj_len
    done = [(each.action, each.target) for each in record.interactions if each.worked]
    wanted = {("Pickup", "Mug"), ("ToggleOn", "Faucet"), ("Slice", "Bread"), ("Open", "Fridge")}
    assert wanted <= set(done) and "Pour" in dict(done)
    look = played.driver.look()
    assert "knife" in look.held.name and "bread slice 1" in look.description
    assert {"close fridge 1", "pickup bread slice 1"} <= set(look.commands)
    assert not any(each.startswith("place") and "coffee" in each for each in look.commands)
    for command in look.commands:
        verb, target, *_ = parse_command(command)
        assert verb == "stop" or types_named(target.rpartition(" ")[0], TARGETS.get(verb)), command


@pytest.mark.slow
def test_each_failure_has_its_reason(corpus):
    played = Played(corpus)
    reasons = {
        "dance": "not_understood",
        "pickup unicorn": "unknown_object",
        "pickup mug 9": "unknown_object",
        "put mug in unicorn": "unknown_object",
        "pickup fridge": "impossible",
        "place sink": "hand",
    }
    assert {command: played.do(command)[1:] for command in reasons} == {
        command: (reason, 0) for command, reason in reasons.items()
    }
    missing = played.do("find a tennis racket")
    assert (missing.reason, missing.text) == ("not_found", "No tennis racket was found.")
    assert missing.steps > 0


@given(strategies.text())
def test_any_text_can_be_parsed(text):
    command = parse_command(f"put {text}")
    assert command is None or command.verb == "place"
