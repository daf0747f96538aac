"""Downloads, from a server of the test's own on the loopback interface."""

import hashlib
import io
import os
import random
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from elba_pl.cli.main import main
from elba_pl.sim.thor.config import TEACH_COMMIT
from elba_pl.teach.archives import FOLDERS, LIST_HASHES

CONTENT = random.Random(0).randbytes(50_000)
GAMES = "/experiment_games.tar.gz"


def tar_of(*names, link=None):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        if link:
            info = tarfile.TarInfo(link[0])
            info.type, info.linkname = tarfile.SYMTYPE, link[1]
            tar.addfile(info)
        for name in names:
            info = tarfile.TarInfo(name)
            info.size = len(CONTENT)
            tar.addfile(info, io.BytesIO(CONTENT))
    return packed.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if (body := server.files.get(self.path)) is None:
            self.send_error(404)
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
    server.sent, server.cuts, server.resumes = [], {}, True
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
