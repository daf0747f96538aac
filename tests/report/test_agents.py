"""Results say which agent and which code made them."""

import json
import tarfile

import pytest
from invented_runs import records, write_run
from paths import TESTS

from elba_pl.cli.main import main
from elba_pl.report.results import Results
from elba_pl.report.run import read_run
from elba_pl.report.sheet import as_latex, as_markdown
from elba_pl.report.summaries import findings, headline, results_table
from elba_pl.report.survey import survey
from elba_pl.storage.migrations import migrate_run

ACROSS, OTHER_CODE = "across agents", "Different code made these runs"
LONG = "Goal agent, no asking"


def pair(folder, **other):
    """A run that wins nothing and one that wins all."""
    games = [f"g{game}" for game in range(12)]
    a = write_run(folder / "a", records(**dict.fromkeys(games, [0])))
    return a, write_run(folder / "b", records(**dict.fromkeys(games, [1])), **other)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for name in ("1.tar.xz", "1-goals.tar.xz"):
        with tarfile.open(TESTS / "formats" / name) as archive:
            runs = [each for each in archive if each.name.endswith(("metrics.json", "fest.json"))]
            archive.extractall(folder, runs, filter="data")
    return folder


@pytest.mark.parametrize(
    ("run", "kind", "name"),
    [
        ("asking/asking-the-scene", "paper", "Paper's ELBA"),
        ("goals/asking", "goal", "Goal agent"),
        ("text", None, "elba_pl.llm.react.ReActAgent"),
    ],
)
def test_an_older_run_is_given_its_agent(stored, run, kind, name):
    manifest = json.loads((stored / run / "manifest.json").read_text())
    migrated = migrate_run(manifest)
    assert migrated["agent_kind"] == kind and "follow" not in migrated["settings"]
    assert "agent_kind" not in manifest and migrate_run(migrated) == migrated
    assert f"| {name}" in results_table(Results.of_run(read_run(stored / run)))


def test_an_older_goal_run_has_its_own_threshold_and_none_of_the_papers_settings(stored):
    settings = read_run(stored / "goals/asking").settings
    assert settings["goal_entropy"] == 0.1 and not {"gap", "action_threshold"} & settings.keys()


@pytest.mark.parametrize(
    ("other", "said", "unsaid"),
    [({"agent_kind": "goal"}, ACROSS, OTHER_CODE), ({"code_hash": "d"}, OTHER_CODE, ACROSS)],
)
def test_another_agent_or_other_code_is_named_wherever_a_gain_is(
    tmp_path, capsys, other, said, unsaid
):
    a, b = pair(tmp_path, **other)
    (view,) = survey(tmp_path).results
    terminal = results_table(view)
    assert main(["compare", a, b]) == 0
    sheet = headline(view)
    for text in (terminal, capsys.readouterr().out, as_markdown(sheet), as_latex(sheet, "x")):
        assert said in text and unsaid not in text
    assert ("Goal agent over Paper's ELBA" in findings(view)[0]) == (said == ACROSS)
    assert main(["compare", a, b, "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["across_agents"] == result["same_code"] == (said == ACROSS)


def test_the_table_fits_a_terminal(tmp_path):
    pair(tmp_path, agent_kind="goal")
    runs = {"E.T.": [read_run(tmp_path / "a")], LONG: [read_run(tmp_path / "b")]}
    lines = results_table(Results.of(runs, baseline="E.T.")).splitlines()
    assert max(len(line) for line in lines if line.startswith("|")) <= 105
