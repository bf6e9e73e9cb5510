"""No file in an output directory is input, unless the user names it."""

import shutil

import pytest

from dedicom import read_corpus
from dedicom.utils.atomic_write import MANIFEST_FILE_NAME, write_directory_atomically

pytestmark = pytest.mark.filterwarnings("error")
SHEET_CSV = "document,text,probability\n0,from the sheet,0.5\n"


@pytest.fixture
def data_directory(tmp_path):
    """A corpus of one document, with an output directory whose sheet has been coded."""
    with write_directory_atomically(tmp_path / "data/out") as staging_directory:
        (staging_directory / "sheet.csv").write_text("text\nuncoded\n")
    (tmp_path / "data/out/sheet.csv").write_text(SHEET_CSV)
    (tmp_path / "data/news.csv").write_text("text\nbees\n")
    return tmp_path / "data"


def read_texts(path):
    return read_corpus(path).text.tolist()


@pytest.mark.parametrize("pattern", ["", "*", "**/*.csv"])
def test_coded_sheet_is_skipped_silently(data_directory, pattern):
    assert read_texts(data_directory / pattern) == ["bees"]


def test_shell_expansion_skips_the_output_directory(data_directory):
    assert read_texts(sorted(data_directory.iterdir())) == ["bees"]


@pytest.mark.parametrize("name", ["sheet (Ann).csv", "names.csv", "coded/round 2/sheet.csv"])
@pytest.mark.parametrize("pattern", ["", "**/*.csv"])
def test_added_files_are_skipped_and_reported(data_directory, name, pattern):
    (path := data_directory / "out" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(SHEET_CSV)
    with pytest.warns(UserWarning, match="Skipped 1 of the files .* output directory"):
        assert read_texts(data_directory / pattern) == ["bees"]


@pytest.mark.parametrize("archive_format", ["zip", "gztar"])
def test_output_directory_in_an_archive_is_skipped(data_directory, archive_format):
    path = shutil.make_archive(data_directory, archive_format, data_directory)
    with pytest.warns(UserWarning, match="out/sheet.csv"):
        assert read_texts(path) == ["bees"]


def test_empty_manifest_marks_an_output_directory(data_directory):
    (data_directory / "out" / MANIFEST_FILE_NAME).write_text("{}")
    with pytest.warns(UserWarning, match="out/sheet.csv"):
        assert read_texts(data_directory) == ["bees"]


@pytest.mark.parametrize("content", ["", "{", "[1]"])
@pytest.mark.parametrize("pattern", ["", "*", "**/*.csv"])
def test_output_directory_with_a_damaged_manifest_is_skipped(data_directory, content, pattern):
    (data_directory / "out" / MANIFEST_FILE_NAME).write_text(content)
    with pytest.warns(UserWarning, match="out/sheet.csv"):
        assert read_texts(data_directory / pattern) == ["bees"]


def test_output_directory_of_a_first_run_is_skipped(tmp_path):
    (tmp_path / "news.csv").write_text("text\nbees\n")
    with write_directory_atomically(tmp_path / "out"):
        (tmp_path / "out/coded.csv").write_text(SHEET_CSV)
        with pytest.warns(UserWarning, match="out/coded.csv"):
            assert read_texts(tmp_path) == ["bees"]


@pytest.mark.parametrize("pattern", ["out", "out/*.csv", "*/sheet.csv"])
def test_reading_only_outputs_is_an_error(data_directory, pattern):
    with pytest.raises(ValueError, match="is in an output directory"):
        read_texts(data_directory / pattern)


def test_named_file_or_subdirectory_is_read(data_directory):
    (data_directory / "out/corpus").mkdir()
    (data_directory / "out/corpus/more.csv").write_text("text\nhives\n")
    assert read_texts(data_directory / "out/sheet.csv") == ["from the sheet"]
    assert read_texts(data_directory / "out/corpus") == ["hives"]


@pytest.mark.filterwarnings("default")
def test_input_directory_as_output_is_refused_and_left_readable(dedicom, news_file, tmp_path):
    result = dedicom("fit", tmp_path, "-k", 4, "--out", tmp_path)
    assert result.exit_code == 1 and "--out in separate directories" in result.output
    assert list(tmp_path.iterdir()) == [news_file] and len(read_corpus(tmp_path)) == 600
