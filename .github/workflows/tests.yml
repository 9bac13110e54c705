name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a test runs version 0.1.0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Ubuntu lets only listed programs make namespaces, and the tests make some of their own.
      - name: Install bubblewrap
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      # These systems have no isolation, and the notebooks that the tests grade are our own.
      - if: runner.os != 'Linux'
        shell: bash
        run: echo WORKBOOK_ISOLATION=none >>"$GITHUB_ENV"
      - run: python -m pip install uv
      - run: uv sync --locked --group lint
      - name: Lint
        shell: bash
        run: uv run ruff check && uv run ruff format --check && uv run mypy && uv run lint-imports
      - run: uv run workbook build --check
      - run: uv run workbook run
      - name: Test
        if: runner.os != 'Windows'
        run: uv run pytest -n auto
      # The saved outputs quote error messages that Windows words differently, so they are not compared there.
      - name: Test without comparing outputs
        if: runner.os == 'Windows'
        run: uv run pytest -n auto tests
