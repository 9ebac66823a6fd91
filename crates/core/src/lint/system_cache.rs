//! File system lookups for the rules, cached for the duration of one check.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use compact_str::CompactString;

use super::Severity;
use crate::cursor::{LaunchResolver, ProgramCache, env_file};
use crate::jsonc::Node;
use crate::secrets::launcher_path;
use crate::{Result, filesystem};

/// Keyed by the entry's `env.PATH` (usually empty) and the program name.
type ProgramMap<T> = RefCell<HashMap<(CompactString, CompactString), T>>;

pub struct SystemCache<'a> {
    resolver: LaunchResolver<'a>,
    shared_programs: Arc<ProgramCache>,
    programs: ProgramMap<Rc<ProgramLookup>>,
    headers: ProgramMap<Option<Arc<str>>>,
    env_files: RefCell<HashMap<PathBuf, Rc<CachedEnvFile>>>,
    install_search_path: OnceCell<String>,
    launcher: OnceCell<Option<String>>,
}

pub enum ProgramLookup {
    Found,
    /// The program is in a directory that is not on Cursor's PATH.
    OutsidePath(PathBuf, ProgramLocation),
    Missing,
}

pub enum ProgramLocation {
    /// An activated virtual environment, or `node_modules/.bin` as added by a package manager script.
    ActivatedEnvironment,
    ProcessPath,
    InstallDirectory,
}

pub struct CachedEnvFile {
    pub path: PathBuf,
    /// `Ok(None)` if the file does not exist.
    pub text: Result<Option<String>>,
    pub keys: HashSet<String>,
    /// For a missing file, the name of a similarly named file in the same directory.
    pub suggested_name: OnceCell<Option<String>>,
    /// The `env-file-line` messages, computed once for all entries that reference the file.
    pub line_messages: OnceCell<Vec<(Severity, String)>>,
    /// The line number of the first secret, if git may track the file.
    pub tracked_secret_line: OnceCell<Option<usize>>,
}

impl<'a> SystemCache<'a> {
    pub fn new(resolver: LaunchResolver<'a>, shared_programs: Arc<ProgramCache>) -> Self {
        Self {
            resolver,
            shared_programs,
            programs: RefCell::default(),
            headers: RefCell::default(),
            env_files: RefCell::default(),
            install_search_path: OnceCell::new(),
            launcher: OnceCell::new(),
        }
    }

    /// Looks up `program`, caching the result. `entry_path` is the entry's `env.PATH`.
    pub fn find_program(&self, program: &str, entry_path: Option<&str>) -> Rc<ProgramLookup> {
        let key = (entry_path.unwrap_or_default().into(), program.into());
        let mut programs = self.programs.borrow_mut();
        programs.entry(key).or_insert_with(|| self.locate_program(program, entry_path).into()).clone()
    }

    /// Returns the text after `#!` on the first line of `program`. Skips a program on Cursor's own PATH, whose
    /// interpreter is normally beside it.
    pub fn read_shebang(&self, program: &str, entry_path: Option<&str>) -> Option<String> {
        if entry_path.is_none() && !program.contains('/') {
            return None;
        }
        let header = self.read_program_header(program, entry_path)?;
        let (line, _) = header.strip_prefix("#!")?.split_once('\n')?;
        (!line.contains(char::REPLACEMENT_CHARACTER)).then(|| line.into())
    }

    /// Returns the first bytes of `program` as text. `entry_path` is the entry's `env.PATH`.
    pub fn read_program_header(&self, program: &str, entry_path: Option<&str>) -> Option<Arc<str>> {
        let read_header = || -> Option<Arc<str>> {
            let entry_path = entry_path.map(|path| self.resolver.expand_variables(path));
            let search_path =
                entry_path.as_deref().or(self.resolver.environment.get("PATH")).unwrap_or_default();
            self.shared_programs.read_header(self.shared_programs.locate_program(
                &self.resolver,
                program,
                search_path,
            )?)
        };
        let key = (entry_path.unwrap_or_default().into(), program.into());
        self.headers.borrow_mut().entry(key).or_insert_with(read_header).clone()
    }

    fn locate_program(&self, program: &str, entry_path: Option<&str>) -> ProgramLookup {
        if filesystem::is_network_path(program.as_ref()) {
            return ProgramLookup::Found;
        }
        let entry_path = entry_path.map(|path| self.resolver.expand_variables(path));
        let path = entry_path.as_deref().or(self.resolver.environment.get("PATH")).unwrap_or_default();
        let is_bare = !program.contains(['/', '\\']);
        let locate_in = |path: &str| self.shared_programs.locate_program(&self.resolver, program, path);
        match locate_in(path) {
            Some(found)
                if is_bare
                    && entry_path.is_none()
                    && found.parent().is_some_and(|it| self.is_in_activated_environment(it)) =>
            {
                match locate_in(&join_search_path(
                    std::env::split_paths(path).filter(|it| !self.is_in_activated_environment(it)),
                )) {
                    Some(_) => ProgramLookup::Found,
                    None => ProgramLookup::OutsidePath(found, ProgramLocation::ActivatedEnvironment),
                }
            }
            Some(_) => ProgramLookup::Found,
            None if is_bare => {
                let process_path = std::env::var("PATH")
                    .ok()
                    .filter(|process_path| process_path != path)
                    .and_then(|process_path| locate_in(&process_path));
                let installed =
                    || locate_in(self.install_search_path.get_or_init(|| self.build_install_search_path()));
                (process_path.map(|found| ProgramLookup::OutsidePath(found, ProgramLocation::ProcessPath)))
                    .or_else(|| {
                        Some(ProgramLookup::OutsidePath(installed()?, ProgramLocation::InstallDirectory))
                    })
                    .unwrap_or(ProgramLookup::Missing)
            }
            None => ProgramLookup::Missing,
        }
    }

    fn is_in_activated_environment(&self, directory: &Path) -> bool {
        let environment = self.resolver.environment;
        let conda =
            environment.get("CONDA_PREFIX").filter(|_| environment.get("CONDA_DEFAULT_ENV") != Some("base"));
        let mut roots =
            environment.get("VIRTUAL_ENV").into_iter().chain(conda).filter(|root| !root.is_empty());
        directory.ends_with("node_modules/.bin") || roots.any(|root| directory.starts_with(root))
    }

    /// Returns the existing common install directories, joined in PATH format.
    fn build_install_search_path(&self) -> String {
        const IN_PROJECT: [&str; 5] =
            ["node_modules/.bin", ".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts"];
        #[rustfmt::skip]
        const IN_HOME: [&str; 16] = [
            ".local/bin", ".cargo/bin", ".bun/bin", ".deno/bin", ".volta/bin", "go/bin", ".dotnet/tools",
            ".npm-global/bin", ".local/share/pnpm", "Library/pnpm", ".asdf/shims", ".local/share/mise/shims",
            ".pyenv/shims", ".docker/bin", "AppData/Roaming/npm", "scoop/shims",
        ];
        let system: &[&str] = match cfg!(windows) {
            true => &[r"C:\Program Files\nodejs", r"C:\Program Files\Docker\Docker\resources\bin"],
            false => &["/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/snap/bin"],
        };
        let (home, working_directory) =
            (&self.resolver.directories.home, self.resolver.get_working_directory());
        let versions = std::fs::read_dir(home.join(".nvm/versions/node")).into_iter().flatten().flatten();
        let newest_node =
            versions.map(|it| it.path().join("bin")).max_by_key(|it| (it.as_os_str().len(), it.clone()));
        let directories = (IN_PROJECT.iter().map(|it| working_directory.join(it)))
            .chain(IN_HOME.iter().map(|it| home.join(it)))
            .chain(newest_node)
            .chain(system.iter().map(PathBuf::from));
        join_search_path(directories.filter(|directory| {
            read_local_metadata(directory).is_some_and(|it| it.is_ok_and(|it| it.is_dir()))
        }))
    }

    /// Returns the launcher executable's path to use in entries, or `None` if no file exists at that path.
    pub fn find_launcher_path(&self) -> Option<&str> {
        let find = || {
            let path = launcher_path::get_launcher_path(self.resolver.directories).ok()?;
            path.is_file().then_some(path)?.into_os_string().into_string().ok()
        };
        self.launcher.get_or_init(find).as_deref()
    }

    /// Loads the env file that `field` references. Returns `None` for a blank or network path.
    pub fn load_env_file(&self, field: &Node) -> Option<Rc<CachedEnvFile>> {
        let path =
            self.resolver.resolve_env_file_path(field.as_str().filter(|path| !path.trim().is_empty())?);
        if filesystem::is_network_path(&path) {
            return None;
        }
        let read = |path: &PathBuf| {
            let text = env_file::read_env_file_lossy(path);
            let keys = text
                .iter()
                .flatten()
                .flat_map(|text| env_file::parse_assignments(text))
                .map(|it| it.key.into())
                .collect();
            Rc::new(CachedEnvFile {
                path: path.clone(),
                text,
                keys,
                suggested_name: OnceCell::new(),
                line_messages: OnceCell::new(),
                tracked_secret_line: OnceCell::new(),
            })
        };
        Some(self.env_files.borrow_mut().entry(path).or_insert_with_key(read).clone())
    }
}

impl CachedEnvFile {
    pub fn get_contents(&self) -> &str {
        self.text.as_ref().ok().and_then(Option::as_deref).unwrap_or_default()
    }
}

/// Reads the metadata of `path`. Returns `None` if `path` is a network path or links to one.
pub fn read_local_metadata(path: &Path) -> Option<std::io::Result<std::fs::Metadata>> {
    let is_remote =
        filesystem::is_network_path(path) || cfg!(windows) && filesystem::resolve_symlinks(path).is_err();
    (!is_remote).then(|| path.metadata())
}

fn join_search_path(directories: impl Iterator<Item = PathBuf>) -> String {
    let joined = std::env::join_paths(directories)
        .inspect_err(|error| tracing::warn!("Cannot build a search path: {error}"));
    joined.unwrap_or_default().to_string_lossy().into()
}
