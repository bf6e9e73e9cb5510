"""Atomic writes preserve earlier results and leave no temporary files."""

import subprocess
import sys

import pytest

from dedicom.utils.atomic_write import write_directory_atomically


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def test_output_directory_of_another_command_is_not_overwritten(dedicom, news_file, tmp_path):
    output_directory = tmp_path / "out"
    dedicom("fit", news_file, "-k", 4, "--out", output_directory)
    expected = read_files(output_directory)
    for arguments in [
        ["tree", news_file],
        ["reproduce", "SOTU"],
        ["score", output_directory / "model.dedicom", news_file],
    ]:
        result = dedicom(*arguments, "--out", output_directory)
        assert result.exit_code == 1
        assert "results of dedicom fit" in result.output
        assert read_files(output_directory) == expected


def test_lock_rejects_concurrent_run_and_staging_of_killed_run_is_removed(dedicom, news_file, tmp_path):
    output_directory = tmp_path / "out"
    program = (
        "import sys; from dedicom.utils.atomic_write import write_directory_atomically\n"
        "with write_directory_atomically(sys.argv[1]) as new_directory:\n"
        "    (new_directory / 'secret.csv').touch(); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, output_directory], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        assert "Another run" in dedicom("fit", news_file, "--out", output_directory).output
        process.kill()
    assert list(output_directory.rglob("secret.csv"))
    assert dedicom("fit", news_file, "-k", 4, "--out", output_directory).exit_code == 0
    assert [path.name for path in output_directory.glob(".*") if path.is_dir()] == []
    assert not list(output_directory.rglob("secret.csv"))


def test_output_directory_inside_input_directory_is_not_read(dedicom, news_file, tmp_path):
    for _ in range(2):
        assert dedicom("fit", tmp_path, "-k", 4, "--out", tmp_path / "out").exit_code == 0
    assert len((tmp_path / "out" / "documents.csv").read_text(encoding="utf-8").splitlines()) == 601


def test_invalid_options_are_reported_before_input_is_read(dedicom, news_file, tmp_path):
    assert "nowhere.csv" not in dedicom("fit", "nowhere.csv", "--out", news_file / "out").output
    result = dedicom("fit", news_file, "--stop-words", "stopwrods.txt", "--out", tmp_path / "out")
    assert result.exit_code == 1 and "stopwrods.txt" in result.output


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions.")
def test_output_files_have_default_permissions(model, tmp_path):
    (tmp_path / "reference").touch()
    model.save(tmp_path / "m.dedicom")
    with write_directory_atomically(tmp_path / "out") as new_directory:
        (new_directory / "table.csv").touch()
    assert (
        len({(tmp_path / name).stat().st_mode for name in ("reference", "m.dedicom", "out/table.csv")}) == 1
    )
