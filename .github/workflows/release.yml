name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    strategy:
      matrix:
        include:
          # A program needs at least the glibc that it was built with, and this image has 2.35.
          - { os: ubuntu-24.04, container: "ubuntu:22.04", bundles: deb rpm appimage }
          - { os: macos-15, bundles: dmg }
          - { os: macos-15-intel, bundles: dmg }
          - { os: windows-2025, bundles: nsis }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - name: Install the tools that the container lacks
        if: matrix.container
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends \
            binutils ca-certificates curl file git libatomic1 librsvg2-dev xdg-utils xz-utils zstd
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
          # The AppImage tools are AppImages themselves, and a container has no FUSE.
          echo APPIMAGE_EXTRACT_AND_RUN=1 >>"$GITHUB_ENV"
      - uses: actions/checkout@v7
      - name: Check that the tag is the version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: ./.github/actions/toolchain

      # Since June 2023 a certificate's key cannot be exported to a file, so a service signs.
      - name: Configure Azure Artifact Signing
        if: runner.os == 'Windows' && vars.AZURE_SIGNING_ENDPOINT
        env:
          ENDPOINT: ${{ vars.AZURE_SIGNING_ENDPOINT }}
          ACCOUNT: ${{ vars.AZURE_SIGNING_ACCOUNT }}
          PROFILE: ${{ vars.AZURE_SIGNING_PROFILE }}
        run: |
          cargo install --locked artifact-signing-cli
          jq --null-input '{bundle: {windows: {signCommand: {
            cmd: "artifact-signing-cli",
            args: ["-e", env.ENDPOINT, "-a", env.ACCOUNT, "-c", env.PROFILE, "-d", "mcpdesk", "%1"]
          }}}}' >"$RUNNER_TEMP/signing.json"
          echo "TAURI_SETTINGS=$RUNNER_TEMP/signing.json" >>"$GITHUB_ENV"

      - name: Package
        env:
          APPLE_CERTIFICATE: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE || '' }}
          APPLE_CERTIFICATE_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_CERTIFICATE_PASSWORD || '' }}
          APPLE_SIGNING_IDENTITY: ${{ runner.os == 'macOS' && secrets.APPLE_SIGNING_IDENTITY || '' }}
          APPLE_ID: ${{ runner.os == 'macOS' && secrets.APPLE_ID || '' }}
          APPLE_PASSWORD: ${{ runner.os == 'macOS' && secrets.APPLE_PASSWORD || '' }}
          APPLE_TEAM_ID: ${{ runner.os == 'macOS' && secrets.APPLE_TEAM_ID || '' }}
          AZURE_CLIENT_ID: ${{ runner.os == 'Windows' && secrets.AZURE_CLIENT_ID || '' }}
          AZURE_CLIENT_SECRET: ${{ runner.os == 'Windows' && secrets.AZURE_CLIENT_SECRET || '' }}
          AZURE_TENANT_ID: ${{ runner.os == 'Windows' && secrets.AZURE_TENANT_ID || '' }}
        run: |
          # Tauri takes an empty variable for a key.
          for name in "${!APPLE_@}"; do [[ ${!name} ]] || unset "$name"; done
          scripts/package ${{ matrix.bundles }}

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: target/packages/*
          if-no-files-found: error

  publish:
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum mcpdesk* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes mcpdesk* SHA256SUMS
