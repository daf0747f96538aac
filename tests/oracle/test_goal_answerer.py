"""The Commander that knows only the goal."""

import json
import random
from dataclasses import fields, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from scenes import LEFT, MIDDLE, RIGHT, kitchen, thing

from elba_pl.cli.main import main
from elba_pl.contracts.agent import Inquiry, Move, SilentAgent
from elba_pl.contracts.goals import Condition, Goal, TaskCall
from elba_pl.contracts.questions import Question
from elba_pl.contracts.scene import GOAL_THROUGH_ANSWERS
from elba_pl.evaluation.agents import build_answerer
from elba_pl.language.tokens import split_sentences
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.answerer import GoalAnswerer, wrong_reply
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.oracle.answerers.goal.queries import Reply
from elba_pl.oracle.answerers.goal.scene import CommanderScene, open_hints, task_hints
from elba_pl.oracle.answerers.goal.truth import needs_of, true_reply
from elba_pl.oracle.answerers.goal.wording import banks, reply_text
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.rules import Rules
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.game import read_game
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import task_of

SPLIT = "valid_seen"
TAP, KNIFE = Condition("Faucet", "off"), Condition("Knife", "held")
WASH, MUG = Condition("Mug", "clean"), Condition("Mug", "in", "Sink")
CUT, SERVE = Condition("Tomato", "sliced"), Condition("TomatoSliced", "in", "Plate", 2)
EDH = Goal((TAP, KNIFE, WASH, MUG, CUT, SERVE))
OPEN = (KNIFE, MUG, CUT, SERVE)
SALAD = Goal(task=TaskCall(303, ("1", "0", "2")))
PILLOWS = Goal(task=TaskCall(111, ("Pillow", "on", "Sofa")))
YES, NO = Reply("yes"), Reply("no")

CASES = [
    (EDH, "Should the mug go in the sink?", YES),
    (EDH, "shuold teh mug go in the frige", NO),
    (EDH, "Should I end up holding the knife?", YES),
    (EDH, "Do you want the tap off?", YES),  # though it is met
    (EDH, "Does the tap still need turning off?", NO),
    (EDH, "Should I turn on the tap?", NO),
    (EDH, "Should I pick up the mug on the counter?", YES),
    (EDH, "Should I wash the mug and put it on the table?", NO),
    (EDH, "Should the tomato go on the plate?", Reply("pieces")),
    (EDH, "Should I put three slices of tomato on the plate?", NO),
    (EDH, "Can I leave the cup alone?", YES),
    (EDH, "Is the task to make a salad?", Reply("unknown")),
    (EDH, "Should I rinse off the mug?", YES),
    (EDH, "Should I be holding anything?", YES),
    (EDH, "Is it the cup?", NO),
    (EDH, "Am I done?", NO),
    (EDH, "In the bowl or on the plate?", Reply("choice", number=1)),
    (EDH, "Should the knife go on the counter or stay in my hand?", Reply("choice", number=1)),
    (EDH, "The mug or the cup?", Reply("choice", number=0)),
    (EDH, "Where should the mug go: the fridge or the counter?", Reply("neither")),
    (EDH, "How many slices?", Reply("number", number=2)),
    (EDH, "What should I do with the tomato?", Reply("needs", (CUT, SERVE))),
    (EDH, "I have the mug, where does it go?", Reply("needs", (MUG,))),
    (EDH, "What about the faucet?", Reply("nothing")),
    (EDH, "What goes on the plate?", Reply("names", (Condition("Tomato", "taken"),))),
    (EDH, "Should I put the mug anywhere specific after washing it?", YES),
    (EDH, "2) Should I put the mug in the sink?", YES),
    (EDH, "Am I done with the mug?", NO),
    (EDH, "Is the potato done?", Reply("nothing")),
    (EDH, "Is anything missing?", Reply("needs", (CUT,))),
    (SALAD, "Is the task to make a salad?", YES),
    (SALAD, "Sandwich or salad?", Reply("choice", number=1)),
    (SALAD, "Do I need the knife?", YES),
    (SALAD, "Should I slice the tomato?", NO),
    (SALAD, "Should I cook the potato?", YES),
    (SALAD, "How many potato slices do you want?", Reply("number", number=2)),
    (SALAD, "How many plates?", Reply("number", number=1)),
    (PILLOWS, "Must they all go on the same couch?", YES),
    (Goal(task=TaskCall(110, PILLOWS.task.params)), "Must they all go on the same sofa?", NO),
]
ABOUT_THE_ROOM = ["Is the plate clean or dirty?", "Where is the plate?", "Which way?"]
QUESTIONS = [text for _, text, _ in CASES] + ABOUT_THE_ROOM


def unmet(goal):
    return OPEN if goal == EDH else needs_of(goal)


@pytest.fixture(scope="module")
def scene():
    """A clean plate is nearest, and the task is to wash the one on the right."""
    plates = thing("Plate", MIDDLE, pickupable=True), thing("Plate", 2 * RIGHT, z=0.6, isDirty=True)
    room = kitchen(thing("Mug", LEFT, pickupable=True), *plates).backend
    goal = Goal(task=TaskCall(115, ("Plate",)))
    seen = room.objects, room.pose, room.walkable, room.portrait
    return CommanderScene(*seen, goal, needs_of(goal), ("Wash the plates.",), "game.live", 0)


def ask(scene, text, **given):
    answerer = GoalAnswerer(AnswererConfig("goal", **given), seed=0)
    return answerer.answer(Question("appearance", text, "Sofa"), scene).text  # both are ignored


@pytest.mark.parametrize(("goal", "text", "reply"), CASES, ids=QUESTIONS[: len(CASES)])
def test_a_question_gets_the_true_reply(goal, text, reply):
    assert true_reply(parse_question(text), goal, unmet(goal)) == reply


@pytest.mark.parametrize(
    "text",
    ["", "hello", "Should I paint the mug?", "Does the banana go in the sink?",
     "Should I not slice the tomato?", "What next? " * 100, "Why is the plate dirty?"],
)  # fmt: skip
def test_it_does_not_guess(scene, text):
    assert ask(scene, text).startswith(tuple(banks()["usual"]["unclear"]))


def test_the_room_is_described_by_the_instance_that_the_goal_needs(scene):
    assert "right" in ask(scene, "Where is it?")
    assert "right" not in ask(replace(scene, unmet=()), "Where is it?")
    assert ask(scene, "Is the plate dirty?") in banks()["usual"]["yes"]
    assert ask(scene, "Are all the plates dirty?") in banks()["usual"]["no"]
    assert ask(scene, "Where is the laptop?") in banks()["usual"]["absent"]


def test_it_means_the_last_subject_and_slices_not_yet_cut_mean_their_source(scene):
    room = kitchen(thing("Bread", LEFT, pickupable=True)).backend
    dialogue = ("Put a slice of toast on a plate.", "It's on the counter.")
    scene = replace(scene, objects=room.objects, portrait=room.portrait, dialogue=dialogue)
    assert ask(scene, "What does it look like?").startswith("The bread is")


def test_a_hint_is_complete():
    potatoes = task_hints(TaskCall(107, ("2", "Potato", "in", "Bowl")))
    said = {reply_text(None, Reply("needs", potatoes), random.Random(n)) for n in range(200)}
    assert "Put 2 cooked potato slices in a clean bowl." in said and len(said) > 12
    second = Reply("needs", task_hints(SALAD.task)[1:])
    assert "same clean plate as the lettuce" in reply_text(None, second, random.Random(0))


@pytest.mark.parametrize("games", ["corpus", pytest.param("real_corpus", marks=pytest.mark.slow)])
def test_hints_are_open_exactly_while_the_task_is_unmet(request, games):
    for game in map(read_game, request.getfixturevalue(games).folder.game_files("train")[:60]):
        call = TaskCall(game.task_id, tuple(game.task_params))
        for objects in (game.initial_state.objects, game.final_state.objects):
            hints = open_hints(call, objects)
            assert bool(hints) != check_progress(task_of(game), objects).success
            assert set(hints) <= set(task_hints(call))


def test_the_banks_share_no_wording():
    usual, held_out = banks()["usual"], banks()["held-out"]
    assert usual.keys() == held_out.keys()
    assert set(sum(usual.values(), [])).isdisjoint(sum(held_out.values(), []))


def test_closed_questions_only(scene):
    refusals = banks()["usual"]["refused"]
    for text in ("What next?", "Is anything missing?", "What about the plate?", "Where is it?"):
        assert ask(scene, text, questions="closed") in refusals
    for text in ("Should I wash the plate?", "The mug or the plate?", "How many plates?"):
        assert ask(scene, text, questions="closed") == ask(scene, text)


def test_mistakes_come_at_their_rates_and_are_wrong(scene):
    rates = {"wrong_answers": 0.2, "unknown_answers": 0.1}
    said = [ask(replace(scene, asked=n), "Do I wash the plate?", **rates) for n in range(500)]
    shares = [sum(map(said.count, banks()["usual"][k])) / 500 for k in ("yes", "no", "unknown")]
    assert shares == pytest.approx([0.7, 0.2, 0.1], abs=0.05)
    for seed, (goal, text, truth) in enumerate(CASES * 5):
        wrong = wrong_reply(parse_question(text), truth, goal, random.Random(seed), ["Fridge"])
        assert wrong != truth or truth.kind == "unknown"


@pytest.mark.parametrize(
    "given",
    [{"answerer": "goal", "wrong_answers": 0.6, "unknown_answers": 0.6}, {"questions": "closed"}],
)
def test_settings_that_cannot_apply_are_refused(given):
    with pytest.raises(ElbaError):
        EvalConfig(**given)


WORDS = sorted({*" ".join(QUESTIONS).split(), *"or or or , toast coffee water empty 0 raw".split()})


@settings(max_examples=300)
@given(
    st.text() | st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join),
    st.sampled_from([EDH, SALAD, PILLOWS]),
    st.sampled_from(["usual", "held-out"]),
    st.sampled_from([0.0, 1.0]),
)
def test_any_text_gets_an_answer(scene, text, goal, wording, wrong):
    scene = replace(scene, goal=goal, unmet=unmet(goal), dialogue=(text,))
    answer = ask(scene, text, wording=wording, wrong_answers=wrong)
    assert answer.endswith((".", "?", "!")) and "{" not in answer


def answers(corpus, instance, answerer):
    episode = Episode(
        instance, *corpus.open(SPLIT, instance.game_id), Rules(16, sees_history=False)
    )
    inquiry = Inquiry(tuple(Question("own", text, None) for text in QUESTIONS), preview=False)
    return [answer.text for answer in episode.answer(inquiry, answerer)]


@pytest.mark.parametrize("benchmark", ["edh", "live"])
def test_the_recorded_future_changes_no_answer(corpus, benchmark):
    assert [each.name for each in fields(CommanderScene)] == (
        "objects pose walkable portrait goal unmet dialogue episode_id asked".split()
    )
    instance, *_, other = corpus.instances(SPLIT, benchmark).instances
    scrambled = structs.replace(instance, driver_actions_future=other.driver_actions_future[::-1])
    if benchmark == "edh":
        scrambled = structs.replace(scrambled, interactions=instance.history, future_subgoals=[])
    answerer = GoalAnswerer(AnswererConfig("goal"), seed=0)
    assert answers(corpus, scrambled, answerer) == answers(corpus, instance, answerer)


def test_the_controls_work(corpus):
    instance, *others = corpus.instances(SPLIT, "live").instances

    def said(**given):
        config = EvalConfig(answerer="goal", split=SPLIT, **given)
        return answers(corpus, instance, build_answerer(config, corpus, others))

    assert set(said(tamper="blank")) == {""}
    assert said(tamper="reworded") == said(wording="held-out") != said()
    assert said(tamper="foreign") != said()


class Asker(SilentAgent):
    def begin(self, briefings):
        pass

    def act(self, frames):
        return dict.fromkeys(frames, Inquiry((Question("own", "what now?", None),), False))

    def resume(self, answers):
        return dict.fromkeys(answers, Move("Stop"))


@pytest.mark.slow
def test_a_run_counts_the_words_and_names_its_truth(data, tmp_path, capsys):
    flags = f"eval --agent {__name__}.Asker --answerer goal --split {SPLIT} --limit 2".split()
    assert main([*flags, "--data", str(data), "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "| Consulted | Words |" in printed and GOAL_THROUGH_ANSWERS in printed
    assert "recorded" not in printed
    for record in map(json.loads, (tmp_path / "episodes.jsonl").read_text().splitlines()):
        (asked,) = record["consultations"]
        assert record["commander_words"] == len(asked["chosen"]["answer"]["text"].split()) > 1


def test_only_a_particle_moves_behind_the_pronoun():
    needs = Reply("needs", (Condition("Tomato", "taken"), Condition("Tomato", "sliced")))
    said = {reply_text(None, needs, random.Random(n), w) for n in range(40) for w in banks()}
    assert {"Cut it up.", "Use a knife on it."} <= {*sum(map(split_sentences, said), [])}
