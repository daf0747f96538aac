"""Asking about the goal: the posterior, the questions, what messages do, and whole episodes."""

import random
from dataclasses import replace

import pytest
from kitchen import Kitchen
from playing import SPLIT, consultations, roll_out, settings_from, shipped_reader

import elba_pl
from elba_pl.agent.confusion import GradientConfusion
from elba_pl.contracts.coverage import working_rank
from elba_pl.contracts.goals import (
    Condition,
    Goal,
    GoalBelief,
    GoalEntry,
    GoalPlanner,
    SentenceReading,
    Target,
    Which,
)
from elba_pl.contracts.questions import Answer
from elba_pl.contracts.timeline import NO_FRAMES, Briefing
from elba_pl.goal_agent.asking.answers import Understanding
from elba_pl.goal_agent.asking.chooser import Chooser, Prospects
from elba_pl.goal_agent.asking.conditions import Option
from elba_pl.goal_agent.asking.listener import Listener
from elba_pl.goal_agent.asking.own_words import option_in
from elba_pl.goal_agent.asking.posterior import (
    GoalConfusion,
    PluggedConfusion,
    Posterior,
    goal_entropy,
    goal_gradient,
    wants,
)
from elba_pl.goal_agent.asking.stakes import Stakes
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, LOCATION, MISSING
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.oracle.answerers.goal.queries import ANY_NUMBER, Choose, Confirm, HowMany
from elba_pl.oracle.answerers.goal.truth import true_reply
from elba_pl.oracle.answerers.goal.wording import reply_text
from elba_pl.teach.lexicon import CLASS_INDEX

SINK, FRIDGE = Condition("Mug", "in", "Sink"), Condition("Mug", "in", "Fridge")
SLICED, SLICES = Condition("Tomato", "sliced"), Condition("TomatoSliced", "in", "Plate", 2)
OPTIONS = [
    None,
    Option.on(CONFIRM, (SINK,)),
    Option.on(CHOOSE, (SINK, FRIDGE)),
    Option.on(HOW_MANY, (SLICES,)),
    Option(ABOUT, "Mug"),
    Option(MISSING),
    Option(LOCATION, "Mug"),
]


class TwoPlaces(GoalPlanner):
    def beliefs(self, briefings, known=()):
        if known and known[0]:
            return [GoalBelief((Goal(tuple(sorted(known[0]))),), (1.0,))]
        return [GoalBelief((Goal((SINK,)), Goal((FRIDGE,))), (0.6, 0.4))]


def unsure():
    briefing, planner = Briefing("episode", (), (), NO_FRAMES), TwoPlaces()
    return Posterior(planner, briefing, planner.beliefs([briefing])[0], 0.05)


def hear(listener, text, asked=None):
    listener.apply(readings := listener.read(text, asked), asked)
    return readings


@pytest.fixture(scope="module")
def reader():
    return shipped_reader()


@pytest.fixture
def listener(reader):
    follower = Kitchen().follower
    follower.pursue(unsure().decision)
    return Listener(reader, follower, Understanding(unsure()))


@pytest.fixture
def settings(data):
    return settings_from(data=data, answerer="goal", budget=2, max_traj_steps=12)


def test_an_answer_is_trusted_only_as_far_as_its_error_rate():
    after = unsure().weighed(wants([FRIDGE]))
    assert after.chance(wants([SINK])) == pytest.approx(0.6 * 0.05 / (0.6 * 0.05 + 0.4 * 0.95))
    assert after.decision == Goal((FRIDGE,))


@pytest.mark.parametrize("figure", [goal_entropy, goal_gradient])
@pytest.mark.parametrize("answer", ["Yes.", "No."])
def test_confusion_falls_with_an_answer(listener, figure, answer):
    confusion = GoalConfusion("figure", figure, 0.3)
    assert confusion.is_high(confusion.measure(listener.understanding.posterior))
    hear(listener, answer, OPTIONS[1])
    assert not confusion.is_high(confusion.measure(listener.understanding.posterior))


@pytest.mark.parametrize(("place", "likeliest"), [("Fridge", FRIDGE), ("Bed", SINK)])
def test_an_unread_answer_favours_goals_about_what_it_names_and_adds_none(
    listener, place, likeliest
):
    reading = SentenceReading("unclear", named=("Mug", place), unread=("blorp",))
    listener.apply([reading], Option(MISSING))
    posterior = listener.understanding.posterior
    assert posterior.decision == Goal((likeliest,))
    assert len(posterior.belief.goals) == 2 and not posterior.told


@pytest.mark.parametrize(("place", "likeliest"), [("Fridge", FRIDGE), ("Bed", SINK)])
def test_a_fetch_that_may_be_a_move_favours_that_move_and_adds_none(listener, place, likeliest):
    class Taking(TwoPlaces):
        def beliefs(self, briefings, known=()):
            return [GoalBelief((Goal((SINK, taken)), Goal((FRIDGE, taken))), (0.6, 0.4))]

    taken, planner = Condition("Mug", "taken"), Taking()
    posterior = Posterior(planner, unsure().briefing, planner.beliefs([None])[0], 0.05)
    listener.revise(Understanding(posterior))
    goal, which = (GoalEntry("Mug", states=("held",)),), (Which("Mug", container=place),)
    listener.apply([SentenceReading("instruction", goal, which=which)], Option(MISSING))
    assert listener.understanding.posterior.decision == Goal((likeliest,))


def test_a_plugged_measure_is_shown_the_posterior():
    class Margin:
        def measure(self, belief):
            goals, objects = (each.softmax(-1) for each in belief.logits())
            assert objects[0, CLASS_INDEX["Mug"]] == pytest.approx(1)
            top = goals.topk(2).values
            return [{"margin": margin} for margin in (top[:, 0] - top[:, 1]).tolist()]

        def is_high(self, confusion):
            return confusion["margin"] < 0.3

    plugged, sure = PluggedConfusion(Margin()), GoalBelief((Goal((SINK,)),), (1.0,))
    before, after = map(plugged.measure, (unsure(), replace(unsure(), belief=sure)))
    assert (before["margin"], after["margin"]) == pytest.approx((0.2, 1))
    assert plugged.is_high(before) and not plugged.is_high(after)


def test_the_gradient_is_the_one_that_autograd_finds():
    by_autograd = PluggedConfusion(GradientConfusion(0)).measure(unsure())["gradient"]
    assert goal_gradient(unsure()) == pytest.approx(by_autograd, abs=1e-6)


def test_a_cautious_agent_acts_on_what_is_likely_or_was_told():
    assert unsure().sure_part(0.5) == Goal((SINK,)) and unsure().sure_part(0.7) == Goal()
    assert unsure().adopted([SLICED]).sure_part(1) == Goal((SLICED,))


def test_a_food_is_moved_before_it_is_cut_and_its_slices_after():
    whole = Condition("Tomato", "in", "CounterTop")
    assert sorted([SLICES, SLICED, whole], key=working_rank) == [whole, SLICED, SLICES]


def test_an_answer_outside_the_belief_is_adopted():
    after = unsure().adopted([SLICED])
    assert SLICED in after.decision.conditions and 0.5 < after.chance(wants([SLICED])) < 1


@pytest.mark.parametrize(
    "condition",
    [
        SINK,
        SLICED,
        SLICES,
        Condition("Knife", "held"),
        Condition("Faucet", "off"),
        Condition("Mug", "coffee"),
        Condition("BreadSliced", "cooked"),
        Condition("HousePlant", "water"),
        Condition("RemoteControl", "in", "CounterTop"),
    ],
)
def test_the_commander_understands_what_is_asked(condition):
    def parsed(kind, *conditions):
        return parse_question(Option.on(kind, conditions).question().text)

    claim, rival = (each.target()._replace(number=ANY_NUMBER) for each in (condition, FRIDGE))
    other = Confirm((rival,))
    assert parsed(CONFIRM, condition) == Confirm((claim,))
    assert parsed(CHOOSE, FRIDGE, condition) == Choose((other, Confirm((claim,))))
    if condition.state == "in":
        assert parsed(HOW_MANY, condition) == HowMany(claim)


def ranked(posterior, stakes, choice="gain", is_idle=False, is_met=lambda _: False):
    prospects = Prospects(posterior, is_met, 1 if not stakes.price else 5, is_idle, stakes)
    return Chooser(choice).rank(prospects, [], 0, random.Random(0))


def believing(*pairs, stakes=None):
    belief = GoalBelief.of({Goal(tuple(sorted(goal))): weight for goal, weight in pairs})
    return replace(unsure(), belief=belief, hedge=stakes)


@pytest.mark.parametrize("is_closed", [False, True])
@pytest.mark.parametrize("choice", ["gain", "likeliest"])
def test_one_question_settles_two_goals(listener, choice, is_closed):
    ranking = ranked(unsure(), Stakes(is_closed=is_closed), choice)
    assert ranking.is_worthwhile and (ranking.best.kind.is_closed or not is_closed)
    query = parse_question(ranking.best.question().text)
    reply = true_reply(query, Goal((FRIDGE,)), [FRIDGE])
    hear(listener, reply_text(query, reply, random.Random(0), "usual"), ranking.best)
    assert listener.understanding.goal() == Goal((FRIDGE,))


def test_a_question_is_asked_only_if_it_is_worth_its_price():
    assert ranked(unsure(), Stakes(0.03)).best.kind.is_closed  # 1 now, against 4 if it is wrong
    assert ranked(unsure(), Stakes(0.03)).is_worthwhile
    assert not ranked(unsure(), Stakes(0.5)).is_worthwhile
    for doubt in (0.01, 0.2):
        posterior = believing(([SINK], 1 - doubt), ([SINK, SLICED], doubt), stakes=Stakes(0.03))
        at_the_end = ranked(posterior, Stakes(0.03), is_idle=True, is_met=SINK.__eq__)
        assert doubt < 0.1 or SLICED in posterior.decision.conditions
        assert doubt > 0.1 or not at_the_end.is_worthwhile


def test_a_hedge_does_what_is_harmless_and_leaves_what_cannot_be_undone():
    whole, faucet = Condition("Tomato", "in", "CounterTop"), Condition("Faucet", "off")
    goals = ([whole, SLICED, SLICES], 0.5), ([whole], 0.3), ([whole, faucet], 0.2)
    assert SLICED in believing(*goals).decision.conditions
    hedging = believing(*goals, stakes=Stakes(0.03))
    assert hedging.decision == Goal((faucet, whole))
    assert {SLICED, SLICES} & {*ranked(hedging, Stakes(0.03)).best.conditions}
    assert SLICED in hedging.adopted([SLICED]).decision.conditions


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Does the mug go in the sink?", Option.on(CONFIRM, (SINK,))),
        ("Should the mug go in the sink or in the fridge?", Option.on(CHOOSE, (SINK, FRIDGE))),
        ("What do I do with the mug?", Option(ABOUT, "Mug")),
        ("Where is the mug?", Option(LOCATION, "Mug")),
        ("Am I done?", Option(CONFIRM)),
        ("Blorp?", Option(CONFIRM)),
    ],
)
def test_a_policys_own_question_is_understood_by_its_kind(listener, text, option):
    assert option_in(text, []) == option._replace(text=text)
    hear(listener, "No.", option_in(text, []))
    is_denied = option.kind is CONFIRM and option.conditions
    assert option.kind is not CONFIRM or listener.pursued == Goal((FRIDGE if is_denied else SINK,))


@pytest.mark.parametrize(
    ("text", "asked", "goal"),
    [
        ("No.", OPTIONS[1], Goal((FRIDGE,))),
        ("In the fridge.", OPTIONS[2], Goal((FRIDGE,))),
        ("Put it in the fridge.", OPTIONS[4], Goal((FRIDGE,))),
        ("I don't know.", OPTIONS[4], Goal((SINK,))),
        ("Open the fridge.", None, Goal(targets=(Target("Fridge", ("open",)),))),
        ("Don't touch the mug.", None, Goal()),
        ("Stop!", None, Goal()),
        ("That's all.", OPTIONS[5], Goal()),
    ],
)
def test_a_message_changes_what_is_pursued(listener, text, asked, goal):
    hear(listener, text, asked)
    assert listener.understanding.goal() == goal


def test_any_text_leaves_the_agent_able_to_go_on(reader):
    rng, kitchen = random.Random(0), Kitchen()
    listener = Listener(reader, kitchen.follower, Understanding(unsure()))
    pieces = """put|slice|wash|boil|open|turn on|hold|don't|the|all the|two|999|other|mug|tomato
    |fridge|table|fruit|sofa|it|in|on|no|yes|stop|that's all|there is no|to your left|.|?|é☃|\0|
    """.split("|")
    for _ in range(60):
        if rng.random() < 0.3:
            listener.understanding = Understanding(unsure())
        text = " ".join(rng.choices(pieces, k=rng.choice((0, 1, 3, 4, 5, 6, 8, 400))))
        assert hear(listener, text, rng.choice(OPTIONS))
        kitchen.follower.peek()
        assert sum(listener.understanding.posterior.belief.weights) == pytest.approx(1)
    listener.understanding = replace(listener.understanding, avoided=frozenset())
    hear(listener, "Stop. Open the fridge.")
    assert kitchen.follower.goal == Goal(targets=(Target("Fridge", ("open",)),))


@pytest.mark.slow
def test_the_other_one_outlasts_other_instructions_but_not_its_own(reader):
    kitchen = Kitchen()
    listener = Listener(reader, kitchen.follower, Understanding(unsure()))
    orders = ["Put a cup in the sink.", "Open the fridge.", "Pick up the other cup."]
    for text in [*orders, "Put both cups on the dining table."]:
        hear(listener, text)
        while move := kitchen.follower.move():
            kitchen.take(move)
    first, second = kitchen.done("Pickup")[:2]
    assert first != second
    assert all("DiningTable" in cup["simbotLastParentReceptacle"] for cup in kitchen.all("Cup"))


@pytest.mark.slow
def test_a_place_that_comes_unasked_is_about_the_object_that_it_names(reader):
    follower = Kitchen().follower
    listener = Listener(reader, follower, Understanding(unsure()))
    hear(listener, "Slice the bread.")
    hear(listener, "The knife is in the fridge.")
    assert [*map(follower.skills.hints.odds, (["Knife"], ["Bread"]))] == [{"Fridge": 60}, {}]


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"goal_entropy": -1, "choice": "random"},
        {"ask": "gradient", "goal_gradient": -1, "choice": "likeliest"},
        {"ask": "always"},
        {"ask": "always", "questions": "closed"},
        {"ask": "fixed", "tamper": "blank"},
        {"ask": "start", "planner": "goal"},
        {"answerer": "scene", "wait": 1},
        {"goal_entropy": -1, "evaluator": "outside.Brief"},
        {"goal_entropy": -1, "choice": "routine"},
    ],
    ids=str,
)
def test_episodes_keep_to_the_budget_and_to_what_is_answered(settings, corpus, changes):
    config = settings(**changes)
    records = roll_out(config, corpus, corpus.instances(SPLIT).instances[:3])
    asked = consultations(records)
    assert all(r.questions_consulted == len(r.consultations) <= 2 for r in records)
    assert all(len(each) == r.traj_len for r in records for each in r.confusion_trace.values())
    kinds = {each.chosen.question.kind for each in asked}
    assert config.questions == "open" or kinds <= {"confirm", "choose", "how_many"}
    assert config.answerer == "goal" or kinds == {"location"}
    assert any(each.kept for each in asked) != (config.tamper == "blank")


@pytest.mark.slow
def test_a_cautious_script_asks_before_it_acts_and_guesses_when_it_cannot_ask(settings, corpus):
    config = settings(choice="script", sure=1, tamper="blank")
    for record in roll_out(config, corpus, corpus.instances(SPLIT).instances[:2]):
        assert [each.step for each in record.consultations] == [0, 0] and record.traj_len > 1


@pytest.mark.slow
def test_an_agent_that_is_sure_asks_nothing(settings, corpus):
    records = roll_out(settings(planner="goal"), corpus, corpus.instances(SPLIT).instances[:3])
    assert not any(record.questions_consulted for record in records)


@pytest.mark.slow
def test_under_a_price_it_does_not_pay_to_be_told_where_a_thing_is(data, corpus):
    def asks_where(**terms):
        config = settings_from(data=data, answerer="goal", planner="goal", max_traj_steps=30)
        records = roll_out(config(search_steps=24, **terms), corpus)
        return any(
            c.chosen.question.kind == LOCATION.name for r in records for c in r.consultations
        )

    assert asks_where(budget=3) and not asks_where(price=0.03)


@pytest.mark.slow
def test_it_stops_paying_for_an_answer_that_it_cannot_follow(data, tmp_path):
    class Obscure:
        knows_goal = True

        def answer(self, question, scene):
            return Answer("Blorp the plate.", "person")

    settings = {"price": 0.001, "split": SPLIT, "limit": 6, "max_traj_steps": 40}
    result = elba_pl.evaluate(data=data, out=tmp_path, answerer=Obscure, **settings)
    assert max(each.questions_consulted for each in result.episodes) == 3


@pytest.mark.slow
def test_the_gradient_falls_with_the_commanders_answers_on_whole_tasks(settings, corpus):
    config = settings(benchmark="live", ask="gradient", goal_gradient=-1, max_traj_steps=1)
    records = roll_out(config, corpus, corpus.instances(SPLIT, "live").instances)
    pairs = [(c.confusion_before, c.confusion_after) for c in consultations(records)]
    falls = [before["goal_gradient"] - after["goal_gradient"] for before, after in pairs]
    assert sum(fall > 0 for fall in falls) > len(falls) / 2 and sum(falls) > 0


@pytest.mark.slow
@pytest.mark.parametrize("threshold", [-1, 2])
def test_a_users_measure_times_the_questions_about_the_room_too(settings, corpus, threshold):
    measure = {"class_path": "outside.Margin", "init_args": {"threshold": threshold}}
    config = settings(answerer="scene", wait=1, confusion=measure)
    records = roll_out(config, corpus, corpus.instances(SPLIT).instances[:4])
    assert any(record.consultations for record in records) == (threshold > 1)
