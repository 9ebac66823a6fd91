//! Opens a config file in Cursor or in the file manager. A path is always an argument, never shell text.

use std::env::split_paths;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::error::DesktopError;
use crate::config::ConfigFile;
use crate::process::create_background_command;
use crate::{FileId, Result, Scope, UserContext, Workspace, cursor};

/// A program that is still running after this timeout has started successfully.
const EXIT_TIMEOUT: Duration = Duration::from_secs(3);
const MACOS_CURSOR_PATH: &str = "Applications/Cursor.app/Contents/Resources/app/bin/cursor";

/// Opens the file `file_id` in Cursor. A project's file opens in the window of that project, and if the file
/// does not exist, only the project opens.
pub fn open_in_cursor(workspace: &Workspace, file_id: FileId) -> Result<()> {
    let file = workspace.get_file(file_id)?;
    let program = find_cursor(&workspace.user).ok_or(DesktopError::CursorNotFound)?;
    let mut command = create_command(&workspace.user, &program);
    match file.project.as_ref().filter(|_| file_id.get_scope() == Scope::Project) {
        Some(project) => command.arg(&project.root).args(file.exists().then_some(&file.path)),
        None => command.arg(require_existing_path(workspace, file)?),
    };
    Ok(spawn_program(command)?)
}

/// Selects the file `file_id` in the file manager.
pub fn reveal_file(workspace: &Workspace, file_id: FileId) -> Result<()> {
    let path = require_existing_path(workspace, workspace.get_file(file_id)?)?;
    let create_named_command = |program: &'static str| {
        let path = find_on_path(&workspace.user, program);
        path.map(|it| create_command(&workspace.user, &it))
            .ok_or(DesktopError::FileManagerNotFound { program })
    };
    if cfg!(target_os = "macos") {
        let mut command = create_command(&workspace.user, Path::new("/usr/bin/open"));
        command.arg("-R").arg(path);
        return Ok(spawn_program(command)?);
    }
    if cfg!(windows) {
        let mut command = create_named_command("explorer")?;
        command.arg("/select,").arg(path);
        // Explorer exits with status 1 on success.
        return match spawn_program(command) {
            Err(DesktopError::ProgramFailed { .. }) => Ok(()),
            result => Ok(result?),
        };
    }
    if let (Ok(mut command), Ok(url)) = (create_named_command("dbus-send"), url::Url::from_file_path(path)) {
        command.args(["--session", "--print-reply", "--dest=org.freedesktop.FileManager1"]);
        command.args(["/org/freedesktop/FileManager1", "org.freedesktop.FileManager1.ShowItems"]);
        // `dbus-send` splits an array at commas.
        command.arg(format!("array:string:{}", url.as_str().replace(',', "%2C"))).arg("string:");
        if spawn_program(command).is_ok() {
            return Ok(());
        }
    }
    // Without the FileManager1 service, only the parent directory can be opened.
    let mut command = create_named_command("xdg-open")?;
    command.arg(path.parent().unwrap_or(path));
    Ok(spawn_program(command)?)
}

fn require_existing_path<'a>(workspace: &Workspace, file: &'a ConfigFile) -> Result<&'a Path, DesktopError> {
    match file.exists() {
        true => Ok(&file.path),
        false => Err(DesktopError::FileNotFound { short_path: workspace.format_short_path(&file.path) }),
    }
}

fn find_cursor(user: &UserContext) -> Option<PathBuf> {
    let command = find_on_path(user, "cursor");
    if cfg!(windows) {
        // The command on PATH is `resources/app/bin/cursor.cmd`, which would pass the paths through cmd.exe.
        let ancestors = command.iter().flat_map(|it| it.ancestors().skip(1).take(4)).map(PathBuf::from);
        let default = user.environment.get("LOCALAPPDATA").map(|it| Path::new(it).join(r"Programs\cursor"));
        return ancestors.chain(default).map(|it| it.join("Cursor.exe")).find(|it| it.is_file());
    }
    // On macOS, installing the `cursor` command is optional.
    let mut bundled =
        [Path::new("/"), &user.directories.home].into_iter().map(|it| it.join(MACOS_CURSOR_PATH));
    command.or_else(|| bundled.find(|it| cfg!(target_os = "macos") && it.is_file()))
}

/// Ignores relative PATH entries, so that the working directory cannot supply `program`.
pub(super) fn find_on_path(user: &UserContext, program: &str) -> Option<PathBuf> {
    let directories = split_paths(user.environment.get("PATH")?).filter(|it| it.is_absolute());
    let search_path = std::env::join_paths(directories).ok()?;
    cursor::find_program(program, search_path.to_str()?, &user.directories.home)
}

/// The command gets the login shell's variables, because Cursor passes its environment on to servers.
fn create_command(user: &UserContext, program: &Path) -> Command {
    let mut command = create_background_command(program);
    command.envs(user.environment.variables()).current_dir(&user.directories.home);
    command.stdin(Stdio::null()).stdout(Stdio::null());
    // A signal to the process group of mcpdesk must not terminate the program.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// Fails if `command` cannot start, or exits with a nonzero status within `EXIT_TIMEOUT`.
fn spawn_program(mut command: Command) -> Result<(), DesktopError> {
    let program = PathBuf::from(command.get_program());
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(source) => return Err(DesktopError::Spawn { program, source }),
    };
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()).ok());
    match receiver.recv_timeout(EXIT_TIMEOUT) {
        Ok(Ok(status)) if !status.success() => Err(DesktopError::ProgramFailed { program, status }),
        _ => Ok(()),
    }
}
