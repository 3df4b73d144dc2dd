//! Asks for secrets, and keeps each in a private file in `secrets_dir`.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use bellows_engine::notify;
use secrecy::{ExposeSecret, SecretString};

use super::{Setup, create};
use crate::secrets;
use crate::terminal::say;

impl Setup {
    pub(super) async fn gather_secrets(&mut self) -> Result<()> {
        let has_github = self.args.github_app || self.vault.github()?.is_some();
        let questions = [
            (has_github, secrets::GITHUB_TOKEN, "A classic GitHub token, with repo and workflow"),
            (self.vault.linear()?.is_some(), secrets::LINEAR_API_KEY, "A Linear API key"),
            (
                self.vault.get(notify::URL_SECRET).is_some(),
                notify::URL_SECRET,
                "A Slack-compatible or ntfy webhook for notifications",
            ),
        ];
        if self.settings.secrets_dir()?.is_none() {
            return Ok(());
        }
        for (is_known, name, question) in questions {
            if !is_known && self.args.may_ask() {
                let prompt = format!("{question} (hidden; Enter to skip): ");
                let typed = tokio::task::spawn_blocking(|| rpassword::prompt_password(prompt));
                let typed = typed.await??.trim().to_owned();
                self.vault.values.extend((!typed.is_empty()).then(|| (name.into(), typed.into())));
            }
        }
        // A database's URL belongs to whoever runs the database, who may change it.
        let mut given = self.vault.values.clone();
        given.remove(secrets::DATABASE_URL);
        given.into_iter().try_for_each(|(name, value)| self.keep_secret(&name, value))
    }

    fn secrets_dir(&self) -> Result<PathBuf> {
        let folder = self.settings.secrets_dir()?;
        let folder =
            folder.context("add secrets_dir = \"secrets\" to the settings, to keep it in")?;
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(folder)
    }

    pub(super) fn keep_secret(&mut self, name: &str, value: SecretString) -> Result<()> {
        let file = self.secrets_dir()?.join(name);
        if !file.exists() {
            create(&file.with_file_name(".gitignore"), "*\n", 0o666)?;
        }
        create(&file, value.expose_secret(), 0o600)?;
        if !std::fs::read_to_string(&file)?.contains(value.expose_secret()) {
            say(&format!("Kept {}, which differs from the variable.", file.display()));
        }
        self.vault.values.insert(name.into(), value);
        Ok(())
    }

    /// For a secret that is yet to be made. Nothing is overwritten, so it would be lost.
    pub(super) fn require_room_for(&self, name: &str) -> Result<()> {
        let file = self.secrets_dir()?.join(name);
        ensure!(!file.exists(), "{} is in the way of a new secret. Remove it", file.display());
        ensure!(self.vault.get(name).is_none(), "{name} is in the way of a new secret. Unset it");
        Ok(())
    }

    pub(super) fn webhook_secret(&mut self, name: &str) -> Result<SecretString> {
        if let Some(secret) = self.vault.get(name) {
            return Ok(secret);
        }
        self.require_room_for(name)?;
        let secret = SecretString::from(bellows_web::new_secret());
        self.keep_secret(name, secret.clone())?;
        Ok(secret)
    }

    pub(super) fn hint(&self) {
        if let Some(folder) = self.settings.secrets_dir().ok().flatten().filter(|it| it.exists()) {
            say(&format!("To give a secret anew, delete its file in {}.", folder.display()));
        }
    }
}
