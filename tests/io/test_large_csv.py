"""Arrow's path through a large delimited file, against Python's parser on the same file."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from dedicom.io import delimited
from dedicom.io.files import make_local_source

CELLS = [
    "bee",
    "",
    " ",
    "a,b;c\td",
    'say "hi"',
    "two\nlines",
    "x\r\ny",
    "\xa0é\u3000",
    "\ufeffmark",
    "NA",
    "007",
    "a\\",
]
DEFECTS = [
    "",
    "\n",
    "short\n",
    "a,b,c,,\n",
    "a,b,c,d\n",
    '5" disk,b,c\n',
    'a, "b,c",d\n',
    '"a"b,c,d\n',
    '"open,b,c\n',
]


def read_table_or_error(path, encoding):
    try:
        chunks = delimited.read_delimited(make_local_source(path), ["text", "id"], encoding)
        return pd.concat(chunks).astype("str").reset_index().to_numpy().tolist()
    except ValueError as error:
        return str(error)


@pytest.mark.parametrize("defect", DEFECTS)
@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-16"), ("\t", "utf-8-sig")])
def test_arrow_and_python_return_the_same_rows_or_error(tmp_path, monkeypatch, defect, delimiter, encoding):
    rng, content = np.random.default_rng(len(defect)), io.StringIO()
    writer = csv.writer(content, delimiter=delimiter)
    writer.writerows([["A title"], ["id", "text", "note"], *rng.choice(CELLS, (300, 3))])
    content.write(defect.replace(",", delimiter))
    writer.writerows(rng.choice(CELLS, (100, 3)))
    path = tmp_path / "table.csv"
    path.write_bytes(content.getvalue().rstrip("\r\n").encode(encoding))
    expected = read_table_or_error(path, encoding)

    blocks, parse_block = [], delimited._parse_regular_block
    monkeypatch.setattr(delimited, "_MIN_LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(delimited, "_BLOCK_LENGTH", 200)
    monkeypatch.setattr(
        delimited,
        "_parse_regular_block",
        lambda data, *options: blocks.append(data) or parse_block(data, *options),
    )
    assert read_table_or_error(path, encoding) == expected
    assert len(blocks) > 10 or delimiter == "\t"  # A stray quote makes a TSV file unquoted.
