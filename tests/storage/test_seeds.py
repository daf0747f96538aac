"""The texts that seed draws. The published scores depend on every character."""

from elba_pl.teach.pose import Pose


def test_a_controls_draws_are_seeded_as_they_were_released():
    assert Pose((3, -1), 90, 30).seed_key() == "Pose(cell=(3, -1), yaw=90, horizon=30)"
