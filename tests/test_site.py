"""The documentation site's search and citation entry."""

import json
import runpy
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SEARCH_SCRIPT = """
const index = new Fuse();
for (const entry of JSON.parse(require("node:fs").readFileSync(process.argv[1]))) index.add(entry);
console.log(JSON.stringify(index.search(process.argv[2], { limit: 50 }).map(({ item }) => item.href)));
"""
# File name to its sidebar section and its (heading level, heading, body) sections.
PAGES = {
    "index": ("Start", [(2, "Citation", "To cite this software, use version 1.")]),
    "reference": (
        "Reference",
        [(2, "window", "The distance in words."), (1, "Limits", "Its size is &lt;b&gt;.")],
    ),
    "experiment": (
        "Papers",
        [(2, "Results", "Table 5 has 5 rows. See table 5."), (3, "Table 5", "Top words.")],
    ),
    "arrays": ("Internals", [(2, "Limits", "The limits of an array.<script>hiddenToken</script>")]),
}


def build_page(title, breadcrumb, sections):
    """Return a page with the markup that Quarto writes."""
    navigation = f'<nav><ol><li class="breadcrumb-item"><a>{breadcrumb}</a></li><li class="breadcrumb-item">{title}</li></ol></nav>'
    content = "".join(
        f'<section id="{heading}" class="level{level}">\n<h{level}>{heading}</h{level}><p>{body}</p></section>'
        for level, heading, body in sections
    )
    return f'<main><header>{navigation}<h1 class="title">{title}</h1></header>{content}</main>'


@pytest.fixture(scope="module")
def index_path(tmp_path_factory):
    site_directory = tmp_path_factory.mktemp("site")
    for name, (breadcrumb, sections) in PAGES.items():
        (site_directory / f"{name}.html").write_text(build_page(name, breadcrumb, sections))
    runpy.run_path(ROOT / "nbs/build_search_index.py")["write_search_index"](site_directory)
    return site_directory / "search.json"


def test_search_index_has_escaped_text_for_each_heading_level(index_path):
    texts = {entry["href"]: entry["text"] for entry in json.loads(index_path.read_text())}
    assert texts["reference.html#Limits"] == "Its size is &lt;b&gt;."
    assert texts["experiment.html#Table 5"] == "Top words."
    assert texts["arrays.html#Limits"] == "The limits of an array."


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("how to cite", ["index.html#Citation"]),
        ("citat", ["index.html#Citation"]),
        ("window size", ["reference.html#window"]),
        ("Table 5", ["experiment.html#Table 5"]),
        ("limit", ["reference.html#Limits"]),
        ("zebra", []),
        ("the (", []),
    ],
)
def test_search_ranks_expected_section_first(index_path, query, expected):
    if not (node := shutil.which("node")):
        pytest.skip("Node.js is not installed.")
    script = (ROOT / "nbs/site_search.js").read_text("utf-8") + SEARCH_SCRIPT
    output = subprocess.check_output([node, "-e", script, index_path, query])
    assert json.loads(output)[:1] == expected


def test_citation_entries_match_package_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert f"version: {version}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    start_page = (ROOT / "nbs/index.ipynb").read_text("utf-8")
    assert f"(version {version})" in start_page
    assert f"version = {{{version}}}" in start_page
