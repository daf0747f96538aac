"""Where a sought object is likely to be: in general, and by what was said and done."""

from collections import defaultdict
from collections.abc import Sequence

from elba_pl.contracts.plans import held_after, interactions_of
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import mentions
from elba_pl.teach.actions import Action
from elba_pl.teach.affordances import PICKUPABLE, is_a
from elba_pl.teach.lexicon import uncut_type

# How often an object that people used began in such a container, in TEACh's training games.
HIDDEN_SHARES = {"Fridge": 0.08, "Cabinet": 0.08, "Microwave": 0.03, "Safe": 0.01, "Drawer": 0.004}
# Times likelier than usual, for a holder by how it came up: in the dialogue, the past or an answer.
_NAMED_WITH, _NAMED_SOON_AFTER, NAMED, _PUT_THERE, _TOLD = 8.0, 5.0, 2.0, 30.0, 60.0
_SOON = 3  # utterances


class Hints:
    """For each class of object, the classes of what it may be in, on or beside."""

    def __init__(self, briefing: Briefing) -> None:
        self._odds: dict[str, dict[str, float]] = defaultdict(dict)
        self._named: set[str] = set()
        self._read(briefing)

    def tell(self, item: str, holder: str) -> None:
        """Note an answer about where an item is."""
        self._odds[uncut_type(item)][holder] = _TOLD

    def odds(self, wanted: Sequence[str]) -> dict[str, float]:
        """Return by how much each class is likelier than usual to hold one of these."""
        odds = dict.fromkeys(self._named, NAMED)
        for item, holders in self._odds.items():
            if any(is_a(item, uncut_type(name)) for name in wanted):
                odds |= {name: max(each, odds.get(name, 0)) for name, each in holders.items()}
        return odds

    def _read(self, briefing: Briefing) -> None:
        named = [mentions(utterance.text) for utterance in briefing.dialogue]
        for index, names in enumerate(named):
            self._named.update(name for name in names if name not in PICKUPABLE)
            for item in filter(PICKUPABLE.__contains__, names):
                for later, others in enumerate(named[index : index + _SOON]):
                    odds = _NAMED_SOON_AFTER if later else _NAMED_WITH
                    for holder in (name for name in others if name not in PICKUPABLE):
                        self._odds[item][holder] = max(odds, self._odds[item].get(holder, 0))
        held = None
        for interaction in interactions_of(briefing.actions, briefing.targets):
            if interaction.action == Action.PLACE and held:
                self._odds[held] = {interaction.target: _PUT_THERE}
            held = held_after([interaction], held)
