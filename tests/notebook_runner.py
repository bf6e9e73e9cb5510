"""Run a notebook's cells in a forked process, which starts much faster than a kernel."""

import gc
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import nbformat
import numba
from execnb.shell import CaptureShell

# The fork server imports these once, for all notebooks. They must start no thread.
PRELOADED_MODULES = ["dedicom.cli", "dedicom.paper.runner", "seaborn", "sklearn.decomposition", __name__]

# Numba initializes its compiler at the first call, in about half a second. Forked processes inherit it.
numba.njit(lambda: None)()


class CellFailure(NamedTuple):
    exception_name: str
    message: str


def execute_cells(path):
    """Execute the code cells of the notebook at `path` in this process. Return the first failure, or None."""
    gc.freeze()  # A full collection would otherwise traverse, and so copy, every preloaded object.
    os.chdir(path.parent)
    shell = CaptureShell()
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code" and not (result := shell.run_cell(cell.source)).success:
            error = result.error_before_exec or result.error_in_exec
            return CellFailure(type(error).__name__, f"{error}\n{cell.source}")
    return None


def run_notebook(path):
    """Return the result of `execute_cells(path)` in a new process."""
    context = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
    context.set_forkserver_preload(PRELOADED_MODULES)
    with ProcessPoolExecutor(1, context) as executor:
        return executor.submit(execute_cells, path).result()
