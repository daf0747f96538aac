"""The pretrained encoder that ships with the package."""

import numpy as np

from elba_pl.language.encoder import WIDTH, token_vectors
from elba_pl.language.tokens import TOPIC, Token, tokenize


def test_it_knows_which_words_are_alike():
    sentences = [tokenize(f"{verb} it") for verb in ("wash", "rinse", "chop", "cut")]
    wash, rinse, chop, cut = (each[1] for each in token_vectors(sentences))
    assert wash.dot(rinse) > wash.dot(chop) < cut.dot(chop)


def test_each_token_has_one_vector_whatever_is_encoded_with_it():
    tokens = [TOPIC, *map(Token, ["dont", "use", "the", "coffee maker", "☃", "", "!"])]
    (alone,) = token_vectors([tokens])
    _, together, empty = token_vectors([tokenize("a " * 99), tokens, [TOPIC]])
    assert (alone.shape, empty.shape) == ((len(tokens), WIDTH), (1, WIDTH))
    np.testing.assert_allclose(alone, together, atol=1e-4)


def test_it_gives_what_torchs_attention_and_gelu_give_on_the_same_weights():
    (vectors,) = token_vectors([tokenize("wash the mug")])
    np.testing.assert_allclose(vectors[:, 0], [-0.038, -0.593, 0.029, -0.048], atol=3e-3)
