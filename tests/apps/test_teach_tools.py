"""TEACh's model interface, its HTTP API, and its output files."""

import io
import json
import subprocess
import sys

import msgspec
import pytest
from PIL import Image
from released import write_images

import elba_pl
from elba_pl.apps import teach_api
from elba_pl.cli.main import main
from elba_pl.cli.teach_model import ElbaModel
from elba_pl.contracts.agent import Move
from elba_pl.paper_agent.pointer.network import PointerNetwork
from elba_pl.report.run_folder import RunFolder
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.game import read_game
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import edh_task, task_of

SPLIT = "valid_seen"


def jpeg(side=64):
    Image.new("RGB", (side, side), "olive").save(content := io.BytesIO(), "JPEG")
    content.seek(0)
    return content


@pytest.fixture(scope="module")
def instance(corpus):
    found = next(each for each in corpus.edh_instances(SPLIT) if each.driver_action_history)
    return json.loads(msgspec.json.encode(found))


@pytest.fixture(scope="module")
def folder(corpus, instance, tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    write_images(corpus, root / "teach", 32)
    (root / "teach/edh_instances" / SPLIT).mkdir(parents=True)
    for path in (root / "teach/edh_instances" / SPLIT / "one.json", root / "outside.json"):
        path.write_text(json.dumps(instance))
    (root / "frames").mkdir()
    for path in (root / "frames/img.jpeg", root / "outside.jpeg"):
        path.write_bytes(jpeg().read())
    (root / "frames/link.jpeg").symlink_to(root / "outside.jpeg")
    return root


@pytest.fixture(scope="module")
def model(weights):
    flags = ["--preset", "tiny", "--weights", str(weights), "--planner", "outside.MugFetcher"]
    return ElbaModel(0, 1, model_args=flags)


@pytest.fixture
def client(model, folder):
    return teach_api.create_app(model._agent, folder / "teach", folder / "frames").test_client()


def history_of(instance):
    return [Image.open(jpeg()) for _ in instance["driver_image_history"]]


def play(model, instance, steps=4):
    return [model.get_next_action(Image.open(jpeg()), instance, None) for _ in range(steps)]


def test_the_model_starts_truthy_and_asks_only_what_its_planner_answers(model, instance):
    assert model.start_new_edh_instance(instance, history_of(instance), "a.json") is True
    moves = play(model, instance)
    assert all(
        type(action) is str and action in ACTIONS for action, _ in json.loads(json.dumps(moves))
    )
    asked = model._agent._agent.end(0)
    assert {each.chosen.answer.source for each in asked} == {"planner"}


@pytest.mark.slow
def test_importing_the_model_loads_nothing_that_could_touch_cuda_before_a_fork():
    script = (
        "import sys, elba_pl.cli.teach_model\n"
        "assert not {'torch', 'spacy', 'thinc'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_model_reads_nothing_of_the_future(model, instance):
    past = instance["interactions"][: instance["pred_start_idx"]]
    rest = ("driver_actions_future", "state_changes", "future_subgoals", "final_state_diff")
    spoiled = instance | dict.fromkeys(rest, object()) | {"interactions": [*past, object()]}
    moves = []
    for each in (instance, spoiled):
        model.start_new_edh_instance(each, history_of(instance))
        moves.append(play(model, each))
    assert moves[0] == moves[1]


def test_points_are_row_first(model, instance, monkeypatch):
    model.start_new_edh_instance(instance, history_of(instance))
    served = model._agent
    monkeypatch.setattr(served._agent, "act", lambda frames: {0: Move(Action.PICKUP, "Mug")})
    for found, click in ((None, [0, 0]), ((0.125, 0.5), [0.5, 0.125])):
        monkeypatch.setattr(PointerNetwork, "point", lambda *_, found=found: found)
        assert play(model, instance, 1) == [("Pickup", click)]
    monkeypatch.setattr(served, "_detector", lambda *_: (0.25, 0.75))
    assert play(model, instance, 1) == [("Pickup", [0.75, 0.25])]


def test_missing_history_fails_the_first_step_and_none_is_read_from_disk(model, instance, folder):
    assert model.start_new_edh_instance(instance, history_of(instance)[1:]) is True
    with pytest.raises(ElbaError, match="actions and .* images"):
        play(model, instance)
    model.start_new_edh_instance(
        instance, None, str(folder / "teach/edh_instances" / SPLIT / "one.json")
    )
    assert play(model, instance)[0][0] in ACTIONS


def test_forms_and_json_get_the_models_own_answers(client, model, instance, folder):
    model.start_new_edh_instance(instance, history_of(instance))
    expected = [
        dict(zip(("action", "obj_relative_coord"), move, strict=True))
        for move in play(model, instance)
    ]
    form = {"edh_name": "one.json", "edh_instance": json.dumps(instance)}
    history = [(jpeg(), f"history{n}") for n in range(len(instance["driver_image_history"]))]
    assert (
        client.post("/start_new_edh_instance", data=form | {"edh_history_images": history}).text
        == "success"
    )
    bodies = [
        {"data": form | {"img_name": "unsaved.jpeg", "img": (jpeg(), "img")}},
        {"data": form | {"img_name": "img.jpeg", "prev_action": json.dumps(expected[0])}},
        {"json": form | {"img_name": "img.jpeg"}},
        {"json": {"edh_instance": instance, "img_name": "img.jpeg"}},
    ]
    assert [client.post("/get_next_action", **body).json for body in bodies] == expected
    for body in ({"edh_instance": instance}, {"edh_name": "one.json"}):  # history from the folder
        assert client.post("/start_new_edh_instance", json=body).text == "success"


@pytest.mark.parametrize(
    "name", ["../outside.jpeg", "{folder}/outside.jpeg", "link.jpeg", "", "\0", 7]
)
def test_frames_outside_the_folder_are_refused(client, folder, name):
    client.post("/start_new_edh_instance", json={"edh_name": "one.json"})
    name = name.format(folder=folder) if isinstance(name, str) else name
    reply = client.post("/get_next_action", json={"img_name": name})
    assert (reply.status_code, "--images-dir" in reply.text) == (400, True)


def test_bad_requests_are_refused_in_words_and_end_the_episode(client, instance, folder):
    climbing = ["../../../../outside.jpeg"] * len(instance["driver_image_history"])
    starts = {
        "no file within": {"json": {"edh_name": "../../../outside.json"}},
        "has no edh_history_images": {
            "json": {"edh_instance": instance | {"driver_image_history": climbing}}
        },
        "Send a JSON object": {"data": "[", "content_type": "application/json"},
        "dialog_history": {"data": {"edh_instance": '{"game_id": "g"}'}},
        "not a JPEG": {
            "data": {"edh_name": "one.json", "edh_history_images": (io.BytesIO(b"x"), "h")}
        },
        "larger than": {"data": {"edh_name": "one.json", "edh_history_images": (jpeg(2100), "h")}},
    }
    for message, body in starts.items():
        assert (
            client.post("/start_new_edh_instance", json={"edh_name": "one.json"}).text == "success"
        )
        reply = client.post("/start_new_edh_instance", **body)
        assert (reply.status_code, message in reply.text) == (400, True), reply.text
        assert "No episode" in client.post("/get_next_action", json={"img_name": "img.jpeg"}).text
    client.post("/start_new_edh_instance", json={"edh_name": "one.json"})
    cut_short = io.BytesIO(jpeg(900).read()[:-4000])
    assert client.post("/get_next_action", data={"img": (cut_short, "img")}).status_code == 400


def test_an_oversized_body_is_refused(model, monkeypatch):
    monkeypatch.setattr(teach_api, "MAX_BODY", 1000)
    client = teach_api.create_app(model._agent, None, None).test_client()
    for kind in ("json", "data"):
        assert (
            client.post(
                "/start_new_edh_instance", **{kind: {"edh_instance": "x" * 1001}}
            ).status_code
            == 413
        )


def test_serve_listens_on_loopback(weights, monkeypatch):
    hosts = []

    def note_and_close(server):
        hosts.append(server.socket.getsockname()[0])
        server.server_close()

    monkeypatch.setattr("werkzeug.serving.BaseWSGIServer.serve_forever", note_and_close)
    assert main(["serve", "--port=0", "--preset=tiny", f"--weights={weights}", "--ask=never"]) == 0
    assert hosts == ["127.0.0.1"]


def outside_run(data, tmp_path, *model_args):
    agent = {"class_path": "outside.ScriptedTeachModel", "init_args": {"model_args": model_args}}
    return elba_pl.evaluate(data=data, split=SPLIT, agent=agent, limit=2, out=tmp_path).episodes


def test_someone_elses_model_gets_teachs_arguments_without_the_future(data, corpus, tmp_path):
    from outside import ScriptedTeachModel

    records = outside_run(data, tmp_path, "Text", "Slice", "Stop")
    for record in records:
        assert record.pred_actions == [("Text", None), ("Slice", (0.75, 0.25)), ("Stop", None)]
        assert (record.num_api_fails, record.error) == (2, 0)
    (instance, history), *steps = ScriptedTeachModel.calls
    assert [image.size for image in history] == [(900, 900)] * len(
        instance["driver_action_history"]
    )
    assert len(instance["interactions"]) == instance["pred_start_idx"]
    assert instance["driver_actions_future"] == [] and not any(
        "state" in key or "goal_c" in key for key in instance
    )
    assert [previous for previous, _ in steps] == [
        None,
        {"action": "Text", "obj_relative_coord": None},
        {"action": "Slice", "obj_relative_coord": [0.75, 0.25]},
    ]
    assert steps[0][1] == f"img__{instance['instance_id']}_1.jpeg"


@pytest.mark.parametrize(
    ("script", "taken", "message"),
    [
        (["Forward"], 1, "StopIteration"),
        (["Forward", "Open"], 1, "without a point"),
        ([], 0, "nothing true"),
    ],
)
def test_a_model_that_breaks_loses_that_episode_alone(data, tmp_path, script, taken, message):
    records = outside_run(data, tmp_path, *script)
    assert [(r.error, r.ended_by, len(r.pred_actions), r.traj_len) for r in records] == [
        (1, "error", taken, taken + 1)
    ] * 2
    assert message in records[0].error_message


@pytest.mark.parametrize(
    ("benchmark", "agent"), [("edh", "human"), ("edh", "random"), ("tfd", "human")]
)
def test_teachs_files_rescore_to_the_same_result(data, corpus, tmp_path, benchmark, agent):
    flags = ["--data", data, "--split", SPLIT, "--agent", agent, "--benchmark", benchmark]
    assert (
        main(
            [
                "eval",
                *map(str, flags),
                "--limit",
                "3",
                "--teach-files",
                "true",
                "--out",
                str(tmp_path),
            ]
        )
        == 0
    )
    instances = {each.instance_id: each for each in corpus.instances(SPLIT, benchmark).instances}
    records = RunFolder(tmp_path).records()
    assert len(list((tmp_path / "teach").iterdir())) == 2 * len(records) == 6
    for record in records:
        instance = instances[record.instance_id]
        actions = json.loads(
            (tmp_path / f"teach/pred_actions__{record.instance_id}.json").read_text()
        )
        assert [
            (a["action"], a["obj_relative_coord"] and tuple(a["obj_relative_coord"]))
            for a in actions
        ] == record.pred_actions
        game = read_game(tmp_path / f"teach/inference__{record.instance_id}.json")
        task = edh_task(instance.state_changes.objects) if benchmark == "edh" else task_of(game)
        final = check_progress(task, game.final_state.objects)
        assert (final.success, final.open) == (record.success, record.final_conditions_open)
        taken = game.events[getattr(instance, "pred_start_idx", 0) :]
        assert [event.name for event in taken] == [
            a["action"] for a in actions if a["action"] != "Stop"
        ]
        assert sum(not event.success for event in taken) == record.num_api_fails
        written = json.loads(game.path.read_text())["tasks"][0]["episodes"][0]["interactions"]
        assert ["oid" in entry for entry in written] == [e.is_interaction for e in game.events]
        poses = [game.initial_state.pose, *(e.pose_after for e in game.events if e.is_motion)]
        assert poses[-1] == game.final_state.pose
        if agent == "human":
            assert [e.oid for e in taken if e.oid] == [
                r.oid for r in instance.driver_actions_future if r.oid
            ]
