# Copy to .github/workflows. It holds the ops of ops.ini to baseline.json, on runners without a GPU.
# Make the baseline with:
#   ulpscope check --ops ops.ini --variant precise,fast-math --exhaustive --baseline baseline.json --update
# and set the repository variable ULPSCOPE_URL to ulpscope's git URL. The jobs run in a container,
# since building ulpscope takes GCC 16.
name: ulpscope
on: [pull_request]
permissions:
  contents: read
env:
  ULPSCOPE_URL: ${{ vars.ULPSCOPE_URL }}
jobs:
  measure:
    runs-on: ubuntu-24.04
    container: gcc:16
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - run: git clone --depth 1 "$ULPSCOPE_URL" "$RUNNER_TEMP/ulpscope" && make -C "$RUNNER_TEMP/ulpscope"
      - run: >-
          "$RUNNER_TEMP/ulpscope/build/ulpscope" run --ops ops.ini --variant precise,fast-math --exhaustive
          --no-timing --shard ${{ matrix.shard }}/4 --json part-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        with:
          name: part-${{ matrix.shard }}
          path: part-${{ matrix.shard }}.json
  check:
    needs: measure
    # A job that is skipped counts as passed, so this one runs, and fails on a missing shard.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: gcc:16
    steps:
      - uses: actions/checkout@v7
      - run: git clone --depth 1 "$ULPSCOPE_URL" "$RUNNER_TEMP/ulpscope" && make -C "$RUNNER_TEMP/ulpscope"
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: |
          PATH="$RUNNER_TEMP/ulpscope/build:$PATH"
          ulpscope merge part-*.json --json results.json
          status=0
          ulpscope check --results results.json --ops ops.ini --baseline baseline.json --markdown check.md || status=$?
          cat check.md >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
