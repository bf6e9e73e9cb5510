"""Formulas are counted before their matrix is built, and keep valid labels that look like missing values."""

import subprocess
import sys

import formulaic
import numpy as np
import pandas as pd
import pytest

from dedicom.stats.formula_limits import check_formula_size
from dedicom.stats.measurement import build_measurement
from dedicom.stats.records import DocumentRecords

OVERSIZED_FORMULAS = [
    "a * b",
    "a:b",
    "bs(x, df=100000)",
    "bs(x, 10**9)",
    "bs(x, knots=np.linspace(0.1, 0.9, 50000))",
    "bs(x, degree=1500)",
    "bs(x, df=1500):bs(y, df=1500)",
    "bs(x, df=1500) + bs(y, df=1500)",
    "bs(bs(x, df=100), df=100)",
    "center(bs(x, df=100000))",
    "poly(x, 100000)",
    "poly(x, degree=100000, raw=True)",
    *(f"{name}(x, df=100000)" for name in ("cr", "cs", "cc")),
    "C(x)",
    "C(x, contr.poly)",
    "C(a, levels=range(10**9))",
    "I(x.astype(str))",
    "hashed(a, levels=10**9)",
    "a * poly(x, 5)",
    " * ".join(f"c{i}" for i in range(30)),
    " * ".join(f"c{i}" for i in range(12)),
    ":".join(f"C(c{i})" for i in range(30)),
    "(x + y + a)**1000000",
]
SCRIPT = """
import resource, sys
import formulaic, numpy as np, pandas as pd, psutil
from dedicom.stats.regression import fit_regression
from dedicom.stats.records import DocumentRecords

rng, n = np.random.default_rng(0), 20_000
table = pd.DataFrame({name: rng.integers(500, size=n).astype(str) for name in "ab"}).radd("level ")
table = table.assign(x=rng.random(n), y=rng.random(n), **{f"c{i}": rng.integers(2, size=n) for i in range(30)})
records = DocumentRecords.from_shares(rng.random((n, 1)), ["all"] * n)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**29,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for formula in sys.argv[1:]:
    try:
        fit_regression(records, formula, table)
    except (ValueError, MemoryError) as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_AS is enforced on Linux only")
def test_oversized_formulas_are_refused_under_memory_and_cpu_limits():
    command = [sys.executable, "-c", SCRIPT, *OVERSIZED_FORMULAS, "bs(x, df=1900)"]
    *messages, memory_message = subprocess.check_output(command, text=True, timeout=300).splitlines()
    for formula, message in zip(OVERSIZED_FORMULAS, messages, strict=True):
        assert "limit is 2,000" in message or "degree must be at most 100" in message, formula
    assert "The formula's matrix needs about" in memory_message


@pytest.mark.parametrize(
    "formula",
    [
        "1",
        "a * b",
        "0 + a:b",
        "a / x + b:x",
        "(a + b + x)**3",
        "a:b + b:C(x > 0.5)",
        "a * bs(x, df=5) + poly(`x 2`, 3) + Q('x 2')",
        "bs(x, knots=[0.3, 0.6], degree=2, include_intercept=True) + cr(x, df=4):b + cc(x, df=3)",
        "2:x + C(a, contr.sum) * center(x) + np.vander(x, 3)",
    ],
)
def test_term_count_equals_matrix_width(formula):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.choice([*"pqr"], 99), "b": rng.choice([*"stuv"], 99), "x": rng.random(99)})
    table["x 2"] = rng.random(99)
    parsed = formulaic.Formula(formula)
    assert check_formula_size(parsed, table) == parsed.get_model_matrix(table).shape[1]


def test_term_limit_is_inclusive():
    table = pd.DataFrame({"a": np.arange(4000) % 40, "b": np.arange(4000) // 80, "x": np.arange(4000.0)})
    assert check_formula_size(formulaic.Formula("C(a) * C(b)"), table) == 2000
    with pytest.raises(ValueError, match="2,001 terms"):
        check_formula_size(formulaic.Formula("C(a) * C(b) + x"), table)


@pytest.mark.filterwarnings("error")
def test_effects_keep_na_among_country_codes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"country": rng.choice(["DE", "NA", "US"], 300), "share": rng.random(300)})
    measurement = build_measurement(
        ["Tax"], DocumentRecords.from_shares(table[["share"]].to_numpy(), ["all"] * 300)
    )
    estimates = measurement.effects("country", table).query("topic == 1").set_index("term").estimate
    means = table.groupby("country").share.mean()
    assert np.isclose(estimates["country[T.NA]"], means["NA"] - means["DE"])
