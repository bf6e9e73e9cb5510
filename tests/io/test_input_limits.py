"""Limits on one record and on expansion: with the limits scaled down, and then at full size under a cap."""

import bz2
import csv
import gzip
import io
import json
import lzma
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from compression import zstd

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dedicom import read_corpus
from dedicom.io import delimited, files, tables
from dedicom.utils import expansion, validation

COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}
EXPANSION_ERROR, RECORD_ERROR = "expands past the limit", "for one record"


@pytest.fixture
def small_expansion_limit(monkeypatch):
    monkeypatch.setattr(expansion, "MIN_EXPANSION_LIMIT", 1_000_000)


@pytest.fixture
def small_record_limit(monkeypatch):
    for module in (expansion, delimited, files, tables):
        monkeypatch.setattr(module, "MAX_RECORD_LENGTH", 1000)


def encode_zip(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def encode_tar_member(name, content=b"", **attributes):
    member = tarfile.TarInfo(name)
    for attribute, value in ({"size": len(content)} | attributes).items():
        setattr(member, attribute, value)
    return member.tobuf() + content + bytes(-len(content) % 512)


def encode_sparse_tar(size):
    headers = {"GNU.sparse.map": "0,5", "GNU.sparse.realsize": str(size)}
    return encode_tar_member("a.csv", b"text\n", pax_headers=headers) + bytes(1024)


def replace_member(package, name, transform):
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    return encode_zip(members | {name: transform(members.get(name))})


def encode_xlsx(cells):
    workbook = openpyxl.Workbook()
    for address, value in cells.items():
        workbook.active[address] = value
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def encode_shared_string_xlsx(length, row_count):
    rows = "".join(f'<row r="{i}"><c r="A{i}" t="s"><v>0</v></c></row>' for i in range(1, row_count + 1))
    strings = f"<sst><si><t>{'a' * length}</t></si></sst>"
    sheet = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    package = replace_member(encode_xlsx({}), "xl/sharedStrings.xml", lambda _: strings)
    return replace_member(package, "xl/worksheets/sheet1.xml", lambda _: sheet)


def encode_ods(row_count, column_count, text):
    """A header, a repeated cell, and the empty rows with which spreadsheets end a sheet."""
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    rows = "".join(
        f'<table:table-row table:number-rows-repeated="{height}">'
        f'<table:table-cell table:number-columns-repeated="{width}" '
        + (f'office:value-type="string"><text:p>{content}</text:p></table:table-cell>' if content else "/>")
        + "</table:table-row>"
        for height, width, content in [(1, 1, "text"), (row_count, column_count, text), (10**6, 1024, "")]
    )
    content = (
        f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="a">{rows}</table:table></office:spreadsheet></office:body></office:document-content>'
    )
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return encode_zip({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def encode_docx(padding_size):
    docx.Document().save(buffer := io.BytesIO())
    return replace_member(buffer.getvalue(), "word/document.xml", lambda xml: xml + b" " * padding_size)


def encode_parquet(length, row_count, is_nested=False):
    column = pa.DictionaryArray.from_arrays(pa.repeat(0, row_count), ["a" * length])
    if is_nested:
        column = pa.ListArray.from_arrays(range(row_count + 1), column)
    pq.write_table(pa.table({"text": column}), buffer := io.BytesIO(), compression="zstd", store_schema=False)
    return buffer.getvalue()


def read_content(directory, name, content):
    (directory / name).write_bytes(content)
    return read_corpus(directory / name)


LONG_RECORDS = {
    "line.csv": lambda: b"id,text\n1," + b"a" * 2000,
    "quoted.csv": lambda: b'id,text\n1,"' + b"a\n" * 1000 + b'"\n',
    "one_column.csv": lambda: b'text\n"' + b"a\n" * 1000 + b'"\n',
    "fields.csv": lambda: b"id,text\n" + b'"\n",' * 1000,
    "a.jsonl": lambda: json.dumps({"text": "a", "other": "a" * 2000}).encode(),
    "a.json": lambda: json.dumps([{"text": "a" * 2000}]).encode(),
    "a.parquet": lambda: encode_parquet(2000, 1),
    "a.docx": lambda: encode_docx(0),
}


@pytest.mark.parametrize("name", LONG_RECORDS)
def test_long_record_is_refused(name, tmp_path, small_record_limit):
    with pytest.raises(ValueError, match=f"{name}: .*{RECORD_ERROR}"):
        read_content(tmp_path, name, LONG_RECORDS[name]())


def test_long_document_is_refused(tmp_path, small_record_limit):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a" * 2000))
    (tmp_path / "b.txt").write_text("bees")
    with pytest.raises(ValueError, match=f"a.txt.gz: .*{RECORD_ERROR}"):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text\n" + '"bees\nhives"\n' * 500),
        ("a.jsonl", '{"text": "bees\\nhives"}\n' * 500),
        ("a.json", json.dumps([{"text": "bees\nhives"}] * 500)),
        ("wrapped.json", json.dumps({"data": [{"text": "bees\nhives"}] * 500})),
    ],
    ids=lambda value: value[:8],
)
def test_record_limit_does_not_apply_to_the_file(name, content, tmp_path, small_record_limit):
    assert read_content(tmp_path, name, content.encode()).text.tolist() == ["bees\nhives"] * 500


def test_long_field_is_read_without_changing_the_csv_module(tmp_path):
    previous_limit = csv.field_size_limit(1234)
    try:
        assert len(read_content(tmp_path, "a.csv", b"id,text\n1," + b"a" * 5_000_000).text[0]) == 5_000_000
        assert csv.field_size_limit() == 1234
    finally:
        csv.field_size_limit(previous_limit)


@pytest.mark.parametrize("padding", ["", "a", "aa"])
def test_encoding_sample_may_end_inside_a_character(padding, tmp_path):
    text = padding + "€" * 4_500_000
    assert read_content(tmp_path, "a.csv", f"id,text\n1,{text}".encode()).text[0] == text


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_repetitive_file_is_read(compression, tmp_path):
    content = COMPRESSORS[compression](b"id,text\n" + b"1,no comment on any of this\n" * 30_000)
    assert len(content) < 30_000 * 28 / 200
    assert len(read_content(tmp_path, f"a.csv.{compression}", content)) == 30_000


def test_ordinary_file_may_expand_past_the_fixed_limit(news, tmp_path, monkeypatch):
    monkeypatch.setattr(expansion, "MIN_EXPANSION_LIMIT", 0)
    content = news.to_csv().encode()
    news.to_excel(tmp_path / "a.xlsx")
    news.to_parquet(tmp_path / "a.parquet")
    members = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    members |= {"a.csv": content, "a.csv.zst": zstd.compress(content)}
    members["a.tgz"] = gzip.compress(encode_tar_member("a.csv", content) + bytes(1024))
    for name, member in members.items():
        assert read_content(tmp_path, name, member).text.equals(news.text)
    assert len(read_content(tmp_path, "all.zip", encode_zip(members))) == 5 * len(news)


@pytest.mark.parametrize("compression", COMPRESSORS)
@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "txt", "xlsx", "parquet", "ris"])
def test_compressed_file_past_the_limit_is_refused(suffix, compression, tmp_path, small_expansion_limit):
    with pytest.raises(ValueError, match=EXPANSION_ERROR):
        read_content(tmp_path, f"a.{suffix}.{compression}", COMPRESSORS[compression](bytes(1_100_000)))


MANY_SHORT_ROWS = (
    b"text\n" + b"a\n" * 100_000
)  # Under the limit in bytes, and over it with the overhead of its lines.
CONTENT_UNDER_LIMIT = b"text\n" + b"a" * 600_000
EXPANDING_FILES = {
    "rows.csv.gz": lambda: gzip.compress(MANY_SHORT_ROWS),
    "mac_rows.csv.gz": lambda: gzip.compress(MANY_SHORT_ROWS.replace(b"\n", b"\r")),
    "rows.zip": lambda: encode_zip({"a.csv": MANY_SHORT_ROWS}),
    "rows.tgz": lambda: gzip.compress(encode_tar_member("a.csv", MANY_SHORT_ROWS)),
    "two.zip": lambda: encode_zip(
        {"a.csv": CONTENT_UNDER_LIMIT, "b.csv": CONTENT_UNDER_LIMIT}, zipfile.ZIP_BZIP2
    ),
    "two_compressed.zip": lambda: encode_zip(
        dict.fromkeys(["a.csv.gz", "b.csv.gz"], gzip.compress(CONTENT_UNDER_LIMIT))
    ),
    "nested.zip": lambda: encode_zip(
        dict.fromkeys(["a.zip", "b.zip"], encode_zip({"a.csv": CONTENT_UNDER_LIMIT}))
    ),
    "sparse.tar": lambda: encode_sparse_tar(10**12),
    "members.tar.xz": lambda: lzma.compress(b"".join(encode_tar_member(f"{i}.txt") for i in range(200))),
    "unknown_type.tar": lambda: encode_tar_member("a", type=b"Z", size=10**9),
    "far_cell.xlsx": lambda: encode_xlsx({"A1": "text", "CA1000000": "a"}),
    "shared.xlsx": lambda: encode_shared_string_xlsx(30_000, 100),
    "cells.ods": lambda: encode_ods(10**5, 90, "a"),
    "text.ods": lambda: encode_ods(1000, 1, "a" * 2000),
    "spaces.ods": lambda: encode_ods(1, 1, '<text:s text:c="2000000000"/>'),
    "padded.docx": lambda: encode_docx(20_000_000),
    "rows.parquet": lambda: encode_parquet(1, 100_000),
    "dictionary.parquet": lambda: encode_parquet(10_000, 1000),
    "nested.parquet": lambda: encode_parquet(10_000, 1000, is_nested=True),
}


@pytest.mark.parametrize("name", EXPANDING_FILES)
def test_container_past_the_limit_is_refused(name, tmp_path, small_expansion_limit, monkeypatch):
    (temporary_directory := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    with pytest.raises(ValueError, match=EXPANSION_ERROR):
        read_content(tmp_path, name, EXPANDING_FILES[name]())
    assert not list(temporary_directory.iterdir())


def test_false_declared_size_is_ignored_in_a_workbook(tmp_path, small_expansion_limit):
    content = bytearray(encode_zip({"xl/sharedStrings.xml": bytes(1_100_000)}))
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, 10)  # The uncompressed size.
    with pytest.raises(ValueError, match=EXPANSION_ERROR):
        read_content(tmp_path, "a.xlsx", content)


def test_empty_cells_do_not_count_toward_the_expansion_limit(tmp_path, small_expansion_limit):
    assert read_content(tmp_path, "a.ods", encode_ods(3, 1, "bees")).text.tolist() == ["bees"] * 3
    content = replace_member(
        encode_xlsx({"A1": "text", "A2": "bees"}),
        "xl/worksheets/sheet1.xml",
        lambda xml: xml.replace(
            b"</sheetData>", b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
        ),
    )
    assert read_content(tmp_path, "a.xlsx", content).text.tolist() == ["bees"]


def test_archive_depth_is_limited(tmp_path):
    content = encode_zip({"a.csv": "text\nbees\n"})
    for _ in range(4):
        content = encode_zip({"a.zip": content})
    assert read_content(tmp_path, "a.zip", content).text.tolist() == ["bees"]
    with pytest.raises(ValueError, match="limit of 5 archives"):
        read_content(tmp_path, "a.zip", encode_zip({"a.zip": content}))


def test_tar_member_cannot_leave_its_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(ValueError, match="outside the destination"):
        read_content(tmp_path, "a.tar", encode_tar_member("../escaped.csv", b"text\na\n"))
    assert [path.name for path in tmp_path.iterdir()] == ["a.tar"]


def test_json_larger_than_free_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(validation, "get_available_memory", lambda: 20_000_000)
    with pytest.raises(MemoryError, match="JSON Lines"):
        read_content(tmp_path, "a.json.gz", gzip.compress(b"[" + b"{}," * 500_000 + b"{}]"))


CAPPED_READER = """
import resource, sys, psutil
from dedicom import read_corpus
process = psutil.Process()
resource.setrlimit(resource.RLIMIT_AS, (process.memory_info().vms + 1_000_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + 30,) * 2)
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        print(path, len(read_corpus(path)), "rows")
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")
def test_default_limits_refuse_under_a_cap_on_memory_and_time(tmp_path):
    frame = zstd.compress(b"a" * 10_000_000)
    contents = {
        "3gb_line.csv.zst": zstd.compress(b"id,text\n1,") + frame * 300,
        "200mb_line.csv.zst": zstd.compress(b"id,text\n1,") + frame * 20,
        "rows.csv.gz": gzip.compress(b"text\n") + gzip.compress(b"a\n" * 1_000_000) * 400,
        "sparse.tar": encode_sparse_tar(10**12),
        "long_name.tar": encode_tar_member("a", type=tarfile.GNUTYPE_LONGNAME, size=5 * 10**9),
        "far_cell.xlsx": encode_xlsx({"A1": "text", "CA1000000": "a"}),
        "cells.ods": encode_ods(10**6, 90, "a"),
        "dictionary.parquet": encode_parquet(1_000_000, 10_000),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", CAPPED_READER, *contents]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    for name, message in zip(contents, result.stdout.splitlines(), strict=True):
        assert message.startswith(name) and "the limit of" in message


@pytest.mark.parametrize(
    ("values", "arrow_type", "name"),
    [
        ([None, "bees"], pa.large_string(), "text"),
        ([None, "bees"], pa.string_view(), "text"),
        ([None, b"bees"], pa.binary(), "text"),
        ([None, "bees"], pa.dictionary(pa.int8(), pa.string()), "text"),
        ([[], ["bees"]], pa.list_(pa.string()), "text"),
        ([None, {"id": 1, "body": "bees"}], None, "text.body"),
        ([None, [{"body": "bees", "id": "a"}]], None, "text.body"),
        ([None, [("body", "bees")]], pa.map_(pa.string(), pa.string()), "text.body"),
    ],
)
@pytest.mark.parametrize("row_group_size", [1, 2])
def test_parquet_column_types_are_measured(values, arrow_type, name, row_group_size, tmp_path):
    table = pa.table({"text": pa.array(values, arrow_type)})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=row_group_size)
    assert read_corpus(tmp_path / "a.parquet", text=name).text.tolist() == ["bees"]
