name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The real vaults that these tests read are not in this repository.
  PYTEST_ADDOPTS: -m "not corpora"

jobs:
  # Every check, and a skipped test fails. In a container, since one test needs root.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: python:3.11
      options: --init
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Own the checkout, or git will not read it
        run: chown -R root .
      - run: bash .ci/run

  # A test that needs what the system lacks is skipped, and the log gives its reason.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            install: brew install gitea git-crypt git-lfs
          - os: windows-latest
            install: choco install gitea --no-progress
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      # Tests read and write text without naming an encoding.
      PYTHONUTF8: "1"
    steps:
      - name: Check files out as they are stored
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      - run: ${{ matrix.install }}
      - run: uv sync --locked
      - run: uv run pytest -rfEs
