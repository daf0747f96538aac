"""A question's words, with typos mended, synonyms merged and objects named by their types."""

import re

from elba_pl.language.tokens import NUMERALS, Token, plain_tokens

MAX_CHARACTERS = 500  # anything longer is not understood

# Each word on the left stands for those on its right.
_SYNONYMS = {
    "should": "shall must ought shouldnt supposed meant expected required require requires "
    "necessary need needs needed want wants wanted prefer wish desired",
    "put": "place placed placing putting move moved bring brought set drop dropped go goes going "
    "belong belongs serve served store stored return carry deliver lay lie sit add transfer",
    "stay": "stays remain remains leave keep kept",
    "take": "pick picked picking grab grabbed fetch taken taking lift retrieve collect remove",
    "hold": "holding held carrying hand hands",
    "clean": "cleaned cleaning wash washed washing rinse rinsed rinsing scrub scrubbed",
    "dirty": "unwashed filthy",
    "slice": "cut cutting chop chopping slicing dice crack",
    "sliced": "chopped diced cracked",
    "slices": "piece pieces",
    "cook": "cooking heat fry bake roast",
    "cooked": "heated fried baked roasted microwaved toasted",
    "raw": "uncooked",
    "boil": "boiled boiling poach poached",
    "fill": "filled filling full",
    "water": "watered watering",
    "empty": "emptied emptying dump drain drained",
    "pour": "poured pouring",
    "open": "opened opening",
    "close": "closed closing shut",
    "turn": "turned turning switch switched toggle toggled power",
    "start": "started activate running run lit",
    "stop": "stopped deactivate",
    "in": "into inside within",
    "on": "onto upon atop",
    "all": "every each both",
    "it": "them they",
    "make": "prepare making brew preparing made",
    "use": "using involve involves involved include includes relevant part matter matters "
    "important useful find touch",
    "ignore": "skip alone",
    "task": "goal job aim objective mission tasks",
    "done": "finished complete completed finish",
    "same": "single together",
    "what": "whats",
    "thanks": "thank",
    "where": "wheres whereabouts",
    "color": "colour colors",
    "omelette": "omelet",
    "sandwich": "sandwiches",
    "not": "never dont cant avoid without",
    "is": "isnt are arent am was were",
}
_OTHER_WORDS = """a an the this that these those some any my your our i im ive you we me us do does
did has have had be been being can could would will may might to of for from with at by up down out
off over back away and or then but if so now next first last also too still yet already again just
only really please ok okay yes no sorry hi hello hey well right left correct which how many
much number count why who when there here else more other another anything something everything
nothing missing remaining step thing things one ones top end ends ending finally eventually like
look looks appearance describe material way direction head face located location tell know say about
happen happens get gets got see help currently room kitchen whole toast coffee salad breakfast
either rather instead than as its after before once somewhere anywhere total kind type object
objects item items time today exactly good fine enough ready free work different under
beside near behind""".split()
_CANONICAL = {word: head for head, rest in _SYNONYMS.items() for word in (head, *rest.split())}
_KNOWN = frozenset({*_CANONICAL, *_OTHER_WORDS, *NUMERALS})
UNKNOWN = "_"  # stands for a word that is not in the vocabulary


def sentences_of(text: str) -> list[str]:
    """Return each sentence as canonical words and commas, such as `should the Mug put in Sink`.

    The last is the question: what follows the last question mark is dropped.
    """
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower()
    text = re.sub(r"['’]", "", re.sub(r"[:;—]| - ", ",", text.rpartition("?")[0] or text))
    found = (re.findall(r"[a-z]+|[0-9]+|,", each) for each in re.split(r"[.?!\n]", text))
    return [_canonical(plain_tokens(each, _KNOWN)) for each in found if each]


def objects_in(sentence: str) -> list[str]:
    return re.findall(r"\b[A-Z]\w+", sentence)


def _word_of(token: Token) -> str:
    if token.name == "toast":  # `_PHRASES` tell the verb from the noun
        return token.name
    is_known = token.text in _KNOWN or not token.text.isalpha()
    return token.broad_class or (token.text if is_known else UNKNOWN)


def _canonical(tokens: list[Token]) -> str:
    sentence = " ".join(map(_word_of, tokens))
    sentence = re.sub(r"\b(?:have|has|got) to\b|\b(?<=you )like\b", "should", sentence)
    sentence = re.sub(r"\b(?:a )?Cup of coffee|(?<=coffee in )a Cup", "Mug coffee", sentence)
    sentence = " ".join(_CANONICAL.get(word, word) for word in sentence.split())
    for number, word in enumerate(NUMERALS):
        sentence = re.sub(rf"(?<!which )(?<!other )\b{word}\b", str(number), sentence)
    for pattern, replacement in _PHRASES:
        sentence = re.sub(pattern, replacement, sentence)
    return sentence


_FOOD = "(Apple|Bread|Lettuce|Potato|Tomato)"
_BEFORE_NOUN = r"\b(a|the|any|all|some|of|many|make|should|or|cooked|[0-9]+) "
_PHRASES = (
    (r"\bmake a Plate of toast\b", "make toastplate"),
    (r"\bslice of\b", "slices of"),
    (r"\b(?:slices of (?=Furniture)|kitchen (?=[A-Z]))", ""),
    (rf"{_BEFORE_NOUN}sliced Egg\b", r"\1 EggCracked"),
    (
        rf"{_BEFORE_NOUN}toast\b(?! (?:(?:the|a|it|some|[0-9]+)\b|[A-Z]))( slices?)?",
        r"\1 cooked BreadSliced",
    ),
    (r"^toast\b(?= or|$)", "cooked BreadSliced"),
    (r"\btoast\b", "cook"),
    (r"\bslices of (?:the |a )?(cooked )?BreadSliced", r"\1BreadSliced"),
    (rf"\bslices of (?:the |a )?(cooked )?{_FOOD}\b", r"\1\2Sliced"),
    (rf"\b{_FOOD} (?:slices|slice(?! (?:in|the)\b [0-9]))\b", r"\1Sliced"),
    (rf"{_BEFORE_NOUN}sliced {_FOOD}\b", r"\1 \2Sliced"),
    (rf"\b{_FOOD} sliced(?= (?:put|be|stay|end|in|on|look)\b)", r"\1Sliced"),
    (rf"\b((?:with|about|hold|take|up|cook|use|where is) the {_FOOD}) sliced\b", r"\1Sliced"),
    (r"\bPlate of (cooked BreadSliced)", r"\1 put on Plate"),
    (r"\b(turn (?:on|off)|where is) the water\b", r"\1 the Faucet"),
    (r"\bthe water (?=(?:be |stay )?(?:turn )?(?:on|off|start)$)", "the Faucet "),
    (r"\b(i|to) Microwave (?=the|a|it|[0-9])", r"\1 cook "),
    (r"\b(?:on top of|on to)\b", "on"),
    (r"\b(clean|slice) (?:off|out|up)\b", r"\1"),
    (r"\bclose (?=the Faucet$)", "stop "),
    (r"\bshould for (?=the |a )", "should put in "),
    (r"\b(in (?:the|a) [A-Z]\w+) (?:of|with) water\b", r"\1"),
    (r"\b([A-Z]\w+) hold (?=the |a |[0-9])", rf"\1 {UNKNOWN} the {UNKNOWN} "),  # not the hand
    (r",? or not$", ""),
)
