import json
import shutil

import pytest
import torch
from msgspec import structs
from playing import SPLIT, consultations, decisions, roll_out, settings_from, with_other_futures

from elba_pl.agent.baselines import RandomAgent
from elba_pl.cli.main import main
from elba_pl.contracts.agent import Move
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.report.run_folder import RunFolder
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import Action


@pytest.fixture
def settings(data, literal_weights, tmp_path):
    """The paper's literal way. tests/paper_agent/test_asking.py has the listening agent's."""
    usual = {"planner": "outside.MugPlanner", "gradient_threshold": 0, "max_traj_steps": 10}
    where = {"data": data, "weights": literal_weights, "out": tmp_path / "run"}
    return settings_from(preset="tiny", **where, **usual)


@pytest.mark.parametrize("planner", [None, "outside.MugPlanner"])
def test_the_future_and_the_goal_cannot_reach_the_agent(settings, corpus, tmp_path, planner):
    instances = corpus.instances(SPLIT).instances
    scrambled = with_other_futures(instances)
    other_games = Corpus(shutil.copytree(corpus.folder.root, tmp_path / "scrambled"))
    for path in other_games.folder.game_files(SPLIT):
        game = json.loads(path.read_text())
        game["tasks"][0] |= {"task_id": 109, "task_params": []}
        episode = game["tasks"][0]["episodes"][0]
        episode |= {"final_state": episode["initial_state"], "interactions": []}
        path.write_text(json.dumps(game))
    other_games.atlas = corpus.atlas  # the rooms' floors belong to the simulator

    config = settings(planner=planner)
    honest, blind = roll_out(config, corpus), roll_out(config, other_games, scrambled)
    assert decisions(blind) == decisions(honest)
    assert consultations(blind) == consultations(honest)
    assert [r.total_goal_conditions for r in blind] != [r.total_goal_conditions for r in honest]
    sources = {c.answer.source for each in consultations(honest) for c in each.candidates}
    assert sources == {"scene", "planner"}  # so both had the chance to leak something
    assert [r.first_plan for r in blind] == [r.first_plan for r in honest] != [None] * len(blind)


@pytest.mark.parametrize("ask", ["entropy", "gradient", "random"])
def test_decisions_do_not_depend_on_batch_or_order(settings, corpus, ask):
    backwards = corpus.instances(SPLIT).instances[::-1]
    alone = roll_out(settings(ask=ask, batch_size=1), corpus)
    assert decisions(roll_out(settings(ask=ask, batch_size=5), corpus, backwards)) == decisions(
        alone
    )
    assert decisions(roll_out(settings(ask=ask, seed=1), corpus)) != decisions(alone)


@pytest.mark.parametrize(("ask", "figure"), [("entropy", "action"), ("gradient", "gradient")])
def test_a_pair_is_from_the_top_k_and_kept_only_if_confusion_falls(settings, corpus, ask, figure):
    found = consultations(roll_out(settings(ask=ask, top_k=2), corpus))
    for each in found:
        assert each.scores[each.candidates.index(each.chosen)] >= sorted(each.scores)[-2]
        if not each.confusion_before.get("interaction"):
            assert each.kept == (
                each.confusion_after[figure] < each.confusion_before[figure] - 1e-12
            )
    assert {each.kept for each in found} == {True, False}


@pytest.mark.parametrize("ask", ["entropy", "gradient"])
def test_rollouts_run_in_mixed_precision(settings, ask):
    config = settings(ask=ask, planner=None, limit=3, precision="bf16-mixed")
    assert evaluate(config)["questions"]["tried"] > 0
    figures = [
        value
        for each in consultations(RunFolder(config.out).records())
        for value in each.confusion_before.values()
    ]
    assert torch.tensor(figures).bfloat16().tolist() != figures  # confusion is in fp32


def test_an_agent_that_is_never_confused_is_the_silent_one(settings, corpus):
    calm = roll_out(settings(action_threshold=99, object_threshold=99), corpus)
    silent = roll_out(settings(ask="never"), corpus)
    unplanned = {"confusion_trace": {}, "first_plan": None, "plans": []}
    assert [structs.replace(record, **unplanned) for record in calm] == silent
    assert all(len(record.confusion_trace["action"]) == record.traj_len for record in calm)


def test_an_agent_that_goes_in_circles_stops(settings, corpus):
    endless, patient = (
        roll_out(settings(ask="never", patience=patience, max_traj_steps=25), corpus)
        for patience in (0, 2)
    )
    assert {record.ended_by for record in endless} == {"max_traj_steps"}
    assert {record.ended_by for record in patient} == {"stop"}
    for long, short in zip(endless, patient, strict=True):
        assert short.pred_actions[:-1] == long.pred_actions[: short.traj_len - 1]


def test_fixed_timing_keeps_every_pair_and_questions_are_counted_apart(settings, corpus):
    records = roll_out(settings(ask="fixed", interval=3, top_k=99), corpus)
    for record in records:
        log = record.consultations
        assert [each.step for each in log] == list(range(3, record.traj_len, 3))
        assert record.questions_kept == len(log)
        assert record.questions_consulted == sum(c.chosen.answer.source == "scene" for c in log)
        assert record.answers_previewed == 5 * len(log)  # two objects twice, and a direction
    assert 0 < sum(r.questions_consulted for r in records) < sum(r.questions_kept for r in records)


@pytest.mark.parametrize(("qa", "count"), [("oracle", 5), ("generated", 1), ("combined", 6)])
def test_question_types(settings, corpus, qa, count):
    found = consultations(roll_out(settings(qa=qa), corpus))
    kinds = {candidate.question.kind for each in found for candidate in each.candidates}
    assert (len(kinds), "generated" in kinds) == (count, qa != "oracle")


def test_the_agent_goes_on_without_a_plan_or_an_answer(settings, corpus):
    unplanned = roll_out(settings(planner="outside.EmptyPlanner"), corpus)
    assert decisions(unplanned) == decisions(roll_out(settings(ask="never"), corpus))
    unanswered = roll_out(settings(answerer="outside.Mute"), corpus)
    assert {each.chosen.answer.source for each in consultations(unanswered)} == {"planner"}


def test_a_confusion_measure_planner_and_answerer_from_outside(data, literal_weights, tmp_path):
    config = tmp_path / "mine.yaml"
    config.write_text(
        "confusion: {class_path: outside.Margin, init_args: {threshold: 2.0}}\n"
        "answerer: {class_path: outside.Shrug, init_args: {reply: Behind you.}}\n"
    )
    flags = ["--preset", "tiny", "--data", data, "--weights", literal_weights]
    flags += ["--out", tmp_path / "run"]
    flags += ["--config", config, "--planner", "outside.MugPlanner", "--qa", "oracle"]
    assert main(["eval", *map(str, flags)]) == 0
    for each in consultations(RunFolder(tmp_path / "run").records()):
        assert each.confusion_before.keys() == {"margin"}
        answers = {candidate.answer.text for candidate in each.candidates}
        assert answers == {"Behind you.", "find mug", "place mug in sink"}


def test_a_finished_episodes_slot_is_refilled_at_once(corpus):
    instances = corpus.instances("train").instances
    batches = []

    class Watched(RandomAgent):
        def act(self, frames):
            batches.append(len(frames))
            return super().act(frames)

    engine = Engine(
        Watched(0), SceneAnswerer(), open_episodes(corpus, "train", instances, Rules(32)), 4
    )
    ended = []
    while not engine.is_done:
        waiting = len(instances) - len(ended)
        ended += engine.tick()
        assert not waiting or batches[-1] == min(4, waiting)
    assert sorted(r.instance_id for r in ended) == [each.instance_id for each in instances]


@pytest.mark.parametrize(
    ("action", "ending", "length"),
    [("Stop", "stop", 1), ("Slice", "max_api_fails", 30), ("Turn Left", "max_traj_steps", 1000)],
)
def test_teachs_limits_end_an_episode(corpus, action, ending, length):
    (episode,) = open_episodes(corpus, SPLIT, corpus.instances(SPLIT).instances[:1], Rules(32))
    while not episode.ending:
        episode.take(Move(Action(action), point=(0.25, 0.75)))
    record = episode.record([])
    assert (record.ended_by, record.traj_len) == (ending, length)
    assert record.pred_actions[0] == (action, (0.75, 0.25) if action == "Slice" else None)


@pytest.mark.parametrize("benchmark", ["edh", "tfd"])
@pytest.mark.parametrize(("agent", "rate"), [("human", 1), ("stop", 0)])
def test_the_recorded_driver_succeeds_and_stopping_does_not(settings, benchmark, agent, rate):
    metrics = evaluate(settings(agent=agent, benchmark=benchmark, max_traj_steps=1000))
    assert metrics["success"]["success_rate"] == rate
    assert metrics["goal_condition_success"]["goal_condition_success_rate"] == rate
    assert metrics["provenance"]["ground_truth"] == ["recorded future"] * rate


def test_a_cut_off_run_resumes_and_another_is_refused(settings):
    config = settings(agent="random")
    whole = evaluate(config)
    episodes = config.out / "episodes.jsonl"
    episodes.write_bytes(episodes.read_bytes()[: episodes.stat().st_size // 2])
    assert evaluate(config) == whole
    with pytest.raises(ElbaError, match="differs in settings.seed"):
        evaluate(settings(agent="random", seed=1))


def test_editing_ones_own_class_makes_another_run(settings, tmp_path, monkeypatch):
    source = tmp_path / "edited.py"
    source.write_text("class Quiet:\n    def answer(self, question, scene): ...\n")
    monkeypatch.syspath_prepend(tmp_path)
    config = settings(answerer="edited.Quiet", limit=1)
    evaluate(config)
    source.write_text(source.read_text().replace("...", "return None"))
    with pytest.raises(ElbaError, match="differs in class_sources.answerer"):
        evaluate(config)
