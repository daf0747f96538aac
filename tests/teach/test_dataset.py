import json
import os
import shutil

import pytest

from elba_pl.cli.main import main
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.exchanges import exchanges_of
from elba_pl.corpus.synthetic.sample import generate_sample
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.dataset import DIVIDED_SPLITS, DatasetFolder
from elba_pl.teach.game import game_id_of, read_game
from elba_pl.teach.instance import ActionRecord
from elba_pl.teach.subgoals import flat_subgoals, subgoals


@pytest.fixture
def copy(data, tmp_path):
    return DatasetFolder(shutil.copytree(data, tmp_path / "copy"))


def edit_events(path, change):
    game = json.loads(path.read_text())
    for event in game["tasks"][0]["episodes"][0]["interactions"]:
        change(event)
    path.write_text(json.dumps(game))


@pytest.mark.slow
def test_the_sample_repeats_and_keeps_unseen_rooms_apart(corpus, tmp_path):
    for seed in (0, 1):
        generate_sample(tmp_path / str(seed), games=12, seed=seed)
        assert (Corpus(tmp_path / str(seed)).data_hash == corpus.data_hash) == (seed == 0)
    train, seen, unseen = (
        {read_game(path).room for path in corpus.folder.game_files(split)}
        for split in ("train", "valid_seen", "valid_unseen")
    )
    assert seen <= train
    assert unseen.isdisjoint(train)


def test_generating_never_overwrites(data):
    with pytest.raises(ElbaError, match="not an empty folder"):
        generate_sample(data, games=1, seed=0)


def test_divided_splits_halve_their_folder(corpus):
    val, test, whole = (
        corpus.folder.game_files(split)
        for split in ("divided_val_seen", "divided_test_seen", "valid_seen")
    )
    assert val and test
    assert sorted(val + test) == whole


def test_id_lists_decide_which_instances_exist(copy):
    first = Corpus(copy.root).instances("divided_val_seen").instances[0]
    lists = copy.root / "divided_split" / "edh_instances"
    lists.mkdir()
    absent = f"{first.game_id}.edh99"
    (lists / "divided_val_seen.txt").write_text(f"{first.instance_id}.json\r\n{absent}.json")
    found = Corpus(copy.root).instances("divided_val_seen")
    assert found.instances == [first]
    assert found.left_out == {absent: "its game has no such span"}


def test_missing_pieces_of_a_dataset_are_named(copy):
    with pytest.raises(ElbaError, match="folder that holds games/"):
        DatasetFolder(copy.root / "games")
    with pytest.raises(ElbaError, match="Choose one of train, valid_seen"):
        copy.game_files("test")
    copy.game_files("divided_val_seen")[0].unlink()
    with pytest.raises(ElbaError, match="lists 1 games that are not in"):
        copy.game_files("divided_val_seen")
    shutil.rmtree(copy.root / "divided_split")
    with pytest.raises(ElbaError, match="divided_val_unseen.txt.*elba data download"):
        copy.game_files("divided_val_unseen")


def test_check_reports_good_games_and_names_bad_ones(copy, capsys):
    truncated, pointless, *rest = copy.game_files()
    truncated.write_bytes(truncated.read_bytes()[:500])
    edit_events(pointless, lambda event: event.pop("x", None))
    (truncated.parent / "._stray.game.json").write_bytes(b"\0")
    assert main(["data", "check", "--data", str(copy.root), "--json"]) == 1
    out, err = capsys.readouterr()
    verdicts = [json.loads(line) for line in out.splitlines()]
    assert len(verdicts) == len(rest)
    assert all(v["final"][0] and not v["initial"][0] for v in verdicts)
    assert f"{truncated}: " in err
    assert f"{pointless}: an interaction has no x and y" in err


def test_cut_files_read_back_as_the_same_instances(copy):
    assert main(["data", "cut", "--data", str(copy.root), "--out", str(copy.root)]) == 0
    corpus = Corpus(copy.root)
    for benchmark in ("edh", "tfd"):
        files, cut = (corpus.instances("divided_val_seen", benchmark, s) for s in (None, "cut"))
        assert (files.source, cut.source) == ("cut files", "cut")
        assert files.instances == cut.instances
    assert main(["data", "cut", "--data", str(copy.root), "--out", str(copy.root)]) == 2
    for expected in ("official and cut files", "official"):
        files = copy.instance_files("divided_val_seen", "edh")
        for path in files if expected == "official" else files[:1]:
            path.write_text(json.dumps(json.loads(path.read_text()) | {"cut_by_elba": None}))
        assert corpus.instances("divided_val_seen").source == expected
    (lists := copy.root / "divided_split" / "edh_instances").mkdir()
    (lists / "divided_val_seen.txt").write_text("\n".join(path.name for path in files))
    files[0].unlink()
    assert corpus.instances("divided_val_seen").left_out == {files[0].stem: "it has no file"}


@pytest.mark.slow
@pytest.mark.parametrize("benchmark", ["edh", "tfd"])
def test_instance_files_without_their_game_are_listed_as_left_out(copy, benchmark):
    shutil.rmtree(copy.root / "divided_split")
    shutil.rmtree(copy.root / "games" / "train")
    assert main(["data", "cut", "--data", str(copy.root), "--out", str(copy.root)]) == 0
    before = Corpus(copy.root).instances("valid_seen", benchmark)
    lost = before.instances[0].game_id
    copy.game_file("valid_seen", lost).unlink()
    after = Corpus(copy.root).instances("valid_seen", benchmark)
    gone = [each.instance_id for each in before.instances if each not in after.instances]
    assert gone and not before.left_out
    assert after.left_out == dict.fromkeys(gone, "its game is missing")


def names(folder, split):
    return [path.name for path in folder.game_files(split)]


@pytest.mark.parametrize("arrange", [shutil.move, shutil.copy, os.symlink])
@pytest.mark.parametrize(
    "kinds", [["games", "edh_instances", "images"], ["edh_instances", "images"]]
)
def test_divided_folders_arranged_by_hand_give_the_same_dataset(corpus, copy, arrange, kinds):
    for half, whole in DIVIDED_SPLITS.items():
        for game in corpus.folder.game_files(half):
            game_id = game_id_of(game.name)
            files = {"games": game.name, "edh_instances": f"{game_id}.edh0.json", "images": game_id}
            for kind in kinds:
                old, new = (copy.root / kind / split / files[kind] for split in (whole, half))
                for path in (old, new):
                    path.parent.mkdir(parents=True, exist_ok=True)
                if kind == "images":
                    new.mkdir()
                else:
                    old.touch()
                    arrange(old, new)
    if "games" in kinds:
        shutil.rmtree(copy.root / "divided_split")
    assert Corpus(copy.root).data_hash == corpus.data_hash
    assert names(copy, None) == names(corpus.folder, None)
    for split in ("valid_seen", *DIVIDED_SPLITS):
        assert names(copy, split) == names(corpus.folder, split)
        ids = list(map(game_id_of, names(copy, split)))
        assert [game_id_of(path.name) for path in copy.instance_files(split, "edh")] == ids
        assert copy.has_images(split)
        assert all(copy.game_file(split, name).is_file() for name in ids)
        assert all(copy.image_folder(split, name).is_dir() for name in ids)


def test_half_a_split_does_not_pass_for_the_whole(copy):
    (copy.root / "games" / "valid_seen").rename(copy.root / "games" / "divided_val_seen")
    assert copy.folders == ["divided_val_seen", "train", "valid_unseen"]
    with pytest.raises(ElbaError, match="no split 'valid_seen'"):
        copy.game_files("valid_seen")


def test_a_littered_linked_dataset_is_the_same_and_is_only_read(corpus, copy, tmp_path):
    games = copy.root / "games"
    shutil.copytree(games / "train", games / ".ipynb_checkpoints")
    for stray in (".DS_Store", "train/.DS_Store", "train/._a.game.json", "train/Thumbs.db"):
        (games / stray).write_bytes(b"\0")
    (games / "valid_seen").rename(tmp_path / "elsewhere")
    (games / "valid_seen").symlink_to(tmp_path / "elsewhere")
    (link := tmp_path / "a link (é)").symlink_to(copy.root)

    def listing():  # permissions would not stop a test that runs as root
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}

    before, linked = listing(), Corpus(link)
    assert linked.data_hash == corpus.data_hash
    assert linked.instances("divided_test_seen") == corpus.instances("divided_test_seen")
    assert main(["data", "check", "--data", str(link)]) == 0
    assert listing() == before
    (copy.root / "divided_split" / "games" / "divided_val_seen.txt").write_text("a;b")
    assert main(["data", "check", "--data", str(link)]) == 1


def test_an_extension_in_capitals_hides_no_game(copy):
    path, *others = copy.game_files("train")
    renamed = path.rename(path.with_suffix(".JSON"))
    assert copy.game_files("train") == [renamed, *others]
    assert copy.game_file("train", game_id_of(path.name)).samefile(renamed)


def test_an_instance_starts_after_an_utterance_and_hears_no_more(corpus):
    for instance in corpus.edh_instances("train"):
        assert instance.history[-1].is_utterance
        assert not any(e.is_utterance for e in instance.interactions[instance.pred_start_idx :])
        total = instance.expected_init_goal_conditions_total
        assert instance.expected_init_goal_conditions_satisfied < total


def test_the_frame_cache_has_a_row_for_every_step_and_one_more(corpus):
    frames = corpus.frames("valid_seen", 32)
    for game in corpus.cut_games("valid_seen"):
        rows = len(game.tfd.driver_actions_future) + 1
        assert frames.read(game.tfd.game_id, 0, rows).shape == (rows, 32, 32, 3)


def test_questions_are_found_by_act_or_else_by_question_mark(copy):
    path = copy.game_files()[0]
    by_act = exchanges_of(path)
    assert (by_act[0].question, by_act[0].dialogue) == (read_game(path).events[0].utterance, ())
    edit_events(path, lambda event: event.update(da_metadata={"das": ["Acknowledge", "", ""]}))
    assert exchanges_of(path) == []
    edit_events(path, lambda event: event.pop("da_metadata"))
    asked = [exchange.question for exchange in by_act if exchange.question.endswith("?")]
    assert [exchange.question for exchange in exchanges_of(path)] == asked != []


def test_subgoals_in_teachs_form_and_in_the_papers_words():
    steps = [("Text", None), ("Pickup", "Mug"), ("Pour", "HousePlant"), ("Forward", None)]
    steps += [("Place", "CounterTop"), ("ToggleOn", "Faucet"), ("Forward", None)]
    records = [ActionRecord(0, 0, name, 0, 0, kind and f"{kind}|0|0|0") for name, kind in steps]
    assert flat_subgoals(records[:3]) == ["Navigate", "Mug", "Pickup", "Mug", "Pour", "HousePlant"]
    assert [goal.text for goal in subgoals(records[2:], past=records[:2])] == [
        "pour mug into house plant",
        "find counter top",
        "place mug on counter top",
        "toggle on faucet",
    ]
