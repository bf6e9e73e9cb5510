"""Saved models that declare more data than they hold are refused before allocation."""

import io
import json
import tracemalloc
import zipfile

import numpy as np
import pytest

from dedicom import TopicModel
from dedicom.models import archive
from dedicom.utils import validation


def encode_npy(shape, data=b"", dtype="<f8"):
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(buffer, {"descr": dtype, "fortran_order": False, "shape": shape})
    return buffer.getvalue() + data


def write_raw_archive(path, state, array=b"", padding=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(
            "dedicom.json", json.dumps({"version": 3, "kind": "TopicModel", "state": state}) + padding
        )
        file.writestr("0.npy", array)
    return path


def assert_load_fails_without_allocating(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=message):
            TopicModel.load(path)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


ARRAY_REFERENCE = {"$array": "0.npy"}


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (encode_npy((10**9,), bytes(8)), "declares the shape"),
        (encode_npy((2**40, 2**40)), "declares the shape"),
        (encode_npy((10**12, 0)), "declares the shape"),
        (encode_npy((1,), bytes(16)), "declares the shape"),
        (encode_npy((10**12,), dtype="|V0"), "non-numeric"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "format 1.0"),
    ],
    ids=["large", "overflow", "empty", "trailing", "void", "long-header"],
)
def test_npy_header_must_match_its_data(array, message, tmp_path):
    assert_load_fails_without_allocating(
        write_raw_archive(tmp_path / "model.dedicom", ARRAY_REFERENCE, array), message
    )


def test_repeated_array_reference_is_refused(tmp_path):
    array = encode_npy((100_000,), bytes(800_000))
    assert_load_fails_without_allocating(
        write_raw_archive(tmp_path / "model.dedicom", [ARRAY_REFERENCE] * 1000, array), "more than once"
    )


def test_array_expansion_is_limited(tmp_path):
    array = encode_npy((13_000_000,), bytes(104_000_000))
    assert_load_fails_without_allocating(
        write_raw_archive(tmp_path / "model.dedicom", ARRAY_REFERENCE, array), "limit of 100,000,000"
    )


def test_header_expansion_is_limited(tmp_path):
    assert_load_fails_without_allocating(
        write_raw_archive(tmp_path / "model.dedicom", {}, padding=" " * 11_000_000), "limit of 10,000,000"
    )


def test_deeply_nested_header_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.dedicom", "w") as file:
        file.writestr("dedicom.json", "[" * 500_000)
    with pytest.raises(ValueError, match="damaged"):
        TopicModel.load(tmp_path / "model.dedicom")


def test_strings_are_not_padded_into_an_array(model, tmp_path):
    model.save(path := tmp_path / "model.dedicom")
    state = archive.read_archive(path, "TopicModel")[1]
    state["model"]["topics.sizes"] = ["a" * 10_000] + [""] * 10_000
    archive.write_archive(path, "TopicModel", state)
    assert_load_fails_without_allocating(path, "topics.sizes is not of the type")


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_most_compressible_saved_array_loads(value, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "_ARCHIVE_LIMIT", (archive._ARCHIVE_LIMIT[0], 0))
    expected = np.full((2000, 1000), value)
    archive.write_archive(tmp_path / "model.dedicom", "Toy", {"first": expected, "second": expected})
    for actual in archive.read_archive(tmp_path / "model.dedicom", "Toy")[1].values():
        assert np.array_equal(actual, expected, equal_nan=True)
        assert actual.flags.writeable


def test_model_larger_than_free_memory_is_refused(model, tmp_path, monkeypatch):
    model.save(tmp_path / "model.dedicom")
    monkeypatch.setattr(validation, "get_available_memory", lambda: 1000)
    with pytest.raises(MemoryError, match="Loading"):
        TopicModel.load(tmp_path / "model.dedicom")
