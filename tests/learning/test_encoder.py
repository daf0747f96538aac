"""The pretrained encoder that ships with the package."""

import torch

from elba_pl.learning.encoder import WIDTH, word_vectors


def test_it_knows_which_words_are_alike():
    wash, rinse, chop, cut = (
        each[1]
        for each in word_vectors([[verb, "it"] for verb in ("wash", "rinse", "chop", "cut")])
    )
    assert wash.dot(rinse) > wash.dot(chop) < cut.dot(chop)


def test_each_word_has_one_vector_whatever_is_encoded_with_it():
    words = ["dont", "use", "the", "coffee maker", "☃", "", "!"]
    (alone,), (_, together, empty) = word_vectors([words]), word_vectors([["a"] * 99, words, []])
    assert (alone.shape, empty.shape) == ((1 + len(words), WIDTH), (1, WIDTH))
    torch.testing.assert_close(alone, together, atol=1e-4, rtol=0)
