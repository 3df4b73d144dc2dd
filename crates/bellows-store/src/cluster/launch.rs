//! Starting Postgres programs under an account that they accept.
//!
//! Each program inherits its data folder, open and locked, as descriptor 9. That does two jobs.
//! The lock lasts exactly as long as any of the program's processes, which a pid file cannot
//! promise. And when root hands the work to an account that may not enter the folders above,
//! `/proc/self/fd/9` leads there all the same, with no permission loosened and no capability given.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::fs::{AtFlags, Gid, Uid, chownat};
use walkdir::cursor::Cursor;

use super::{At, Result};

/// The user and group `nobody`. `initdb` needs an account that has a name.
const NOBODY: u32 = 65534;

/// The standard library passes on only three descriptors, so the folder travels as the second.
const TAKE_FOLDER: &str = "exec 9<&1 1>&2";

/// Who runs Postgres, which refuses to be root.
#[derive(Clone, Copy, Debug)]
pub enum Account {
    Own,
    Other { uid: u32, gid: u32 },
}

#[derive(Clone, Copy)]
pub enum Lifetime {
    Independent,
    /// Ends when its standard input closes, as it does however Bellows ends.
    Tethered,
}

impl Account {
    /// Root leaves a folder that an ordinary user made with that user.
    pub fn for_folder(data: &Path) -> Self {
        if !rustix::process::geteuid().is_root() {
            return Self::Own;
        }
        match fs::metadata(data) {
            Ok(folder) if folder.uid() != 0 => Self::Other { uid: folder.uid(), gid: folder.gid() },
            _ => Self::Other { uid: NOBODY, gid: NOBODY },
        }
    }

    /// Hands over a folder that root made or restored. The top goes last, to mark the job done.
    pub fn take_over(self, data: &Path) -> Result<()> {
        if let Self::Other { uid, gid } = self
            && fs::metadata(data).at(data)?.uid() != uid
        {
            let (user, group) = (Some(Uid::from_raw(uid)), Some(Gid::from_raw(gid)));
            let mut walk = Cursor::builder().min_depth(1).contents_first(true).build(data);
            while let Some(entry) = walk.next() {
                let entry = entry.at(data)?;
                // By its open folder, since any part of its path may be turned into a link.
                let Some(folder) = entry.parent() else { continue };
                let name = entry.dir_entry().file_name();
                chownat(folder, name, user, group, AtFlags::SYMLINK_NOFOLLOW).at(data)?;
            }
            chown(data, Some(uid), Some(gid)).at(data)?;
        }
        Ok(())
    }

    pub fn command(self, program: &Path) -> Command {
        let mut command = Command::new(program);
        // In a group of its own, the server outlasts a Ctrl-C until Bellows has finished with it.
        command.env_clear().env("LC_ALL", "C").current_dir("/").process_group(0);
        if let Self::Other { uid, gid } = self {
            command.uid(uid).gid(gid);
        }
        command
    }

    /// A command for `program` on the folder `data`, of which `locked` is the locked handle.
    pub fn launch(self, program: &Path, data: &Path, locked: File, lifetime: Lifetime) -> Command {
        let tether = match lifetime {
            Lifetime::Independent => "",
            Lifetime::Tethered => "exec 8<&0; (read -r _ <&8; kill -QUIT 0) 9<&- &",
        };
        let data = match self {
            Self::Other { .. } if cfg!(target_os = "linux") => Path::new("/proc/self/fd/9"),
            _ => data,
        };
        let mut command = self.command(Path::new("/bin/sh"));
        command
            .args(["-c", &format!("{TAKE_FOLDER}; {tether} exec \"$0\" \"$@\"")])
            .arg(program)
            .env("PGDATA", data)
            .stdin(Stdio::piped())
            .stdout(locked);
        command
    }
}
