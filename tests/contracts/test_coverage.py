import pytest
from hypothesis import given
from hypothesis import strategies as st

from elba_pl.contracts.coverage import canonical, coverage, covers, decide, is_consistent
from elba_pl.contracts.goals import ALL, Condition, Goal, GoalBelief, Target, TaskCall
from elba_pl.teach.tasks import build_task

HELD, IN_SINK, TAKEN = (
    Condition("Mug", "held"),
    Condition("Mug", "in", "Sink"),
    Condition("Mug", "taken"),
)
CLEAN, KNIFE = Condition("Mug", "clean"), Condition("Knife", "held")
ON, OFF = Condition("Faucet", "on"), Condition("Faucet", "off")


def goal(*conditions):
    return Goal(tuple(sorted(conditions)))


def task(task_id, params):
    return Goal(task=TaskCall(task_id, tuple(params.split())))


def belief(*pairs):
    return GoalBelief(*zip(*pairs, strict=True))


def slices(number, place="Plate"):
    return Condition("TomatoSliced", "in", place, number)


@pytest.mark.parametrize(
    ("more", "less"),
    [
        (goal(HELD, CLEAN), goal(CLEAN)),
        (goal(IN_SINK), goal(TAKEN)),
        (goal(Condition("Potato", "boiled")), goal(Condition("Potato", "cooked"))),
        (goal(slices(2)), goal(slices(1))),
        (task(111, "Watch on Sofa"), task(110, "Watch on Sofa")),
        (task(110, "Watch on Sofa"), task(110, "Watch on Chairs")),
        (task(110, "Silverware in Sink"), task(110, "Fork in Sink")),
        (task(110, "Silverware on Desk"), task(110, "Fork on Tables")),
        (task(107, "1 Potato in Bowl"), task(108, "1 Potato in Bowl")),
        (task(302, "1 0"), task(106, "")),
        (task(102, ""), Goal()),
        (task(108, "2 Tomato on Plate"), goal(slices(2), Condition("Tomato", "sliced"))),
        (Goal(targets=(Target("Mug", ("clean",), "Shelf", ALL),)), task(115, "Mug")),
        (task(115, "Dishware"), task(115, "Plate")),
        (task(108, "3 Tomato on Plate"), task(108, "2 Tomato on Plate")),
        (
            task(301, "1 0 1 Bowl 0 Bowl 0 0 0 0 0 0 0 CounterTop"),
            task(301, "1 0 0 Plate 0 Plate 0 0 0 0 0 0 0 CounterTop"),
        ),
    ],
)
def test_a_goal_covers_a_lesser_one_but_not_the_reverse(more, less):
    assert covers(more, less) and covers(more, more) and not covers(less, more)


def test_other_dishes_and_other_tasks_are_not_covered():
    assert not covers(task(108, "3 Tomato on Plate"), task(108, "2 Tomato in Bowl"))
    assert not covers(task(102, ""), task(114, ""))
    assert not covers(goal(CLEAN), task(115, "Mug"))


def test_what_is_likely_but_not_sure_is_not_covered():
    assert not covers(goal(CLEAN), goal(TAKEN))  # it may stand in the sink already
    assert not covers(goal(TAKEN, IN_SINK), goal(TAKEN._replace(number=2)))
    two_toasts = task(301, "0 2 0 Plate 0 Plate 0 0 0 0 0 0 0 CounterTop")  # on a plate each
    assert covers(two_toasts, task(106, "")) and not covers(two_toasts, task(302, "0 0"))
    apart = task(301, "0 0 1 Plate 0 Plate 0 0 0 1 1 1 0 CounterTop")  # potatoes, and a salad
    assert covers(apart, task(303, "1 1 0")) and not covers(apart, task(303, "1 1 1"))


@pytest.mark.parametrize(
    "said", [task(110, "Fork on Sink"), task(301, "1 0 0 Bowl 0 Bowl 0 1 1 0 2 2 2 CounterTop")]
)
def test_the_canonical_task_differs_only_in_what_is_never_read(said):
    plain = canonical(said.task)
    assert plain != said.task
    assert list(build_task(*plain).atoms()) == list(build_task(*said.task).atoms())


def test_goals_are_joined_where_they_can_hold_together():
    mixed = belief((goal(HELD), 0.4), (goal(IN_SINK), 0.25), (goal(CLEAN, IN_SINK), 0.2),
                   (goal(KNIFE), 0.14), (goal(ON), 0.01))  # fmt: skip
    assert decide(mixed) == goal(CLEAN, IN_SINK, KNIFE)
    assert coverage(decide(mixed), mixed) == pytest.approx(0.59)
    assert decide(mixed, cost=0) == goal(CLEAN, IN_SINK, KNIFE, ON)


def test_slices_are_many_and_what_is_implied_is_left_out():
    mixed = belief((goal(slices(1)), 0.4), (goal(slices(2), TAKEN), 0.3),
                   (goal(slices(1, "Bowl"), HELD), 0.3))  # fmt: skip
    assert decide(mixed) == goal(slices(2), slices(1, "Bowl"), HELD)


@given(st.lists(st.sets(st.sampled_from([HELD, IN_SINK, CLEAN, KNIFE, ON, OFF]), min_size=1)))
def test_the_decision_is_consistent_and_no_worse_than_the_likeliest(sets):
    goals = list(dict.fromkeys([goal(CLEAN), *(goal(*s) for s in sets if is_consistent(s))]))
    even = GoalBelief(tuple(goals), (1 / len(goals),) * len(goals))
    decided = decide(even, cost=0)
    assert is_consistent(decided.conditions)
    assert coverage(decided, even) >= coverage(goals[0], even)


def test_a_stricter_task_is_chosen_only_for_a_real_doubt():
    anywhere, in_one = task(110, "Watch on Sofa"), task(111, "Watch on Sofa")
    assert decide(belief((anywhere, 0.7), (in_one, 0.3))) == in_one
    assert decide(belief((anywhere, 0.97), (in_one, 0.03))) == anywhere
    plates = belief((task(115, "Plate"), 0.8), (task(115, "Dishware"), 0.2))
    assert decide(plates) == task(115, "Plate")
    assert decide(belief((task(106, ""), 0.9), (task(302, "0 0"), 0.1))) == task(106, "")
