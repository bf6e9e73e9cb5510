"""Zstandard windows, members of tar archives, and pages of PDF files."""

import io
import tarfile
from compression import zstd

import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from dedicom import open_corpus, read_corpus
from dedicom.io import files
from dedicom.utils.expansion import LimitError, extract_tar

JSON_LINES = b'{"text": "one"}\n{"text": "two"}\n'


def compress_with_long_window(content):
    """Return `content` as a Zstandard frame that declares a window of 2 GiB."""
    compressor = zstd.ZstdCompressor()
    frame = bytearray(compressor.compress(content) + compressor.flush())
    frame[5] = (31 - 10) << 3  # The window descriptor, whose exponent counts from 2**10.
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(frame)
    return bytes(frame)


def encode_tar(*members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
            else:
                member.type, member.linkname = content
                archive.addfile(member)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["RC_2020-01.zst", "a.ndjson.zst", "a.tar.zst"])
def test_zstandard_long_window_is_read(name, tmp_path):
    content = encode_tar(("a.jsonl", JSON_LINES)) if ".tar" in name else JSON_LINES
    (tmp_path / name).write_bytes(compress_with_long_window(content))
    assert read_corpus(tmp_path / name).text.tolist() == list(open_corpus(tmp_path).text) == ["one", "two"]


def test_zstandard_window_is_refused_if_it_could_exceed_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "get_available_memory", lambda: 500_000_000)
    (tmp_path / "short.zst").write_bytes(zstd.compress(JSON_LINES))
    assert len(read_corpus(tmp_path / "short.zst")) == 2
    (tmp_path / "long.zst").write_bytes(compress_with_long_window(JSON_LINES))
    with pytest.raises(ValueError, match=r"long\.zst.*too much memory"):
        read_corpus(tmp_path / "long.zst")


def test_tar_links_to_members_are_read(tmp_path):
    content = encode_tar(
        ("./c/1.txt", (tarfile.SYMTYPE, "../b/1.txt")),
        ("./a/1.txt", b"bees"),
        ("./a/1.txt", (tarfile.LNKTYPE, "./a/1.txt")),
        ("./b/1.txt", (tarfile.LNKTYPE, "./a/1.txt")),
    )
    (tmp_path / "a.tar").write_bytes(content)
    assert read_corpus(tmp_path / "a.tar", by="folder").to_numpy().tolist() == [
        ["bees", name] for name in "abc"
    ]


@pytest.mark.parametrize("link_type", [tarfile.LNKTYPE, tarfile.SYMTYPE])
def test_tar_link_to_an_outside_file_is_skipped_with_a_warning(link_type, tmp_path):
    (tmp_path / "outside.txt").write_text("private")
    content = encode_tar(
        ("1.txt", b"a"), ("2.txt", b"b"), ("3.txt", (link_type, str(tmp_path / "outside.txt")))
    )
    (tmp_path / "a.tar").write_bytes(content)
    with pytest.warns(match=r"Skipped 1 of the links in a\.tar.*3\.txt"):
        assert read_corpus(tmp_path / "a.tar").text.tolist() == ["a", "b"]


def test_tar_links_count_towards_the_expansion_limit(tmp_path):
    links = [(f"{index}.txt", (tarfile.LNKTYPE, "a.txt")) for index in range(20)]
    with pytest.raises(LimitError):
        extract_tar(io.BytesIO(encode_tar(("a.txt", b"a" * 100_000), *links)), str(tmp_path), 1_000_000)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 1_000_000


def test_scanned_pdf_pages_are_listed_in_a_warning(tmp_path):
    contents = [("Cover", 0), ("", 1), ("", 0), ("Stamp 0042", 1), ("A caption", 0.3)]
    with PdfPages(tmp_path / "a.pdf") as pages:
        for text, image_width in contents:
            figure = Figure((2, 2), frameon=False)
            figure.text(0.1, 0.5, text)
            if image_width:
                axes = figure.add_axes((0, 0, image_width, 1))
                axes.imshow(np.eye(4), aspect="auto")
                axes.set_axis_off()
            pages.savefig(figure)
    with pytest.warns(match=r"2 of the 5 pages of a\.pdf.*page 2, 4\. .*OCR"):
        assert read_corpus(tmp_path / "a.pdf").text[0].split() == ["Cover", "Stamp", "0042", "A", "caption"]
