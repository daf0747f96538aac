"""What TEACh's Driver must do in any simulator: in the twin, and through `ai2thor`."""

import numpy as np
import pytest
from msgspec import structs
from teach_calls import assert_teachs_calls

from elba_pl.sim.backend import NO_OBJECT, SCREEN
from elba_pl.sim.thor.backend import ThorDriver
from elba_pl.sim.thor.unity import SimulatorError, UnityLauncher
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.game import read_game
from elba_pl.teach.objects import index_by_id
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import task_of

pytestmark = pytest.mark.slow

STATES = ("objectId", "isOpen", "isToggled", "isDirty", "isFilledWithLiquid", "simbotObjectClass")


@pytest.fixture
def in_thor(stand_in):
    with UnityLauncher(stand_in.config()) as launcher:
        yield lambda game: ThorDriver(launcher.launch(), game)


@pytest.fixture(params=["twin", "thor"])
def open_game(request, corpus):
    if request.param == "thor":
        return request.getfixturevalue("in_thor")
    return lambda game: corpus.open(game.path.parent.name, game.game_id)[1]


@pytest.fixture(scope="module")
def games(corpus):
    """A few games that between them have every interaction; Close has a test of its own."""

    def is_playable(game):  # the atlas can hide what the scripted Driver saw without it
        driver = corpus.open(game.path.parent.name, game.game_id)[1]
        return all(take(driver, event) for event in steps_of(game))

    pool = list(filter(is_playable, map(read_game, corpus.folder.game_files())))
    chosen, unseen = [], {*INTERACTIONS} - {Action.CLOSE}
    while unseen:
        chosen.append(max(pool, key=lambda game: len(unseen & {e.name for e in steps_of(game)})))
        assert unseen & (names := {event.name for event in steps_of(chosen[-1])}), unseen
        unseen -= names
    return chosen


def steps_of(game):
    return [e for e in game.events if e.success and (e.is_motion or e.is_interaction)]


def take(driver, event):
    return driver.step(Action(event.name), (event.x, event.y) if event.is_interaction else None)


def test_a_scene_starts_as_saved_and_can_be_seen_and_walked(open_game, games):
    driver = open_game(game := games[0])
    backend = driver.backend
    assert (backend.pose, backend.held) == (game.initial_state.pose, None)
    assert [[obj[key] for key in STATES] for obj in backend.objects] == [
        [obj[key] for key in STATES] for obj in game.initial_state.objects
    ]
    assert backend.pose.cell in backend.walkable
    assert all(
        len(backend.portrait(obj)) for obj in [o for o in backend.objects if o["pickupable"]][:3]
    )

    view, screen = backend.render(100), backend.segment(range(SCREEN), range(SCREEN))
    assert (view.frame.shape, view.frame.dtype) == ((100, 100, 3), np.uint8)
    assert np.mean(view.mask == screen[4::9, 4::9]) > 0.97 and (view.mask != NO_OBJECT).any()
    assert np.array_equal(backend.segment(range(700, 720), range(5, 15)), screen[700:720, 5:15])

    for action in (
        Action.TURN_LEFT,
        Action.FORWARD,
        Action.PAN_RIGHT,
        Action.BACKWARD,
        Action.LOOK_UP,
    ):
        for _ in range(1 if action == Action.TURN_LEFT else 60):
            before = backend.pose
            if not driver.step(action):
                assert backend.pose == before
                break
            assert backend.pose == before.after(action)
        else:
            assert action == Action.TURN_LEFT, "nothing stops the agent"
    assert backend.pose.horizon == -30
    backend.teleport(game.initial_state.pose)
    assert backend.pose == game.initial_state.pose


def test_recorded_clicks_choose_the_recorded_objects_and_reach_the_goal(open_game, games):
    for game in games:
        driver = open_game(game)
        assert not check_progress(task_of(game), driver.backend.objects).success
        for event in steps_of(game):
            held = driver.backend.held
            if event.is_interaction:
                assert not driver.step(Action(event.name), (-2.36, event.y))
                assert not driver.step(Action.PICKUP if held else Action.PLACE, (event.x, event.y))
            assert take(driver, event) and driver.last_target == event.oid
            if event.name == Action.PICKUP:
                assert driver.backend.held is index_by_id(driver.backend.objects)[event.oid]
                assert driver.backend.held["simbotPickedUp"] == 1
            if event.name == Action.PLACE:
                assert (driver.backend.held, held["simbotLastParentReceptacle"]) == (
                    None,
                    event.oid,
                )
        assert check_progress(task_of(game), driver.backend.objects).success
        assert {o["objectId"] for o in driver.backend.objects} == {
            o["objectId"] for o in game.final_state.objects
        }


def test_what_was_opened_can_be_closed(open_game, games):
    game = next(game for game in games if any(e.name == Action.OPEN for e in steps_of(game)))
    driver = open_game(game)
    for event in steps_of(game):
        assert take(driver, event)
        if event.name == Action.OPEN:
            break
    door = index_by_id(driver.backend.objects)[event.oid]
    assert door["isOpen"]
    mask = driver.backend.segment(range(SCREEN), range(SCREEN))
    rows, columns = np.nonzero(mask == driver.backend.objects.index(door))
    points = zip(columns[::5000] / SCREEN, rows[::5000] / SCREEN, strict=True)
    assert any(driver.step(Action.CLOSE, point) for point in points) and not door["isOpen"]


def test_every_action_makes_teachs_calls(in_thor, stand_in, games):
    for game in games:
        driver = in_thor(game)
        for event in game.events:
            driver.follow(event)
        assert_teachs_calls(stand_in.launches[-1], game.path, steps_of(game), looks=False)
        calls = len(stand_in.launches[-1])
        if driver.backend.held is None:  # the hand is tested before Unity is asked anything
            driver.step(Action.SLICE, (0.5, 0.5))
            assert all(call.get("forceAction") for call in stand_in.launches[-1][calls:])


def test_a_history_click_that_misses_is_forced_and_a_blocked_move_is_not(in_thor, stand_in, games):
    driver, steps = in_thor(games[0]), steps_of(games[0])
    first = next(index for index, event in enumerate(steps) if event.is_interaction)
    for event in steps[:first]:
        driver.follow(event)
    driver.follow(structs.replace(steps[first], x=0.0, y=0.0))
    assert driver.last_target == steps[first].oid
    forced = {"objectId": steps[first].oid, "agentId": 0, "forceAction": True}
    assert any(forced.items() <= call.items() for call in stand_in.launches[0])
    forward = next(event for event in steps if event.name == Action.FORWARD)
    with pytest.raises(SimulatorError, match="Forward at .* cannot be replayed"):
        for _ in range(60):
            driver.follow(forward)
