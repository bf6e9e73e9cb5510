name: Publish the docs
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
  pages: write
  id-token: write
concurrency: pages
jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - uses: quarto-dev/quarto-actions/setup@v2
      - run: pip install -c constraints.txt -e ".[dev]"
      - run: nbdev-docs
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _docs
      - id: deployment
        uses: actions/deploy-pages@v4
