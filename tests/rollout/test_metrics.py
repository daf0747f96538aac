import msgspec
import pytest
from goldens import case_name, golden

from elba_pl.contracts.records import PER_EPISODE_MEASURES, SUCCESS, EpisodeRecord
from elba_pl.rollout.metrics import RateMetric, rates_of, teach_summary
from elba_pl.teach.progress import Progress, Score, score_episode

CASES = golden("metric_cases.json")
INPUTS = {case["name"]: case["inputs"] for case in CASES["instance_cases"]}


def scored(inputs):
    initial = Progress(False, inputs["init_gc_total"], inputs["init_gc_satisfied"])
    final = Progress(inputs["success"], inputs["final_gc_total"], inputs["final_gc_satisfied"])
    score = score_episode(initial, final, inputs["gt_path_len"], inputs["traj_len"])
    return msgspec.structs.asdict(score), final


def record(name):
    fields = dict.fromkeys(EpisodeRecord.__struct_fields__, 0) | {"has_goal": True}
    if name != "INIT_FAILED":
        score, final = scored(INPUTS[name])
        fields |= score | {k: INPUTS[name][k] for k in ("predicted_stop", "num_api_fails", "error")}
        fields |= {"final_conditions_total": final.total, "final_conditions_open": final.open}
    return EpisodeRecord(**fields)


@pytest.mark.parametrize("case", CASES["instance_cases"], ids=case_name)
def test_episode_score(case):
    assert set(case["expected"]) == set(Score.__struct_fields__)
    assert scored(case["inputs"])[0] == pytest.approx(case["expected"], abs=1e-12)


@pytest.mark.parametrize("case", CASES["aggregate_cases"], ids=case_name)
def test_summary(case):
    arguments = ([*map(record, case["instances"])], case["max_traj_steps"], case["max_api_fails"])
    if case["expected"] == "ZeroDivisionError":
        with pytest.raises(ZeroDivisionError):
            teach_summary(*arguments)
        return
    summary = teach_summary(*arguments)
    assert summary.keys() == case["expected"].keys()
    for key, value in case["expected"].items():
        assert summary[key] == pytest.approx(value, abs=1e-12), key


def test_the_papers_wording_is_another_number():
    solved = record("perfect_replay_plus_stop")  # 10 reference steps, 11 taken
    idle = msgspec.structs.replace(
        record("INIT_FAILED"),
        total_goal_conditions=12,
        final_conditions_total=24,
        final_conditions_open=12,
        gt_path_len=30,
        traj_len=1,
    )
    assert rates_of([solved, idle]) == pytest.approx(
        {"sr": 0.5, "gc": 4 / 16, "sr_tlw": 100 / 11 / 40, "gc_tlw": 100 / 11 / 40}
    )
    assert rates_of([solved, idle], PER_EPISODE_MEASURES) == pytest.approx(
        {"episode_gc": 0.75, "episode_sr_tlw": 5 / 11, "episode_gc_tlw": (10 / 11 + 0.5) / 2}
    )


def test_updates_accumulate():
    metric = RateMetric(SUCCESS)
    for names in (["perfect_replay_plus_stop"], [], ["INIT_FAILED"] * 3):
        metric.update(map(record, names))
    assert metric.compute() == 0.25
