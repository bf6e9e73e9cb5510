# This workflow has not been run yet: the project has only been tested on Linux.
name: tests

on: [push, pull_request]

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - if: runner.os == 'Linux'
        run: pip install -c constraints.txt torch --index-url https://download.pytorch.org/whl/cpu
      - run: pip install -c constraints.txt -e ".[dev]"
      - run: pytest
  javascript:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings .
        working-directory: data/report
