# Runs the checks. The tests that need the research data are skipped, and listed at the end.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      # A later clippy has more lints, and its warnings are denied.
      RUSTUP_TOOLCHAIN: "1.95.0"
      # PyTorch's wheels would take gigabytes a second time.
      PIP_NO_CACHE_DIR: "1"
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --target wasm32-unknown-unknown
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/huggingface
            target/release
            target/wasm
            target/tools/trunk-*
          key: ${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock', 'xtask/src/tools/mod.rs') }}
      - run: cargo xtask test
