import csv
import json
import re
import shutil
import subprocess
import sys

import msgspec
import pytest
from browser import page  # noqa: F401
from invented_runs import MANIFEST, records
from playwright.sync_api import expect

from elba_pl.cli.main import main
from elba_pl.contracts.agent import Consultation
from elba_pl.contracts.questions import Candidate, Question
from elba_pl.contracts.records import MEASURES
from elba_pl.report import figures
from elba_pl.report.breakdowns import breakdowns, question_types
from elba_pl.report.intervals import estimate
from elba_pl.report.results import Figure, Index, Results, Row
from elba_pl.report.run import Run
from elba_pl.report.run_folder import RunFolder
from elba_pl.report.sheet import Number, Sheet, as_csv, as_latex, as_markdown
from elba_pl.report.summaries import for_paper, headline
from elba_pl.report.survey import studies_of, survey
from elba_pl.rollout.metrics import rates_of

# ruff: noqa: F811  (`page` is imported, and then asked for)
NASTY = "=1+1 <img src=x onerror=\"throw 'ran'\"> $x^$ & 50% | _a_"
EXPERIMENT = {
    "format_version": 1,
    "title": "</title><script>throw 'ran'</script>",
    "published": "table2",
    "baseline": "Stop",
    "settings": {"ask": "always", "planner": "recorded"},
    "rows": {
        "Stop": {"agent": "stop"},
        NASTY: {"agent": "human"},
        "Asking": {"subgoal_steps": 2, "sweep": {"budget": [1, 2]}},
    },
    "figures": {"curve": {"y": ["sr", "gain"]}, "types": {"kind": "question_types"}},
}


@pytest.fixture(scope="module")
def folder(data, weights, tmp_path_factory):
    """One experiment on a seen and an unseen split. The human always wins, and Stop never."""
    folder = tmp_path_factory.mktemp("reported")
    (folder / "mine.yaml").write_text(json.dumps(EXPERIMENT))
    for split in ("valid_seen", "valid_unseen"):
        flags = ["--preset", "tiny", "--data", data, "--weights", weights]
        flags += ["--limit", 4, "--max-traj-steps", 150, "--split", split, "--out", folder / split]
        assert main(["experiment", *map(str, [folder / "mine.yaml", *flags])]) == 0
    return folder


@pytest.fixture(scope="module")
def report(folder):
    script = (
        "import sys; from elba_pl.cli.main import main\n"
        "assert main(['report', sys.argv[1], '--episodes', '1']) == 0\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, folder], check=True)
    return folder / "report"


def view_of(rows, baseline=None, root=None):
    """Rows of invented episodes."""
    runs = {}
    for row, episodes in rows:
        stats = {record.instance_id: msgspec.to_builtins(record) for record in episodes}
        metrics = {
            "traj_stats": stats,
            "provenance": MANIFEST,
            "success": {"num_evals": len(stats)},
        }
        runs[row.label] = [Run(root, metrics)]
    lines = [row for row, _ in rows]
    index = Index(name="a", title="A", split="valid_seen", baseline=baseline, rows=lines)
    return Results(index, runs)


def line(label, episodes, series=None, x=None):
    return Row(label, series or label, ["."], x and "budget", x), episodes


def changed(episodes, **columns):
    return [
        msgspec.structs.replace(record, **{key: values[n] for key, values in columns.items()})
        for n, record in enumerate(episodes)
    ]


def values(sheet):
    return {
        row[0]: [cell.value if isinstance(cell, Number) else cell for cell in row[1:]]
        for row in sheet.rows
    }


def test_the_page_stands_alone_and_shows_text_as_text(page, report, tmp_path):
    alone = shutil.copy(report / "index.html", tmp_path)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"file://{alone}")
    expect(page.locator(".world")).to_have_text("synthetic games in the twin (not AI2-THOR)")
    expect(page.locator(".study h2")).to_have_text(EXPERIMENT["title"])
    shown = page.locator(".panel:visible")
    human = shown.locator("table").first.locator("tbody tr").nth(1)
    expect(human.locator("th")).to_have_text(NASTY)
    expect(human.locator("td").nth(4)).to_contain_text("+100.0")
    expect(shown.locator("thead").first).to_contain_text("Unseen SR")
    widths = shown.locator("figure img").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert len(widths) == 2 and min(widths) > 400

    page.get_by_role("button", name="valid_unseen", exact=True).click()
    expect(shown.locator(".source")).to_have_text(re.compile(r"^\s*valid_unseen: 4 EDH"))
    rooms = shown.get_by_role("heading", name="SR by room", include_hidden=True)
    expect(rooms).to_be_hidden()
    shown.get_by_text("By room", exact=True).click()
    expect(rooms).to_be_visible()

    expect(page.locator(".published")).to_contain_text("15.2 [1.4]")
    expect(page.locator(".published")).to_contain_text("not measured here")
    expect(page.locator("#episodes .about")).to_contain_text("B is “Asking, 1”")
    expect(page.locator("#episodes .take h4")).to_contain_text(["A: Stop", "B: Asking, 1"])
    assert [url for url in requests if not url.startswith("data:")] == [f"file://{alone}"]


def test_any_row_and_its_failures_are_reached_from_the_page(page, report):
    page.goto((report / "index.html").as_uri())
    links = page.locator(".panel:visible .rows")
    expect(links).to_contain_text(["on valid_seen", "on valid_unseen"])
    links.last.get_by_role("link", name="Stop").click()
    expect(page.locator("#failures h2")).to_have_text("Failures: 4 of 4")
    expect(page.locator(".failures tbody tr")).to_have_count(4)
    watch = page.locator("[data-episode]:visible")
    watch.click()
    expect(page.locator("#episodes h3")).to_contain_text(watch.get_attribute("data-episode"))
    page.get_by_role("link", name=NASTY).click()
    expect(page.locator("#failures h2")).to_have_text("Failures: 0 of 4")
    expect(page.locator(".take h4")).to_contain_text(["A: Stop", f"B: {NASTY}"])
    page.get_by_role("link", name="ELBA report").click()
    expect(page.locator(".published")).to_be_visible()


def test_a_paper_gets_one_table_and_figures_as_wide_as_its_column(report):
    tables = [path.read_text() for path in report.rglob("results.tex")]
    assert [text.count(r"\begin{tabular}") for text in tables] == [1, 1, 1]
    boxes = {re.search(rb"MediaBox \[ 0 0 (\d+)", p.read_bytes())[1] for p in report.rglob("*.pdf")}
    assert boxes == {b"216"}  # points


def test_exports_carry_the_pages_verdict_on_noise():
    def wins(count):
        return records(**{f"g{game}": [game < count] for game in range(12)})

    rows = [line("Silent", wins(0)), line("Noise", wins(5)), line("Clear", wins(6))]
    sheet = headline(view := view_of(rows, "Silent"))
    lines = list(csv.DictReader(as_csv(sheet).splitlines()))
    assert float(lines[1]["SR gain low"]) > 0  # so only the verdict tells the two apart
    ends = ("verdict", "rough", "over")
    assert [[each[f"SR gain {end}"] for end in ends] for each in lines] == [
        ["baseline", "", ""],
        ["could be noise", "yes", "Silent"],
        ["clear", "yes", "Silent"],
    ]
    latex = as_latex(for_paper(view), "x")
    assert "+50.0*" in latex and "+41.7*" not in latex and "could be noise" in latex
    (axes,) = figures._gains(view, Figure("gains"), view.index.rows[1:]).axes
    assert [text.get_text() for text in axes.texts] == [
        "Noise, over Silent†",
        "Clear, over Silent†",
    ]
    sweep = [
        line(row.label, episodes, "Asking", x) for x, (row, episodes) in enumerate(rows[1:], 1)
    ]
    swept = view_of([rows[0], *sweep], "Silent")
    (curve,) = figures._curves(swept, Figure(y=["gain"]), swept.index.rows).axes
    (hollow,) = (each for each in curve.lines if each.get_mfc() == "white")
    assert hollow.get_markevery() == [0] and hollow.zorder > curve.containers[0].lines[0].zorder
    assert [bar.lines[0].get_mfc() == "white" for bar in axes.containers] == [True, False]


def test_every_link_leads_to_a_file_that_names_its_games(report):
    links = set(re.findall(r'<a href="([^"#]+)"', (report / "index.html").read_text()))
    files = {str(path.relative_to(report)) for path in report.rglob("*.*")}
    assert links == files - {"index.html"}
    for name in links:
        content = (report / name).read_bytes()
        source = b"arXiv" if "published" in name else b"synthetic games, in the twin"
        assert content.startswith(b"%PDF") if name.endswith(".pdf") else source in content


def test_the_rates_are_teachs_and_pool_both_splits(folder):
    (study,) = studies_of(survey(folder).results)
    pooled, seen, unseen = study.views
    assert pooled.episodes[NASTY] == seen.episodes[NASTY] + unseen.episodes[NASTY]
    mixed = seen.episodes[NASTY] + unseen.episodes["Stop"]
    official = rates_of(mixed)
    assert len(set(official.values())) > 2
    assert {k: estimate(mixed, MEASURES[k]).value for k in official} == pytest.approx(official)


def test_splits_with_other_weights_are_not_pooled(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("report"))
    path = copy / "valid_unseen" / "asking-1" / "metrics.json"
    metrics = json.loads(path.read_text())
    metrics["provenance"]["weights"]["actioner"] = "another"
    path.write_text(json.dumps(metrics))
    studies = studies_of(survey(copy).results)
    assert [[v.name for v in study.views] for study in studies] == [
        ["valid_seen"],
        ["valid_unseen"],
    ]
    assert studies[0].key != studies[1].key


def test_breakdowns_count_each_group_apart():
    facts = {
        "task_type": ["Coffee", "Coffee", "Toast", None],
        "room": ["A_physics", "B", "B", "B"],
        "gt_path_len": [10, 11, 20, 81],
    }
    silent = changed(records(g=[0, 1], h=[0], k=[0]), **facts)
    asking = changed(silent, success=[1, 1, 1, 0], ended_by=["stop"] * 2 + ["max_traj_steps"] * 2)
    view = view_of([line("Silent", silent), line("Asking", asking)], "Silent")
    sheets = {sheet.slug: sheet for each in breakdowns(view).values() for sheet in each}
    tasks = sheets["sr-by-task-type"]
    assert tasks.header[1:] == ["Coffee (n=2)", "Not recorded (n=1)", "Toast (n=1)"]
    assert values(tasks) == {"Silent": ["50.0", "0.0", "0.0"], "Asking": ["100.0", "0.0", "100.0"]}
    assert values(sheets["gain-by-room"])["Asking"] == ["+33.3", "+100.0"]
    lengths = sheets["sr-by-reference-length"].header[1:]
    assert lengths == ["Up to 10 (n=1)", "11 to 20 (n=2)", "Over 80 (n=1)"]
    assert values(sheets["endings"]) == {"Silent": ["100.0", "0.0"], "Asking": ["50.0", "50.0"]}
    assert values(sheets["sr-by-ending"]) == {
        "Silent": ["25.0", "n/a"],
        "Asking": ["100.0", "50.0"],
    }


def test_causes_are_shares_of_all_episodes_and_older_runs_have_none():
    old = records(g=[0, 1], h=[0], k=[0])
    new = changed(old, cause=["undone", None, "not_found", "not_found"])
    assert "cause of failure" not in breakdowns(view_of([line("Old", old)]))
    (sheet,) = breakdowns(view_of([line("Old", old), line("New", new)]))["cause of failure"]
    assert sheet.header[1:] == ["Not recorded", "Not found", "Undone"]
    assert values(sheet) == {"Old": ["75.0", "0.0", "0.0"], "New": ["0.0", "50.0", "25.0"]}


def test_figure_6_counts_kept_pairs_per_step_of_successful_episodes(tmp_path):
    def asked(kind, kept=True):
        return Consultation(0, {}, [], chosen=Candidate(Question(kind, "?", None)), kept=kept)

    logs = [
        [asked("generated"), asked("generated"), asked("location"), asked("direction", False)],
        [asked("next_subgoal")],
        [asked("appearance")],
    ]
    episodes = changed(records(g=[1], h=[1], k=[0]), consultations=logs, traj_len=[10, 50, 5])
    for record in episodes:
        RunFolder(tmp_path).append(record)
    sheet = question_types(view_of([line("E", episodes)], root=tmp_path), ["E"], "types")
    assert values(sheet)["E"] == ["2", "5.0", "0.0", "0.0", "1.0", "0.0", "6.0", "10.0", "+4.0"]


def test_a_curve_is_drawn_where_its_numbers_are():
    rows = [
        line("Silent", records(g=[0], h=[0], k=[0], m=[1])),
        line("Asking, 5", records(g=[1], h=[1], k=[1], m=[1]), "Asking", 5),
        line("Asking, 1", records(g=[1], h=[0], k=[0], m=[1]), "Asking", 1),
    ]
    view = view_of(rows, "Silent")
    rates, gains = figures._curves(view, Figure(y=["sr", "gain"]), view.index.rows).axes
    assert list(rates.lines[0].get_ydata()) == [25, 25]
    assert rates.containers[0].lines[0].get_xydata().tolist() == [[1, 50], [5, 100]]
    assert gains.containers[0].lines[0].get_xydata().tolist() == [[1, 25], [5, 75]]
    assert values(headline(view))["Asking, 5"][4] == "+75.0"


def test_text_is_escaped_in_every_form():
    loss = Number(estimate(records(g=[1], h=[0]))._replace(value=-0.5), MEASURES["sr"], True)
    rows = [[NASTY, loss], ["[CLS]\n\\input{x}", "baseline"], [" @SUM(A1)", loss], ["+ a", loss]]
    sheet = Sheet("s", "50%", ["-Row", "Gain"], rows, "a_b", ["=source"])
    header, *lines = csv.reader(as_csv(sheet).splitlines(keepends=True))
    assert header == [
        "'-Row",
        "Gain",
        "Gain low",
        "Gain high",
        "Gain rough",
        "Gain verdict",
        "Gain over",
        "Source",
        "Notes",
    ]
    assert lines[0] == [
        f"'{NASTY}",
        "-50.000",
        "0.000",
        "100.000",
        "yes",
        "could be noise",
        "",
        "'=source",
        "a_b",
    ]
    assert [each[0] for each in lines[2:]] == ["' @SUM(A1)", "'+ a"]
    assert r"\<img src=x" in (markdown := as_markdown(sheet))
    assert r"50% \| \_a\_" in markdown


def test_a_plain_run_without_its_games_still_gets_its_tables(folder, tmp_path, capsys):
    run = shutil.copytree(folder / "valid_seen" / "asking-1", tmp_path / "old")
    metrics = json.loads((run / "metrics.json").read_text())
    metrics["provenance"]["data_folder"] = str(tmp_path / "moved")
    for stats in metrics["traj_stats"].values():
        del stats["task_type"], stats["room"]
    (run / "metrics.json").write_text(json.dumps(metrics))
    assert main(["report", str(run)]) == 0
    out, err = capsys.readouterr()
    assert "moved: no such folder. Point --data" in err
    html = (run / "report" / "index.html").read_text()
    assert out.strip() == str(run / "report" / "index.html")
    assert "Not recorded (n=4)" in html and "No episode could be replayed" in html
    assert main(["report", str(run), "--episodes", "1"]) == 2


def test_mistakes_get_a_message(folder, tmp_path, capsys):
    def refusal(*words):
        assert main(["report", *map(str, words)]) == 2
        return capsys.readouterr().err

    assert "no such folder" in refusal(tmp_path / "nowhere")
    assert "no finished run" in refusal(tmp_path)
    assert "Give one of: 'Stop'" in refusal(folder, "--row", "Nobody")
    assert "No run has all of --episodes nothing" in refusal(folder, "--episodes", "nothing")
    assert "Give 0 or more" in refusal(folder, "--episodes=-1")
    (tmp_path / "experiment.json").write_text('{"format_version": 2}')
    assert "format version is 2" in refusal(tmp_path)
