# Fails a pull request that breaks a balance intention, and comments with what it moved.
name: Balance

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  balance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # A pull request is checked out as a merge, whose first parent is the base branch.
          fetch-depth: 2

      - name: Install combat
        # PLACEHOLDER: combat is not published yet. Put the address of its repository here.
        run: cargo install --locked --git https://example.com/REPLACE-ME/combat combat-lang

      - name: Check the balance spec
        run: combat test

      - name: Work out what moved
        if: ${{ !cancelled() }}
        run: combat diff HEAD^ --format markdown | tee "$RUNNER_TEMP/diff.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Comment on the pull request
        # A pull request from a fork gets a token that cannot comment; it still has the summary.
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/diff.md" --edit-last --create-if-none
