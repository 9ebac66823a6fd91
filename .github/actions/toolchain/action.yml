name: Toolchain
description: The oldest Rust and Node that mcpdesk supports, and a build cache

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
        rustup default "$version"
    - uses: actions/setup-node@v7
      with:
        node-version: 26
    - uses: Swatinem/rust-cache@v2
