"""Importing and calling the library changes no global state, and loads no unused dependency."""

import subprocess
import sys
from pathlib import Path

import psutil


def test_import_read_fit_and_report_preserve_global_state(news_file):
    # Run a new process, since this one has already imported the library.
    program_path = Path(__file__).with_name("global_state_program.py")
    # The environment at start-up, since a variable set by an earlier test would hide the same change.
    environment = psutil.Process().environ() | {"DEDICOM_OFFLINE": "1", "MPLBACKEND": "Agg"}
    result = subprocess.run(
        [sys.executable, program_path, news_file], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


def test_read_corpus_imports_no_solver():
    program = "import sys; from dedicom import read_corpus; print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert not {"scipy.optimize", "torch"} & set(result.stdout.split())
