//! Links the command line into PATH on macOS, where no installer does it.

use std::io::ErrorKind;
use std::path::Path;

use serde::Serialize;
use ts_rs::TS;

use super::error::DesktopError;
use super::open_file::find_on_path;
use crate::cursor::launcher_entry::PROGRAM;
use crate::process::create_background_command;
use crate::secrets::launcher_path::{get_cli_path, get_launcher_path};
use crate::{Error, Result, UserContext};

const LINK_PATH: &str = "/usr/local/bin/mcpdesk";

/// An AppleScript that prompts for authorization. Its arguments are the target, the link and its directory.
const PRIVILEGED_LINK_SCRIPT: &str = r#"on run argv
do shell script "/bin/mkdir -p " & quoted form of (item 3 of argv) & " && /bin/ln -sf " & quoted form of (item 1 of argv) & " " & quoted form of (item 2 of argv) with administrator privileges
end run"#;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[ts(export)]
#[serde(rename_all = "camelCase")]
pub enum CliLinkState {
    Installed,
    Missing,
}

/// Returns `None` on the platforms whose packages put the command line on PATH.
pub fn get_cli_link_state(user: &UserContext) -> Option<CliLinkState> {
    cfg!(target_os = "macos").then(|| {
        let mut links = find_on_path(user, PROGRAM).into_iter().chain([LINK_PATH.into()]);
        match get_cli_path().is_ok_and(|cli_path| links.any(|link| is_same_file(&link, &cli_path))) {
            true => CliLinkState::Installed,
            false => CliLinkState::Missing,
        }
    })
}

/// Creates the link `/usr/local/bin/mcpdesk`. Blocks while macOS prompts for an administrator's password.
pub fn install_cli_link(user: &UserContext) -> Result<()> {
    let cli_path = get_cli_path()?;
    if get_launcher_path(&user.directories)? != cli_path {
        return Err(DesktopError::TransientCliPath { path: cli_path }.into());
    }
    create_link(&cli_path, Path::new(LINK_PATH))
}

/// Replaces a dangling symlink at `link`, but no other file.
fn create_link(target: &Path, link: &Path) -> Result<()> {
    if is_same_file(link, target) {
        return Ok(());
    }
    if link.exists() {
        return Err(DesktopError::LinkPathOccupied { path: link.into() }.into());
    }
    let directory = link.parent().unwrap_or(link);
    let create_unprivileged = || {
        std::fs::create_dir_all(directory)?;
        if link.is_symlink() {
            std::fs::remove_file(link)?;
        }
        #[cfg(unix)]
        return std::os::unix::fs::symlink(target, link);
        #[cfg(windows)]
        return std::os::windows::fs::symlink_file(target, link);
    };
    match create_unprivileged() {
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied && cfg!(target_os = "macos") => {
            let mut command = create_background_command("/usr/bin/osascript");
            command.args(["-e", PRIVILEGED_LINK_SCRIPT]).args([target, link, directory]);
            command.output().map_err(|cause| Error::io("create", link, &cause))?;
        }
        result => result.map_err(|cause| Error::io("create", link, &cause))?,
    }
    match is_same_file(link, target) {
        true => Ok(()),
        false => Err(DesktopError::LinkNotCreated { path: link.into() }.into()),
    }
}

fn is_same_file(left: &Path, right: &Path) -> bool {
    matches!((left.canonicalize(), right.canonicalize()), (Ok(left), Ok(right)) if left == right)
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn replaces_only_a_dangling_link() {
        let directory = tempfile::tempdir().unwrap();
        let [old_target, new_target, link] =
            ["old", "new", "bin/mcpdesk"].map(|it| directory.path().join(it));
        fs::write(&old_target, "").unwrap();
        fs::write(&new_target, "").unwrap();
        create_link(&old_target, &link).unwrap();
        create_link(&old_target, &link).unwrap();

        let error = create_link(&new_target, &link).unwrap_err();
        assert!(error.to_string().contains("another file exists"), "{error}");
        assert_eq!(fs::read_link(&link).unwrap(), old_target);

        fs::remove_file(&old_target).unwrap();
        create_link(&new_target, &link).unwrap();
        assert_eq!(fs::read_link(&link).unwrap(), new_target);
    }
}
