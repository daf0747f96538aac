"""The expert's compiled searches and its quick test of sight agree with plain versions."""

import numpy as np
import pytest

from elba_pl.oracle.experts.reachable import MOTIONS, Field, Reachable
from elba_pl.teach.pose import HEADINGS, HORIZONS, Pose

FLOOR = frozenset({(x, z) for x in range(-2, 3) for z in range(4)} - {(0, 1), (1, 1)} | {(9, 9)})


def plain_search(start, motions):
    ways, queue = {start: {}}, [start]
    for pose in queue:
        for motion in motions:
            after = pose.after(motion)
            is_free = after.cell == pose.cell or after.cell in FLOOR
            if is_free and after.horizon in HORIZONS and after not in ways:
                ways[after] = ways[pose] | {pose: motion}
                queue.append(after)
    return ways


@pytest.mark.parametrize("start", [Pose((0, 0), 90, 30), Pose((0, 1), 0, 90), Pose((-7, 0), 0, 0)])
def test_poses_come_in_the_order_and_by_the_ways_of_a_plain_search(start):
    found = Reachable(start, FLOOR)
    ways = [(found.pose(row), found.motions_to(row)) for row in range(len(found.rows))]
    assert ways == list(plain_search(start, MOTIONS).items())


def test_a_field_leads_to_the_nearest_end():
    ends = [((2, 3), 0), ((-2, 0), 270)]
    field = Field(ends, FLOOR)
    for cell in FLOOR - {(9, 9)}:
        for yaw in HEADINGS:
            ways = plain_search(Pose(cell, yaw, 0), MOTIONS[:3])
            lengths = {end: len(ways[Pose(*end, 0)]) for end in ends}
            steps, end = field.at((cell, yaw))
            assert steps == lengths[end] == min(lengths.values())
    assert field.at(((9, 9), 0)) is field.at(((0, 1), 0)) is Field([], FLOOR).at(ends[0]) is None


@pytest.mark.parametrize("games", ["corpus", "real_corpus"])
@pytest.mark.parametrize("ease", [(1.25, 0.2), (1.5, 0.0)])
def test_no_pose_that_shows_an_object_is_ruled_out(request, games, ease):
    corpus, rng = request.getfixturevalue(games), np.random.default_rng(0)
    twin = corpus.twin_at("valid_seen", corpus.instances("valid_seen").instances[-1])
    reachable, showing, kept = Reachable(twin.pose, twin.walkable), 0, []
    for index in range(len(twin.objects)):
        may_show = twin.may_show(index, reachable.rows, *ease)
        kept.append(may_show.mean())
        for row in rng.choice(len(may_show), 100):
            twin.teleport(reachable.pose(row))
            if twin.points_on(index, *ease):
                showing += 1
                assert may_show[row]
    assert showing > 10 and np.mean(kept) < 0.3
