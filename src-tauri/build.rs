//! Builds the frontend before the binary that embeds it, so that `cargo build` is the only build step.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Relocating a position-independent executable takes a fifth of a short command's time.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bin=mcpdesk=-no-pie");
    }
    #[cfg(feature = "window")]
    {
        page::build_frontend();
        tauri_build::build();
    }
}

#[cfg(feature = "window")]
mod page {
    use std::path::Path;
    use std::process::{Command, exit};

    pub fn build_frontend() {
        for source in ["ui/src", "ui/index.html", "ui/vite.config.ts", "package-lock.json"] {
            println!("cargo::rerun-if-changed=../{source}");
        }
        // Help embeds the manual.
        for source in ["docs", "CHANGELOG.md"] {
            println!("cargo::rerun-if-changed=../{source}");
        }
        let modified = |path| Path::new(path).metadata().and_then(|file| file.modified()).ok();
        if modified("../node_modules/.package-lock.json") < modified("../package-lock.json") {
            run_npm(&["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
        }
        run_npm(&["run", "build"]);
    }

    fn run_npm(arguments: &[&str]) {
        let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
        let cause = match Command::new(program).args(arguments).current_dir("..").status() {
            Ok(status) if status.success() => return,
            Ok(status) => status.to_string(),
            Err(cause) => cause.to_string(),
        };
        eprintln!("`npm {}` failed: {cause}.", arguments.join(" "));
        eprintln!("The window needs Node 26 or later. `--no-default-features` builds only the command line.");
        exit(1);
    }
}
