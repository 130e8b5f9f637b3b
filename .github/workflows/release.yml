name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    name: Wheel for ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out target/wheels
      - name: Install the wheel beside Hermes, and set it up
        shell: bash
        env:
          HERMES_HOME: ${{ runner.temp }}/hermes
        run: |
          python -m pip install hermes-agent==0.19.0 target/wheels/*.whl
          if [[ "$GITHUB_REF_TYPE" == tag ]]; then
            test "$(clew --version)" = "clew ${GITHUB_REF_NAME#v}"
          fi
          mkdir -p "$HERMES_HOME"
          clew setup --yes --no-embeddings
          hermes clew status
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: target/wheels/*.whl

  publish:
    if: github.ref_type == 'tag'
    needs: wheels
    runs-on: ubuntu-24.04
    permissions:
      attestations: write
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
          path: wheels
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: wheels/*.whl
      - name: Attach the wheels to a release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" wheels/*.whl --generate-notes
