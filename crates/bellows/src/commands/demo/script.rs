//! The demo's own settings and secrets. None of the user's are read.

use std::path::Path;

use anyhow::Result;
use bellows_sim::{github, linear};
use toml::{Table, Value, toml};

use super::Args;
use super::bakery::{REPO, TEAM};
use crate::exit::bad_usage;
use crate::secrets::{self, Vault};
use crate::settings::Settings;

const AGENT: &str = include_str!("agent.sh");
/// The default crew, and the vendor that each one stands in for.
const CREW: [(&str, &str); 6] = [
    ("ember", "anthropic"),
    ("warden", "anthropic"),
    ("quill", "anthropic"),
    ("anvil", "anthropic"),
    ("flint", "openai"),
    ("gauge", "openai"),
];

pub fn settings(args: &Args, data: &Path, github: &str, linear: &str) -> Result<Settings> {
    let data = data.to_string_lossy().into_owned();
    let (seconds_a_run, outage) = if args.exit { ("0", "500ms") } else { ("3", "8s") };
    let mut settings = toml! {
        listen = "127.0.0.1:0"
        data_dir = data
        [github]
        api_url = github
        write_interval = "0s"
        [linear]
        api_url = linear
        [limits]
        retry_delay = outage
        repeat_window = "1s"
        settle = "0s"
        shutdown_grace = "0s"
        poll_interval = "10s"
        [[repos]]
        name = REPO
        linear_team = TEAM
    };
    if !args.live {
        let scripted = |(name, vendor): (&str, &str)| {
            let command = vec!["sh", "-c", AGENT, name, seconds_a_run];
            let agent = toml! {
                runtime = "command"
                vendor = vendor
                command = command
            };
            (name.to_owned(), Value::from(agent))
        };
        settings.insert("agents".into(), Table::from_iter(CREW.map(scripted)).into());
    }
    Settings::parse(&settings.to_string())
}

pub fn vault(webhook_secret: &str) -> Vault {
    let admin_token = bellows_web::new_secret();
    let values = [
        (secrets::GITHUB_TOKEN, github::TOKEN),
        (secrets::GITHUB_WEBHOOK_SECRET, webhook_secret),
        (secrets::LINEAR_API_KEY, linear::API_KEY),
        (secrets::LINEAR_WEBHOOK_SECRET, webhook_secret),
        (secrets::ADMIN_TOKEN, &admin_token),
    ];
    let values = values.map(|(name, value)| (name.to_owned(), value.into()));
    Vault { values: values.into(), ..Vault::default() }
}

pub fn require_clis() -> Result<()> {
    let missing = ["claude", "codex"].into_iter().filter(|program| which::which(program).is_err());
    match missing.map(|program| format!("`{program}`")).collect::<Vec<_>>().join(" and ") {
        none if none.is_empty() => Ok(()),
        names => Err(bad_usage(format!(
            "--live needs {names} on PATH, and logged in. Without --live, the demo needs no agent"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn live_is_the_default_crew_with_its_own_logins_against_the_stand_ins() {
        let built = |live| {
            let (github, linear) = ("http://127.0.0.1:1", "http://127.0.0.1:2/graphql");
            settings(&Args { exit: false, live }, Path::new("/a \"b\""), github, linear).unwrap()
        };
        let live = built(true);
        assert!(live.agents.is_empty());
        assert_eq!(live.sandbox, bellows_sandbox::Choice::Auto);
        assert_eq!(live.data_dir().unwrap(), Path::new("/a \"b\""));
        assert_eq!(live.github.api_url.port(), Some(1));
        assert_eq!(live.linear.api_url.port(), Some(2));

        let scripted = built(false);
        assert!(scripted.crew.names().all(|name| scripted.agents[name].command.is_some()));
    }
}
