name: Package

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_INCREMENTAL: "0"
  RUSTUP_TOOLCHAIN: stable

defaults:
  run:
    shell: bash

jobs:
  zip:
    runs-on: ubuntu-24.04
    outputs:
      newest_godot: ${{ steps.godot.outputs.newest }}
    steps:
      - uses: actions/checkout@v6
      - name: Build for every system
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends gcc-mingw-w64-x86-64-win32
          rustup toolchain install stable --profile minimal --no-self-update
          cargo xtask package --all
      - uses: actions/upload-artifact@v7
        with:
          path: target/dist/wandering_terrain.zip
          archive: false
          if-no-files-found: error
      # The release that was published last may be a patch of an older version.
      - name: Find the newest Godot
        id: godot
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          newest=$(gh release list --repo godotengine/godot --exclude-pre-releases \
            --json tagName --jq '.[].tagName | rtrimstr("-stable")' | sort --version-sort | tail -n 1)
          echo "newest=$newest-stable" >> "$GITHUB_OUTPUT"

  load:
    needs: zip
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-26, macos-26-intel, ubuntu-24.04, ubuntu-24.04-arm]
        godot: ["4.5-stable", "${{ needs.zip.outputs.newest_godot }}"]
    runs-on: ${{ matrix.os }}
    env:
      GODOT_RELEASE: ${{ matrix.godot }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: wandering_terrain.zip
          skip-decompress: true
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends xvfb
      - name: Run the worlds in the official Godot, and compare heights and plants to the bit
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo xtask test tests/bits/,tests/heights/,test_worlds.gd --only headless --zip wandering_terrain.zip
