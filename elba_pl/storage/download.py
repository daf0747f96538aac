"""Downloads that resume, and archives that are unpacked whole or not at all."""

import gzip
import hashlib
import http.client
import os
import shutil
import tarfile
import urllib.error
import urllib.request
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

from filelock import FileLock
from tqdm import tqdm

from elba_pl.storage.errors import ElbaError

_PATIENCE = 60  # seconds without a byte
_CHUNK = 1 << 20
_REFUSALS = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
_NETWORK_FAULTS = (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError)
_MIRROR = "--mirror"


class RefusedError(ElbaError):
    """The server answered 403 or 404, so trying again will not help."""

    refusal: str  # the address and the status, without a remedy


@contextmanager
def _opened(url: str, headers: dict[str, str], flag: str) -> Iterator[http.client.HTTPResponse]:
    if not url.startswith(("http://", "https://")):
        raise ElbaError(f"{url}: not an http or https address. Check {flag}.")
    request = urllib.request.Request(url, headers=headers)
    try:
        with urllib.request.urlopen(request, timeout=_PATIENCE) as response:
            yield response
    except _NETWORK_FAULTS as error:
        if isinstance(error, urllib.error.HTTPError) and error.code in _REFUSALS:
            refusal = f"{url}: {error}"
            refused = RefusedError(f"{refusal}. Name a {flag} that has it.")
            refused.refusal = refusal
            raise refused from error
        raise ElbaError(
            f"{url}: {error}. Run the same command to go on from here, or name a {flag}."
        ) from error


def read_url(url: str) -> bytes:
    with _opened(url, {}, _MIRROR) as response:
        return response.read()


def download(url: str, target: Path, flag: str = _MIRROR) -> None:
    """Go on from `<target>.part`, unless the server's file has changed or it cannot resume."""
    part, tag = (target.with_name(f"{target.name}.{suffix}") for suffix in ("part", "etag"))
    start, headers = 0, {}
    if part.exists() and tag.exists() and (etag := tag.read_text()):
        # One byte back, so that a part which is whole already is still a valid range.
        start = max(0, part.stat().st_size - 1)
        headers = {"Range": f"bytes={start}-", "If-Range": etag}
    with _opened(url, headers, flag) as response:
        start = start if response.status == HTTPStatus.PARTIAL_CONTENT else 0
        total = None if response.length is None else start + response.length
        bar = tqdm(
            desc=target.name, initial=start, total=total, unit="B", unit_scale=True, disable=None
        )
        with bar, part.open("ab") as file:
            file.truncate(start)
            tag.write_text(response.headers.get("ETag", ""))
            while chunk := response.read1(_CHUNK):
                bar.update(file.write(chunk))
        if total is not None and (size := part.stat().st_size) < total:
            raise ConnectionError(f"the connection closed after {size} of {total} bytes")
    part.replace(target)
    tag.unlink()


@contextmanager
def fetched(url: str, target: Path, flag: str = _MIRROR) -> Iterator[tuple[Path, Path] | None]:
    """Yield the downloaded archive and a free path to unpack it at, or None if `target` exists.

    Both are in `.downloads/` beside `target`. The archive is kept if the block fails. Errors name
    `flag` as the way to give another address.
    """
    work = target.parent / ".downloads"
    archive = work / url.rstrip("/").rpartition("/")[2]
    if target.exists():  # before the lock, which a read-only folder would refuse
        yield None
        return
    work.mkdir(parents=True, exist_ok=True)
    with FileLock(work / f"{archive.name}.lock"):
        if target.exists():
            yield None
            return
        if not archive.exists():
            download(url, archive, flag)
        draft = work / f"{archive.name}.unpacked"
        shutil.rmtree(draft, ignore_errors=True)  # what a kill left
        try:
            yield archive, draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        archive.unlink()


def install(url: str, target: Path, member: str, sha256_url: str | None = None) -> bool:
    """Make `target` from an archive's folder `member`, unless it exists. Say whether it was made.

    `target` appears only once it is whole.
    """
    with fetched(url, target) as work:
        if work is None:
            return False
        archive, draft = work
        if sha256_url:
            _check(archive, read_url(sha256_url).decode(errors="replace").strip())
        _unpack(archive, draft)
        if not (draft / member).is_dir():
            raise ElbaError(f"{archive}: it has no folder {member}/. Unpack it by hand.")
        (draft / member).replace(target)
    return True


def _check(archive: Path, expected: str) -> None:
    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != expected:
            raise ElbaError(f"{archive}: its SHA-256 is wrong. Delete it and retry.")


def _unpack(archive: Path, folder: Path) -> None:
    """Nothing is written outside `folder`: zipfile strips such names, and we refuse them."""
    if archive.suffix == ".zip":
        with _naming_damage(archive), zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder)
        return
    with tar_stream(archive) as tar:
        # Debian 12's Python has no extraction filters, so members are checked here too.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(folder, (_made_safe(member, archive) for member in tar))


@contextmanager
def tar_stream(archive: Path) -> Iterator[tarfile.TarFile]:
    """Open a `.tar.gz` to be read once through, with a progress bar."""
    size, label = archive.stat().st_size, f"Unpacking {archive.name}"
    with (
        _naming_damage(archive),
        archive.open("rb") as file,
        tqdm.wrapattr(file, "read", size, desc=label, disable=None) as watched,
        gzip.open(cast(BinaryIO, watched)) as stream,
        tarfile.open(fileobj=stream, mode="r|") as tar,
    ):
        yield tar
        while stream.read(_CHUNK):  # gzip checks its sum at the very end
            pass


@contextmanager
def _naming_damage(archive: Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise ElbaError(f"{archive}: it is damaged ({error}). Delete it and retry.") from error


def _made_safe(member: tarfile.TarInfo, archive: Path) -> tarfile.TarInfo:
    """Plain files, folders and links, none of which leads upwards, with the user's own rights."""
    paths = map(PurePosixPath, (member.name, member.linkname))
    if member.isdev() or any(path.is_absolute() or ".." in path.parts for path in paths):
        raise ElbaError(
            f"{archive}: {member.name} is not safe to unpack. Check the archive's source."
        )
    member.mode = 0o755 if member.isdir() else 0o644
    member.uid, member.gid, member.uname, member.gname = os.getuid(), os.getgid(), "", ""
    return member
