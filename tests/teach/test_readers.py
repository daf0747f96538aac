"""Games, instances, lists and YAML as people save them, past the limits, and fuzzed."""

import json
import tracemalloc
from typing import Any

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elba_pl.contracts.agent import Move
from elba_pl.corpus.atlas import survey
from elba_pl.corpus.cutting import cut_game
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.reading import MAX_DEPTH, check_json_shape, parse_yaml, read_yaml
from elba_pl.teach import files
from elba_pl.teach.dataset import read_list
from elba_pl.teach.game import read_game
from elba_pl.teach.instance import read_instance

SPEECH = 'Geë Гози 搅鹤 مرحبا 👩‍🔬 "[{\\\n'
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]


class Sample:
    """A good file, and a place to save changed copies of it."""

    def __init__(self, content, path, read):
        self.content, self.path, self.read = content, path, read

    def fresh(self):
        return json.loads(self.content)

    def reading(self, value):
        self.path.write_bytes(value if isinstance(value, bytes) else json.dumps(value).encode())
        return self.read(self.path)


@pytest.fixture(scope="module")
def samples(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("données (copy 2)")
    game = min(corpus.folder.game_files("valid_seen"), key=lambda path: path.stat().st_size)
    instance = corpus.edh_instances("valid_seen")[0]
    return {
        "game": Sample(game.read_bytes(), folder / game.name, read_game),
        "instance": Sample(
            msgspec.json.encode(instance),
            folder / f"{instance.instance_id}.json",
            lambda path: read_instance(path, "edh"),
        ),
    }


def episode(content):
    return content["tasks"][0]["episodes"][0] if "tasks" in content else content


def speech(content):
    return next(event for event in episode(content)["interactions"] if event.get("utterance"))


def objects(content):
    return episode(content)["initial_state"]["objects"]


def floor(content):
    return next(obj for obj in objects(content) if obj["objectType"] == "Floor")


def refusal(read, *arguments):
    """The complaint, which is one line and took little memory to find."""
    tracemalloc.start()
    try:
        with pytest.raises(ElbaError) as caught:
            read(*arguments)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("kind", ["game", "instance"])
def test_a_file_saved_another_way_reads_the_same(samples, kind, encoding):
    sample = samples[kind]
    content = sample.fresh()
    speech(content)["utterance"] = SPEECH
    clean = sample.reading(content)
    events = clean.events if kind == "game" else clean.interactions
    assert SPEECH in [event.utterance for event in events]
    text = json.dumps(content, indent=1, sort_keys=True, ensure_ascii=False) + "\n\n"
    assert sample.reading(text.replace("\n", "\r\n").encode(encoding)) == clean
    assert files.looks_whole(sample.path)


def test_older_releases_lack_corrections_and_dialogue_acts(samples):
    game, instance = samples["game"].fresh(), samples["instance"].fresh()
    for event in episode(game)["interactions"] + instance["interactions"]:
        event.pop("da_metadata", None)
        event.pop("corrected_utterance", None)
    del instance["dialog_history_cleaned"]
    said = [e.utterance for e in samples["game"].reading(game).events]
    assert said == [event.get("utterance") for event in episode(game)["interactions"]]
    old = samples["instance"].reading(instance)
    assert [list(line) for line in old.dialog_history] == instance["dialog_history"]


def changes(content):
    return next(iter(content["state_changes"]["objects"].values()))


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("game", lambda c: objects(c).extend([floor(c)] * 2000), "2,000 objects"),
        ("game", lambda c: speech(c).update(utterance="a" * 50_001), "50,000 characters"),
        ("game", lambda c: episode(c)["interactions"].extend([speech(c)] * 2000), "2,000 utter"),
        ("game", lambda c: floor(c)["axisAlignedBoundingBox"]["size"].update(x=1e6), "50 metres"),
        ("game", lambda c: floor(c).update(ObjectTemperature="HOT"), "'HOT'.*ObjectTemperature"),
        ("game", lambda c: objects(c).clear(), "which the initial state lacks"),
        ("game", lambda c: speech(c).update(success=2), "success"),
        ("game", lambda c: c.update(comments=float("nan")), "line 1, at 'NaN"),
        ("instance", lambda c: c.update(dialog_history=[["Driver", "a"]] * 2001), "2,000 utter"),
        ("instance", lambda c: c.update(interactions=[speech(c)] * 20_001), "20,000 events"),
        ("instance", lambda c: c.update(pred_start_idx=-1), "pred_start_idx -1"),
        ("instance", lambda c: c.update(game_id="other"), "game_id is 'other'"),
        ("instance", lambda c: c["driver_actions_future"][0].update(action_name="GO"), "not 'GO'"),
        ("instance", lambda c: changes(c).update(isOpen="true"), "isOpen of .* is 'true'"),
    ],
)
def test_content_that_would_be_misread_or_is_too_much_is_named(samples, kind, change, message):
    content = samples[kind].fresh()
    change(content)
    with pytest.raises(ElbaError, match=message) as caught:
        samples[kind].reading(content)
    assert str(caught.value).startswith(f"{samples[kind].path}: ")


def test_bombs_are_refused_before_they_are_parsed(samples):
    game = samples["game"]
    assert "64 levels" in refusal(game.reading, b"[" * 100_000)
    assert "1,000,000 values" in refusal(game.reading, b"[" + b"{}," * 1_000_000 + b"0]")
    assert "line 2 is not UTF-8" in refusal(game.reading, '{\n"a": "é"}'.encode("cp1252"))
    with game.path.open("wb") as file:
        file.truncate(10**10)  # sparse
    assert "32,000,000 bytes" in refusal(read_game, game.path)
    game.path.unlink()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_list_reads_the_same_however_its_names_are_written(tmp_path, encoding):
    path = tmp_path / "list.txt"
    text = "# mine\r\na_1.game.json \r\n\r\nb.game\r\nc # bare\r\nx/d.game.json\r\nx\\e.game.json"
    path.write_bytes(text.encode(encoding))
    assert read_list(path, "games", "") == {"a_1", "b", "c", "d", "e"}
    assert "line 2 has 'a_1.game.json'" in refusal(read_list, path, "edh_instances", "")
    path.write_bytes("\n".encode(encoding))
    assert "the list is empty" in refusal(read_list, path, "games", "")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_yaml_means_what_it_looks_like(tmp_path, encoding):
    path = tmp_path / "settings.yaml"
    text = """a: &a {rate: 1e-5, seed: 010, steps: 1_000, big: 1.5E3, out: 2025-01-31, é: yes}
b: {<<: *a, seed: -8, out: 1:30, rate: '1e-5'}"""
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    a = {"rate": 1e-5, "seed": 10, "steps": 1000, "big": 1500.0, "out": "2025-01-31", "é": True}
    b = a | {"seed": -8, "out": "1:30", "rate": "1e-5"}
    assert read_yaml(path, dict[str, Any], "") == {"a": a, "b": b}


def aliases(count, value):
    return "\n".join(["a0: &a0 x", *(f"a{n + 1}: &a{n + 1} {value(n)}" for n in range(count))])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: 'a' repeats line 1"),
        ("a:\n\tb: 1", "line 2: "),
        ("- a", "Expected `object`, got `array`"),
        ("a: !!python/name:os.getcwd", "could not determine a constructor"),
        ("a: &a [*a]", "an alias is inside its own value"),
        (aliases(40, lambda n: f"[*a{n}, *a{n}]"), "20,000 values"),
        (aliases(70, lambda n: f"[*a{n}]"), "64 levels"),
        ("- " * 100_000, "64 levels"),
        ("#" * 250_001, "250,000 bytes"),
    ],
    ids=lambda value: value[:16],
)
@pytest.mark.slow
def test_bad_yaml_is_named(tmp_path, text, message):
    (path := tmp_path / "bad.yaml").write_text(text)
    complaint = refusal(read_yaml, path, dict[str, Any], "Mend it.")
    assert complaint.startswith(f"{path}: ") and complaint.endswith("Mend it.")
    assert message in complaint


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text('a"\\[]{},é'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('"[\\'), inner, max_size=3),
    max_leaves=6,
)


def depth(value):
    if not isinstance(value, list | dict):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


@settings(max_examples=100)
@given(VALUES)
@pytest.mark.slow
def test_nesting_is_counted_whatever_the_strings_hold(value):
    room = MAX_DEPTH - depth(value)
    text = "[" * room + json.dumps(value) + "]" * room
    check_json_shape(text, 1000)
    with pytest.raises(ValueError, match="nesting"):
        check_json_shape(f"[{text}]", 1000)


@pytest.mark.parametrize("kind", ["game", "instance"])
@given(share=st.floats(0, 1, exclude_max=True), noise=st.binary(max_size=4))
def test_damaged_bytes_are_read_or_refused(samples, kind, share, noise):
    sample = samples[kind]
    cut = min(int(share * len(sample.content)), len(sample.content) - 1)
    assert refusal(sample.reading, sample.content[:cut]).startswith(f"{sample.path}: ")
    try:
        sample.reading(sample.content[:cut] + noise + sample.content[cut + len(noise) :])
    except ElbaError as error:
        assert str(error).startswith(f"{sample.path}: ")


def mutate(content, rng):
    """Drop one value, or change it to something that a parser may well accept."""
    parent = episode(content)
    while True:
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
        old = parent[key]
        if not isinstance(old, dict | list) or not old or rng.random() < 0.15:
            break
        parent = old
    alike = {bool: [not old], str: ["", "Toaster|0", "Mug"], int: [0, 1, -1, 201, 10**30]}
    alike |= {float: [0.0, -1.0, 45.0, 1e9, 1e300], list: [[], ["x"]], dict: [{}]}
    if rng.random() < 0.15:
        del parent[key]
    else:
        parent[key] = rng.choice([None, *alike.get(type(old), ["x"]) * 3])


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_a_game_that_is_read_can_be_surveyed_and_cut(samples, corpus, rng):
    sample = samples["game"]
    mutate(content := sample.fresh(), rng)
    try:
        game = sample.reading(content)
        assert survey(sample.path).room == game.room
        assert cut_game(sample.path, corpus.atlas.facts(game.game_id)).tfd.game_id == game.game_id
    except ElbaError as error:
        assert str(error).startswith(f"{sample.path}: ")


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_an_instance_that_is_read_can_be_scored(samples, corpus, rng):
    sample = samples["instance"]
    mutate(content := sample.fresh(), rng)
    try:
        instance = sample.reading(content)
    except ElbaError as error:
        assert str(error).startswith(f"{sample.path}: ")
        return
    (started,) = open_episodes(corpus, "valid_seen", [instance], Rules(8))
    started.take(Move("Stop"))
    assert started.record([]).instance_id == instance.instance_id


YAML_WORDS = [*"a:-[]{},?|>#'\"\t\n 1.\0é", ": ", "\n  ", "&a ", "*a ", "<<: ", "---\n", "%", "_"]
YAML_WORDS += [f"!!{tag} " for tag in "int float bool timestamp binary set omap null map".split()]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(YAML_WORDS), max_size=12).map("".join))
def test_any_yaml_is_a_mapping_or_one_line_of_complaint(text):
    try:
        assert isinstance(parse_yaml(f"k: {text}", "f", dict[str, Any], "Mend it."), dict)
    except ElbaError as error:
        assert str(error).startswith("f: ") and "\n" not in str(error)


@given(st.binary(max_size=12) | st.text("ab.\n #/,").map(str.encode))
def test_any_list_is_ids_or_a_complaint(samples, content):
    (path := samples["game"].path.with_name("list.txt")).write_bytes(content)
    try:
        assert all(name and "." not in name for name in read_list(path, "games", ""))
    except ElbaError as error:
        assert str(error).startswith(f"{path}: ")
