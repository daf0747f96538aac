"""These read the folder that ELBA_TEST_DATA names, and skip without it."""

import json

import pytest

from elba_pl.apps.checks.replay import replay_split, score_filter
from elba_pl.cli.main import main
from elba_pl.corpus.cutting import cut_game
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.settings.evaluation import OtherConfig
from elba_pl.teach.instance import read_instance
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import edh_task


def extra(real_corpus, name):
    if not (path := real_corpus.folder.root / name).exists():
        pytest.skip(f"ELBA_TEST_DATA has no {name}")
    return path


def test_check_agrees_with_teachs_verdict_on_every_game(real_corpus, capsys):
    rows = extra(real_corpus, "game_verdicts.tsv").read_text().splitlines()[1:]
    expected = {name: [*map(int, numbers)] for name, *numbers in map(str.split, rows)}
    assert main(["data", "check", "--data", str(real_corpus.folder.root), "--json"]) == 0
    verdicts = map(json.loads, capsys.readouterr().out.splitlines())
    assert {v["game_id"]: v["initial"] + v["final"] for v in verdicts} == expected


def test_cutting_reproduces_official_instances(real_corpus):
    same = "pred_start_idx interactions dialog_history driver_action_history driver_actions_future"
    same += " driver_image_history driver_images_future history_subgoals future_subgoals"
    paths = sorted(extra(real_corpus, "edh_sample").glob("edh_instances/*/*.json"))
    assert paths
    for path in paths:
        official = read_instance(path, "edh")
        total = check_progress(edh_task(official.state_changes.objects), []).total
        assert total == official.expected_init_goal_conditions_total
        game = real_corpus.folder.game_file(path.parent.name, official.game_id)
        cut = cut_game(game, real_corpus.atlas.facts(official.game_id))
        (ours,) = (c.instance for c in cut.candidates if c.instance.instance_id == path.stem)
        for event in ours.interactions:  # the sample predates the dialogue acts
            event.da_metadata = None
        for field in same.split():
            assert getattr(ours, field) == getattr(official, field), (path.name, field)


def test_the_twin_agrees_with_unity(real_corpus, tmp_path):
    report = replay_split(
        real_corpus, "divided_val_seen", tmp_path, extra(real_corpus, "reachable")
    )
    floors = {"goal_reached": 0.97, "move_agreement": 0.98, "click_agreement": 0.91}
    for measure, floor in (floors | {"refusal_agreement": 0.6}).items():
        assert report[measure] >= floor, measure
    assert min(report["floor_map"]["precision"], report["floor_map"]["recall"]) >= 0.93


def test_the_filter_keeps_the_listed_ids(real_corpus):
    score = score_filter(real_corpus, "divided_val_seen")
    assert min(score.precision, score.recall) >= 0.9


@pytest.mark.parametrize(
    ("agent", "low", "high"), [("stop", 0, 0), ("human", 0.7, 1), ("expert", 0.93, 1)]
)
def test_reference_agents_bracket_the_scale(real_corpus, tmp_path, agent, low, high):
    config = OtherConfig(data=real_corpus.folder.root, agent=agent, limit=120, out=tmp_path)
    assert low <= evaluate(config)["success"]["success_rate"] <= high
