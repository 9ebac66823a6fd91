# shellcheck shell=bash
# Sourced by the cross-compilation scripts.

cargo_options=(--locked)

# Usage: select_toolchain TARGET...
# The targets come from rustup, unless CROSS_TOOLCHAIN names the directory of another toolchain.
select_toolchain() {
  if [[ -z ${CROSS_TOOLCHAIN-} ]]; then
    rustup target add "$@"
    return
  fi
  PATH=$CROSS_TOOLCHAIN/bin:$PATH
  # Packaged toolchains are older than rust-version. Since 1.96 these features are available as unstable.
  local features=substr_range,strip_circumfix,result_option_map_or_default
  local flags="['-Zcrate-attr=feature($features)', '-Astable_features', '-Aunused_features']"
  export RUSTC_BOOTSTRAP=1
  cargo_options+=(--ignore-rust-version -Zprofile-rustflags)
  # Not set in RUSTFLAGS, which would also apply to a standard library built from source.
  for package in mcpdesk mcpdesk-app mcpdesk-cli mcpdesk-core; do
    cargo_options+=(--config "profile.dev.package.$package.rustflags=$flags")
  done
}
