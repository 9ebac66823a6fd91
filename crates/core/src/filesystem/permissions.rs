//! Copies file permissions. An atomic rename replaces the file, so its permissions must be copied to the
//! replacement.

use std::fs::File;
use std::io;
use std::path::Path;

/// Copies the owner, mode and access control list (ACL) of `from` to `to`.
#[cfg(unix)]
pub fn copy_permissions((from, _): (&File, &Path), (to, _): (&File, &Path)) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let (source, target) = (from.metadata()?, to.metadata()?);
    if (target.uid(), target.gid()) != (source.uid(), source.gid()) {
        fchown(to, Some(source.uid()), Some(source.gid()))?;
    }
    copy_acl(from, to)?;
    to.set_permissions(source.permissions())
}

#[cfg(target_os = "linux")]
fn copy_acl(from: &File, to: &File) -> io::Result<()> {
    use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr};

    const ACL_ATTRIBUTE: &str = "system.posix_acl_access";
    let mut acl = vec![0; 1 << 16];
    match fgetxattr(from, ACL_ATTRIBUTE, &mut acl[..]) {
        Ok(length) => fsetxattr(to, ACL_ATTRIBUTE, &acl[..length], XattrFlags::empty())?,
        // `from` has no ACL, but `to` may have inherited the default ACL of its directory.
        Err(_) => drop(fremovexattr(to, ACL_ATTRIBUTE)),
    }
    Ok(())
}

#[cfg(target_os = "macos")]
fn copy_acl(from: &File, to: &File) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    let null_state = std::ptr::null_mut();
    // SAFETY: both descriptors are open, and the state may be null.
    match unsafe { libc::fcopyfile(from.as_raw_fd(), to.as_raw_fd(), null_state, libc::COPYFILE_ACL) } {
        0 => Ok(()),
        _ => Err(io::ErrorKind::PermissionDenied.into()),
    }
}

/// Copies the access control list (ACL) of `from` to `to`.
#[cfg(windows)]
pub fn copy_permissions((_, from): (&File, &Path), (_, to): (&File, &Path)) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;
    use std::ptr::null_mut;

    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::Security::Authorization::{
        GetNamedSecurityInfoW, SE_FILE_OBJECT, SetNamedSecurityInfoW,
    };
    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION as DACL, GetSecurityDescriptorControl,
        PROTECTED_DACL_SECURITY_INFORMATION as PROTECTED, SE_DACL_PROTECTED,
        UNPROTECTED_DACL_SECURITY_INFORMATION as UNPROTECTED,
    };

    let [from, to] = [from, to].map(|path| path.as_os_str().encode_wide().chain([0]).collect::<Vec<_>>());
    let (mut acl, mut descriptor, mut control, mut revision) = (null_mut(), null_mut(), 0, 0);
    // SAFETY: both paths are NUL-terminated, and `acl` points into `descriptor`, which is freed last.
    let error_code = unsafe {
        let mut error_code = GetNamedSecurityInfoW(
            from.as_ptr(),
            SE_FILE_OBJECT,
            DACL,
            null_mut(),
            null_mut(),
            &mut acl,
            null_mut(),
            &mut descriptor,
        );
        // FAT file systems have no ACLs.
        if error_code == 0 && !acl.is_null() {
            GetSecurityDescriptorControl(descriptor, &mut control, &mut revision);
            let flags = DACL | if control & SE_DACL_PROTECTED == 0 { UNPROTECTED } else { PROTECTED };
            let (owner, group, audit) = (null_mut(), null_mut(), null_mut());
            error_code = SetNamedSecurityInfoW(to.as_ptr(), SE_FILE_OBJECT, flags, owner, group, acl, audit);
        }
        LocalFree(descriptor);
        error_code
    };
    if error_code == 0 { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use rustix::fs::{XattrFlags, getxattr, setxattr};

    #[test]
    fn write_preserves_acl() {
        const ACL_ATTRIBUTE: &str = "system.posix_acl_access";
        // (tag, permissions, id): the owner can read and write, uid 12345 can read, group and others have no
        // access.
        let entries = [(0x01, 6, !0), (0x02, 4, 12345), (0x04, 0, !0), (0x10, 4, !0), (0x20, 0, !0)];
        let words = entries.into_iter().flat_map(|(tag, permissions, id)| [tag | (permissions << 16), id]);
        let acl: Vec<u8> = [2].into_iter().chain(words).flat_map(u32::to_le_bytes).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        setxattr(file.path(), ACL_ATTRIBUTE, &acl, XattrFlags::empty()).unwrap();

        crate::filesystem::write_file(file.path(), b"{}").unwrap();
        let mut actual = [0; 64];
        let length = getxattr(file.path(), ACL_ATTRIBUTE, &mut actual[..]).unwrap();
        assert_eq!(actual[..length], acl);
    }
}
