//! How to install the programs that commonly start servers. mcpdesk only displays these commands.

use std::path::Path;

use super::checklist::InstallHint;

#[derive(Clone, Copy)]
enum PackageManager {
    Homebrew,
    Winget,
    Apt,
    Dnf,
    Pacman,
}

struct Package {
    programs: &'static [&'static str],
    url: &'static str,
    /// Indexed by `PackageManager`. Empty if that manager has no such package.
    commands: [&'static str; 5],
}

#[rustfmt::skip]
const PACKAGES: [Package; 11] = [
    Package { programs: &["npx", "npm", "node"], url: "https://nodejs.org/en/download", commands: [
        "brew install node", "winget install OpenJS.NodeJS.LTS",
        "sudo apt install nodejs npm", "sudo dnf install nodejs npm", "sudo pacman -S nodejs npm"] },
    Package { programs: &["uvx", "uv"], url: "https://docs.astral.sh/uv/getting-started/installation/", commands: [
        "brew install uv", "winget install astral-sh.uv",
        "sudo apt install pipx && pipx install uv && pipx ensurepath", "sudo dnf install uv", "sudo pacman -S uv"] },
    Package { programs: &["python", "python3"], url: "https://www.python.org/downloads/", commands: [
        "brew install python", "winget install Python.Python.3.13",
        "sudo apt install python-is-python3", "sudo dnf install python", "sudo pacman -S python"] },
    Package { programs: &["pipx"], url: "https://pipx.pypa.io/", commands: [
        "brew install pipx", "py -m pip install --user pipx",
        "sudo apt install pipx", "sudo dnf install pipx", "sudo pacman -S python-pipx"] },
    Package { programs: &["docker"], url: "https://docs.docker.com/get-started/get-docker/", commands: [
        "brew install --cask docker-desktop", "winget install Docker.DockerDesktop",
        "sudo apt install docker.io", "sudo dnf install moby-engine", "sudo pacman -S docker"] },
    Package { programs: &["podman"], url: "https://podman.io/docs/installation", commands: [
        "brew install podman", "winget install RedHat.Podman",
        "sudo apt install podman", "sudo dnf install podman", "sudo pacman -S podman"] },
    Package { programs: &["bunx", "bun"], url: "https://bun.sh/docs/installation", commands: [
        "brew install oven-sh/bun/bun", "winget install Oven-sh.Bun", "", "", ""] },
    Package { programs: &["pnpm", "pnpx"], url: "https://pnpm.io/installation", commands: [
        "brew install pnpm", "winget install pnpm.pnpm", "", "sudo dnf install pnpm", "sudo pacman -S pnpm"] },
    Package { programs: &["deno"], url: "https://docs.deno.com/runtime/getting_started/installation/", commands: [
        "brew install deno", "winget install DenoLand.Deno", "", "", "sudo pacman -S deno"] },
    Package { programs: &["go"], url: "https://go.dev/doc/install", commands: [
        "brew install go", "winget install GoLang.Go",
        "sudo apt install golang-go", "sudo dnf install golang", "sudo pacman -S go"] },
    Package { programs: &["java"], url: "https://adoptium.net/installation/", commands: [
        "brew install --cask temurin", "winget install EclipseAdoptium.Temurin.21.JRE",
        "sudo apt install default-jre", "sudo dnf install java-latest-openjdk", "sudo pacman -S jre-openjdk"] },
];

/// `command` is the text of the entry's field. A path gets no hint, since installing would not create it.
pub fn find_install_hint(command: &str) -> Option<InstallHint> {
    let program = command.split_whitespace().next()?;
    let program = [".exe", ".cmd"].iter().find_map(|it| program.strip_suffix(it)).unwrap_or(program);
    let package = PACKAGES.iter().find(|package| package.programs.contains(&program))?;
    let command = find_package_manager().map(|manager| package.commands[manager as usize]);
    Some(InstallHint {
        command: command.filter(|it| !it.is_empty()).map(Into::into),
        url: package.url.into(),
    })
}

fn find_package_manager() -> Option<PackageManager> {
    use PackageManager::*;
    match std::env::consts::OS {
        "macos" => Some(Homebrew),
        "windows" => Some(Winget),
        _ => [("/usr/bin/apt", Apt), ("/usr/bin/dnf", Dnf), ("/usr/bin/pacman", Pacman)]
            .into_iter()
            .find_map(|(path, manager)| Path::new(path).exists().then_some(manager)),
    }
}
