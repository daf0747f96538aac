"""The texts that seed draws. The published scores depend on every character."""

from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.paper_agent.planner.progress.network import _Request
from elba_pl.teach.pose import Pose


def test_a_plans_draws_are_seeded_as_they_were_released():
    said = (Utterance("Commander", "it's a mug", 0),)
    briefing = Briefing("id", said, ("ToggleOn",), None, ("Faucet",), frozenset({"Cup"}))
    assert _Request.of(briefing).seed_key() == (
        "([Utterance(speaker='Commander', text=\"it's a mug\", step=0), "
        "Deed(action=<Action.TOGGLE_ON: 'ToggleOn'>, target='Faucet')], ['Cup'], False)"
    )


def test_a_controls_draws_are_seeded_as_they_were_released():
    assert Pose((3, -1), 90, 30).seed_key() == "Pose(cell=(3, -1), yaw=90, horizon=30)"
