import gzip
import tarfile

import pytest

from scidiagedit.core.errors import ItemError
from scidiagedit.mining import archive
from scidiagedit.mining.archive import Archive
from tests.support.papers import tar_of

FILES = {"main.tex": b"\\documentclass{article}", "figs/a.pdf": bytes(range(256)) * 20}


def link(name, target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, target
    return member


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_content_tells_the_form(pack):
    assert Archive.read(pack(tar_of(FILES))).files == FILES
    assert Archive.read(pack(FILES["main.tex"])).files == {"main.tex": FILES["main.tex"]}


def test_paths_are_normalised_and_macos_sidecars_are_left_out():
    assert list(Archive.read(tar_of({"./figs//a.pdf": "x", "._main.tex": "x"})).files) == ["figs/a.pdf"]


def test_links_are_followed_only_inside_the_archive():
    links = (
        link("figs/b.pdf", "a.pdf"),
        link("c.pdf", "figs/a.pdf", tarfile.LNKTYPE),
        link("d.tex", "/outside/secret"),
        link("figs/e.tex", "../../secret"),
    )
    read = Archive.read(tar_of(FILES | {"../up.tex": "x", "/root.tex": "x"}, *links))
    assert read.files == FILES | dict.fromkeys(("figs/b.pdf", "c.pdf"), FILES["figs/a.pdf"])
    assert read.problems == ("4 paths or links leave the archive (first: ../up.tex)",)


@pytest.mark.parametrize(
    "damaged",
    [
        gzip.compress(tar_of(FILES))[:-40],
        gzip.compress(tar_of(FILES))[:-8] + bytes(8),
        tar_of(FILES)[:3000],
        tar_of(FILES)[:1024],
        tar_of(FILES)[:1024] + b"x" * 512 + tar_of(FILES)[1536:],
    ],
    ids=["cut gzip", "wrong checksum", "cut in a member", "cut between members", "garbled header"],
)
def test_damage_is_never_taken_for_a_shorter_archive(damaged):
    with pytest.raises(ItemError, match="truncated or corrupt"):
        Archive.read(damaged)


def test_a_bomb_and_a_swarm_of_files_are_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 2_000_000)
    monkeypatch.setattr(archive, "MAX_MEMBERS", 5)
    with pytest.raises(ItemError, match="more than 2 MB"):
        Archive.read(gzip.compress(bytes(3_000_000)))
    with pytest.raises(ItemError, match="more than 5 files"):
        Archive.read(tar_of(dict.fromkeys("abcdef", "")))
