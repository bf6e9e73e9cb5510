#!/usr/bin/env bash
# Run the tests with the minimum versions in pyproject.toml. Requires uv. Arguments are passed to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

python_version=$(cat .python-version)
venv_directory=${FLOORS:-.venv/floors}
uv venv -q --allow-existing --python "$python_version" "$venv_directory"
uv pip compile -q --python "$python_version" --resolution lowest-direct --only-binary :all: --no-deps --no-annotate \
  --extra dask --extra formats --extra segment pyproject.toml >"$venv_directory/floors.txt"
uv pip install -q --python "$venv_directory" -r "$venv_directory/floors.txt" -e ".[dask,formats,segment]" \
  openpyxl playwright pytest pytest-xdist statsmodels

# The two ignored files need the tools that build the package and its docs.
"$venv_directory/bin/pytest" --ignore tests/test_notebooks.py --ignore tests/test_install.py "$@"
