//! What a commit's `.gitmodules` says, and where that leads.

use std::collections::HashMap;
use std::path::Path;

use bellows_core::ids::Sha;
use url::Url;

use crate::command::{records, sha, text};
use crate::{GitError, Mirror, Remote, Result};

pub(crate) struct Submodule {
    pub path: String,
    /// As recorded in the commit that describes it.
    pub commit: Sha,
    url: String,
}

impl Mirror {
    /// By path. Like git, this passes over those with `update = none`.
    pub(crate) async fn submodules(&self, commit: &Sha) -> Result<HashMap<String, Submodule>> {
        let file = self.read(commit, &[".gitmodules".into()]).await?.into_values().next();
        let list = self.ask("config").args(["--no-includes", "--file=-", "-z", "--list"]);
        let listing = list.input(file.unwrap_or_default()).run().await;
        let listing = listing.map_err(|error| error.about(".gitmodules"))?;
        let lines: Vec<_> = records(&listing).map(text).collect();
        let settings: HashMap<_, _> = lines.iter().filter_map(|it| it.split_once('\n')).collect();

        let mut found = HashMap::new();
        for (key, path) in &settings {
            let Some(section) = key.strip_suffix(".path") else { continue };
            let setting = |name| settings.get(format!("{section}.{name}").as_str()).copied();
            let Some(url) = setting("url").filter(|_| setting("update") != Some("none")) else {
                continue;
            };
            let recorded = self.ask("rev-parse").args(["--quiet", "--verify"]);
            if let Some(id) = recorded.arg(format!("{commit}:{path}")).optional().await? {
                let (path, url) = (path.to_string(), url.to_owned());
                found.insert(path.clone(), Submodule { path, commit: sha(&id)?, url });
            }
        }
        Ok(found)
    }
}

impl Submodule {
    /// Where to fetch it from. It has the token only at `parent`'s own origin.
    pub fn remote(&self, parent: &Remote) -> Result<Remote> {
        let on_disk = if parent.is_local() { self.on_disk(Path::new(&parent.url)) } else { None };
        let url =
            on_disk.or_else(|| self.over_http(parent).map(String::from)).ok_or_else(|| {
                let Self { path, url, .. } = self;
                GitError::Failed(format!("submodule {path}: {url:?} cannot be fetched over HTTP"))
            })?;
        Ok(Remote { token: parent.token_for(&url).cloned(), url })
    }

    /// The user's own copy comes first, since it needs no network and no login.
    fn on_disk(&self, parent: &Path) -> Option<String> {
        let own_copy = parent.join(&self.path);
        let path = if own_copy.join(".git").exists() {
            own_copy
        } else if self.is_relative() || self.url.starts_with('/') {
            parent.join(&self.url)
        } else {
            Url::parse(&self.url).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?
        };
        Some(path.to_string_lossy().into_owned())
    }

    fn over_http(&self, parent: &Remote) -> Option<Url> {
        let home = Url::parse(&format!("{}/", parent.url.trim_end_matches('/'))).ok();
        let url = match self.url.split_once(':') {
            _ if self.is_relative() => home.as_ref()?.join(&self.url),
            // `git@host:path`. A second colon would name a transport helper.
            Some((host, path)) if !path.starts_with("//") && !path.starts_with(':') => {
                Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/')))
            }
            _ => Url::parse(&self.url),
        };
        let url = url.ok()?;
        match url.scheme() {
            "http" | "https" => Some(url),
            "ssh" | "git" => {
                let host = url.host_str()?;
                let home = home.filter(|it| host == "github.com" || it.host_str() == Some(host));
                let mut mapped = home.or_else(|| Url::parse(&format!("https://{host}")).ok())?;
                mapped.set_path(url.path());
                Some(mapped)
            }
            _ => None,
        }
    }

    fn is_relative(&self) -> bool {
        self.url.starts_with("./") || self.url.starts_with("../")
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    /// The URL, and whether the token goes there.
    fn resolve(url: &str) -> Option<(String, bool)> {
        let token = Some("token".into());
        let parent = Remote { url: "https://git.example/acme/app.git".into(), token };
        let commit = "1".repeat(40).parse().unwrap();
        let remote = Submodule { path: "lib".into(), commit, url: url.into() }.remote(&parent);
        remote.ok().map(|remote| (remote.url, remote.token.is_some()))
    }

    #[test]
    fn every_spelling_of_the_remotes_own_host_gets_the_token() {
        for url in [
            "../lib.git",
            "../../acme/lib.git",
            "https://GIT.example:443/acme/lib.git",
            "git@git.example:acme/lib.git",
            "git@github.com:acme/lib.git",
            "ssh://git@git.example:22/acme/lib.git",
        ] {
            let expected = ("https://git.example/acme/lib.git".into(), true);
            assert_eq!(resolve(url), Some(expected), "{url}");
        }
    }

    #[test]
    fn other_origins_get_no_token_and_other_transports_are_refused() {
        for url in [
            "http://git.example/lib",
            "https://git.example:8443/lib",
            "https://git.example@other.example/lib",
            "git@other.example:lib",
        ] {
            assert_matches!(resolve(url), Some((_, false)), "{url}");
        }
        for url in ["/srv/lib", "file:///srv/lib", "ext::true", "lib", "--quiet", ""] {
            assert_eq!(resolve(url), None, "{url}");
        }
    }
}
