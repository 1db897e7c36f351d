name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          path: kubeloom
      # Upstream's CRDs and test cases are kept out of this repository: see CONTRIBUTING.md.
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.UPSTREAM_DATA_REPOSITORY }}
          path: shared
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        working-directory: kubeloom
