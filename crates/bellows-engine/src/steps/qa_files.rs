//! Keeps QA's own tests and screenshots, and gives them back after a fix.

use std::fs;
use std::path::Path;

use bellows_store::KeptFile;

use super::Work;
use crate::fault::Fallible;
use crate::workbench::Site;

const MAX_FILES: usize = 200;
const MAX_BYTES: u64 = 20 << 20;

impl Work<'_> {
    pub(super) async fn keep_files(&self, site: &Site) -> Fallible<()> {
        let secrets = self.engine.known_secrets();
        let (mut files, mut room) = (Vec::new(), MAX_BYTES);
        for path in site.new_files().await?.into_iter().take(MAX_FILES) {
            let place = site.checkout.path().join(&path);
            // A link could lead anywhere on this machine.
            let fits = |about: &fs::Metadata| about.is_file() && about.len() <= room;
            let Some(about) = place.symlink_metadata().ok().filter(fits) else {
                continue;
            };
            room -= about.len();
            let bytes = match String::from_utf8(tokio::fs::read(place).await?) {
                Ok(text) => secrets.redact(&text).into_owned().into_bytes(),
                Err(binary) => binary.into_bytes(),
            };
            files.push(KeptFile { path, bytes });
        }
        Ok(self.engine.store.keep_files(self.log().await?.id, files).await?)
    }

    pub(super) async fn give_back_files(&self, site: &Site) -> Fallible<()> {
        for file in self.engine.store.kept_files(self.slice.id).await? {
            let (root, path) = (site.checkout.path(), Path::new(&file.path));
            let place = root.join(path);
            if let Some(folder) = place.parent().filter(|_| is_free(root, path)) {
                tokio::fs::create_dir_all(folder).await?;
                tokio::fs::write(place, file.bytes).await?;
            }
        }
        Ok(())
    }
}

/// The new commit may have put a file, or a link that leads out, anywhere on the way.
fn is_free(root: &Path, path: &Path) -> bool {
    let existing = |part: &Path| root.join(part).symlink_metadata().ok();
    existing(path).is_none()
        && path.ancestors().skip(1).filter_map(existing).all(|about| about.is_dir())
}
