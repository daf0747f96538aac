"""No run vanishes from a report or is mixed with another, and the page says what was found."""

import shutil

import pytest
from browser import page  # noqa: F401
from invented_runs import records, write_run
from msgspec.structs import replace

from elba_pl.cli.main import main
from elba_pl.report.intervals import difference
from elba_pl.report.page import choose_runs
from elba_pl.report.results import Index, Row, write_index
from elba_pl.report.summaries import findings
from elba_pl.report.survey import studies_of, survey
from elba_pl.storage.errors import ElbaError

# ruff: noqa: F811  (`page` is imported, and then asked for)
TOLD = {"settings": {"answerer": "commander"}, "ground_truth": ["the goal, through answers"]}


def winning(count, asks=0):
    """Twelve games of one instance each."""
    episodes = records(**{f"g{game}": [game < count] for game in range(12)})
    return [replace(record, questions_consulted=asks) for record in episodes]


def write_experiment(folder, rows, baselines=None, **manifest):
    for label, episodes in rows.items():
        write_run(folder / label, episodes, **manifest, **(TOLD if label == "told" else {}))
    lines = [Row(name, name, [name], baseline=(baselines or {}).get(name)) for name in rows]
    index = Index(name="mine", title="M", split="valid_seen", baseline=lines[0].label, rows=lines)
    write_index(folder, index)


def tables(folder, baseline=None):
    return [(list(each.runs), each.index.baselines) for each in survey(folder, baseline).results]


def watched(studies, data_hash=None):
    return [row for row, _ in choose_runs(studies, None, [], data_hash).runs]


def report(folder):
    assert main(["report", str(folder), "--episodes", "0"]) == 0
    return folder / "report"


def test_plain_runs_are_paired_with_each_other_and_with_an_experiments_rows(tmp_path):
    write_experiment(tmp_path / "mine", {"a": winning(1), "b": winning(2, asks=1)})
    write_run(tmp_path / "asking", winning(3, asks=1))
    experiment, alone = tables(tmp_path)
    assert experiment == (["a", "b"], {"b": "a"})
    assert alone == (["mine: a", "asking"], {"asking": "mine: a"})
    assert survey(tmp_path).results[1].gain("asking").value == "+16.7"
    write_run(tmp_path / "silent", winning(1))
    assert tables(tmp_path)[1][1] == {"asking": "silent", "silent": "mine: a"}
    for name in ("asking", str(tmp_path / "asking")):
        assert tables(tmp_path, name)[1] == (["asking", "silent"], {"silent": "asking"})
    for name in ("mine: b", str(tmp_path / "mine/b")):
        assert tables(tmp_path, name)[1][1] == dict.fromkeys(["asking", "silent"], "mine: b")
    with pytest.raises(ElbaError, match="'asking', 'silent', 'mine: a', 'mine: b'"):
        survey(tmp_path, "nothing")


def test_a_plain_run_is_measured_from_its_own_agent(tmp_path):
    for name, kind, asks in (("a", "paper", 0), ("b", "goal", 0), ("c", "goal", 1)):
        write_run(tmp_path / name, winning(1, asks), agent_kind=kind)
    assert tables(tmp_path)[0][1] == {"b": "a", "c": "b"}


def test_a_plain_run_that_asks_is_measured_from_its_own_actioner(tmp_path):
    for name, actioner, asks in (("a", "ours", 0), ("b", "et", 0), ("c", "et", 1)):
        write_run(tmp_path / name, winning(1, asks), weights={"actioner": actioner})
    assert survey(tmp_path).results[0].index.baselines == {"b": "a", "c": "b"}
    assert survey(tmp_path, "a").results[0].index.baselines == {"b": "a", "c": "a"}


def test_the_viewer_keeps_to_the_first_experiment_beside_a_clearer_stray_run(tmp_path):
    write_experiment(tmp_path / "mine", {"a": winning(1), "b": winning(2, asks=1)})
    write_run(tmp_path / "silent", winning(0))
    write_run(tmp_path / "asking", winning(12, asks=1))
    studies = studies_of(survey(tmp_path).results)
    assert watched(studies) == ["a", "b"]


@pytest.mark.parametrize(
    "other",
    [
        {"data_hash": "real"},
        {"instances_hash": "fewer"},
        {"thor": {"build": "x", "comparable": True}},
        {"settings": {"max_traj_steps": 5}},
    ],
)
def test_runs_that_cannot_be_paired_never_share_a_table(tmp_path, other):
    write_run(tmp_path / "a", winning(1))
    write_run(tmp_path / "b", winning(1), **other)
    assert tables(tmp_path) == [(["a"], {}), (["b"], {})]


@pytest.mark.slow
def test_lost_runs_leave_the_rest_and_a_note(tmp_path):
    write_experiment(tmp_path, {name: winning(1) for name in ("gone", "damaged", "whole")})
    shutil.rmtree(tmp_path / "gone")
    (tmp_path / "damaged/metrics.json").write_text('{"format_version": 1}')
    write_run(tmp_path / "unfinished", winning(1))
    (tmp_path / "unfinished/metrics.json").unlink()
    html = (report(tmp_path) / "index.html").read_text()
    assert "is shown without “gone”, “damaged”" in html and "metrics.json: it is damaged" in html
    assert "unfinished: the run is gone or unfinished" in html
    assert "baseline lost" in (tmp_path / "report/mine/valid-seen/results.md").read_text()


def test_a_damaged_index_leaves_its_runs_and_the_other_experiments(tmp_path):
    for name in ("broken", "whole"):
        write_experiment(tmp_path / name, {"a": winning(1)}, instances_hash=name)
    (tmp_path / "broken/experiment.json").write_text('{"format_version": 1, "rows": [')
    assert [rows for rows, _ in tables(tmp_path)] == [["a"], ["broken/a"]]
    (loss,) = survey(tmp_path).losses
    assert loss.startswith(f"{tmp_path}/broken/experiment.json: ")


@pytest.mark.slow
@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b"", lambda b: b"?" + b])
def test_damaged_records_are_named_once_and_keep_their_figures(tmp_path, damage):
    write_experiment(tmp_path, {"a": winning(1), "b": winning(9, asks=1)})
    (path := tmp_path / "b/episodes.jsonl").write_bytes(damage(path.read_bytes()))
    html = (report(tmp_path) / "index.html").read_text()
    assert html.count(f"{path}: ") == 1 and "+66.7" in html


def test_the_viewer_passes_over_a_truncated_run(tmp_path):
    write_experiment(tmp_path, {"a": winning(1), "b": winning(9, 1), "c": winning(2, 1)})
    (tmp_path / "b/episodes.jsonl").write_text("")
    assert watched(studies_of(survey(tmp_path).results)) == ["a", "c"]


@pytest.mark.slow
def test_an_export_names_its_weights_and_keeps_its_path(tmp_path):
    write_experiment(tmp_path / "z", {"a": winning(1)}, weights={"actioner": "first"})
    export = report(tmp_path) / "mine/valid-seen/results.csv"
    assert "actioner first" in (before := export.read_text())
    write_experiment(tmp_path / "a", {"a": winning(9)}, weights={"actioner": "second"})
    (other,) = report(tmp_path).glob("mine-*/valid-seen/results.csv")
    assert export.read_text() == before and "actioner second" in other.read_text()


def test_the_viewer_prefers_real_games_unless_given_others(tmp_path, corpus):
    write_run(tmp_path / "invented", winning(1, asks=1), data_hash=corpus.data_hash)
    write_run(tmp_path / "real", winning(1), data_kind="TEACh")
    studies = studies_of(survey(tmp_path).results)
    assert watched(studies) == ["real"]
    assert watched(studies, corpus.data_hash) == ["invented"]


def test_few_games_give_a_clear_gain_only_if_a_sign_test_agrees():
    five, six = (difference(winning(0), winning(count)) for count in (5, 6))
    assert five.interval[0] > 0 and five.is_rough and six.is_rough
    assert (five.is_clear, six.is_clear) == (False, True)


def test_findings_and_the_viewer_follow_each_rows_own_baseline(tmp_path):
    rows = {"et": winning(7), "elba": winning(8, 1), "worse": winning(0), "ours": winning(2)}
    rows |= {"told": winning(12, 1), "asking": winning(9, 1)}
    write_experiment(tmp_path, rows, dict.fromkeys(["ours", "told", "asking"], "ours"))
    (study,) = studies_of(survey(tmp_path).results)
    assert findings(study.views[0]) == [
        "For “told” (100.0%; +83.3 points; 10 won, 0 lost; a ceiling, not a result of asking well) "
        "and “asking” (75.0%; +58.3 points; 7 won, 0 lost), success is clearly higher than for "
        "“ours” (16.7%).",
        "For “worse” (0.0%; −58.3 points; 0 won, 7 lost), success is clearly lower than for “et” "
        "(58.3%).",
        "For “elba” (66.7%; +8.3 points; 1 won, 0 lost), the difference from “et” (58.3%) could be "
        "noise.",
    ]
    assert watched([study]) == ["ours", "asking"]


@pytest.mark.slow
def test_no_column_is_cut_off_on_screen_or_in_print(page, tmp_path):
    for name, count in (("a-long-name-" * 6, 1), ("b", 9)):
        tasks = [replace(r, task_type=f"Plate Of Toast {r.game_id}") for r in winning(count)]
        write_run(tmp_path / name, tasks)
    page.goto((report(tmp_path) / "index.html").as_uri())
    assert "clearly higher" in page.locator(".finding").inner_text()
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    for media, width in (("screen", 1280), ("print", 700)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        hidden = "all => all.map(each => each.scrollWidth - each.clientWidth)"
        assert set(page.locator(".scroll").evaluate_all(hidden)) == {0}
