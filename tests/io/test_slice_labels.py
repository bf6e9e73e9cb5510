"""Terms and seasons as slices, and columns with several labels in a row."""

import numpy as np
import pandas as pd
import pytest

from dedicom import open_corpus, read_corpus
from dedicom.io.slices import concatenate_slices, convert_to_slices

TERM_SEQUENCES = [
    "Fall 2021|Winter 2022|Spring 2022|Summer I 2022|Summer II 2022|Fall 2022",
    "2021 Fall|2022 Spring|2022 Summer Session 1|2022 Fall|2023_spring",
    "Fall '99|Spring ’00|Fall 00",
    "FA21|SP22|SU22|FA22",
    "F21|W22|S22|F22",
    "2021FA|2022SP|2022FA",
    "Autumn term 2021/22|Spring term 2021/22|Summer term 2021/22|Autumn term 2022/23",
    "Fall 2021|Winter 2021-2022|Spring 2022",
    "Michaelmas 2021|Hilary 2022|Trinity 2022|Michaelmas 2022",
    "SoSe 2021|WiSe 2021/22|SS 22|Wintersemester 2022",
    "Automne 2021|Hiver 2022|Été 2022",
    "Semester 1, 2021|Semester 2, 2021|Semester 1, 2022",
    "1st Semester 2021-22|2nd Semester 2021-22|1st Semester 2022-23",
    "Term 3 2021|Term 1 2022|Term 2 2022",
    "S2 2021|S1 2022|S2 2022",
    "H2 2021|H1 2022",
    "Q4 FY21|Q1 FY22",
    "Spring|Summer|Autumn|Winter",
    "Fall|Winter|Spring",
]


@pytest.mark.parametrize("sequence", TERM_SEQUENCES)
def test_terms_are_in_order_of_time(sequence, tmp_path):
    expected = sequence.split("|")
    labels = np.random.default_rng(0).permutation(expected * 2).tolist()
    pd.DataFrame({"text": "a", "term": labels}).to_csv(tmp_path / "a.csv")
    for slices in (convert_to_slices(labels), read_corpus(tmp_path / "a.csv", by="term").slice.array):
        assert list(slices.categories) == expected and slices.ordered and slices.tolist() == labels


@pytest.mark.parametrize(
    "labels",
    [
        "Fall|Spring",
        "F21|M22",
        "Spring Street 12|Summer Street 14",
        "A10|B12",
        "S21|S22",
        "Q10a|Q10b",
        "Fall 2021|Pilot",
    ],
)
def test_other_labels_are_unordered(labels):
    assert not convert_to_slices(labels.split("|")).ordered


def test_terms_of_two_batches_are_merged_in_order():
    first, second = ["Fall 2021", "Fall 2022"], ["Spring 2022", "Spring 2023"]
    slices = concatenate_slices(convert_to_slices(first), convert_to_slices(second))
    assert list(slices.categories) == ["Fall 2021", "Spring 2022", "Fall 2022", "Spring 2023"]


def write_tags(tags, path):
    table = pd.DataFrame({"text": [["One.", "Two."]] * len(tags), "tags": tags})
    if path.suffix == ".json":
        table.to_json(path, orient="records")
    else:
        getattr(table, f"to_{path.suffix[1:]}")(path)
    return path


@pytest.mark.parametrize("suffix", ["json", "parquet", "csv"])
@pytest.mark.parametrize("read", [read_corpus, open_corpus])
def test_list_of_several_labels_is_refused(read, suffix, tmp_path):
    path = write_tags([["hr"], ["hr", "it"]], tmp_path / f"a.{suffix}")
    with pytest.raises(ValueError, match=r"lists of several values, such as \['hr', 'it'\]"):
        read(path, by="tags", keep="tags")


def test_list_of_several_labels_in_memory_is_refused():
    with pytest.raises(ValueError, match="lists of several values"):
        convert_to_slices([["hr"], ["it", "hr"]])


def test_list_is_accepted_with_one_label_or_as_a_kept_column(tmp_path):
    corpus = read_corpus(write_tags([["hr"], ["North\nEast"]], tmp_path / "a.json"), by="tags")
    assert corpus.to_numpy().tolist() == [["One.\nTwo.", "hr"], ["One.\nTwo.", "North\nEast"]]
    assert read_corpus(write_tags([["hr", "it"]], tmp_path / "a.json"), keep="tags").tags[0] == "hr\nit"
