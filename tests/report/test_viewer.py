import json
import re
import shutil
from itertools import product

import msgspec
import pytest
from browser import page  # noqa: F401
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from elba_pl.cli.main import main
from elba_pl.contracts.agent import Consultation
from elba_pl.contracts.goals import Condition, Goal, Target
from elba_pl.contracts.questions import Answer, Candidate
from elba_pl.corpus.synthetic.sample import generate_sample
from elba_pl.language.checklist import Checklist, task_title
from elba_pl.language.questions import (
    LOCATION,
)
from elba_pl.report.run_folder import RunFolder, encode_record
from elba_pl.report.viewer.film import Album, FilmedDriver
from elba_pl.report.viewer.fragment import choose, viewer_html
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import build_task, edh_task, task_of

# ruff: noqa: F811  (`page` is imported, and then asked for)
MARKUP = "</script><img src=x onerror=\"throw 'ran'\"><!-- & more"


@pytest.fixture(scope="module")
def runs(data, weights, tmp_path_factory):
    """The human wins each episode, and the other two win none."""
    folder = tmp_path_factory.mktemp("viewed")
    asking = ["--preset", "tiny", "--weights", weights, "--action-threshold", 0.5]
    asking += ["--object-threshold", 0.7, "--top-k", 1]
    agents = {"human": ["--agent", "human"], "stop": ["--agent", "stop"], "asking": asking}
    for name, flags in agents.items():
        common = ["--data", data, "--split", "valid_seen", "--limit", 4, "--out", folder / name]
        assert main(["eval", *map(str, common + flags)]) == 0
    return folder


def content_of(html):
    return json.loads(re.search(r'"application/json">(.*?)</script>', html)[1])


def edited(run, folder, change=lambda record: {}, **settings):
    """A copy of a run, with other fields in its records and other settings."""
    shutil.copytree(run, folder)
    records = [msgspec.structs.replace(r, **change(r)) for r in RunFolder(run).records()]
    (folder / "episodes.jsonl").write_bytes(b"".join(encode_record(r) + b"\n" for r in records))
    metrics = json.loads((folder / "metrics.json").read_text())
    metrics["provenance"]["settings"] |= settings
    (folder / "metrics.json").write_text(json.dumps(metrics))
    return folder


def show(page, html):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(f"<!doctype html><body>{html}<p id=outside>The report</p>")
    assert all(url.startswith("data:") for url in requests)


def test_the_scrubber_moves_both_runs_and_ticks_the_goal_off(page, runs):
    record = max(RunFolder(runs / "human").records(), key=lambda each: each.traj_len)
    show(page, viewer_html([runs / "stop", runs / "human"], None, [record.instance_id]))
    stopped, human = page.locator(".take").all()
    expect(stopped.locator(".badge")).to_have_text("Failure")
    expect(stopped.locator(".ending")).to_contain_text("The agent chose Stop. Not met:")
    expect(human.locator(".badge")).to_have_text("Success")
    expect(human.locator(".caption")).to_contain_text(f"Step 0: {record.pred_actions[0][0]}")
    first = human.locator("img").get_attribute("src")
    assert first == stopped.locator("img").get_attribute("src")
    assert human.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)")
    assert human.locator(".goal .open").count()

    page.get_by_label("Step", exact=True).fill(str(record.traj_len))
    expect(human.locator(".caption")).to_have_text(f"Ended after {record.traj_len} steps")
    expect(human.locator(".goal .open")).to_have_count(0)
    assert stopped.locator(".goal .open").count()
    assert human.locator("img").get_attribute("src") != first
    assert len(human.locator(".walked").get_attribute("points").split()) == record.traj_len + 1

    page.get_by_text("Play", exact=True).click()  # from the end, it starts again
    expect(human.locator(".caption")).not_to_contain_text("Ended")
    assert page.locator("#outside").evaluate("p => getComputedStyle(p).marginTop") != "0px"


def test_a_failure_is_an_event_with_a_reason_and_a_reload_keeps_the_place(page, runs, tmp_path):
    actions = [("Turn Left", None), ("Slice", (0.5, 0.5)), ("Pickup", None), ("Stop", None)]
    change = {"pred_actions": actions, "num_api_fails": 2}
    run = edited(runs / "stop", tmp_path / "run", lambda _: change)
    (file := tmp_path / "a.html").write_text(f"<meta charset=utf-8>{viewer_html([run], None, 2)}")
    page.goto(file.as_uri())
    page.locator("nav button").last.click()
    page.get_by_text("Next event").click()
    expect(page.locator(".caption")).to_contain_text("(failed: no knife is in hand)")
    page.get_by_text("Next event").click()
    page.reload()
    expect(page.locator("nav button").last).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".caption")).to_have_text(
        "Step 2: Pickup (failed: it found no such object to click)"
    )


def test_a_failed_click_names_what_it_hit(corpus):
    name = corpus.folder.game_files("train")[0].name.partition(".")[0]
    driver = FilmedDriver(corpus.twin("train", name)[1], None, Album(16))
    for point in product([0.1, 0.3, 0.5, 0.7, 0.9], repeat=2):
        driver.step("Place", point)
    assert {step.reason for step in driver.steps} == {"nothing is in hand"}
    assert any(step.target for step in driver.steps)


def test_a_counted_line_says_how_far_it_has_come():
    checklist = Checklist(build_task("N Slices Of X In Y", ["4", "Potato", "in", "Bowl"]))
    bowl = {"objectId": "Bowl|1", "objectType": "Bowl", "simbotObjectClass": ["Bowl"]}
    bowl["isDirty"] = False
    tools = [{"objectId": n, "objectType": n, "receptacle": True} for n in ("Knife", "Sink")]
    slices = [
        {"objectId": f"P|{n}", "objectType": "PotatoSliced", "parentReceptacles": parents}
        for n, parents in enumerate([["Bowl|1"], []])
    ]
    assert checklist.tallies([bowl, *tools, *slices]) == ["2 of 4", "", "1 of 4"]


def test_questions_show_with_rivals_scores_and_the_trace(page, runs):
    record = next(r for r in RunFolder(runs / "asking").records() if r.consultations)
    step = record.consultations[0].step
    asked = [each for each in record.consultations if each.step == step][-1]  # of perhaps several
    show(page, viewer_html([runs / "asking"], None, [record.instance_id]))
    page.locator(".jump").first.click()
    card = page.locator(".questions .latest").last
    expect(card.locator(".question")).to_contain_text(asked.chosen.question.text)
    card.locator("summary").click()  # so many are folded away
    expect(card.locator(".rivals tr")).to_have_count(len(asked.candidates))
    expect(card.locator(".chosen")).to_contain_text(f"{max(asked.scores):.3f}")
    entropy = record.confusion_trace["action"][asked.step]
    legend = page.locator(".legend").inner_text()
    shown = re.search(r"action (\S+) \(threshold 0.50.*threshold 0.70", legend, re.DOTALL)
    assert float(shown[1]) == pytest.approx(entropy, abs=0.006)
    line = page.locator(".trace polyline").get_attribute("points")
    assert len(line.split()) == record.traj_len


def test_text_is_never_markup_and_two_viewers_share_a_page(page, runs, tmp_path):
    pair = Candidate(
        msgspec.structs.replace(LOCATION.question("Mug"), text=MARKUP), Answer(MARKUP, "person")
    )
    log = [Consultation(0, {}, [pair, pair], [1.0, 0.0], pair)]
    run = edited(
        runs / "stop", tmp_path / "<b>", lambda _: {"consultations": log, "error_message": MARKUP}
    )
    show(page, viewer_html([run], None, 1) + viewer_html([runs / "human"], None, 2))
    expect(page.locator(".question")).to_have_text(MARKUP)
    expect(page.locator(".answer")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(2)
    page.locator("nav button").last.click()
    expect(page.locator("nav button").last).to_have_attribute("aria-pressed", "true")
    expect(page.locator("h4")).to_have_text(["<b>Failure", "humanSuccess"])


def test_a_run_in_thor_says_what_it_cannot_show(page, runs, tmp_path):
    show(page, viewer_html([edited(runs / "asking", tmp_path / "run", sim="thor")], None, 1))
    expect(page.locator(".absent")).to_contain_text("This run was in AI2-THOR")
    expect(page.locator("img, .map, .goal .met, .goal .open")).to_have_count(0)
    expect(page.locator(".trace")).to_be_visible()
    expect(page.locator(".said").last).to_be_visible()


def test_a_replay_with_another_verdict_is_refused(runs, tmp_path):
    run = edited(runs / "human", tmp_path / "run", lambda _: {"pred_actions": [("Stop", None)]})
    with pytest.raises(ElbaError, match="gives success 0, and its record has 1"):
        viewer_html([run], None, 1)


def test_other_games_and_unknown_episodes_are_refused(runs, tmp_path):
    generate_sample(tmp_path / "other", games=1, seed=1)
    with pytest.raises(ElbaError, match="its games are not those"):
        viewer_html([runs / "human"], tmp_path / "other", 1)
    with pytest.raises(ElbaError, match="no episode 'nothing'"):
        viewer_html([runs / "human"], None, ["nothing"])


def test_a_repeated_frame_is_stored_once(runs, tmp_path):
    spinning = [("Turn Left", None)] * 1000
    run = edited(runs / "stop", tmp_path / "run", lambda _: {"pred_actions": spinning})
    (story,) = content_of(html := viewer_html([run], None, 1))["stories"]
    assert (len(story["frames"]), len(story["takes"][0]["moments"])) == (4, 1001)
    assert len(html) < 150_000


def pair(step, text, source="commander"):
    question = msgspec.structs.replace(LOCATION.question("Mug"), text=text)
    return Consultation(step, {}, [], chosen=Candidate(question, Answer(f"Re: {text}", source)))


SEVERAL = [pair(0, "First?"), pair(0, "Second?"), pair(1, "Own?", "planner")]
TURNS = {"pred_actions": [("Turn Left", None)] * 30}


def gif_frames(runs, folder, consultations):
    run = edited(runs / "stop", folder / "run", lambda _: TURNS | {"consultations": consultations})
    name = RunFolder(run).records()[0].instance_id
    assert main(["gif", str(run), "--episode", name, "--out", str(folder / "a.gif")]) == 0
    with Image.open(folder / "a.gif") as gif:
        return [(f.convert("RGB"), f.info["duration"]) for f in ImageSequence.Iterator(gif)]


def test_a_gif_pauses_on_every_question_of_a_step_and_ends_on_the_verdict(runs, tmp_path):
    frames = gif_frames(runs, tmp_path, [*SEVERAL, pair(30, "After the last step?")])
    assert [ms for _, ms in frames] == [*[1600, 2600] * 2, 900, *[200] * 28, 1600, 2600, 3500]
    width, height = frames[0][0].size
    talk = {image.crop((0, height - 110, width, height - 30)).tobytes() for image, _ in frames[:5]}
    assert len(talk) == 5


def test_a_gif_is_brisk_with_a_question_at_every_step(runs, tmp_path):
    frames = gif_frames(runs, tmp_path, [pair(step, f"{step}?") for step in range(30)])
    assert [ms for _, ms in frames] == [*[1500] * 30, 3500]


def test_the_viewer_shows_each_question_and_the_goal_and_counts_own_pairs_apart(
    page, runs, tmp_path
):
    pursued = Goal((Condition("Mug", "in", "Sink"),), targets=(Target("Plate", ("clean",)),))
    change = TURNS | {"consultations": SEVERAL, "pursued": pursued}
    show(page, viewer_html([edited(runs / "stop", tmp_path / "run", lambda _: change)], None, 1))
    expect(page.locator(".bubble span")).to_have_text(["First? Re: First?", "Second? Re: Second?"])
    expect(page.locator(".take")).to_contain_text("2 questions, 1 pair from its own Planner")
    expect(page.locator(".intent")).to_contain_text("put the mug in the sink; clean the plate")
    page.get_by_label("Step", exact=True).fill("1")
    expect(page.locator(".bubble")).to_have_text("To itself: Own? Re: Own?")
    expect(page.locator(".caption")).to_have_text("Step 1: Turn Left")
    expect(page.locator(".map .asked")).to_have_count(2)


def test_a_mug_that_was_poured_from_is_not_said_to_lack_coffee():
    poured = edh_task({"Mug|0|0|0": {"simbotIsFilledWithCoffee": False}})
    assert Checklist(poured).lines == ["mug: poured out"]


def test_a_gif_that_cannot_be_made_says_why(runs, tmp_path, capsys):
    thor = edited(runs / "stop", tmp_path / "thor", sim="thor")
    name, out = RunFolder(thor).records()[0].instance_id, tmp_path / "a.gif"
    mistakes = {
        "ran in AI2-THOR": [thor, "--episode", name, "--out", out],
        "Name one with --episode": [runs / "stop", "--out", out],
        "no episode 'x'": [runs / "stop", "--episode", "x", "--out", out],
        "ends in .gif": [runs / "stop", "--episode", name, "--out", tmp_path],
        "no metrics.json": [tmp_path, "--out", out],
    }
    for message, words in mistakes.items():
        assert main(["gif", *map(str, words)]) == 2
        assert message in capsys.readouterr().err
    assert not out.exists()


def test_episodes_are_taken_from_each_outcome_in_turn(runs):
    record = RunFolder(runs / "stop").records()[0]
    outcomes = [(1, 1)] * 5 + [(0, 0)] * 5 + [(1, 0), (0, 1), (0, 1)]
    instances = [
        [msgspec.structs.replace(record, instance_id=str(n), success=won) for won in pair]
        for n, pair in enumerate(outcomes)
    ]
    ids, how = choose(instances, 6, is_silent_and_asking=True)
    assert [outcomes[int(n)] for n in ids] == [(0, 1), (1, 0), (0, 0), (1, 1), (0, 1), (0, 0)]
    assert "asking won (2), asking lost (1), both failed (5), both succeeded (5)" in how
    assert outcomes[int(choose(instances, 1, True, failures_first=True)[0][0])] == (1, 0)
    assert "asking" not in choose(instances, 6, is_silent_and_asking=False)[1]


def test_a_whole_tasks_checklist_agrees_with_teachs_check(corpus):
    for path in corpus.folder.game_files("train"):
        game, _ = corpus.twin("train", path.name.partition(".")[0])
        checklist = Checklist(task_of(game))
        for state in (game.initial_state, game.final_state):
            ticks = checklist.check(state.objects)
            assert len(ticks) == len(checklist.lines)
            assert all(ticks) == check_progress(checklist.task, state.objects).success


def test_tasks_read_as_words():
    assert task_title("Put All X In One Y", ["Pen", "on", "SideTable"]) == (
        "put all pen on one side table"
    )
    assert Checklist(build_task("N Slices Of X In Y", ["2", "Tomato", "in", "Bowl"])).lines == [
        "2 × sliced tomato",
        "clean bowl",
        "2 × sliced tomato: in one clean bowl",
    ]
