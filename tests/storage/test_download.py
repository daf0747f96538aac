"""Downloads, from a server of the test's own on the loopback interface."""

import hashlib
import io
import json
import os
import random
import tarfile
import threading
import urllib.request
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from elba_pl.cli.main import main
from elba_pl.sim.thor.config import TEACH_COMMIT
from elba_pl.teach import archives
from elba_pl.teach.archives import DIGESTS, FOLDERS, LIST_HASHES, split_digest

CONTENT = random.Random(0).randbytes(50_000)
GAMES = "/experiment_games.tar.gz"
COPY = "/archive/commit.tar.gz"


def tar_of(*names, link=None, files=()):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        if link:
            info = tarfile.TarInfo(link[0])
            info.type, info.linkname = tarfile.SYMTYPE, link[1]
            tar.addfile(info)
        for name, content in (dict.fromkeys(names, CONTENT) | dict(files)).items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            tar.addfile(info, io.BytesIO(content))
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if (body := server.files.get(self.path)) is None:
            self.send_error(server.refusal)
            return
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        resumes = server.resumes and self.headers["If-Range"] == tag
        body = body[int(self.headers["Range"][6:-1]) :] if resumes else body
        self.send_response(206 if resumes else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        body = body[: server.cuts.pop(self.path, None)]
        server.sent.append((self.path, len(body)))
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    server.sent, server.cuts, server.resumes, server.refusal = [], {}, True, 404
    # The default addresses lead here too, and no other can be opened.
    for name, path in {"_BUCKET": "", "_REPOSITORY": "/teach", "GAMES_COPY": COPY}.items():
        monkeypatch.setattr(archives, name, server.url + path)
    urlopen = urllib.request.urlopen

    def open_here(request, **options):
        assert request.full_url.startswith(f"{server.url}/")
        return urlopen(request, **options)

    monkeypatch.setattr(urllib.request, "urlopen", open_here)
    server.files = {
        f"/{archive}.tar.gz": tar_of(f"{folder}/train/a")
        for folders in FOLDERS.values()
        for folder, archive in folders.items()
    }
    for split in LIST_HASHES:
        monkeypatch.setitem(LIST_HASHES, split, hashlib.sha256(b"list").hexdigest()[:16])
        for kind in ("games", "edh_instances"):
            server.files[f"/divided_split/{kind}/{split}.txt"] = b"list"
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


def download(mirror, out, *archives):
    flags = ["--archives", *archives] if archives else []
    return main(["data", "download", "--out", str(out), "--mirror", mirror.url, *flags])


def folders(out):
    return {path.name for path in out.glob("[!.]*")} - {"divided_split"}


def test_only_what_is_asked_for_and_missing_is_fetched(mirror, tmp_path):
    assert download(mirror, tmp_path) == 0
    assert folders(tmp_path) == {"games", "edh_instances", "tfd_instances"}
    assert len(list(tmp_path.glob("divided_split/*/*.txt"))) == 8
    assert (tmp_path / "games/train/a").read_bytes() == CONTENT
    mirror.sent.clear()
    assert download(mirror, tmp_path, "games", "weights") == 0
    assert [path for path, _ in mirror.sent] == [
        "/baseline_models.tar.gz",
        "/et_pretrained_models.tar.gz",
    ]
    assert not list(tmp_path.rglob("*.tar.gz"))


@pytest.mark.parametrize("since", ["nothing", "no ranges", "a new file"])
def test_a_broken_download_goes_on_if_it_can(mirror, tmp_path, capsys, since):
    mirror.cuts[GAMES] = 20_000
    assert download(mirror, tmp_path, "games") == 2
    assert "Run the same command" in capsys.readouterr().err
    assert not folders(tmp_path)
    mirror.resumes = since != "no ranges"
    if since == "a new file":
        mirror.files[GAMES] = tar_of("games/train/b", "games/train/a")
    assert download(mirror, tmp_path, "games") == 0
    assert (tmp_path / "games/train/a").read_bytes() == CONTENT
    assert mirror.sent[-1][1] == len(mirror.files[GAMES]) - 19_999 * (since == "nothing")


def flipped(content):
    return content[:25_000] + bytes([content[25_000] ^ 1]) + content[25_001:]


@pytest.mark.parametrize(
    ("archive", "message"),
    [
        (tar_of("games/a", "../../../escaped"), "not safe to unpack"),
        (tar_of("games/up/escaped", link=("games/up", "../../../..")), "not safe to unpack"),
        (tar_of("games/a", "games/b")[:-9000], "damaged"),
        (flipped(tar_of("games/a")), "damaged"),
        (b"<html>", "damaged"),
        (tar_of("other/a"), "no folder games/"),
        (None, "404"),
    ],
    ids=["climbs", "links out", "cut short", "a flipped bit", "no archive", "other folder", "gone"],
)
def test_a_bad_archive_leaves_no_folder(mirror, tmp_path, capsys, archive, message):
    mirror.files[GAMES] = archive
    assert download(mirror, tmp_path / "teach", "games") == 2
    assert message in capsys.readouterr().err
    assert not folders(tmp_path / "teach") and not list(tmp_path.rglob("escaped"))


def test_a_link_to_a_neighbour_is_kept(mirror, tmp_path):
    mirror.files[GAMES] = tar_of("./games/model_19.pth", link=("games/latest.pth", "model_19.pth"))
    assert download(mirror, tmp_path, "games") == 0
    assert (tmp_path / "games/latest.pth").read_bytes() == CONTENT


def test_what_a_kill_left_half_unpacked_is_not_kept(mirror, tmp_path):
    (tmp_path / ".downloads/experiment_games.tar.gz.unpacked/games/half").mkdir(parents=True)
    assert download(mirror, tmp_path, "games") == 0
    assert [path.name for path in (tmp_path / "games").iterdir()] == ["train"]


def test_another_list_than_teachs_is_refused(mirror, tmp_path, capsys):
    mirror.files["/divided_split/edh_instances/divided_val_seen.txt"] = b"other"
    assert download(mirror, tmp_path) == 2
    assert "not TEACh's list" in capsys.readouterr().err


def test_the_list_hashes_are_those_of_the_real_lists(real_corpus):
    for split, expected in LIST_HASHES.items():
        path = real_corpus.folder.root / f"divided_split/edh_instances/{split}.txt"
        assert hashlib.sha256(path.read_bytes()).hexdigest().startswith(expected)


@pytest.mark.parametrize("split", ["valid_seen", "valid_unseen"])
def test_the_digests_are_those_of_the_real_games(real_corpus, split):
    assert split_digest(real_corpus.folder.root / "games" / split) == DIGESTS[split]


@pytest.fixture
def games(data):
    return files_of(data, "games")


def files_of(root, folder):
    paths = filter(os.path.isfile, (root / folder).rglob("*"))
    return {str(path.relative_to(root)): path.read_bytes() for path in paths}


def copy_of(games, *others, top="Task-Agents-commit/", link=None):
    return tar_of(*others, link=link, files={top + name: game for name, game in games.items()})


@pytest.fixture
def closed(mirror, data, corpus, games, monkeypatch):
    """A bucket that refuses everything, with the sample as TEACh's lists and as the copy."""
    lists = {f"/teach/{name}": text for name, text in files_of(data, "divided_split").items()}
    mirror.refusal, mirror.files = 403, {COPY: copy_of(games), **lists}
    for split in LIST_HASHES:
        text = "\n".join(each.instance_id for each in corpus.edh_instances(split)).encode()
        mirror.files[f"/teach/divided_split/edh_instances/{split}.txt"] = text
        monkeypatch.setitem(LIST_HASHES, split, hashlib.sha256(text).hexdigest())
    for split in DIGESTS:
        monkeypatch.setitem(DIGESTS, split, split_digest(data / "games" / split))
    return mirror


def by_default(out, *flags):
    return main(["data", "download", "--out", str(out), *flags])


@pytest.mark.parametrize("status", [403, 404])
def test_a_closed_bucket_ends_in_a_folder_to_evaluate_on(closed, games, tmp_path, capsys, status):
    closed.refusal, out = status, tmp_path / "teach"
    assert by_default(out) == 0
    said = capsys.readouterr().err
    assert f"{GAMES}: HTTP Error {status}" in said and COPY in said and "are cut" in said
    assert folders(out) == {"games"} and files_of(out, "games") == games
    assert not list(out.rglob("*.tar.gz"))
    closed.sent.clear()
    assert by_default(out) == 0 and not closed.sent
    flags = ["--agent", "expert", "--split", "divided_test_seen", "--limit", "1"]
    assert main(["eval", "--data", str(out), "--out", str(tmp_path / "run"), *flags]) == 0
    assert len(json.loads((tmp_path / "run/metrics.json").read_text())["traj_stats"]) == 1


@pytest.mark.parametrize("top", ["", "./", "repository/data/teach/"])
def test_only_the_games_are_taken_from_the_copy(closed, games, tmp_path, top):
    others = ["README.md", "games/train/.DS_Store", "games/train/._a.game.json"]
    others += ["games/other/a.game.json", "demo/games/train/a.game.json"]
    link = (f"{top}games/train/link.game.json", "../../README.md")
    closed.files[COPY] = copy_of(games, *(top + name for name in others), top=top, link=link)
    assert by_default(tmp_path) == 0
    assert folders(tmp_path) == {"games"} and files_of(tmp_path, "games") == games


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("changed", "valid_unseen has the digest"),
        ("renamed", "valid_unseen has the digest"),
        ("no train", "train has 0 games, not 12"),
        ("no games", "no games/<split>/"),
        ("cut short", "damaged"),
        ("gone", "403: Forbidden. Name a --games-copy"),
    ],
)
def test_a_wrong_copy_installs_nothing(closed, games, tmp_path, capsys, fault, message):
    last = max(games)
    closed.files[COPY] = {
        "changed": copy_of(games | {last: games[last] + b" "}),
        "renamed": copy_of({n.replace(last, last[:-10] + "x.game.json"): games[n] for n in games}),
        "no train": copy_of({n: games[n] for n in games if "/train/" not in n}),
        "no games": tar_of("README.md"),
        "cut short": copy_of(games)[:-4],
        "gone": None,
    }[fault]
    (tmp_path / "notes.txt").write_text("mine")
    assert by_default(tmp_path) == 2
    assert message in capsys.readouterr().err
    assert folders(tmp_path) == {"notes.txt"} and not list(tmp_path.rglob("*.game.json"))


def test_the_users_own_games_are_kept(closed, tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "games/mine").write_text("mine")
    assert by_default(tmp_path) == 0
    assert files_of(tmp_path, "games") == {"games/mine": b"mine"}


def test_a_passing_fault_of_the_bucket_does_not_lead_to_the_copy(closed, tmp_path, capsys):
    closed.refusal = 503
    assert by_default(tmp_path) == 2
    assert "Run the same command" in capsys.readouterr().err and not folders(tmp_path)


def test_with_a_mirror_only_a_copy_that_was_named_is_used(closed, games, tmp_path, capsys):
    flags = ["--mirror", f"{closed.url}/teach"]
    assert by_default(tmp_path, *flags) == 2
    assert "--games-copy" in capsys.readouterr().err and COPY not in dict(closed.sent)
    closed.files["/own.tar.gz"] = closed.files.pop(COPY)
    assert by_default(tmp_path, *flags, "--games-copy", f"{closed.url}/own.tar.gz") == 0
    assert files_of(tmp_path, "games") == games


@pytest.mark.parametrize(
    ("choices", "works", "got"),
    [
        ("images games", "on the twin's frames", {"games"}),
        ("games instances weights", "shipped weights work", {"games"}),
        ("instances", "cut from the games", set()),
    ],
)
def test_a_refused_archive_with_no_substitute_fails(closed, tmp_path, capsys, choices, works, got):
    assert by_default(tmp_path, "--archives", *choices.split()) == 2
    assert works in capsys.readouterr().err and folders(tmp_path) == got


def test_the_unity_build_is_checked_and_installed_where_ai2thor_keeps_it(
    mirror, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("TEACH_AI2THOR_BASE_DIR", str(tmp_path))
    name, packed = f"thor-Linux64-{TEACH_COMMIT}", io.BytesIO()
    with zipfile.ZipFile(packed, "w") as zipped:
        zipped.writestr(name, "#!/bin/sh")
    mirror.files |= {f"/builds/{name}.zip": packed.getvalue(), f"/builds/{name}.sha256": b"0"}
    command = ["fetch", "unity", "--mirror", mirror.url]
    assert main(command) == 2
    assert "SHA-256" in capsys.readouterr().err
    mirror.files[f"/builds/{name}.sha256"] = hashlib.sha256(packed.getvalue()).hexdigest().encode()
    assert main(command) == 0
    assert os.access(tmp_path / "releases" / name / name, os.X_OK)
