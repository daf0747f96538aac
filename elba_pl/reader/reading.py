"""The trained reader: it splits messages into sentences, and has the network read each."""

from collections import defaultdict
from collections.abc import Sequence

import torch

from elba_pl.contracts.readings import Reader, SentenceReading
from elba_pl.language.names import CLASSES
from elba_pl.learning.batches import chunks
from elba_pl.reader.batch import Messages
from elba_pl.reader.config import LONGEST_TEXT
from elba_pl.reader.decoding import Choice, Parse
from elba_pl.reader.joining import message_reading
from elba_pl.reader.labels import FACETS, ROLES, STATES
from elba_pl.reader.network import ReaderNetwork
from elba_pl.reader.tokens import Token, split_sentences, tokenize
from elba_pl.teach.lexicon import classes_of, uncut_type, words

_SURE = 0.55  # a kind that is less probable than this is unclear
_BATCH = 256


class LearnedReader(Reader):
    def __init__(self, network: ReaderNetwork, is_literal: bool = False) -> None:
        """Wrap a trained network.

        Args:
            network: In eval mode.
            is_literal: Whether a type's own name always means that type. If not, "chair" may be
                read as the armchair that people usually mean. `vague` lists both either way.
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
            facets["kind"] = facets["kind"] if sureness >= _SURE else "unclear"
            parses.append(Parse(sentences[row], facets, {}))
        heads = logits.roles, logits.meanings, logits.places, logits.counts
        columns = [head.argmax(1).tolist() for head in heads] + [(logits.states > 0).tolist()]
        for (row, at), role, index, place, amount, flags in zip(marked, *columns, strict=True):
            states = tuple(state for state, is_set in zip(STATES, flags, strict=True) if is_set)
            meaning = self._meaning(sentences[row][at], CLASSES[index])
            parses[row].choices[at] = Choice(ROLES[role], meaning, place, amount, states)
        return parses

    def _meaning(self, token: Token, chosen: str) -> str | None:
        if not token.name:
            return None
        usual = token.meanings[0]
        is_own_name = self._is_literal and words(usual) == token.name
        return usual if is_own_name and chosen not in (*classes_of(usual), "StoveKnob") else chosen
