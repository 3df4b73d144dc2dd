//! How a story's shop is set up.

use std::collections::BTreeMap;

use bellows_sim::github::Permission;
use bellows_sim::model::ModelServer;
use bellows_sim::{GitHub, Linear, github, linear};

use super::database::Database;
use super::{AGENT_CLIS, Cast, Shop, scratch_folder};

pub const REPO: &str = "alderline/crm";
pub const ADMIN_TOKEN: &str = "admin-token-for-stories";
pub const WEBHOOK_SECRET: &str = "webhook-secret-for-stories";
pub const MODEL_KEY: &str = "dummy-key-for-the-model-server";

/// By default: ember and flint as scripted `command` agents, and no other role.
#[derive(Default)]
pub struct Opening {
    files: BTreeMap<String, String>,
    env: BTreeMap<String, String>,
    top: String,
    tables: BTreeMap<&'static str, String>,
    each_agent: String,
    has_whole_crew: bool,
    has_real_clis: bool,
    is_github_app: bool,
    has_private_postgres: bool,
    database: Database,
}

impl Opening {
    /// A file on the base branch.
    pub fn file(mut self, path: &str, content: &str) -> Self {
        self.files.insert(path.into(), content.into());
        self
    }

    pub fn policy(self, policy: &str) -> Self {
        self.file(".bellows/policy.toml", policy)
    }

    /// A variable of the daemon's. An empty value unsets one of Bellows' secrets.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    /// A line at the top of `bellows.toml`.
    pub fn setting(mut self, line: &str) -> Self {
        self.top.extend([line, "\n"]);
        self
    }

    /// A line in `[limits]`, `[crew]` or `[github]`, or after the `[[repos]]` entry's own.
    pub fn setting_in(mut self, table: &'static str, line: &str) -> Self {
        self.tables.entry(table).or_default().extend([line, "\n"]);
        self
    }

    pub fn sandbox(self, back_end: &str) -> Self {
        self.setting(&format!("sandbox = {back_end:?}"))
    }

    pub fn agent_setting(mut self, line: &str) -> Self {
        self.each_agent.extend([line, "\n"]);
        self
    }

    /// The default crew, with security, QA, scope and the record.
    pub fn whole_crew(self) -> Self {
        Self { has_whole_crew: true, ..self }
    }

    /// The real `claude` and `codex`, which talk to `shop.model`.
    pub fn real_clis(self) -> Self {
        Self { has_real_clis: true, ..self }
    }

    /// Bellows is an OAuth app on Linear, and has no API key.
    pub fn linear_app(self) -> Self {
        self.env("BELLOWS_LINEAR_API_KEY", "")
            .env("BELLOWS_LINEAR_CLIENT_ID", linear::CLIENT_ID)
            .env("BELLOWS_LINEAR_CLIENT_SECRET", linear::CLIENT_SECRET)
    }

    /// Bellows is a GitHub App, and has no token.
    pub fn github_app(self) -> Self {
        Self { is_github_app: true, ..self }
    }

    pub fn private_postgres(self) -> Self {
        Self { has_private_postgres: true, ..self }
    }

    pub fn empty_database(self) -> Self {
        Self { database: Database::Empty, ..self }
    }

    pub async fn open(self) -> Shop {
        let mut shop = self.furnish().await;
        shop.start_daemon().await;
        shop
    }

    /// Everything but the daemon.
    pub async fn furnish(mut self) -> Shop {
        let folder = scratch_folder();
        let github = GitHub::start(folder.path().join("github")).await.unwrap();
        self.files.entry("README.md".into()).or_insert_with(|| "# CRM\n".into());
        let files: Vec<_> =
            self.files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        let repo = github.create_repo(REPO, &files).unwrap();
        repo.set_permission(github::OWNER, Permission::Admin);
        let linear = Linear::start().await.unwrap();
        linear.create_team("ALD", linear::BOARD).unwrap();
        let (cast, model) = (Cast::start().await, ModelServer::start().await);

        let table = |name| self.tables.get(name).map_or("", String::as_str);
        let crew = match (self.has_whole_crew, table("crew")) {
            (true, _) => String::new(),
            (false, lines) => format!("[crew]\n{lines}"),
        };
        let agents = if self.has_real_clis {
            self.real_agents(&model)
        } else {
            cast.settings(&self.each_agent)
        };
        let limits = table("limits");
        let retry_delay =
            if limits.contains("retry_delay") { "" } else { "retry_delay = \"50ms\"" };
        let write_interval =
            if table("github").contains("write_interval") { "" } else { "write_interval = \"0s\"" };
        let settle = if limits.contains("settle") { "" } else { "settle = \"0s\"" };
        let grace = if limits.contains("shutdown_grace") { "" } else { "shutdown_grace = \"0s\"" };
        // Spares cost most stories more than they save. The benchmark keeps the default.
        let has_spares = !cfg!(test) || self.has_real_clis || limits.contains("spare_checkouts");
        let spares = if has_spares { "" } else { "spare_checkouts = 0" };
        let settings = format!(
            "data_dir = \"data\"\n{}\n[github]\napi_url = \"{}\"\n{write_interval}\n{}\n\
             [linear]\napi_url = \"{}\"\n\
             [limits]\n{retry_delay}\n{settle}\n{grace}\n{spares}\n{limits}\n{crew}\n{agents}\n\
             [[repos]]\nname = \"{REPO}\"\nlinear_team = \"ALD\"\n{}",
            self.top,
            github.api_url(),
            table("github"),
            linear.api_url(),
            table("repos"),
        );

        let lease =
            if self.has_private_postgres { None } else { Some(self.database.create().await) };
        let secrets = [
            ("BELLOWS_GITHUB_TOKEN", github::TOKEN),
            ("BELLOWS_GITHUB_WEBHOOK_SECRET", WEBHOOK_SECRET),
            ("BELLOWS_LINEAR_API_KEY", linear::API_KEY),
            ("BELLOWS_LINEAR_WEBHOOK_SECRET", WEBHOOK_SECRET),
            ("BELLOWS_ADMIN_TOKEN", ADMIN_TOKEN),
            ("BELLOWS_DATABASE_URL", lease.as_ref().map_or("", |lease| &lease.url)),
            ("MODEL_KEY", MODEL_KEY),
        ];
        let mut env: BTreeMap<_, _> =
            secrets.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        if self.is_github_app {
            env.remove("BELLOWS_GITHUB_TOKEN");
            env.insert("BELLOWS_GITHUB_APP_ID".into(), github::APP_ID.to_string());
            env.insert("BELLOWS_GITHUB_APP_KEY".into(), github.create_app().unwrap());
        }
        env.extend(self.env);
        std::fs::create_dir(folder.path().join("home")).unwrap();
        let shop = Shop {
            daemon: None,
            github,
            repo,
            linear,
            cast,
            model,
            settings,
            env,
            port: 0,
            folder,
            _lease: lease,
        };
        shop.write_settings();
        shop
    }

    fn real_agents(&self, model: &ModelServer) -> String {
        let claude = (&["ember", "warden", "quill", "anvil"][..], "claude", model.claude_url());
        let codex = (&["flint", "gauge"][..], "codex", model.codex_url());
        let tables = [claude, codex].into_iter().flat_map(|(names, program, url)| {
            let executable = AGENT_CLIS.join(program);
            names.iter().map(move |name| {
                format!(
                    "[agents.{name}]\nexecutable = {executable:?}\nbase_url = \"{url}\"\n\
                     api_key_env = \"MODEL_KEY\"\n{}\n",
                    self.each_agent
                )
            })
        });
        tables.collect()
    }
}
