import errno
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dedicom import TopicModel, TopicTree

BY_MONTH = ["--by", "date", "--freq", "month"]


def test_fit_outputs_match_python_api(dedicom, news_file, model, tmp_path):
    output_directory = tmp_path / "my résultats"
    assert dedicom("fit", news_file, *BY_MONTH, "-k", 4, "--out", output_directory).exit_code == 0
    assert np.array_equal(TopicModel.load(output_directory / "model.dedicom").components_, model.components_)
    for table_name in ("trends", "other", "relations", "changes", "shifts"):
        column_dtypes = {"terms": "str", "carried_by": "str", "opposed_by": "str", "corroborated": "boolean"}
        actual = pd.read_csv(output_directory / f"{table_name}.csv", dtype=column_dtypes)
        actual = actual.fillna({"terms": "", "carried_by": "", "opposed_by": ""})
        expected = getattr(model, table_name)()
        pd.testing.assert_frame_equal(actual, expected, check_dtype=False)


def test_document_table_keeps_every_row_and_escapes_formulas(dedicom, news, tmp_path):
    irregular_rows = pd.DataFrame(
        {
            "date": ["2020-01-15", "never", "2020-01-15"],
            "text": ["", "beeau beeav beeaw", "=cmd|beeau beebu beecu"],
        }
    )
    pd.concat([irregular_rows, news]).to_csv(corpus_path := tmp_path / "corpus.csv", index=False)
    options = [*BY_MONTH, "-k", "auto", "--stop-words", "goalau,filmau"]
    result = dedicom("fit", corpus_path, *options, "--out", tmp_path)
    assert "no text: corpus.csv row 1" in result.output and "no slice: corpus.csv row 2" in result.output
    documents = pd.read_csv(tmp_path / "documents.csv")
    assert documents.row.tolist() == list(range(1, 604)) and documents.text[2] == "'=cmd|beeau beebu beecu"
    assert documents.topic.isna().tolist()[:3] == [True, False, False]
    assert "filmau" not in TopicModel.load(tmp_path / "model.dedicom").vocabulary_


def test_fit_uses_cluster_column_and_copies_only_kept_columns(dedicom, news, tmp_path):
    table = news.assign(Author=[f"a{row % 25}" for row in range(600)], topic="mine")
    table.to_csv(tmp_path / "news.csv", index=False)
    options = ["--cluster", "author", "--keep", "subject", "--keep", "topic", "-k", 4]
    assert dedicom("fit", tmp_path / "news.csv", *BY_MONTH, *options, "--out", tmp_path).exit_code == 0
    expected = TopicModel(4).fit(table.text, slices=table.date, clusters=table.Author).trends()
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "trends.csv"), expected, check_dtype=False)
    documents = pd.read_csv(tmp_path / "documents.csv")
    assert documents.subject.equals(news.subject) and set(documents.topic_kept) == {"mine"}
    assert "author" not in documents


def test_tree_document_paths_match_saved_tree(dedicom, news_file, news, tmp_path):
    assert dedicom("tree", news_file, "-k", "2-6", "--fix", 1, 2, "--out", tmp_path).exit_code == 0
    tree = TopicTree.load(tmp_path / "tree.dedicom")
    assert tree.nodes().path.tolist() == ["1", "1.1", "1.2", "2", "3", "4"]
    actual = pd.read_csv(tmp_path / "documents.csv", dtype=str).path
    assert actual.tolist() == tree.predict(news.text).tolist()


def test_rerun_replaces_generated_files_but_not_modified_ones(dedicom, news_file, tmp_path):
    arguments = ["fit", news_file, "-k", 4, "--out", tmp_path]
    assert dedicom(*arguments).exit_code == dedicom(*arguments).exit_code == 0
    (tmp_path / "topics.csv").write_text("my notes")
    result = dedicom(*arguments)
    assert result.exit_code == 1 and "topics.csv" in result.output
    assert (tmp_path / "topics.csv").read_text() == "my notes"


def test_full_disk_leaves_previous_outputs_unchanged(dedicom, news_file, tmp_path, monkeypatch):
    dedicom("fit", news_file, "-k", 4, "--out", tmp_path)
    expected = {path: path.read_bytes() for path in tmp_path.iterdir()}

    def raise_disk_full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", raise_disk_full)
    assert "No space left" in dedicom("fit", news_file, "-k", 3, "--out", tmp_path).output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == expected


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--text", "body"], "date, text, subject"),
        (["-k", "lots"], "whole number"),
        (["--freq", "month"], "--by"),
        (["--by", "text"], "every row"),
        (["--cluster", "autor"], "no column 'autor'"),
        (["--encoder", "no/such-model"], "encoder"),
        (["missing.csv"], "does not exist"),
    ],
)
def test_invalid_input_prints_one_line_error(dedicom, news_file, tmp_path, options, expected_message):
    result = dedicom("fit", news_file, *options, "--out", tmp_path / "out")
    assert result.exit_code == 1 and expected_message in result.output and result.output.count("\n") == 1


def test_importing_cli_loads_no_numerical_library():
    program = "import sys, dedicom.cli; assert not {'numpy', 'torch', 'pandas'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_document_table_masks_contact_details(dedicom, news, tmp_path):
    contacts = ["jo@example.org", "555\u00a0010\u00a04477", "06.12345678", "x " * 96 + "jo@example.org"]
    news.assign(text=np.resize(contacts, 600) + " " + news.text).to_csv(tmp_path / "corpus.csv")
    assert dedicom("fit", tmp_path / "corpus.csv", "-k", 4, "--out", tmp_path / "out").exit_code == 0
    previews = pd.read_csv(tmp_path / "out" / "documents.csv").text
    assert not previews.str.contains(r"@|\d").any() and previews[0] == "[e-mail] " + news.text[0]
