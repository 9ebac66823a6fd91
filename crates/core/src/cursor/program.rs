//! Resolves a command to an executable path.

use std::path::{Path, PathBuf};

/// Resolves `program` against the server's `search_path` and working `directory`.
pub fn find_program(program: &str, search_path: &str, directory: &Path) -> Option<PathBuf> {
    // Relative PATH entries resolve against the server's working directory, not that of this process.
    find_program_in_directories(
        program,
        std::env::split_paths(search_path).map(|entry| directory.join(entry)),
        directory,
    )
}

pub fn is_path_variable(name: &str) -> bool {
    if cfg!(windows) { name.eq_ignore_ascii_case("PATH") } else { name == "PATH" }
}

#[cfg(unix)]
fn find_program_in_directories(
    program: &str,
    search: impl Iterator<Item = PathBuf>,
    directory: &Path,
) -> Option<PathBuf> {
    let joinable = search.filter(|entry| !entry.as_os_str().as_encoded_bytes().contains(&b':'));
    which::which_in(program, std::env::join_paths(joinable).ok(), directory).ok()
}

/// The `which` crate requires `PATHEXT` to try extensions, and Cursor's CLI does not pass `PATHEXT` to
/// servers.
#[cfg(windows)]
fn find_program_in_directories(
    program: &str,
    search: impl Iterator<Item = PathBuf>,
    directory: &Path,
) -> Option<PathBuf> {
    let path_extensions =
        std::env::var("PATHEXT").unwrap_or_else(|_| ".COM;.EXE;.BAT;.CMD".into()).to_lowercase();
    // Require an extension: the directory of `npx.cmd` also contains a shell script named `npx`.
    let as_written = Path::new(program).extension().map(|_| "");
    let extensions =
        as_written.into_iter().chain(path_extensions.split(';').filter(|it| it.starts_with('.')));
    let names: Vec<_> = extensions.map(|extension| format!("{program}{extension}")).collect();
    // Search the working directory last, so that a cloned project cannot shadow an installed program.
    let directories = search.filter(|_| !program.contains(['/', '\\'])).chain([directory.into()]);
    let mut files = directories.flat_map(|directory| names.iter().map(move |name| directory.join(name)));
    // Microsoft Store aliases such as `python.exe` are links that cannot be followed.
    std::path::absolute(files.find(|file| file.symlink_metadata().is_ok_and(|it| !it.is_dir()))?).ok()
}
