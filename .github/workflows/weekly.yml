name: Slow tests, fuzzing and a race

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  LIFESTEP_REQUIRE_COMPILED: "1"

jobs:
  slow:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: sudo apt-get update
      - run: sudo apt-get install --yes golly
      - run: python -m pip install ".[test]"
      - run: python -m pytest -m slow

  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install . atheris
      - run: mkdir corpus
      - run: python tools/fuzz_parsers.py corpus -max_total_time=1800 -timeout=5
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: failing-inputs
          path: |
            crash-*
            oom-*
            timeout-*

  race:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install ".[bench]"
      # An entry that cannot be built or imported on a runner gets a line, and the others go on.
      - run: lifestep race benchmarks/entries/*.py --sides 25,256,1024 --json > race.json
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: race-${{ matrix.os }}
          path: race.json
