"""Rewrite the site's search.json with one entry for each heading. Quarto runs this after each render.

Quarto's own index has entries only for second-level headings. It omits first-level sections, such as the reference's
"Limits", and merges third-level ones, such as "Table 5", into their parents. Quarto may run any Python on the PATH, so
this uses only the standard library.
"""

import html
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

UNINDEXED_PATTERN = re.compile(r"<(script|style|nav|summary|annotation)\b.*?</\1>", re.S)
BLOCK_END_PATTERN = re.compile(r"</(?:p|div|li|td|th|pre|h\d)>")
TITLE_PATTERN = re.compile(r'<h1 class="title">(.*?)</h1>', re.S)
HEADING_PATTERN = re.compile(r'<section id="([^"]+)"[^>]*>\s*<h\d[^>]*>(.*?)</h\d>', re.S)
BREADCRUMB_PATTERN = re.compile(r'<li class="breadcrumb-item">(.*?)</li>', re.S)


def strip_tags(markup: str) -> str:
    """Return the text of `markup`. Entities stay escaped, because Quarto inserts a result's text as HTML."""
    text = re.sub(r"<[^>]*>", "", BLOCK_END_PATTERN.sub(" ", markup))
    return " ".join(text.split())


def extract_entries(page: str, href: str) -> Iterator[dict[str, object]]:
    """Yield an entry for the introduction of the HTML `page`, and one for each of its sections."""
    main = page[page.index("<main") : page.index("</main>")]
    crumbs = [html.unescape(strip_tags(crumb)) for crumb in BREADCRUMB_PATTERN.findall(main)]
    _, title, content = TITLE_PATTERN.split(UNINDEXED_PATTERN.sub("", main), maxsplit=1)
    # The introduction has an anchor too, since Quarto lists a result without one first, whatever its rank.
    parts = ["title-block-header", "", *HEADING_PATTERN.split(content)]
    for anchor, heading, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield {
            "objectID": f"{href}#{anchor}",
            "href": f"{href}#{anchor}",
            "title": html.unescape(strip_tags(title)),
            "section": html.unescape(strip_tags(heading)),
            "text": strip_tags(body),
            "crumbs": crumbs,
        }


def write_search_index(site_directory: Path) -> None:
    entries = [
        entry
        for path in sorted(site_directory.rglob("*.html"))
        for entry in extract_entries(path.read_text("utf-8"), path.relative_to(site_directory).as_posix())
    ]
    (site_directory / "search.json").write_text(json.dumps(entries), "utf-8")


if __name__ == "__main__":
    write_search_index(Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"]))
