//! `bellows init`: writes what is missing, and overwrites nothing.

mod app;
mod gates;
mod github;
mod keeping;
pub mod linear;
mod prompts;
mod repository;
mod template;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::net::SocketAddr;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bellows_core::run::Runtime;
use bellows_engine::notify::{self, Notification};
use bellows_git::Local;
use secrecy::ExposeSecret;
use url::Url;

use crate::exit::{Exit, bad_usage};
use crate::secrets::Vault;
use crate::settings::Settings;
use crate::team::Team;
use crate::terminal::{self, say};

#[derive(Clone, clap::Args)]
#[command(after_help = "\
Secrets are asked for, or taken from BELLOWS_GITHUB_TOKEN, BELLOWS_LINEAR_API_KEY and
BELLOWS_NOTIFY_URL, and kept in private files beside the settings.

Examples:
  bellows init
  bellows init --yes --repo alderline/crm --team ALD --public-url https://bellows.example.com
  bellows init --github-app --org alderline")]
pub struct Args {
    /// The GitHub repository [default: this one's origin]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// The key of the Linear team [default: your only team]
    #[arg(long, value_name = "KEY")]
    team: Option<String>,
    /// Where webhooks and people reach Bellows [default: none, and it polls]
    #[arg(long, value_name = "URL")]
    public_url: Option<Url>,
    /// The address to listen on [default: 127.0.0.1:4400]
    #[arg(long, value_name = "IP:PORT")]
    listen: Option<SocketAddr>,
    /// For GitHub Enterprise Server, https://HOST/api/v3
    #[arg(long, value_name = "URL")]
    github_api_url: Option<Url>,
    /// Linear's API, where you reach it through a proxy
    #[arg(long, value_name = "URL")]
    linear_api_url: Option<Url>,
    /// Create a GitHub App, in place of a personal token
    #[arg(long)]
    github_app: bool,
    /// The organisation that is to own the App [default: your own account]
    #[arg(long, value_name = "NAME", requires = "github_app")]
    org: Option<String>,
    /// Ask nothing, and create the missing states and webhooks
    #[arg(short, long)]
    yes: bool,
}

struct Setup {
    args: Args,
    settings: Settings,
    vault: Vault,
    has_failed: bool,
}

pub async fn init(args: Args, config: Option<PathBuf>) -> Result<Exit> {
    let file = config.or_else(Settings::find).or_else(Settings::users_file);
    let file = file.ok_or_else(|| bad_usage("there is no home folder, so give --config"))?;
    let local = Local::discover(std::env::current_dir()?).await.ok();
    let mut setup = if file.exists() {
        say(&format!("Kept {} as it is; edit it to change a setting.", file.display()));
        let mut setup = Setup::new(args, Settings::load(Some(&file))?)?;
        setup.gather_secrets().await?;
        setup
    } else {
        Setup::begin(args, std::path::absolute(file)?, local.as_ref()).await?
    };

    let on_github = github::connect(&mut setup).await;
    setup.report("GitHub", on_github);
    let on_linear = linear::connect(&mut setup).await;
    setup.report("Linear", on_linear);
    let notified = setup.notify().await;
    setup.report("The test notification", notified);
    if let Some(local) = &local {
        setup.report("This repository", repository::adopt(&local.root).await);
    }
    setup.report("The agents", describe_agents(&setup.settings));
    if setup.has_failed {
        setup.hint();
    }
    say("\nNext: `bellows doctor`, then `bellows serve`.");
    Ok(if setup.has_failed { Exit::Failed } else { Exit::Done })
}

impl Setup {
    fn new(args: Args, settings: Settings) -> Result<Self> {
        Ok(Self { vault: Vault::read_own(&settings)?, args, settings, has_failed: false })
    }

    /// Writes the settings. Secrets come first, since Linear can then name the teams.
    async fn begin(mut args: Args, file: PathBuf, local: Option<&Local>) -> Result<Self> {
        if args.repo.is_none() {
            let origin = repository::name_on_github(local).await;
            args.repo = args.ask("The GitHub repository, as owner/name", origin).await;
        }
        if args.repo.is_none() {
            return Err(bad_usage("name the GitHub repository, with --repo OWNER/NAME"));
        }
        if args.public_url.is_none() {
            let typed = args.ask("Bellows' public URL; without one it polls", None).await;
            let parsed = typed.map(|url| url.parse()).transpose();
            args.public_url = parsed.map_err(|error| bad_usage(format!("public URL: {error}")))?;
        }
        let mut draft = Settings::parse(&template::settings(&args))?;
        draft.file = Some(file.clone());
        let mut setup = Self::new(args, draft)?;
        setup.gather_secrets().await?;
        if setup.args.team.is_none() {
            setup.args.team = linear::choose_team(&setup).await.inspect_err(|_| setup.hint())?;
        }
        create(&file, &template::settings(&setup.args), 0o666)?;
        Ok(Self { settings: Settings::load(Some(&file))?, ..setup })
    }

    async fn notify(&self) -> Result<()> {
        let Some(url) = self.vault.get(notify::URL_SECRET) else {
            return Ok(());
        };
        let news = Notification {
            title: "Bellows can reach you".into(),
            body: "Its questions will arrive here.".into(),
            link: self.settings.link_base(self.settings.listen),
        };
        notify::send(url.expose_secret(), &news).await?;
        say("Sent a test notification.");
        Ok(())
    }

    /// One part's failure leaves the others to go on.
    fn report(&mut self, part: &str, result: Result<()>) {
        if let Err(error) = result {
            terminal::note(&format!("{part}: {error:#}"));
            self.has_failed = true;
        }
    }
}

impl Args {
    fn may_ask(&self) -> bool {
        !self.yes && terminal::has_person()
    }

    async fn ask(&self, question: &str, default: Option<String>) -> Option<String> {
        if !self.may_ask() {
            return default;
        }
        let prompt = format!("{question} [{}]:", default.as_deref().unwrap_or("none"));
        terminal::ask(&prompt).await.filter(|answer| !answer.is_empty()).or(default)
    }

    /// Nothing is made on GitHub or Linear unasked.
    async fn agrees_to(&self, action: &str) -> bool {
        let agrees = self.yes
            || self.may_ask()
                && (terminal::ask(&format!("May Bellows {action}? [Y/n]")).await)
                    .is_some_and(|word| matches!(word.to_lowercase().as_str(), "" | "y" | "yes"));
        if !agrees {
            say(&format!("Skipped. With --yes, Bellows would {action}."));
        }
        agrees
    }
}

/// Writes a file, unless there is one.
fn create(path: &Path, content: &str, mode: u32) -> Result<()> {
    let write = || {
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::options().write(true).create_new(true).mode(mode).open(path)?;
        file.write_all(content.as_bytes())
    };
    match write() {
        Ok(()) => say(&format!("Wrote {}", path.display())),
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => {}
        Err(error) => return Err(error).context(format!("cannot write {}", path.display())),
    }
    Ok(())
}

fn describe_agents(settings: &Settings) -> Result<()> {
    let team = Team::new(settings)?;
    let logins = [
        (Runtime::Claude, "`claude auth login`, which also works with no browser on this machine"),
        (Runtime::Codex, "`codex login`, or on a server `codex login --device-auth`"),
    ];
    for (runtime, login) in logins {
        let Some(agent) = team.agents.values().find(|agent| agent.runtime == runtime) else {
            continue;
        };
        let place = which::which(&agent.program);
        let place = place
            .map_or("not installed; `bellows doctor` says how to get it".into(), |path| {
                format!("at {}", path.display())
            });
        say(&format!("{runtime} is {place}."));
        if agent.secrets().is_empty() {
            say(&format!("  Log it in, as the user that runs Bellows: {login}."));
        }
    }
    Ok(())
}
