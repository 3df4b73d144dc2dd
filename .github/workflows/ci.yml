name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # The scripts install Debian's packages; Ubuntu has Chromium only as a snap.
    container:
      image: rust:1.100-trixie
      # The sandbox's tests create user namespaces and mount /proc.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version-file: .node-version
      - run: rustup component add clippy rustfmt
      - run: .ci/run
