//! Shares the PATH searches of one check between its projects.

use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::LaunchResolver;

const HEADER_SIZE: usize = 256;

#[derive(Default)]
pub struct ProgramCache {
    /// Maps a search path and a program name to the executable.
    programs: Mutex<HashMap<(String, String), Option<PathBuf>>>,
    headers: Mutex<HashMap<PathBuf, Option<Arc<str>>>>,
}

impl ProgramCache {
    /// Calls `LaunchResolver::locate_program`, and caches a result that is independent of the working directory.
    pub fn locate_program(
        &self,
        resolver: &LaunchResolver,
        program: &str,
        search_path: &str,
    ) -> Option<PathBuf> {
        let get_programs = || self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (search_path.to_owned(), program.to_owned());
        if let Some(found) = get_programs().get(&key) {
            return found.clone();
        }
        let found = resolver.locate_program(program, search_path);
        // Windows also searches the working directory.
        if cfg!(unix)
            && !program.contains('/')
            && std::env::split_paths(search_path).all(|it| it.is_absolute())
        {
            get_programs().insert(key, found.clone());
        }
        found
    }

    /// Returns the first `HEADER_SIZE` bytes of the executable at `path` as text.
    pub fn read_header(&self, path: PathBuf) -> Option<Arc<str>> {
        let get_headers = || self.headers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(header) = get_headers().get(&path) {
            return header.clone();
        }
        let file = path.is_file().then(|| std::fs::File::open(&path).ok()).flatten();
        let header = file.and_then(|file| {
            let mut bytes = Vec::with_capacity(HEADER_SIZE);
            file.take(HEADER_SIZE as u64).read_to_end(&mut bytes).ok()?;
            Some(Arc::from(String::from_utf8_lossy(&bytes)))
        });
        get_headers().insert(path, header.clone());
        header
    }
}
