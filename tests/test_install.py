import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
ENTRY_POINT_PROGRAM = "import dedicom.cli; assert 'données' in dedicom.__file__; dedicom.cli.main()"


def test_wheel_built_from_sdist_runs_outside_checkout(news_file, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT],
        check=True,
        capture_output=True,
    )
    working_directory = tmp_path / "mes données"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(working_directory / "lib")
    environment = os.environ | {
        "PYTHONPATH": str(working_directory / "lib"),
        "DEDICOM_DATA": str(working_directory / "none"),
    }

    for command, arguments, expected_file in [
        ("fit", [news_file, "-k", "4"], "report.html"),
        ("tree", [news_file], "report.html"),
        ("reproduce", ["SOTU", "--quick"], "SOTU/figure_S1.png"),
    ]:
        subprocess.run(
            [sys.executable, "-c", ENTRY_POINT_PROGRAM, command, *arguments, "--out", command],
            cwd=working_directory,
            env=environment,
            check=True,
        )
        assert (working_directory / command / expected_file).exists()
