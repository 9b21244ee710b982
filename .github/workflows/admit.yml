# A pull request's files are untrusted. They are only read, by the base branch's code, with no secret and no right to write.
name: Verify a submission

on:
  pull_request:
    paths: ["leaderboard/results/**"]

permissions:
  contents: read

concurrency:
  group: admit-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  admit:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Leave the merge commit for its base
        run: git checkout --quiet --force HEAD^1
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/cache/restore@v4
        with:
          path: |
            ~/.cache/scidiagedit
            ~/.cache/huggingface/hub
          key: datasets-
          restore-keys: datasets-
      - name: Install
        run: pip install .
      - name: Verify
        run: scidiagedit admit "$GITHUB_SHA" | tee -a "$GITHUB_STEP_SUMMARY"
