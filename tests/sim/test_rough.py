"""The rough twin: its refusals and how they are fitted, its images, and who recovers from it."""

import random
from statistics import fmean

import gymnasium
import numpy as np
import pytest
from kitchen import Kitchen
from remembered import briefing
from scenes import LEFT, MIDDLE, RIGHT, do, find, kitchen, potato, thing, use

import elba_pl
import elba_pl.twin
from elba_pl.contracts.agent import Move
from elba_pl.contracts.goals import Goal, Target
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import Interaction
from elba_pl.corpus.fidelity import Recorded, failure_rates, fit_refusals
from elba_pl.corpus.synthetic.rooms import make_object
from elba_pl.goal_agent.memory.geometry import has_moved, points_of
from elba_pl.goal_agent.memory.memory import Attempt as Step
from elba_pl.goal_agent.memory.memory import Memory
from elba_pl.goal_agent.skills.navigation import Navigator
from elba_pl.oracle.experts.expert import Expert, Use
from elba_pl.oracle.experts.teacher import Teacher
from elba_pl.oracle.pointer import POINTER_SIZE, true_percept
from elba_pl.paper_agent.executor import EpisodeState
from elba_pl.paper_agent.tracker import Tracker
from elba_pl.report.run import read_run
from elba_pl.sim.twin import backend
from elba_pl.sim.twin import rough as refusals
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.rough import Attempt, Refusals, is_refused
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import Action
from elba_pl.teach.pose import Pose

GLASS = {"salientMaterials": ["Glass"]}
AHEAD = Pose((0, 0), 0, 30)


def rough(*things):
    driver = kitchen(*things)
    driver.backend.roughen(0, "test")
    return driver


@pytest.fixture
def refuse(monkeypatch):
    """Refuse just the attempts for which a function holds."""
    return lambda rule: monkeypatch.setattr(backend, "is_refused", lambda each, _: rule(each))


def placing(receptacle, yaw=0, spot=0):
    return Attempt(("Place", "Sink"), receptacle, ("Mug",), AHEAD._replace(yaw=yaw), (spot, 0))


def test_a_fit_recovers_the_rate_beyond_the_twins_own_and_what_retries_depend_on(monkeypatch):
    truth = Refusals({"Place": 0.4}, {"Place": (0.3, 0.0, 0.7)})
    monkeypatch.setattr(refusals, "fitted_refusals", lambda: truth)
    rng, games = random.Random(0), []
    for number in range(2000):
        is_full, name = number % 5 == 0, str(number)
        tries = placing(name), rng.choice([placing(name, yaw=90), placing(name, spot=1)])
        games.append([Recorded(each, is_full or is_refused(each, ""), is_full) for each in tries])
    fitted = fit_refusals(games)
    assert fitted.rates["Place, Sink"] == pytest.approx(0.4, abs=0.03)
    assert fitted.shares["Place"] == pytest.approx(truth.shares["Place"], abs=0.11)
    count, real, plain, both = failure_rates(games, fitted)["Place in a sink or tub"]
    assert (count, plain, both) == (4000, 0.2, pytest.approx(real, abs=0.002))


def test_looks_that_are_tried_again_with_the_same_load_do_not_raise_the_rate():
    def look(held, yaw, failed):
        attempt = Attempt(("Look Down", "from 30"), "", (held,), AHEAD._replace(yaw=yaw), None)
        return Recorded(attempt, failed, False)

    stuck = [look("Lettuce", yaw, True) for yaw in (0, 90, 180)] * 10 + [look("Mug", 0, False)]
    fitted = fit_refusals([stuck, *[[look("Lettuce", 0, False)]] * 78])
    assert fitted.rates["Look Down"] == 0.01  # one of 80, drawn towards 0 by a prior of 20


@pytest.mark.parametrize(("yaw", "verdict"), [(0, "blocked"), (90, "clear")])
def test_a_burner_is_blocked_by_what_the_handle_would_hit_as_the_burner_turns_it(yaw, verdict):
    burner = thing("StoveBurner", MIDDLE, rotation={"x": 0, "y": yaw, "z": 0})
    pan = make_object("Pan", Box.around((LEFT, 0.93, 0.8), (0.5, 0.06, 0.2)))
    do(driver := kitchen(burner, pan, thing("Pot", MIDDLE + 0.25)), "Pickup Pan")
    attempt = driver.backend.attempt(Action.PLACE, find(driver, "StoveBurner"), (0.5, 0.5))
    assert attempt.kind == ("Place", "StoveBurner", verdict)
    assert (refusals.fitted_refusals().rate(attempt) > 0.5) == (verdict == "blocked")


def test_a_refusal_is_fixed_by_the_seed_and_leaves_the_room_as_it_was():
    start = kitchen(potato(LEFT), thing("Bowl", RIGHT))
    do(start, "Pickup Potato")
    refused = []
    for seed in range(24):
        driver = type(start)(start.backend.fork())
        driver.backend.roughen(seed, "test")
        refused.append(not use(driver, Action.PLACE, "Bowl"))
        if refused[-1]:
            assert not use(driver, Action.PLACE, "Bowl") and driver.backend.held
            assert use(type(start)(driver.backend.plain()), Action.PLACE, "Bowl")
    assert 0.05 < fmean(refused) < 0.7


def test_glass_has_a_mask_and_the_depth_of_what_is_behind_it(refuse):
    refuse(lambda _: False)
    cup = thing("Cup", MIDDLE, **GLASS)
    driver, bare = rough(cup), kitchen().backend.render_depth(64).depth
    for _ in ("standing", "held"):
        mask, depth = driver.backend.render_depth(64)
        plain = driver.backend.plain().render_depth(64)
        assert np.array_equal(mask, plain.mask) and not np.array_equal(plain.depth, bare)
        assert np.array_equal(depth, bare)
        use(driver, Action.PICKUP, "Cup")


@pytest.mark.slow
def test_the_agent_takes_glass_to_stand_at_its_foot():
    twin = rough(thing("Cup", MIDDLE, z=1.1, **GLASS)).backend  # the far floor shows through it
    percept = true_percept(twin)
    is_cup = percept.instances == [each.object_type for each in percept.objects].index("Cup")
    assert percept.depth[is_cup].max() > 2 and points_of(percept, AHEAD)[is_cup, 2].max() < 1.4


@pytest.mark.slow
@pytest.mark.parametrize(
    "restless",
    [thing("Faucet", RIGHT, isToggled=True), thing("StoveBurner", RIGHT, ObjectTemperature="Hot")],
)
def test_water_and_flames_flicker_and_a_blocked_step_is_still_no_move(restless):
    driver = rough(restless)
    while driver.step(Action.FORWARD):
        pass
    twin = driver.backend
    before, frame = true_percept(twin), twin.render(64).frame
    assert np.array_equal(frame, twin.render(64).frame)
    assert not driver.step(Action.FORWARD)
    after = true_percept(twin)
    assert not np.array_equal(before.instances, after.instances)
    assert not np.array_equal(frame, twin.render(64).frame)
    assert not has_moved(before, after, twin.pose, twin.pose.after(Action.FORWARD))


@pytest.mark.slow
@pytest.mark.parametrize(
    "restless",
    [thing("Faucet", RIGHT, isToggled=True), thing("StoveBurner", RIGHT, ObjectTemperature="Hot")],
)
def test_the_papers_agent_does_not_take_flicker_for_a_move_that_worked(restless):
    driver, past = rough(restless), briefing()
    episode = EpisodeState(
        briefing=past, actioner_state=None, tracker=Tracker(past, 100), has_flicker=True
    )
    episode.see(Observation(driver.backend.render(64).frame))
    episode.last_move, worked = Move(Action.FORWARD), True
    while worked:
        worked = driver.step(Action.FORWARD)
        before, view = episode.view, Observation(driver.backend.render(64).frame)
        episode.see(view)
        assert episode.failed != worked and view.view_id != before.view_id
    assert episode.penalty(Move(Action.FORWARD)) > 100


@pytest.mark.slow
def test_the_goal_agent_tries_another_pixel_and_then_another_cell(refuse):
    room = Kitchen()
    room.twin.roughen(0, "test")
    refuse(lambda each: each.kind[0] == "Place" and len(room.twin.refused) < 2)
    room.pursue(Goal(targets=(Target("Mug", place="Microwave"),)))
    first, second = room.twin.refused
    assert first.pose == second.pose and first.spot != second.spot
    assert room.twin.pose.cell != first.pose.cell and room.twin.held is None
    assert all(worked == believed for _, _, worked, believed in room.log)


@pytest.mark.slow
@pytest.mark.parametrize("is_refused", [False, True])
def test_the_goal_agent_knows_its_hand_after_placing_glass_though_a_view_misses_it(
    refuse, is_refused
):
    refuse(lambda each: is_refused and each.kind[0] == "Place")
    driver, memory = rough(thing("Bowl", MIDDLE, **GLASS)), Memory(briefing())
    memory.observe(true_percept(driver.backend))
    for action, kind in ((Action.PICKUP, "Bowl"), (Action.PLACE, "CounterTop")):
        (target,) = memory.objects.of(kind)
        memory.note(Step(action, target, Navigator(memory).pixel_on(target)))
        use(driver, action, kind)
        seen = true_percept(driver.backend)
        if action == Action.PLACE:
            seen = seen._replace(objects=[each._replace(is_held=False) for each in seen.objects])
        memory.observe(seen)
    assert memory.held is None
    memory.observe(true_percept(driver.backend))
    assert bool(memory.held) == bool(driver.backend.held) == is_refused


def carry_out(expert, driver):
    for _ in range(60):
        if (move := expert.next_move(driver.backend)).action == Action.STOP:
            break
        driver.step(move.action, move.point)


@pytest.mark.slow
def test_the_expert_tries_other_pixels_and_cells_and_then_makes_room(refuse):
    refuse(lambda each: each.kind[:2] == ("Place", "Plate") and len(each.situation) > 1)
    food, plate = potato(LEFT), thing("Plate", RIGHT, 0.3)
    driver = rough(food, plate, thing("Tomato", RIGHT, 0.05, z=0.55, parent=plate))
    carry_out(Expert([Use(Action.PLACE, plate["objectId"], food["objectId"])]), driver)
    first, second, third = driver.backend.refused
    assert first.pose.cell == second.pose.cell != third.pose.cell and first != second
    assert find(driver, "Potato")["parentReceptacles"][0] == plate["objectId"]


@pytest.mark.slow
def test_the_expert_does_not_give_up_because_a_learner_repeated_one_click(refuse):
    refuse(lambda each: each.pose[:2] == AHEAD[:2])
    driver = rough(food := potato(MIDDLE))
    assert not any(use(driver, Action.PICKUP, "Potato") for _ in range(12))
    carry_out(Expert([Use(Action.PICKUP, food["objectId"])]), driver)
    assert driver.backend.held


@pytest.mark.slow
def test_the_expert_goes_round_a_refused_look(refuse):
    refuse(lambda each: each.kind[0] == "Look Down" and each.pose[:2] == AHEAD[:2])
    food, plate = potato(LEFT), thing("Plate", MIDDLE, 0.2)
    do(driver := rough(food, plate), "Pickup Potato")
    driver.backend.teleport(AHEAD._replace(horizon=-30))
    carry_out(Expert([Use(Action.PLACE, plate["objectId"], food["objectId"])]), driver)
    assert len(driver.backend.refused) == 1 and driver.backend.held is None


@pytest.mark.slow
def test_the_teacher_advises_another_pose_after_a_refusal(refuse):
    refuse(lambda each: each.pose[:2] == AHEAD[:2])
    driver = rough(potato(MIDDLE))
    teacher = Teacher(driver.backend, POINTER_SIZE)
    for _ in range(10):
        if not driver.backend.held:
            use(driver, *teacher.advise(Interaction(Action.PICKUP, "Potato"), None, 0))
    assert len(driver.backend.refused) == 1 and driver.backend.held


@pytest.mark.slow
def test_a_rough_run_says_so_and_depends_on_its_seed_but_not_on_the_batch(data, tmp_path):
    def run(name, **settings):
        usual = {"data": data, "split": "valid_seen", "benchmark": "tfd", "agent": "expert"}
        result = elba_pl.evaluate(**usual, sim="rough", out=tmp_path / name, **settings)
        assert all(each.success for each in result.episodes)
        return [each.pred_actions for each in result.episodes]

    assert run("a", batch_size=1) == run("b", cache="none") != run("c", seed=1)
    assert "in the rough twin (not AI2-THOR)" in read_run(tmp_path / "a").caption


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Twin", "Text", "Ask"])
def test_each_environment_can_be_rough(data, name):
    with pytest.raises(ElbaError, match="'twin' or 'rough'"):
        gymnasium.make(f"ELBA/{name}-v0", data=data, sim="thor")
    env, keys = gymnasium.make(f"ELBA/{name}-v0", data=data, split="valid_seen", sim="rough"), []
    for seed in (0, 0, 1):
        env.reset(seed=seed, options={"instance_id": env.unwrapped.instance_ids[0]})
        keys.append(env.unwrapped._twin.rough_key)
    assert keys[0] == keys[1] != keys[2]
