import json
import re
from itertools import pairwise, product

import nbformat
import pandas as pd
import papermill
import pytest

from dedicom.paper import runner

# The numbers of each experiment's tables, and of its figures.
OUTPUT_NUMBERS = {
    "SBJ": ("4 5 6 7 8 9 10 A1 A14 A15", "1 2 3 4 5 6 7 A3 A4 A11"),
    "DSW": ("4 A2 A3 A6 A7 A12 A13", "A1 A5 A6 A10"),
    "STR": ("4 A4 A5 A8 A9 A10 A11", "A2 A7 A8 A9"),
    "Amazon": ("1 4 11 A16 A17 A18 A19", "8 A12 A13"),
    "NYT": ("2 3 4 12 A20 A21 A22", "9 A14 A15"),
    "Sensitivity": ("V1 V2 V3 V4 V5", "V1"),
    "SOTU": ("S1 S2 S3 S4 S5 S6", "S1 S2 S3 S4 S5"),
    "Tweets": ("1 2 3", "1 2 3 4 5"),
}
FIRST_PAPER_EXPERIMENTS = ["SBJ", "DSW", "STR", "Amazon", "NYT"]


def read_experiment_json(name):
    return runner.get_experiment_path(name).read_text(encoding="utf-8")


@pytest.fixture
def install_stub_experiments(tmp_path, monkeypatch):
    """Return a function that replaces the experiments by notebooks of one cell, given as name=source."""

    def install(**sources):
        for name, source in sources.items():
            defaults = "k = 1\nquick = False\nrecompute = False\nout = None"
            cells = [
                nbformat.v4.new_code_cell(defaults, metadata={"tags": ["parameters"]}),
                nbformat.v4.new_code_cell(source),
            ]
            metadata = nbformat.read(runner.get_experiment_path(name), 4).metadata
            notebook = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
            nbformat.write(notebook, tmp_path / f"{name}.ipynb")
        settings = f"[reproduce]\nexperiments = {' '.join(sources)}\n[quick]\nquick = True"
        (tmp_path / "settings.ini").write_text(settings)
        monkeypatch.setattr(runner, "get_resource_path", lambda name: tmp_path / name.split("/")[-1])

    return install


@pytest.mark.parametrize(("kind", "main_count", "appendix_count"), [("Table", 12, 22), ("Figure", 9, 15)])
def test_experiments_cover_every_output_of_the_first_paper(kind, main_count, appendix_count):
    text = "".join(map(read_experiment_json, FIRST_PAPER_EXPERIMENTS))
    expected = {*map(str, range(1, main_count + 1)), *(f"A{i}" for i in range(1, appendix_count + 1))}
    assert set(re.findall(rf"### {kind} (\w+)", text)) == expected


@pytest.mark.parametrize("name", OUTPUT_NUMBERS)
def test_every_figure_is_followed_by_prose(name):
    cells = nbformat.read(runner.get_experiment_path(name), 4).cells
    next_cells = [next_cell for cell, next_cell in pairwise(cells) if "results.add_figure(" in cell.source]
    assert next_cells
    assert all(cell.cell_type == "markdown" and cell.source[0] not in "#@" for cell in next_cells)


@pytest.mark.parametrize("name", OUTPUT_NUMBERS)
def test_committed_notebook_contains_every_output(name):
    assert "out" in papermill.inspect_notebook(runner.get_experiment_path(name))
    text = read_experiment_json(name)
    for kind, numbers in zip(["Table", "Figure"], OUTPUT_NUMBERS[name]):
        assert set(re.findall(rf"\*\*{kind} (\w+)\.\*\*", text)) == set(numbers.split())


@pytest.mark.parametrize("name", OUTPUT_NUMBERS)
def test_quick_run_writes_every_output(dedicom, name, tmp_path):
    result = dedicom("reproduce", name, "--quick", "--out", tmp_path)
    if "not run" in result.output:
        pytest.skip(result.output)
    assert result.exit_code == 0, result.output
    table_numbers, figure_numbers = (numbers.split() for numbers in OUTPUT_NUMBERS[name])
    expected = {f"table_{number}.{suffix}" for number, suffix in product(table_numbers, ["csv", "tex"])}
    expected |= {f"figure_{number}.{suffix}" for number, suffix in product(figure_numbers, ["png", "pdf"])}
    assert {path.name for path in (tmp_path / name).glob("[tf]*")} == expected
    record = json.loads((tmp_path / name / "run.json").read_text())
    assert record["versions"]["torch"]
    assert record["parameters"]["seed"] in (0, 42)
    if name in FIRST_PAPER_EXPERIMENTS:
        scores = pd.read_csv(tmp_path / "scorecard.csv")
        assert set(scores.kind) - {"our test"} == {"overlap", "claim", "quality"}
        assert scores.corpus.str.endswith("(quick run)").all()
        assert scores.corpus.str.startswith("stand-in").all() == bool(record["stand_in"])


def test_quick_run_does_not_overwrite_a_full_run(dedicom, tmp_path, install_stub_experiments):
    install_stub_experiments(SOTU="import json\njson.dump({'quick': quick}, open(out + '/run.json', 'w'))")
    output_directory = tmp_path / "a{b}"
    for options in ([], ["--quick"]):
        assert dedicom("reproduce", *options, "--out", output_directory).exit_code == 0
    record_paths = [output_directory / name / "run.json" for name in ("SOTU", "SOTU-quick")]
    assert [json.loads(path.read_text())["quick"] for path in record_paths] == [False, True]


def test_unknown_parameter_or_experiment_is_an_error(dedicom, tmp_path):
    assert "no parameter epoch." in dedicom("reproduce", "SOTU", "-p", "epoch", 3, "--out", tmp_path).output
    assert "no experiment" in dedicom("reproduce", "SJB", "--out", tmp_path).output
    with pytest.raises(papermill.PapermillExecutionError, match="no parameter kk"):
        papermill.execute_notebook(
            runner.get_experiment_path("SOTU"),
            None,
            {"kk": 3},
            kernel_manager_class=runner.CurrentPythonKernelManager,
        )


def test_missing_corpus_fails_only_if_requested_and_failure_preserves_results(
    dedicom, tmp_path, install_stub_experiments
):
    install_stub_experiments(
        SBJ="from dedicom.utils.resources import ResourceUnavailableError\n"
        "raise ResourceUnavailableError('Download it.')",
        SOTU="open(out + '/table.csv', 'w').write(str(k))\n1 / k",
    )
    output_directory = tmp_path / "out"
    result = dedicom("reproduce", "--out", output_directory)
    assert result.exit_code == 0
    assert "SBJ: not run. Download it." in result.output
    assert "SOTU: done" in result.output
    assert dedicom("reproduce", "SBJ", "--out", output_directory).exit_code == 1
    result = dedicom("reproduce", "-p", "k", 0, "--out", output_directory)
    assert result.exit_code == 1
    assert "ZeroDivisionError" in result.output
    assert (output_directory / "SOTU" / "table.csv").read_text() == "1"


def test_second_run_reuses_fits_until_recompute(dedicom, tmp_path, install_stub_experiments):
    install_stub_experiments(
        SOTU="from uuid import uuid4\n"
        "from dedicom.paper.cache import FitCache, get_cache_directory\n"
        "open(out + '/id.txt', 'w').write(FitCache(get_cache_directory(), recompute).call(uuid4).hex)"
    )
    identifiers = []
    for options in ([], [], ["--recompute"]):
        assert dedicom("reproduce", *options, "--out", tmp_path / "out").exit_code == 0
        identifiers.append((tmp_path / "out" / "SOTU" / "id.txt").read_text())
    assert identifiers[0] == identifiers[1] != identifiers[2]
