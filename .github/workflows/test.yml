name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # .ci/run installs Debian's packages. Mounting an exFAT image needs the privileges.
    container:
      image: node:24-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  quick:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # The tests that are about these settings set them for themselves.
      - run: |
          git config --global core.autocrlf false
          git config --global core.symlinks true
      - run: npm run test:quick
        # Windows' own temporary folder goes by a short name, such as RUNNER~1.
        env:
          TEMP: ${{ runner.temp }}
          TMP: ${{ runner.temp }}
