"""Plans from the progress Planner: draw many, and keep the one that most of them would accept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from elba_pl.contracts.draws import keyed_random
from elba_pl.contracts.masks import CLASS_INDEX
from elba_pl.contracts.plans import NEEDS_HAND, Deed, deeds_of, held_after, subgoal_texts
from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.timeline import Briefing
from elba_pl.planner.progress.effects import most_acceptable
from elba_pl.planner.progress.ledger import enter_deeds, held_classes
from elba_pl.planner.progress.network import END, Events, Forecaster, Forecasters
from elba_pl.planner.progress.timeline import is_whole_game, timeline_of
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

_LONGEST, _LONGEST_GAME = 14, 60  # deeds
_PICKUP = INTERACTIONS.index(Action.PICKUP)
_WITH_HAND = [INTERACTIONS.index(a) for a in NEEDS_HAND]


class _Forecast(NamedTuple):
    plan: Plan
    doubt: float


class ProgressPlanner:
    def __init__(self, network: Forecasters, samples: int) -> None:
        """`samples` plans are drawn from each member; with 0, each decodes greedily."""
        self._network = network
        self._samples = samples
        self._known: dict[object, _Forecast] = {}

    def plan(self, briefings: Sequence[Briefing]) -> list[Plan]:
        return [self._forecast(briefing).plan for briefing in briefings]

    def doubt(self, briefing: Briefing) -> float:
        """The share of the drawn plans that the chosen one would not satisfy."""
        return self._forecast(briefing).doubt

    def _forecast(self, briefing: Briefing) -> _Forecast:
        timeline, missing = timeline_of(briefing), sorted(briefing.missing)
        is_whole = is_whole_game(briefing)
        if (key := repr((timeline, missing, is_whole))) not in self._known:
            events = Events.of([timeline], [is_whole])
            chance = np.random.default_rng(keyed_random(0, key).getrandbits(64))
            banned = [0, *(CLASS_INDEX[name] for name in missing)]
            length = _LONGEST_GAME if is_whole else _LONGEST
            plans = [
                plan
                for member in self._network.members
                for plan in self._draw(member, events, banned, length, chance)
            ]
            held = held_after(deeds_of(briefing.actions, briefing.targets))
            plan, share = most_acceptable(plans, held)
            self._known[key] = _Forecast(subgoal_texts(plan, held), 1 - share)
        return self._known[key]

    @torch.no_grad()
    def _draw(
        self,
        member: Forecaster,
        events: Events,
        banned: list[int],
        length: int,
        chance: np.random.Generator,
    ) -> list[list[Deed]]:
        def pick(logits: Tensor) -> Tensor:
            noise = chance.gumbel(size=logits.shape) if self._samples else np.zeros(logits.shape)
            return (logits.float().cpu() + torch.from_numpy(noise)).argmax(-1)

        device, count = member.state.weight.device, max(1, self._samples)
        hidden, outlook = (rows[-1].expand(count, -1) for rows in member(events.to(device)))
        ledger = events.ledgers[-1:].numpy().repeat(count, 0)
        plans: list[list[Deed]] = [[] for _ in range(count)]
        going = torch.arange(count)
        for step in range(length):
            logits = member.verb_logits(outlook).cpu()
            is_holding = torch.from_numpy(held_classes(ledger) > 0)
            logits[is_holding, _PICKUP] = -torch.inf
            logits[(~is_holding).nonzero(), _WITH_HAND] = -torch.inf
            if step == 0 and events.kinds[-1] >= END:  # after an utterance there is work to do
                logits[:, END] = -torch.inf
            verbs = pick(logits)
            if not (goes_on := verbs != END).any():
                break
            going, verbs, ledger = going[goes_on], verbs[goes_on], ledger[goes_on.numpy()]
            hidden, outlook = hidden[goes_on], outlook[goes_on]
            logits = member.object_logits(outlook, verbs.to(device), torch.from_numpy(ledger))
            logits[:, banned] = -torch.inf
            targets = pick(logits)
            for row, verb, target in torch.stack([going, verbs, targets], 1).tolist():
                plans[row].append(Deed(INTERACTIONS[verb], OBJECT_CLASSES[target]))
            enter_deeds(ledger, verbs.numpy(), targets.numpy())
            tokens = member.token(verbs.to(device), targets.to(device), torch.from_numpy(ledger), 0)
            hidden = member.memory(tokens[:, None], hidden[None].contiguous())[0][:, 0]
            outlook = member.outlook(hidden, tokens)
        return plans
