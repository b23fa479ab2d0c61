name: Wheel checks

on:
  push:
    branches: [main]
  pull_request:
    paths:
      - .github/workflows/**
      - MANIFEST.in
      - pyproject.toml
      - setup.py
      - src/lifestep/_kernel/**
      - tools/check_wheels**
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: wheel-checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ${{ matrix.machine.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        machine:
          - { os: ubuntu-latest, cross: gcc-aarch64-linux-gnu libc6-dev-arm64-cross }
          - { os: ubuntu-24.04-arm, cross: gcc-x86-64-linux-gnu libc6-dev-amd64-cross }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          # All are put on PATH, and the last runs the script.
          python-version: |
            3.15t
            3.15
            3.14t
            3.14
            3.13
            3.12
            3.11
      - uses: mamba-org/setup-micromamba@v3
      - run: sudo apt-get update
      - run: sudo apt-get install --yes clang libsimde-dev qemu-user tmux ${{ matrix.machine.cross }}
      - run: python tools/check_wheels.py --skip windows  # its Wine is Debian's
