import pytest
from scenes import LEFT, MIDDLE, RIGHT, do, find, kitchen, microwave, potato, thing

from elba_pl.evaluation.evaluate import evaluate
from elba_pl.oracle.experts.expert import Expert, Use, with_hands
from elba_pl.settings.evaluation import OtherConfig
from elba_pl.teach.actions import Action
from elba_pl.teach.game import read_game
from elba_pl.teach.pose import Pose


def follow(expert, driver):
    done = []
    while (move := expert.next_move(driver.backend)).action != Action.STOP:
        assert driver.step(move.action, move.point)
        done.append(f"{move.action} {move.object_class or ''}".strip())
        assert len(done) < 60
    return done


def interactions(done):
    return [line for line in done if line.split()[0] not in ("Forward", "Turn", "Look")]


def test_it_takes_the_shortest_way():
    mug = thing("Mug", MIDDLE)
    driver = kitchen(mug)
    driver.backend.teleport(Pose((0, -4), 90, 30))
    done = follow(Expert([Use(Action.PICKUP, mug["objectId"])]), driver)
    assert sorted(done) == ["Forward", "Forward", "Pickup Mug", "Turn Left"]


def test_it_frees_its_hand_and_opens_what_hides_the_object():
    oven = microwave(MIDDLE) | {"isToggled": True}
    inside = thing("Tomato", MIDDLE, 0.1, z=0.85, parent=oven)
    driver = kitchen(thing("Mug", LEFT), oven, inside)
    do(driver, "Pickup Mug")
    assert interactions(follow(Expert([Use(Action.PICKUP, inside["objectId"])]), driver)) == [
        "Place CounterTop",
        "ToggleOff Microwave",
        "Open Microwave",
        "Pickup Tomato",
    ]


def test_it_fetches_back_what_a_learner_dropped():
    food, plate = potato(LEFT), thing("Plate", RIGHT, 0.2)
    driver = kitchen(food, plate)
    steps = [(Action.PICKUP, food["objectId"]), (Action.PLACE, plate["objectId"])]
    expert = Expert(with_hands(steps, None))
    do(driver, "Pickup Potato")
    expert.next_move(driver.backend)
    do(driver, "Place CounterTop")
    assert interactions(follow(expert, driver)) == ["Pickup Potato", "Place Plate"]
    assert find(driver, "Potato")["parentReceptacles"][0] == plate["objectId"]


def test_it_gives_up_on_the_impossible_and_goes_on():
    mug = thing("Mug", LEFT)
    impossible = [Use(Action.OPEN, mug["objectId"]), Use(Action.PICKUP, "Sofa|0|0|0")]
    expert = Expert([*impossible, Use(Action.PICKUP, mug["objectId"])])
    assert interactions(follow(expert, kitchen(mug))) == ["Pickup Mug"]
    assert expert.given_up == impossible


@pytest.mark.parametrize("benchmark", ["edh", "tfd"])
@pytest.mark.slow
def test_the_expert_agent_solves_the_sample_and_declares_its_ground_truth(
    data, tmp_path, benchmark
):
    config = OtherConfig(
        data=data, agent="expert", split="train", benchmark=benchmark, out=tmp_path
    )
    metrics = evaluate(config)
    assert metrics["success"]["success_rate"] == 1
    assert "recorded sub-goals" in metrics["provenance"]["ground_truth"]


def test_the_sample_has_every_task_and_every_kind_of_room(corpus):
    games = [read_game(path) for path in corpus.folder.game_files("train")]
    tasks = [102, 106, 107, 108, 110, 111, 112, 114, 115, 301, 302, 303]
    assert sorted(game.task_id for game in games) == tasks
    assert {game.room.split()[1] for game in games} == {"kitchen", "living", "bedroom", "bathroom"}
    rooms = {
        split: {read_game(path).room for path in corpus.folder.game_files(split)}
        for split in ("train", "valid_seen", "valid_unseen")
    }
    assert rooms["valid_seen"] <= rooms["train"]
    assert rooms["valid_unseen"].isdisjoint(rooms["train"])
