use bellows_core::policy::Policy;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::*;
use crate::team::Team;

const SECRET: &str = "ghp_neverPrintThis";

fn error(text: &str) -> String {
    let loaded = Settings::parse(text).and_then(|settings| Team::new(&settings));
    format!("{:#}", loaded.err().expect("an error"))
}

#[test]
fn an_error_names_the_file_the_line_the_key_and_the_nearest_name() {
    let faults = [
        ("\nlistne = 'x'", "line 2: listne: unknown field `listne`; did you mean `listen`?"),
        ("[[repos]]\nname = 'a/b'\nlinear-team = 'A'", "line 3: repos[0].linear-team: "),
        ("[agents.ember]\nmodle = 'x'", "did you mean `model`?"),
        ("sandbox = 'bublewrap'", "line 1: sandbox: unknown variant; did you mean `bubblewrap`?"),
        ("workers = 'four'", "line 1: workers: invalid type: string, expected"),
        ("[[repos]]\nname = 'a/b'\n[[repos]]\nname = 'c'", "line 4: name: must be owner/"),
        ("[limits]\n\nretry_delay = '0s'", "line 3: retry_delay: must be more than 0s"),
        ("public_url = 'localhost:4400'", "line 1: public_url: must start with http"),
        ("\n[agents.own]\nmodel = 'x'", "line 2: [agents.own] needs `runtime`"),
        ("[crew]\nbuilders = ['ember', 'flnt']", "no [agents.flnt]; did you mean flint?"),
    ];
    for (text, expected) in faults {
        let message = error(text);
        assert!(
            message.starts_with("bellows.toml, line") && message.contains(expected),
            "{message}"
        );
        assert_eq!(error(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), message);
    }
}

#[test]
fn no_error_shows_a_secret_that_was_pasted_into_the_file() {
    let places = [
        "[github]\ntoken = '§'",
        "[github]\ntoken = §",
        "[github]\ntoken = \"§",
        "github = '§'",
        "workers = '§'",
        "sandbox = '§'",
        "listen = '§'",
        "public_url = '§'",
        "approvers = '§'",
        "[limits]\nci_timeout = '§'",
        "[[repos]]\nname = 'https://§@github.com/a/b'",
        "[agents.ember]\napi_key_env = 'sk-§'",
    ];
    for place in places {
        let message = error(&place.replace('§', SECRET));
        assert!(!message.contains(SECRET), "{message}");
    }
    assert!(error("[github]\ntoken = 'x'").contains("belongs in the environment"));
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn the_example_loads_as_it_is_and_with_every_line_switched_on() {
    let example = std::fs::read_to_string(root().join("config/bellows.example.toml")).unwrap();
    Team::new(&Settings::parse(&example).unwrap()).unwrap();
    let is_setting = |line: &&str| line.starts_with(|c: char| c == '[' || c.is_ascii_lowercase());
    let lines =
        example.lines().map(|line| line.strip_prefix('#').filter(is_setting).unwrap_or(line));
    let everything = Settings::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
    assert!(everything.public_url.is_some() && !everything.agents.is_empty());
}

#[test]
fn every_toml_block_in_the_manual_is_settings_or_a_policy() {
    let docs = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    let mut blocks = 0;
    for page in pages.chain([root().join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let mut events = Parser::new(&text);
        while let Some(event) = events.next() {
            if event != Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced("toml".into()))) {
                continue;
            }
            let lines = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            let block: String = lines.collect();
            if let (Err(settings), Err(policy)) = (Settings::parse(&block), Policy::parse(&block)) {
                panic!("{}:\n{block}\n{settings}\n{policy}", page.display());
            }
            blocks += 1;
        }
    }
    assert!(blocks > 0);
}

#[test]
fn a_key_counts_as_given_even_at_its_default() {
    let has = |text| Settings::parse(text).unwrap().source.has(&["limits", "poll_interval"]);
    assert!(has("[limits]\npoll_interval = \"5m\""));
    assert!(!has("[limits]\nsettle = \"5s\""));
}

#[test]
fn the_manual_names_every_key() {
    let page = std::fs::read_to_string(root().join("docs/settings.md")).unwrap();
    let words: Vec<_> = page.split(|c: char| !c.is_ascii_lowercase() && c != '_').collect();
    let tables = "[github] [linear] [states] [crew] [agents.a] [access] [limits] [[repos]]";
    for table in tables.split(' ').chain(["", "[[repos]]\n[repos.secrets]"]) {
        // The refusal of an unknown key lists the known ones.
        let refusal = toml::from_str::<Settings>(&format!("{table}\nunknown = 1")).err().unwrap();
        let (_, known) = refusal.message().split_once("expected").unwrap();
        for key in known.split('`').skip(1).step_by(2) {
            assert!(words.contains(&key), "{table} {key}");
        }
    }
}

#[test]
fn links_lead_to_the_public_url_or_else_to_an_address_that_can_be_visited() {
    let base = |text| Settings::parse(text).map(|it| it.link_base(it.listen)).unwrap();
    assert_eq!(base("listen = '0.0.0.0:4400'"), "http://127.0.0.1:4400");
    assert_eq!(base("listen = '[::1]:80'"), "http://[::1]:80");
    assert_eq!(base("public_url = 'https://b.example.com'"), "https://b.example.com");
}

#[test]
fn owners_are_logins_with_or_without_their_sign() {
    let owners = |text| Settings::parse(text).unwrap().owners();
    assert_eq!(owners("approvers = ['@sam', 'sam@example.com', 'kim']"), ["sam", "kim"]);
    assert_eq!(owners("approvers = ['kim']\nowners = ['@sam', 'acme/ops']"), ["sam", "acme/ops"]);
}
