"""The one lexicon, as each part that reads English uses it."""

import pytest

from elba_pl.goal_agent.belief import cues as belief
from elba_pl.language.names import CLASSES, MEANINGS, noun, plural, spoken_names
from elba_pl.language.plans import mentions
from elba_pl.language.tokens import plain_tokens, tokenize
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.teach.lexicon import OBJECT_CLASSES, classes_of, uncut_type, words
from elba_pl.teach.objects import PIECE_OF


def by_reader(text):
    return [token.meanings[0] for token in tokenize(text) if token.name]


def by_commander(name):
    return parse_question(f"Where is the {name}?").object


def test_every_class_can_be_named():
    meant = {each for meanings in MEANINGS.values() for each in meanings}
    groups = {group for name in OBJECT_CLASSES[1:] for group in classes_of(name)}
    assert meant == set(CLASSES)
    assert groups - meant == {"SinkBasin", "BathtubBasin", "WallDecor", "WaterSources"}


def test_the_commander_knows_every_name_that_the_reader_knows():
    assert parse_question("Where is the container?") is None  # a box, or something for water
    for name, meanings in MEANINGS.items():
        for form in {name, plural(name)} - {"container"}:
            assert uncut_type(by_commander(form)) in (*meanings, *MEANINGS.get(form, ())), form


def test_what_either_side_says_is_understood_by_the_other():
    for name in CLASSES:
        assert all(name in tokenize(said)[-1].meanings for said in spoken_names(name)), name
    for name in (*OBJECT_CLASSES[1:], *PIECE_OF.values(), "Chairs", "Tables", "Silverware"):
        assert by_commander(noun(name)) == name
    assert all(mentions(f"find {words(name)}") == (name,) for name in OBJECT_CLASSES[1:])


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("paper towel", "PaperTowelRoll"),
        ("closet", "Cabinet"),
        ("night stand", "SideTable"),
        ("coffeemaker", "CoffeeMachine"),
        ("cofee mahcine", "CoffeeMachine"),
        ("knives", "Knife"),
        ("frige", "Fridge"),
    ],
)
def test_all_parts_read_a_name_alike(name, meant):
    assert by_reader(name) == [*mentions(name)] == [by_commander(name)] == [meant]
    assert [word.name for word in belief.words_of(name)] == [meant]


def test_a_slip_is_forgiven_but_another_word_is_not():
    assert by_reader("Teh T.V. or the toatser") == ["Television", "Toaster"]
    assert by_reader("look at that place soon") == []
    typed, known = "shuold teh tool wish".split(), frozenset({"should", "the", "too", "wash"})
    assert [token.text for token in plain_tokens(typed, known)] == "should the tool wish".split()


def test_a_verb_or_a_substance_is_no_mention():
    assert mentions("figure out how to water it, and stand by the coffee") == ()
    assert mentions("the figure is on the stand") == ("Statue", "SideTable")
