"""The commands preserve coding sheets and their models, mask sheet text, and report a damaged manifest."""

import shutil

import pandas as pd
import pytest
from click.testing import CliRunner

from dedicom import TopicModel, read_corpus
from dedicom.cli import main
from dedicom.utils.atomic_write import MANIFEST_FILE_NAME
from dedicom.utils.hashing import hash_texts


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.fixture(scope="module")
def fit_outputs(news, tmp_path_factory):
    directory = tmp_path_factory.mktemp("fit")
    news.to_csv(directory / "news.csv", index=False)
    arguments = ["fit", directory / "news.csv", "-k", 4, "--sheet", 100, "--out", directory / "out"]
    assert CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False).exit_code == 0
    return directory / "out"


@pytest.fixture
def output_directory(fit_outputs, tmp_path):
    """A copy of the outputs of `dedicom fit --sheet`, which a test may modify."""
    return shutil.copytree(fit_outputs, tmp_path / "out")


def fill_sheet(path, news):
    """Code the first two topics, and return the sheet."""
    sheet = pd.read_csv(path)
    for header in sheet.columns[1:3]:
        sheet[header] = news.text.str.contains(header[:3]).to_numpy()[sheet.document] * 1
    sheet.to_csv(path, index=False)
    return sheet


@pytest.mark.parametrize("removed_columns", [[], ["row_key", "model_key"]])
def test_codes_match_renamed_topics(dedicom, news, news_file, output_directory, tmp_path, removed_columns):
    sheet_path = output_directory / "sheet.csv"
    fill_sheet(sheet_path, news).drop(columns=removed_columns).to_csv(sheet_path, index=False)
    coded_bytes = sheet_path.read_bytes()
    (tmp_path / "names.csv").write_text("topic,label\n1,Mine\n")
    options = [news_file, "--names", tmp_path / "names.csv", "--codes", sheet_path, "--out"]
    for command, directory in [
        (["score", output_directory / "model.dedicom"], tmp_path / "scored"),
        (["fit", "-k", 4], output_directory),
    ]:
        assert dedicom(*command, *options, directory).exit_code == 0
        validation = pd.read_csv(directory / "validation.csv")
        assert validation.topic.tolist() == [1, 2] and validation.label[0] == "Mine"
        assert (validation.f1 > 0.9).all()
    assert sheet_path.read_bytes() == coded_bytes


@pytest.mark.parametrize("state", ["blank", "coded", "workbook", "unkeyed"])
def test_fit_refuses_to_replace_model_of_existing_sheet(dedicom, news, news_file, output_directory, state):
    sheet_path = output_directory / "sheet.csv"
    if state == "coded":
        fill_sheet(sheet_path, news)
    elif state == "workbook":
        fill_sheet(sheet_path, news).to_excel(output_directory / "coded.xlsx")
        sheet_path.unlink()
    elif state == "unkeyed":
        fill_sheet(sheet_path, news).drop(columns=["row_key", "model_key"]).to_csv(sheet_path)
    expected = read_files(output_directory)
    for options in (["-k", 3], ["-k", 4, "--stop-words", "beeau"]):
        result = dedicom("fit", news_file, *options, "--out", output_directory)
        assert result.exit_code == 1 and "would replace" in result.output
        assert read_files(output_directory) == expected


def test_fit_ignores_sheet_of_another_model(dedicom, news_file, output_directory, tmp_path):
    assert dedicom("fit", news_file, "-k", 3, "--out", tmp_path / "other").exit_code == 0
    shutil.copy(output_directory / "sheet.csv", tmp_path / "other" / "copy.csv")
    assert dedicom("fit", news_file, "-k", 2, "--out", tmp_path / "other").exit_code == 0


def test_score_refuses_to_replace_model_of_existing_sheet(dedicom, news, news_file, model, tmp_path):
    model.save(tmp_path / "first.dedicom")
    model.drop(1).save(tmp_path / "second.dedicom")
    options = [news_file, "--out", tmp_path / "scored"]
    assert dedicom("score", tmp_path / "first.dedicom", *options, "--sheet", 50).exit_code == 0
    assert "would replace" in dedicom("score", tmp_path / "second.dedicom", *options).output


def test_masked_sheet_matches_original_documents(dedicom, news, tmp_path):
    contacts = [f" write to user{row}@example.org or call 555 010 {row:04}" for row in range(len(news))]
    news.assign(text=news.text + contacts).to_csv(corpus_path := tmp_path / "contacts.csv", index=False)
    assert dedicom("fit", corpus_path, "-k", 4, "--sheet", 100, "--out", tmp_path / "out").exit_code == 0
    sheet = fill_sheet(sheet_path := tmp_path / "out" / "sheet.csv", news)
    assert sheet.text.tolist() == (news.text[sheet.document] + " write to [e-mail] or call [number]").tolist()

    texts = read_corpus(corpus_path).text
    for key, fingerprint in zip(sheet.row_key, hash_texts(texts[sheet.document])):
        assert not any(field in f"{fingerprint:016x}" for field in key.split("-")[1:])
    model = TopicModel.load(tmp_path / "out" / "model.dedicom")
    expected = model.measure(texts).validate(sheet_path)
    assert expected.coded.tolist() == [100, 100] and (expected.f1 > 0.7).all()
    actual = model.measure(texts[::-1].tolist()).validate(sheet_path)
    assert actual.f1.tolist() == pytest.approx(expected.f1.tolist())


@pytest.mark.parametrize(
    "content", [b"", b'{"topics.csv": "ab', b"\0\0\0\0\xff", b"[]", b'{"topics.csv": 1}']
)
def test_damaged_manifest_is_reported_and_files_are_unchanged(dedicom, news_file, tmp_path, content):
    (directory := tmp_path / "out").mkdir()
    (directory / MANIFEST_FILE_NAME).write_bytes(content)
    (directory / "topics.csv").write_text("topic\n1\n")
    expected = read_files(directory)
    result = dedicom("fit", news_file, "--out", directory)
    assert result.exit_code == 1 and f"{MANIFEST_FILE_NAME} is empty or damaged" in result.output
    assert read_files(directory) == expected


def test_damaged_manifest_in_otherwise_empty_directory_is_replaced(dedicom, news_file, tmp_path):
    (directory := tmp_path / "out").mkdir()
    (directory / MANIFEST_FILE_NAME).touch()
    assert dedicom("fit", news_file, "-k", 4, "--out", directory).exit_code == 0
    assert "topics.csv" in (directory / MANIFEST_FILE_NAME).read_text()
