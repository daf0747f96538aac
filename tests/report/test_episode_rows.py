"""Episodes as a table."""

import sys

import pytest

import elba_pl
from elba_pl.contracts.agent import Account
from elba_pl.contracts.goals import Goal
from elba_pl.report.episode_rows import episode_row
from elba_pl.report.viewer.story import ending_text


class Mistaken(elba_pl.SilentAgent):
    def begin(self, briefings):
        pass

    def act(self, frames):
        return dict.fromkeys(frames, elba_pl.Move("Pickup", "Sofa"))

    def account(self, slot):
        return Account(Goal(), [(0, ("pickup sofa",))], [("ArmChair", "not_found")])


@pytest.fixture(scope="module")
def result(data):
    return elba_pl.evaluate(agent=Mistaken, data=data, split="valid_seen", limit=2, max_api_fails=1)


def test_an_agents_account_reaches_the_metrics_the_rows_and_the_viewer(result):
    assert result.metrics["causes"] == {"wrong_goal": 2}
    row = episode_row(record := result.episodes[0])
    assert (row["plan"], row["interactions"][0][:14]) == (["pickup sofa"], "0: pickup sofa")
    assert row["interactions"][0].endswith(", failed")
    assert row["unmet"] and len(row["goal"]) == len(record.goal.conditions)
    text = ending_text(record, {"max_api_fails": 1}, None, [])
    assert text.endswith("would not have met the goal. It gave up on: arm chair.")


def test_a_dataframe_has_a_row_for_each_episode(result):
    pytest.importorskip("pandas")
    frame = result.to_dataframe()
    assert list(frame.index) == [record.instance_id for record in result.episodes]
    assert {"goal", "unmet", "plan", "interactions", "questions"} < set(frame.columns)
    assert list(frame.cause) == ["wrong_goal"] * 2


def test_without_pandas_the_remedy_is_named(result, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(elba_pl.ElbaError, match="pip install pandas"):
        result.to_dataframe()
