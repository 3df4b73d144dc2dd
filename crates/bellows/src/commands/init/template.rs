//! The commented example, with the user's answers switched on.

use super::Args;

const EXAMPLE: &str = include_str!("../../../../../config/bellows.example.toml");

pub fn settings(args: &Args) -> String {
    let text = |url: &Option<url::Url>| url.as_ref().map(ToString::to_string);
    let answers = [
        ("", "listen", args.listen.map(|address| address.to_string())),
        ("", "public_url", text(&args.public_url)),
        ("", "secrets_dir", Some("secrets".into())),
        ("[github]", "api_url", text(&args.github_api_url)),
        ("[linear]", "api_url", text(&args.linear_api_url)),
        ("[[repos]]", "name", args.repo.clone()),
        ("[[repos]]", "linear_team", args.team.clone()),
    ];
    let mut table = "";
    let fill = |line: &'static str| {
        let setting = line.trim_prefix('#');
        if setting.starts_with('[') {
            table = setting;
        }
        let key = setting.split(" = ").next().unwrap_or_default();
        match answers.iter().find(|answer| (answer.0, answer.1) == (table, key)) {
            Some((.., Some(value))) => format!("{key} = {}\n", toml::Value::from(value.trim())),
            _ => format!("{line}\n"),
        }
    };
    EXAMPLE.lines().map(fill).collect()
}
