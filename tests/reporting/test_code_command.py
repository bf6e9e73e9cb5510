import pandas as pd
import pytest
from helpers import make_coded_comments

from dedicom import Codebook, report

COMMENTS, MARKS = make_coded_comments(500)


@pytest.fixture
def run_code(dedicom, tmp_path):
    COMMENTS.assign(text=COMMENTS.text + " ann@example.org").to_csv(tmp_path / "comments.csv")
    pd.DataFrame({"name": list(MARKS)}).to_csv(tmp_path / "codebook.csv", index=False)
    options = ["--by", "ward", "--language", "english", "--encoder", "none", "--out", tmp_path / "out"]
    return lambda *arguments: dedicom(
        "code", tmp_path / "comments.csv", "--codebook", tmp_path / "codebook.csv", *options, *arguments
    )


def fill_sheet(path):
    sheet = pd.read_csv(path)
    sheet[list(MARKS)] = MARKS.to_numpy()[sheet.document]
    sheet.to_csv(path, index=False)
    return path.read_bytes()


def test_code_command_runs_a_study_and_keeps_the_coders_files(run_code, tmp_path):
    output_directory = tmp_path / "out"
    first, second = output_directory / "sheet.csv", output_directory / "sheet2.csv"
    assert run_code("--sheet", 100).exit_code == 0 and not (output_directory / "trends.csv").exists()
    first_content = fill_sheet(first)
    assert "changed since" in run_code("--sheet", 100).output

    assert run_code("--codes", first, "--sheet", 60).exit_code == 0
    second_content = fill_sheet(second)
    assert run_code("--codes", first, "--sheet", 60).exit_code == 1
    assert run_code("--codes", first, "--codes", second).exit_code == 0
    assert (first.read_bytes(), second.read_bytes()) == (first_content, second_content)

    overall = pd.read_csv(output_directory / "overall.csv", index_col="label")
    assert (overall.coded == 160).all() and ((overall.share - MARKS.mean()).abs() < 0.05).all()
    documents = pd.read_csv(output_directory / "documents.csv", keep_default_na=False)
    assert (
        documents.categories[documents.coded].tolist() == COMMENTS.label[documents.coded.to_numpy()].tolist()
    )
    assert all(b"ann@example" not in path.read_bytes() for path in output_directory.iterdir())
    assert "Waiting differs clearly" in (output_directory / "report.html").read_text(encoding="utf-8")

    assert run_code("--codes", first, "--codes", second, "--no-text").exit_code == 0
    outputs = set(output_directory.iterdir()) - {first, second}
    assert all(b"and the clinic" not in path.read_bytes() for path in outputs)


def test_codebook_report_escapes_names_definitions_and_quotes():
    injection = "<img src=x onerror=alert(1) b"
    codes = MARKS.sample(100, random_state=0).rename(columns={"Parking": injection})
    texts = COMMENTS.text + " " + injection
    codebook = Codebook(dict.fromkeys(codes, injection), language="english", encoder=None)
    page = report(codebook.fit(texts, codes, slices=COMMENTS.ward + injection), texts=texts).html
    assert injection not in page and "<blockquote>" in page
    assert "<blockquote>" not in report(codebook).html
