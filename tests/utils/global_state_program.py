"""Import every module, read and fit the CSV file in argv[1], build a report, and check the global state."""

import csv
import importlib
import os
import pkgutil
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numba
import sklearn  # noqa: F401  # Sets two KMP_ environment variables on import.
import torch

library_filters = []


def is_library_frame(frame):
    return frame.f_globals["__name__"].split(".")[0] == "dedicom"


def record_library_filters(add_filter):
    """Wrap `add_filter` to record the library's warning filters. Its dependencies add others."""

    def wrapper(*arguments, **options):
        add_filter(*arguments, **options)
        if is_library_frame(sys._getframe(1)):
            library_filters.append(warnings.filters[-1 if options.get("append") else 0])

    return wrapper


def get_global_state():
    with ThreadPoolExecutor(1) as executor:
        new_thread_count = executor.submit(torch.get_num_threads).result()
    return {
        "thread counts": (torch.get_num_threads(), new_thread_count),
        "csv.field_size_limit": csv.field_size_limit(),
        "warning filters": [entry for entry in warnings.filters if entry in library_filters],
        "Numba functions": [numba.jit, numba.njit, numba.vectorize, numba.prange],
        "os.environ": dict(os.environ),
        "rcParams": dict(matplotlib.rcParams),
    }


def assert_state_equals(expected):
    for name, value in get_global_state().items():
        assert value == expected[name], f"{name} changed from {expected[name]} to {value}"


def main():
    warnings.filterwarnings = record_library_filters(warnings.filterwarnings)
    warnings.simplefilter = record_library_filters(warnings.simplefilter)
    torch.set_num_threads(3)  # Differs from the limit of one thread and from the usual defaults.
    expected = get_global_state()

    dedicom = importlib.import_module("dedicom")
    for module in pkgutil.walk_packages(dedicom.__path__, "dedicom."):
        if module.name != "dedicom.__main__":
            importlib.import_module(module.name)
    assert_state_equals(expected)

    corpus = dedicom.read_corpus(sys.argv[1])
    model = dedicom.TopicModel(4).fit(corpus.text)
    assert "<html" in dedicom.report(model, texts=corpus.text).html
    assert_state_equals(expected)


if __name__ == "__main__":
    main()
