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
  BIN: godot_project/addons/wandering_terrain/bin

defaults:
  run:
    shell: bash

jobs:
  library:
    strategy:
      matrix:
        include:
          - os: ubuntu-22.04-arm
            targets: aarch64-unknown-linux-gnu
            file: libwandering_terrain.linux.arm64.so
          - os: windows-latest
            targets: x86_64-pc-windows-msvc
            file: wandering_terrain.windows.x86_64.dll
            # Players need not install Visual C++'s run-time library.
            rustflags: -C target-feature=+crt-static
          - os: windows-latest
            targets: aarch64-pc-windows-msvc
            file: wandering_terrain.windows.arm64.dll
            rustflags: -C target-feature=+crt-static
          - os: macos-latest
            targets: aarch64-apple-darwin x86_64-apple-darwin
            file: libwandering_terrain.macos.dylib
    runs-on: ${{ matrix.os }}
    env:
      TARGETS: ${{ matrix.targets }}
      FILE: ${{ matrix.file }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          for target in $TARGETS; do
            rustup target add "$target"
            cargo build --locked --release --package wandering_terrain --target "$target"
          done
      - name: Name the library as the .gdextension file does
        run: |
          built=(target/*/release/*wandering_terrain."${FILE##*.}")
          if [[ $RUNNER_OS == macOS ]]; then
            lipo -create "${built[@]}" -output "$FILE"
            codesign --force --sign - "$FILE"
          else
            cp "${built[0]}" "$FILE"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: library-${{ matrix.file }}
          path: ${{ matrix.file }}
          if-no-files-found: error

  zip:
    needs: library
    # An old C library here lets the Linux library load on older systems.
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: library-*
          merge-multiple: true
          path: ${{ env.BIN }}
      - name: Build for Linux and package
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo xtask package
          unzip -q target/dist/wandering_terrain.zip -d target/unpacked
      # An artifact is downloaded as a zip of its files.
      - uses: actions/upload-artifact@v4
        with:
          name: wandering_terrain
          path: target/unpacked
          if-no-files-found: error
