"""The trained reader: it splits messages into sentences, and has the network read each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from elba_pl.contracts.goals import OPPOSITE, State
from elba_pl.contracts.readings import Reader, SentenceReading
from elba_pl.goal_agent.reader.batch import Messages
from elba_pl.goal_agent.reader.config import LONGEST_TEXT
from elba_pl.goal_agent.reader.decoding import Choice, Parse
from elba_pl.goal_agent.reader.guessing import Guess, as_usually_meant
from elba_pl.goal_agent.reader.joining import message_reading
from elba_pl.goal_agent.reader.labels import FACETS, ROLES, STATES
from elba_pl.goal_agent.reader.network import Logits, ReaderNetwork
from elba_pl.language.names import CLASSES
from elba_pl.language.tokens import Token, split_sentences, tokenize
from elba_pl.learning.batches import chunks
from elba_pl.teach.lexicon import classes_of, uncut_type

_SURE = 0.55  # a kind that is less probable than this is unclear
_SURE_TO_END = 0.7  # the same for kinds that make the agent give something up
_NO_WISH = 3.0  # log-odds against a goal with neither a state nor a place
_BATCH = 256
_ALTERNATIVES = 3  # how many places are listed for "put it away"


class LearnedReader(Reader):
    def __init__(self, network: ReaderNetwork, is_literal: bool = False) -> None:
        """Wrap a trained network.

        Args:
            network: In eval mode.
            is_literal: Whether to read only what is said. If not, "chair" may be read as the
                armchair that people usually mean, and "away" as a drawer. See `guessing.py`.
        """
        self._network, self._is_literal = network, is_literal

    def read(
        self, texts: Sequence[str], topics: Sequence[str | None] = ()
    ) -> list[SentenceReading]:
        messages = [split_sentences(text) if len(text) <= LONGEST_TEXT else [] for text in texts]
        # Only sentences of one length share a batch, so that none depends on its neighbours.
        by_length = defaultdict(list)
        for sentence in dict.fromkeys(each for message in messages for each in message):
            tokens = tokenize(sentence)
            by_length[len(tokens)].append((sentence, tokens))
        parses: dict[str, Parse] = {}
        for batch in (each for group in by_length.values() for each in chunks(group, _BATCH)):
            sentences, tokenized = zip(*batch, strict=True)
            parses.update(zip(sentences, self._parse(tokenized), strict=True))
        return [
            message_reading([(each, parses[each]) for each in message], topic and uncut_type(topic))
            for message, topic in zip(messages, topics or [None] * len(texts), strict=True)
        ]

    def _parse(self, sentences: Sequence[list[Token]]) -> list[Parse]:
        marked = [
            (row, at)
            for row, tokens in enumerate(sentences)
            for at, token in enumerate(tokens)
            if at == 0 or token.name or token.number
        ]
        device = self._network.keys.weight.device
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            inputs = Messages(*(each.to(device) for each in Messages.of(sentences)))
            logits = self._network(inputs, torch.tensor(marked, device=device))
        chosen = [each.argmax(1).tolist() for each in logits.facets]
        parses = []
        for row, sureness in enumerate(logits.facets[0].softmax(1).amax(1).tolist()):
            facets = {name: FACETS[name][chosen[i][row]] for i, name in enumerate(FACETS)}
            if sureness < (_SURE_TO_END if facets["kind"] in ("stop", "absent") else _SURE):
                facets["kind"] = "unclear"
            parses.append(Parse(sentences[row], facets, {}))
        guesses: list[dict[int, Guess]] = [{} for _ in sentences]
        heads = logits.roles, logits.meanings, _places(logits), logits.counts
        columns = [head.argmax(1).tolist() for head in heads] + [logits.states.tolist()]
        for (row, at), guess, role, index, place, amount, scores in zip(
            marked, _guesses(logits), *columns, strict=True
        ):
            meaning = _meaning(sentences[row][at], CLASSES[index])
            parses[row].choices[at] = Choice(ROLES[role], meaning, place, amount, _states(scores))
            guesses[row][at] = guess
        return parses if self._is_literal else list(map(as_usually_meant, parses, guesses))


def _meaning(token: Token, chosen: str) -> str | None:
    """A type's own name says that type, or a class of it. To turn on a burner is to turn a knob."""
    if not token.name:
        return None
    own = token.own_class
    return own if own and chosen not in (*classes_of(own), "StoveKnob") else chosen


def _places(logits: Logits) -> Tensor:
    """Something is wanted of every goal, so one with no state is the likelier to have a place."""
    places = logits.places.clone()
    places[:, 0] -= _NO_WISH * (logits.states <= 0).all(1)
    return places


def _states(logits: list[float]) -> tuple[State, ...]:
    """Return the states that are likelier than not, and than their opposites."""
    scores = dict(zip(STATES, logits, strict=True))
    floors = {state: max(0.0, scores[opposite]) for state, opposite in OPPOSITE.items()}
    return tuple(state for state, score in scores.items() if score > floors.get(state, 0.0))


def _guesses(logits: Logits) -> Iterator[Guess]:
    def likeliest(head: Tensor) -> Iterator[list[tuple[str, float]]]:
        chances, indices = (each.tolist() for each in head.softmax(1).topk(_ALTERNATIVES))
        for row in zip(indices, chances, strict=True):
            yield [(CLASSES[index], chance) for index, chance in zip(*row, strict=True)]

    states = (dict(zip(STATES, row, strict=True)) for row in logits.usual_states.sigmoid().tolist())
    return map(Guess, likeliest(logits.usual_meanings), likeliest(logits.usual_places), states)
