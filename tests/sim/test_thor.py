"""`--sim thor`, through the real `ai2thor` Controller and a stand-in for Unity.

ELBA_TEST_AI2THOR may name a folder with a second version of the package, such as 3.1.0.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest
from msgspec import structs
from released import write_images, write_weights
from stand_in import wait_until
from teach_calls import assert_teachs_calls

from elba_pl.assembly.models import BuiltAgent
from elba_pl.cli.main import main
from elba_pl.contracts.agent import Move, SilentAgent
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.agents import OtherAgents
from elba_pl.evaluation.experiments.definition import read_experiment
from elba_pl.oracle.pointer import true_percept
from elba_pl.report.intervals import wilson_interval
from elba_pl.report.run_folder import RunFolder
from elba_pl.rollout.rules import Rules
from elba_pl.sim.thor.backend import ThorDriver, restore
from elba_pl.sim.thor.config import TEACH_COMMIT
from elba_pl.sim.thor.events import Request, read_metadata
from elba_pl.sim.thor.unity import SimulatorError, UnityLauncher
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import read_instance
from elba_pl.teach.objects import index_by_id

SPLIT = "valid_seen"
REAL_INSTANCE = "0ad40b7b0e0cc45d_3a73.edh2"


@pytest.fixture(params=["installed", "second"])
def either_package(request, monkeypatch):
    if request.param == "second":
        if not (folder := os.environ.get("ELBA_TEST_AI2THOR")):
            pytest.skip("ELBA_TEST_AI2THOR names no second version of ai2thor")
        installed = version("ai2thor")
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
        assert version("ai2thor") != installed


def run(out, *flags, status=0):
    assert main(["eval", "--split", SPLIT, "--out", str(out), *map(str, flags)]) == status
    return RunFolder(out).records()


def provenance(out):
    return json.loads((out / "metrics.json").read_text())["provenance"]


def test_a_real_instance_scores_as_in_the_twin_by_teachs_calls(
    real_corpus, stand_in, tmp_path, either_package
):
    official = real_corpus.folder.root / f"edh_sample/edh_instances/{SPLIT}/{REAL_INSTANCE}.json"
    if not official.exists():
        pytest.skip("ELBA_TEST_DATA has no edh_sample")
    instance = read_instance(official, "edh")
    game_file = real_corpus.folder.game_file(SPLIT, instance.game_id)
    stand_in.data = tmp_path / "teach"
    for kind, path in (("games", game_file), ("edh_instances", official)):
        (stand_in.data / kind / SPLIT).mkdir(parents=True)
        shutil.copy(path, stand_in.data / kind / SPLIT)
    stand_in.plan()
    in_twin = run(tmp_path / "twin", "--agent", "human", "--data", stand_in.data)
    in_thor = run(tmp_path / "thor", "--agent", "human", *stand_in.flags)
    assert in_thor == in_twin and in_thor[0].success
    assert provenance(tmp_path / "thor")["versions"]["ai2thor"] == version("ai2thor")
    (calls,) = stand_in.launches
    assert_teachs_calls(
        calls, game_file, [e for e in instance.interactions if e.is_step], looks=True
    )


@pytest.mark.parametrize("float_depth", [False, True])
def test_the_percept_is_the_twins_within_the_encodings_error(
    stand_in, corpus, either_package, float_depth
):
    if float_depth and version("ai2thor").startswith("3."):
        pytest.skip("ai2thor 3 reads only three bytes")
    stand_in.plan(float_depth=float_depth)
    game = read_game(corpus.folder.game_files()[0])
    with UnityLauncher(stand_in.config(), with_depth=True) as launcher:
        drivers = (
            ThorDriver(launcher.launch(), game),
            corpus.open(game.path.parent.name, game.game_id)[1],
        )
        for event in game.events:
            for driver in drivers:
                driver.follow(event)
            if drivers[1].backend.held:
                break
        # At a ninth of the screen's size, both sample the very same rays.
        in_thor, in_twin = (true_percept(driver.backend, 100) for driver in drivers)
    assert in_thor.objects == in_twin.objects and any(each.is_held for each in in_thor.objects)
    assert np.array_equal(in_thor.instances, in_twin.instances)
    assert np.abs(in_thor.depth - in_twin.depth).max() < 1e-5


def test_an_agent_that_perceives_gets_unitys_depth_by_one_call(stand_in, tmp_path, monkeypatch):
    percepts = []

    class Looker(SilentAgent):
        def begin(self, briefings):
            pass

        def act(self, observations):
            percepts.append(observations[0].percept)
            return {0: Move("Stop")}

    built = BuiltAgent(Looker(), Rules(64, perceive=true_percept, sees_frames=False))
    monkeypatch.setattr(OtherAgents, "build", lambda *_: built)
    flags = ["--agent", "stop", "--benchmark", "tfd", "--limit", 1]
    run(tmp_path / "twin", *flags, "--data", stand_in.data)
    run(tmp_path / "thor", *flags, *stand_in.flags)
    twin_types, thor_types = (
        np.array([*(each.object_type for each in seen.objects), ""])[seen.instances]
        for seen in percepts
    )
    # Unity's nearest pixel is up to half a pixel off the twin's ray, which shows at edges.
    assert np.mean(twin_types == thor_types) > 0.99
    assert np.quantile(np.abs(percepts[1].depth / percepts[0].depth - 1), 0.95) < 0.01
    (calls,) = stand_in.launches
    assert [call["action"] for call in calls if call.get("renderDepthImage")] == ["Initialize"]
    assert [call["action"] for call in calls].count("Pass") == 1


def test_the_stream_actioner_sees_unitys_masks(stand_in, stream_weights, tmp_path):
    flags = ["--preset", "tiny", "--weights", stream_weights, "--answerer", "commander"]
    flags += ["--limit", 1, "--max-traj-steps", 4, "--plan-doubt", -1]
    (in_twin,) = run(tmp_path / "twin", *flags, "--data", stand_in.data)
    (in_thor,) = run(tmp_path / "thor", *flags, *stand_in.flags)
    assert in_thor.consultations[0].chosen == in_twin.consultations[0].chosen
    assert (in_thor.traj_len, in_thor.error) == (4, 0)


def test_an_asking_agent_runs_in_several_simulators_at_once(stand_in, weights, tmp_path, capsys):
    flags = ["--preset", "tiny", "--weights", weights, "--planner", "outside.MugFetcher"]
    flags += ["--limit", 3, "--max-traj-steps", 3, "--qa", "oracle"]
    in_twin = run(tmp_path / "twin", *flags, "--data", stand_in.data)
    capsys.readouterr()
    in_thor = run(
        tmp_path / "thor",
        *flags,
        *stand_in.flags,
        "--thor.simulators",
        2,
        "--thor.displays",
        ":7,8.1",
    )

    def first_answers(records):
        return [[c.answer for c in r.consultations[0].candidates] for r in records]

    assert first_answers(in_thor) == first_answers(in_twin)
    answered = {c.question.kind for r in in_thor for c in r.consultations[0].candidates}
    assert answered >= {"location", "appearance", "direction"}
    assert {calls[0]["display"] for calls in stand_in.launches[:2]} == {":7", ":8.1"}
    out, err = capsys.readouterr()
    assert "and is shown AI2-THOR's frames" in err
    assert "in AI2-THOR" in out and "not comparable" in out
    assert provenance(tmp_path / "thor")["thor"] == {"build": "stand-in", "comparable": False}


def test_teachs_build_runs_the_released_et_on_official_history_images(
    stand_in, corpus, tmp_path, capsys
):
    stand_in.data = shutil.copytree(stand_in.data, tmp_path / "teach")
    stand_in.plan()
    write_images(corpus, stand_in.data, 32)
    write_weights(stand_in.data)
    (stand_in.data / "synthetic.json").unlink()
    name = f"thor-Linux64-{TEACH_COMMIT}"
    for release in (name, "a", "b", "c", "d"):
        (stand_in.folder / ".ai2thor/releases" / release).mkdir(parents=True)
    shutil.copy(stand_in.program, stand_in.folder / ".ai2thor/releases" / name / name)
    assert (
        main(
            ["import-et", str(stand_in.data / "baseline_models/et"), "--out", str(tmp_path / "et")]
        )
        == 0
    )
    flags = [
        "--data",
        stand_in.data,
        "--sim",
        "thor",
        "--weights",
        tmp_path / "et",
        "--ask",
        "never",
    ]
    flags += ["--limit", 1, "--max-traj-steps", 2]
    (record,) = run(tmp_path / "run", *flags)
    used = provenance(tmp_path / "run")
    assert used["thor"]["comparable"] and used["history_frames"] == "official"
    assert used["quirks"]["cannot_stop"]
    observations = stand_in.launches[0].count({"action": "Pass"})
    assert observations == record.traj_len  # none for the history
    assert len(list((stand_in.folder / ".ai2thor/releases").iterdir())) == 5
    out, err = capsys.readouterr()
    assert "not comparable" not in out and "Warning" not in err
    for path in stand_in.data.glob(f"images/{SPLIT}/*/*"):
        path.unlink()
    assert main(["eval", "--split", SPLIT, *map(str, flags), "--limit", "99"]) == 2
    assert "the frame is missing" in capsys.readouterr().err and len(stand_in.launches) == 1


def test_cloud_rendering_needs_no_display(stand_in, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY")
    run(
        tmp_path / "run",
        "--agent",
        "stop",
        "--limit",
        1,
        *stand_in.flags,
        "--thor.platform",
        "CloudRendering",
    )
    (calls,) = stand_in.launches
    assert calls[0]["display"] is None and "ChangeQuality" in [call["action"] for call in calls]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--thor.executable", "nowhere"], "elba fetch unity"),
        (["--thor.executable", ""], "no Unity program"),
        (["--thor.simulators", "0"], "--thor.simulators is 0"),
        (["--thor.executable", "null"], "synthetic"),
        (["--agent", "expert"], "use --agent human"),
        ([], "DISPLAY is not set"),
    ],
)
def test_what_unity_lacks_is_said_before_anything_starts(
    stand_in, monkeypatch, capsys, flags, message
):
    monkeypatch.delenv("DISPLAY")
    assert main(["eval", "--agent", "stop", *stand_in.flags, *flags]) == 2
    assert message in capsys.readouterr().err and not stand_in.launches


def outcomes(records):
    return [(r.instance_id, r.success, r.pred_actions) for r in records]


def test_a_failed_simulator_is_replaced_and_each_episode_recorded_once(stand_in, tmp_path, capsys):
    stand_in.plan(("crash", "Reset"), ("crash", "Pass"), ("kill", "Pass"), ("kill worker", "Pass"))
    flags = ["--agent", "random", "--benchmark", "tfd", "--limit", 2, "--max-traj-steps", 3]
    records = run(tmp_path / "thor", *flags, *stand_in.flags)
    causes = re.findall(r"attempt \d of 5: (.*)", capsys.readouterr().err)
    assert sorted(cause.split()[0] for cause in causes) == ["Pass:"] * 3 + ["loading"]
    assert "Pass: the simulator was killed" in causes
    assert any(cause.startswith("Pass: Unity") for cause in causes)
    assert outcomes(records) == outcomes(run(tmp_path / "twin", *flags, "--data", stand_in.data))
    assert sum(record.attempts for record in records) == len(stand_in.launches) == 6


@pytest.mark.parametrize(
    ("when", "deadline", "doing"),
    [("launch", "start_timeout", "starting"), ("Pass", "call_timeout", "Pass")],
)
def test_a_frozen_simulator_is_given_up_at_its_deadline(stand_in, corpus, when, deadline, doing):
    stand_in.plan(("hang", when))
    with UnityLauncher(stand_in.config(**{deadline: 0.2})) as launcher:
        unity = launcher.launch()
        with pytest.raises(SimulatorError, match=f"{doing}: no answer in 0.2 s") as caught:
            unity.start(read_game(corpus.folder.game_files()[0]).room)
            unity.call(Request({"action": "Pass"}))
        assert unity.is_closed and launcher.may_retry("episode", 1, caught.value)


def test_attempts_are_bounded_and_the_run_goes_on(
    stand_in, weights, tmp_path, capsys, either_package
):
    stand_in.plan(
        ("crash", "launch"),
        ("crash", "Teleport"),
        ("kill", "Pass"),
        ("crash", "GetReachablePositions"),
    )
    flags = ["--preset", "tiny", "--weights", weights, "--planner", "outside.MugFetcher"]
    flags += ["--benchmark", "tfd", "--limit", 3, "--max-traj-steps", 1, "--qa", "oracle"]
    flags += ["--answerer", "outside.Surveyor"]
    flags += [*stand_in.flags, "--thor.attempts", 2, "--thor.simulators", 1]
    records = run(tmp_path / "run", *flags, status=1)
    told = [(r.ended_by, r.attempts, r.init_success, r.error) for r in records]
    assert told[:2] == [("init_failed", 2, False, 0), ("simulator_lost", 2, True, 1)]
    assert told[2][1:] == (1, True, 0)
    assert records[0].gt_path_len > 0 and records[0].total_goal_conditions == 1
    summary = json.loads((tmp_path / "run/metrics.json").read_text())
    assert summary["success"]["num_evals"] == 3 and summary["per_episode"]["episode_gc"] <= 2 / 3
    assert "2 lost to the simulator" in capsys.readouterr().out


def test_a_unity_that_never_comes_up_ends_the_run_and_costs_no_episode(stand_in, tmp_path, capsys):
    stand_in.plan(*[("crash", "launch")] * 2)
    flags = ["--agent", "stop", "--limit", "1", *stand_in.flags, "--thor.attempts", "2"]
    assert main(["eval", "--split", SPLIT, "--out", str(tmp_path / "run"), *flags]) == 2
    assert "Unity did not come up in 2 attempts" in capsys.readouterr().err
    assert [record.ended_by for record in run(tmp_path / "run", *flags)] == ["stop"]


def test_an_exception_leaves_no_child(stand_in, monkeypatch, tmp_path):
    stand_in.plan(("hang", "launch"))
    monkeypatch.setattr("elba_pl.agent.baselines.StopAgent.act", lambda *_: 1 / 0)
    records = run(tmp_path / "run", "--agent", "stop", "--limit", 2, *stand_in.flags, status=1)
    assert [record.ended_by for record in records] == ["crashed"] * 2
    assert len(stand_in.launches) == 4 and not stand_in.survivors()  # together, then each alone


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_child_even_of_a_frozen_unity(stand_in, tmp_path, sent):
    stand_in.plan(("hang", "launch"), ("hang", "Pass"))
    command = [
        sys.executable,
        "-m",
        "elba_pl",
        "eval",
        "--agent",
        "stop",
        "--limit",
        "2",
        *stand_in.flags,
    ]
    command += ["--benchmark", "tfd", "--thor.call-timeout", "9000", "--thor.start-timeout", "9000"]
    elba = subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    try:
        assert wait_until(
            lambda: any({"action": "Pass"} in calls for calls in stand_in.launches), 300
        )
        elba.send_signal(sent)
        assert elba.wait(120) in (-sent, 128 + sent)
    finally:
        elba.kill()
    assert len(stand_in.launches) == 2 and not stand_in.survivors()


class BuiltScene:
    """A scene whose objects are as given, and which only notes what is asked of it."""

    def __init__(self, objects):
        self.objects, self.calls = objects, []

    def call(self, action, **arguments):
        self.calls.append((action, arguments.get("objectId")))

    insist = call


@pytest.mark.parametrize(
    ("built", "outcome"),
    [
        ({"objectId": "moved", "openable": True, "isOpen": True}, ("CloseObject", "moved")),
        ({"objectId": "moved", "objectType": "Sofa"}, "has moved in place of"),
        ({"isCooked": True}, "isCooked of .* cannot be undone"),
    ],
)
def test_restoring_matches_by_nearness_and_refuses_what_cannot_be(corpus, tmp_path, built, outcome):
    saved = json.loads(corpus.folder.game_files()[0].read_text())
    state = saved["tasks"][0]["episodes"][0]["initial_state"]
    thing = state["objects"][0] | {"openable": True, "cookable": True}
    state["objects"] = [thing | {"isOpen": False, "isCooked": False}]
    saved["tasks"][0]["episodes"][0]["interactions"] = []
    (path := tmp_path / "one.game.json").write_text(json.dumps(saved))
    far = thing | {"objectId": "far", "position": dict.fromkeys("xyz", 99)}
    scene = BuiltScene([far, state["objects"][0] | built])
    if isinstance(outcome, str):
        with pytest.raises(SimulatorError, match=outcome):
            restore(scene, read_game(path))
    else:
        restore(scene, read_game(path))
        assert [call for call in scene.calls if call[1]] == [outcome]


def test_real_ithor_events_are_read(real_corpus):
    if not (folder := real_corpus.folder.root / "events").exists():
        pytest.skip("ELBA_TEST_DATA has no iTHOR events")
    seen = set()
    for actions in folder.glob("*/actions.json"):
        events = sorted(actions.parent.glob("*.metadata.json"))
        for call, path in zip(json.loads(actions.read_text()), events, strict=True):
            snapshot = read_metadata(json.loads(path.read_text()))
            objects = index_by_id(snapshot.objects)
            assert {obj["ObjectTemperature"] for obj in snapshot.objects} <= {
                "RoomTemp",
                "Hot",
                "Cold",
            }
            assert [name for name, obj in objects.items() if obj["isPickedUp"]] == [
                snapshot.held_id
            ] * bool(snapshot.held_id)
            states = {
                "PickupObject": "isPickedUp",
                "OpenObject": "isOpen",
                "ToggleObjectOn": "isToggled",
            }
            if snapshot.success and call["action"] in states:
                assert objects[call["objectId"]][states[call["action"]]]
                seen.add(call["action"])
    assert len(seen) == 3


def test_verify_reports_agreement_intervals_and_both_simulators(
    stand_in, tmp_path, capsys, monkeypatch
):
    design = read_experiment("roughness")  # of which two rows will do
    rows = [design.rows[2], design.rows[-2]]
    design = structs.replace(design, rows=rows, baseline=rows[0].label, figures={})
    monkeypatch.setattr("elba_pl.apps.checks.verify.read_experiment", lambda _: design)
    stand_in.data = shutil.copytree(stand_in.data, tmp_path / "teach")
    write_weights(stand_in.data)
    # One recorded click now misses, which the replay must notice and then mend.
    path = Corpus(stand_in.data).folder.game_files("divided_val_seen")[0]
    game = json.loads(path.read_text())
    events = game["tasks"][0]["episodes"][0]["interactions"]
    next(event for event in events if event.get("oid"))["x"] = -2.36
    path.write_text(json.dumps(game))
    stand_in.plan(("crash", "Teleport"))
    flags = [
        "--data",
        stand_in.data,
        "--thor.executable",
        stand_in.program,
        "--out",
        tmp_path / "out",
    ]
    flags += ["--games", 1, "--limit", 1, "--pointer", "masks", "--max-traj-steps", 2]
    assert main(["verify", *map(str, flags)]) == 0
    report = json.loads((tmp_path / "out/verify.json").read_text())
    replay, seen = report["replay"], report["released_et"]["divided_test_seen"]
    assert (replay["games"], replay["goal_reached"], replay["move_agreement"]) == (1, 1, 1)
    assert "off the screen" in [each["cause"] for each in replay["disagreements"]]
    assert (seen["published"], seen["interval"]) == (0.152, pytest.approx([0, 0.7935], abs=1e-4))
    assert report["twin_and_unity"]["instances"] == 1
    out = capsys.readouterr().out
    assert "Unlike the paper: another Unity build; instances cut" in out
    assert "the twin (not AI2-THOR)" in out
    assert "| Unity, noisy: goal agent, silent" in out and "Rough twin" not in out


def test_wilson_interval_matches_newcombes_example():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
