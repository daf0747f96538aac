"""The trained belief over goals, as a `GoalPlanner`."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from elba_pl.contracts.coverage import CLEAN, PUT, canonical
from elba_pl.contracts.goals import Condition, Goal, GoalBelief, GoalPlanner, TaskCall
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.belief import condition_head
from elba_pl.goal_agent.belief.condition_head import (
    END,
    OBJECTS,
    OUTCOMES,
    Code,
    ConditionHead,
    Situations,
    padded,
    situation_of,
)
from elba_pl.goal_agent.belief.cues import cues_of
from elba_pl.goal_agent.belief.slots import FAMILIES, NAMES, SLOTS, Slot, is_read, put_call
from elba_pl.goal_agent.belief.task_head import CueBatch, TaskChoices, TaskHead
from elba_pl.goal_agent.config import BeliefShape
from elba_pl.storage.hashing import hash_value, keyed_random
from elba_pl.storage.memo import Memo
from elba_pl.teach.objects import PICKUPABLE


class BeliefNetwork(nn.Module):
    def __init__(self, shape: BeliefShape) -> None:
        super().__init__()
        self.tasks = TaskHead(shape)
        self.conditions = ConditionHead(shape)


_TASKS = 100  # in a belief
_LONGEST = 10  # conditions that are drawn for a goal
# (objects, outcomes): furniture cannot be moved, which the network knows only of what it met.
_IS_IMPOSSIBLE = torch.tensor(
    [
        [name not in PICKUPABLE and state in ("in", "held", "taken") for state, _ in OUTCOMES]
        for name in OBJECTS
    ]
)


def likeliest_tasks(choices: TaskChoices) -> GoalBelief:
    """Return the likeliest tasks of one dialogue, by a beam search in each family."""
    slots = dict(zip(SLOTS, choices.slots[0].exp().tolist(), strict=True))
    found: Counter[TaskCall] = Counter()
    for family, weight in zip(FAMILIES, choices.family[0].exp().tolist(), strict=True):
        if family == PUT:
            calls = {put_call(index): p for index, p in _top(choices.put[0])}
        elif family == CLEAN:
            calls = {TaskCall(CLEAN, (NAMES[index],)): p for index, p in _top(choices.clean[0])}
        else:
            calls = _filled(family, slots)
        found.update({call: weight * p for call, p in calls.items()})
    return GoalBelief.of({Goal(task=task): p for task, p in found.most_common(_TASKS)})


def _top(log_probabilities: Tensor) -> list[tuple[int, float]]:
    values, indices = log_probabilities.topk(_TASKS)
    return list(zip(indices.tolist(), values.exp().tolist(), strict=True))


def _filled(family: int, slots: Mapping[tuple[int, int], list[float]]) -> dict[TaskCall, float]:
    beam: list[tuple[tuple[str, ...], float]] = [((), 1.0)]
    for position, slot in enumerate(FAMILIES[family]):
        fixed = options = [(slot.values[0] if isinstance(slot, Slot) else slot, 1.0)]
        if isinstance(slot, Slot):
            options = list(zip(slot.values, slots[family, position], strict=False))
        longer = [
            ((*params, value), weight * p)
            for params, weight in beam
            for value, p in (options if is_read(family, position, params) else fixed)
        ]
        beam = sorted(longer, key=lambda entry: -entry[1])[:_TASKS]
    return {canonical(TaskCall(family, params)): weight for params, weight in beam}


def drawn_conditions(
    head: ConditionHead,
    hidden: Tensor,
    classes: Tensor,
    known: Sequence[Condition],
    samples: int,
    rng: np.random.Generator,
) -> GoalBelief:
    """Draw goals for one episode, and weigh each by how often it came.

    Draws that have named the same conditions so far share a row, so the work is far less than
    `samples` passes.

    Args:
        head: The network.
        hidden: Its state for the episode: (members, 1, width).
        classes: The episode's class features: (1, classes, FEATURES).
        known: Conditions that are taken as the first of every goal.
        samples: How many goals to draw.
        rng: The source of chance.
    """

    def draw(
        logits: Tensor, choice: int, counts: Sequence[int]
    ) -> tuple[Tensor, Tensor, list[int]]:
        """Split each row's draws among its options; return the rows, options and their counts."""
        p = head.pooled(logits, choice).exp().cpu().double().numpy()
        split = rng.multinomial(counts, p / p.sum(1, keepdims=True))
        rows, options = torch.from_numpy(split).to(hidden.device).nonzero(as_tuple=True)
        return rows, options, split[split > 0].tolist()

    given = frozenset(code for code in map(condition_head.code_of, known) if code)
    growing: Counter[frozenset[Code]] = Counter({given: samples})
    ended: Counter[frozenset[Code]] = Counter()
    for _ in range(_LONGEST):
        sets = list(growing)
        named = padded([sorted(each) for each in sets]).to(hidden.device)
        partial = head.begin(hidden, named.new_zeros(len(sets)), named)
        logits = head.object_logits(partial, classes)
        if not (known or sets[0]):
            logits[..., END] = -1e4  # there is always something to do
        rows, objects, counts = draw(logits, 0, list(growing.values()))
        goes_on = objects != END
        ends = list(zip(rows.tolist(), counts, goes_on.tolist(), strict=True))
        ended.update({sets[row]: count for row, count, more in ends if not more})
        growing = Counter()
        if not (counts := [count for _, count, more in ends if more]):
            break
        rows, objects = rows[goes_on], objects[goes_on]
        partial = head.with_object(partial.take(rows), classes, objects)
        logits = head.outcome_logits(partial, classes, objects)
        logits = logits.masked_fill(_IS_IMPOSSIBLE.to(objects.device)[objects], -1e4)
        at, outcomes, counts = draw(logits, 1, counts)
        last, numbers, counts = draw(head.number_logits(partial.take(at), outcomes), 2, counts)
        table = torch.stack([rows[at][last], objects[at][last], outcomes[last], numbers], 1)
        for (row, thing, outcome, number), count in zip(table.tolist(), counts, strict=True):
            growing[sets[row] | {(thing, outcome, number)}] += count
    return GoalBelief.of(
        {
            Goal(tuple(sorted({*known, *map(condition_head.condition_of, codes - given)}))): count
            for codes, count in (ended + growing).items()
        }
    )


class BlindPlanner(GoalPlanner):
    """A floor, which reads no dialogue: its one goal is what it was told."""

    def beliefs(
        self, briefings: Sequence[Briefing], known: Sequence[Sequence[Condition]] = ()
    ) -> list[GoalBelief]:
        goals = [Goal(tuple(sorted(each))) for each in known] or [Goal()] * len(briefings)
        return [GoalBelief((goal,), (1.0,)) for goal in goals]


Request = tuple[Briefing, tuple[Condition, ...]]


class LearnedGoalPlanner(GoalPlanner):
    """Each episode is computed alone, so that its belief does not depend on the batch."""

    def __init__(
        self,
        network: BeliefNetwork,
        samples: int,
        memo: Memo[GoalBelief] | None = None,
        seed: int = 0,
    ) -> None:
        self._network, self._samples, self._seed = network, samples, seed
        self._memo = memo or Memo("beliefs")

    def beliefs(
        self, briefings: Sequence[Briefing], known: Sequence[Sequence[Condition]] = ()
    ) -> list[GoalBelief]:
        """`known` is read as conditions picked at random from the goal. A whole task ignores it."""
        given = [tuple(sorted(each)) for each in known] or [()] * len(briefings)
        requests = list(zip(briefings, given, strict=True))
        return self._memo.map(lambda new: list(map(self._belief, new)), requests, _key)

    def hidden_state(self, briefing: Briefing) -> NDArray[np.float32]:
        """Return the state of the condition head's encoder, its members side by side."""
        with torch.no_grad(), self._unmixed():
            hidden = self._network.conditions(self._situation(briefing))
        return np.asarray(hidden.flatten().float().cpu())

    def _belief(self, request: Request) -> GoalBelief:
        briefing, known = request
        with torch.no_grad(), self._unmixed():
            if briefing.is_whole_task:
                scores = self._network.tasks(CueBatch.of([cues_of(briefing.dialogue)]))
                return likeliest_tasks(self._network.tasks.choices(scores))
            head, situation = self._network.conditions, self._situation(briefing)
            rng = np.random.default_rng(
                keyed_random("belief", _key(request)).getrandbits(64) ^ self._seed % 2**64
            )
            hidden = head(situation)
            return drawn_conditions(head, hidden, situation.classes, known, self._samples, rng)

    def _situation(self, briefing: Briefing) -> Situations:
        tensors = Situations.of([situation_of(briefing)])
        cues = self._network.tasks.cues  # for the network's device and precision
        return Situations(*(t.to(cues if t.is_floating_point() else cues.device) for t in tensors))

    def _unmixed(self) -> torch.autocast:
        """Rounding to 16 bits would change the draws, and saves nothing in so small a network."""
        return torch.autocast(self._network.tasks.cues.device.type, enabled=False)


def _key(request: Request) -> str:
    """Return a hash of all that a belief depends on."""
    briefing, known = request
    past = (briefing.dialogue, briefing.actions, briefing.targets)
    return hash_value(past, briefing.is_whole_task, known)
