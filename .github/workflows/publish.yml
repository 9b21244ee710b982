# Every merged result is verified here again, since a pull request can change its own check.
# The receipts are on a branch of their own, which merging a pull request does not touch. leaderboard/README.md has the set-up.
name: Publish the leaderboard

on:
  push:
    branches: [main]
    paths: ["leaderboard/**", "scidiagedit/leaderboard/**"]
  workflow_dispatch:

permissions: {}

concurrency:
  group: publish

defaults:
  run:
    shell: bash

jobs:
  # This job opens the archives, so it may write nothing.
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    permissions:
      contents: read
    outputs:
      receipts: ${{ steps.receipts.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install
        run: pip install . && rm -rf receipts site
      - uses: actions/checkout@v5
        with:
          ref: receipts
          path: receipts
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/scidiagedit
            ~/.cache/huggingface/hub
          key: datasets-${{ github.run_id }}
          restore-keys: datasets-
      - name: Build
        env:
          JUDGE_OPTIONS: ${{ vars.JUDGE_OPTIONS }}
          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          read -ra judge <<< "$JUDGE_OPTIONS"
          scidiagedit publish leaderboard --out site --receipts receipts "${judge[@]}"
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - id: receipts
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: receipts
          path: receipts/*.json
          if-no-files-found: ignore

  record:
    needs: build
    if: ${{ !cancelled() && needs.build.outputs.receipts }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: receipts
      - uses: actions/download-artifact@v5
        with:
          name: receipts
          path: ${{ runner.temp }}/receipts
      - name: Record
        run: |
          cp -- "$RUNNER_TEMP"/receipts/*.json .
          git add --all
          git diff --cached --quiet && exit
          git -c user.name="github-actions[bot]" -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --quiet --message "Record the results that were verified"
          git push --quiet origin HEAD:receipts

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
