use super::gates::LabelMatch;
use super::*;

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

/// Supplies only the contents that the policy asks for, as a real caller does.
fn try_load(files: &[(&str, &str)]) -> Result<Policy, PolicyError> {
    let paths = files.iter().map(|(path, _)| path.to_string()).collect();
    let wanted = Policy::files_to_read(&paths);
    let contents = files.iter().map(|(path, text)| (path.to_string(), text.to_string()));
    let contents = contents.filter(|(path, _)| wanted.contains(path)).collect();
    Policy::load(&BaseFiles { paths, contents })
}

fn load(files: &[(&str, &str)]) -> Policy {
    try_load(files).unwrap()
}

fn verify(policy: &Policy) -> Vec<&str> {
    policy.verify_for(&[])
}

const EXAMPLE: &str = include_str!("../../../../config/policy.example.toml");
const PACKAGE: (&str, &str) = (
    "package.json",
    r#"{"scripts": {"build": "tsc", "dev": "vite", "test": "vitest", "lint": "eslint ."}, "dependencies": {}}"#,
);

#[test]
fn the_example_loads_and_survives_storage() {
    let policy = load(&[(POLICY_FILE, EXAMPLE)]);
    assert_eq!(policy.services, [TestService::Postgres]);
    assert_eq!(policy.env["TZ"], "UTC");
    assert_eq!(policy.pairs.len(), 2);
    assert_eq!(policy.placeholders.allow, [PlaceholderKind::AnyCast]);
    assert_eq!(policy.preview.as_ref().unwrap().source, PreviewSource::Deployment);
    let stored = serde_json::to_string(&policy).unwrap();
    assert_eq!(serde_json::from_str::<Policy>(&stored).unwrap(), policy);
}

#[test]
fn an_empty_policy_is_the_defaults() {
    let policy = Policy::parse("").unwrap();
    assert_eq!(policy, load(&[]));
    assert_eq!(policy.command_timeout, Duration::from_secs(1800));
    assert_eq!(
        (policy.max_review_rounds, policy.plan, policy.new_tests),
        (2, false, NewTests::Report)
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for text in [EXAMPLE, "plan = 1", "plan = true\nverfy = []\n"] {
        assert_eq!(Policy::parse(&saved(text)), Policy::parse(text));
    }
    assert_eq!(load(&[(PACKAGE.0, &saved(PACKAGE.1))]), load(&[PACKAGE]));
}

#[test]
fn every_fault_is_named_with_its_line_and_column() {
    let gate = |line: &str| format!("[[gates]]\nname = 'é'\n{line}");
    let reviewer =
        |name: &str| format!("[[reviewers]]\nname = '{name}'\nagent = 'a'\nprompt = 'p.md'\n");
    #[rustfmt::skip]
    let faults = [
        ("plan = true\nverfy = []".into(), (2, 1), "`verfy`; did you mean `verify`?"),
        ("plan = ".into(), (1, 8), ""),
        ("verify = 'npm test'".into(), (1, 10), "expected a sequence"),
        ("verify = ['a', 3]".into(), (1, 16), "a command, or a table"),
        ("verify = ['a', ' ']".into(), (1, 16), "cannot be empty"),
        ("verify = [{ run = 'a', path = [] }]".into(), (1, 24), "unknown field `path`"),
        ("verify = [{ run = 'é', paths = ['a{'] }]".into(), (1, 33), "bad path pattern `a{`"),
        ("max_review_rounds = 0".into(), (1, 21), "at least 1"),
        ("command_timeout = 'soon'".into(), (1, 19), "such as"),
        ("command_timeout = '0s'".into(), (1, 19), "from 1s"),
        ("prompts = '../x'".into(), (1, 11), "inside the repository"),
        ("prompts = '/etc'".into(), (1, 11), "inside the repository"),
        ("services = ['redis']".into(), (1, 13), "postgres"),
        ("disable_gates = ['secret_opt_out']".into(), (1, 18), "env_files"),
        ("pairs = [['a', 'b', 'c']]".into(), (1, 10), "two different files"),
        ("[env]\n'A=B' = 'c'".into(), (2, 1), "variable's name"),
        (gate("paths = ['ok', 'a[']"), (3, 16), "bad path pattern"),
        (gate("paths = ['./billing/']"), (3, 10), "without `.`"),
        (gate("paths = ['#billing']"), (3, 10), "comment"),
        (gate("paths = ['!docs/']"), (3, 10), "exceptions alone"),
        (gate("added_lines = ['(']"), (3, 16), "unclosed group"),
        (gate(""), (2, 8), "a gate needs"),
        (gate("labels = ['a']\n").repeat(2), (5, 8), "another gate"),
        ("[[gates]]\nname = 'env_files'".into(), (2, 8), "built-in gate"),
        (reviewer("QA"), (2, 8), "built-in check"),
        (reviewer("words").repeat(2), (6, 8), "another reviewer"),
        ("\n[preview]\nstatus = 'a'\ncomment = 'b'".into(), (2, 1), "exactly one"),
        ("[preview]\nurl = 'https://{number}.x'".into(), (2, 7), "{pr}"),
        ("[preview]\nurl = 'pr-{pr}.x'".into(), (2, 7), "https://"),
    ];
    for (text, (line, column), cause) in faults {
        let error = Policy::parse(&text).unwrap_err().to_string();
        let place = format!(".bellows/policy.toml, line {line}, column {column}: ");
        assert!(error.starts_with(&place) && error.contains(cause), "{text}\n{error}");
    }
}

#[test]
fn a_broken_or_unreadable_policy_never_falls_back_to_defaults() {
    assert!(try_load(&[(POLICY_FILE, "verify = ["), PACKAGE]).is_err());
    let unread = BaseFiles { paths: [POLICY_FILE.to_owned()].into(), ..BaseFiles::default() };
    assert!(Policy::load(&unread).is_err());
}

#[test]
fn each_preview_source_can_be_written() {
    let source =
        |line: &str| Policy::parse(&format!("preview.{line}")).unwrap().preview.unwrap().source;
    assert_eq!(source("status = 'ci'"), PreviewSource::Status { context: "ci".into() });
    assert_eq!(source("comment = 'bot'"), PreviewSource::Comment { author: "bot".into() });
    let template = "https://{branch}.x/{short_sha}".to_owned();
    assert_eq!(source(&format!("url = '{template}'")), PreviewSource::Url { template });
}

#[test]
fn commands_and_reviewers_apply_to_their_paths() {
    let policy = Policy::parse(EXAMPLE).unwrap();
    let (worker, email) = (strings(&["worker/src/a.rs"]), strings(&["app/emails/a.html"]));
    assert_eq!(policy.verify_for(&worker).len(), 3);
    assert_eq!(policy.verify_for(&email), ["npm run lint", "npm run test"]);
    assert!(policy.reviewers[0].concerns(&email));
    assert!(!policy.reviewers[0].concerns(&worker));
}

#[test]
fn labels_open_gates_in_any_case() {
    let policy = Policy::parse(EXAMPLE).unwrap();
    let opened = LabelMatch { gate: "billing".into(), label: "Payments".into() };
    assert_eq!(policy.label_gates(&strings(&["bug", "Payments"])), [opened]);
    assert_eq!(policy.label_gates(&strings(&["payments-ui"])), []);
}

#[test]
fn package_scripts_run_with_the_lockfiles_manager() {
    for (lockfile, manager, install) in [
        ("package-lock.json", "npm", "npm ci"),
        ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
        ("bun.lock", "bun", "bun install --frozen-lockfile"),
        ("README.md", "npm", "npm install --no-package-lock"),
    ] {
        let policy = load(&[PACKAGE, (lockfile, "")]);
        assert_eq!(policy.setup, [install]);
        assert_eq!(
            verify(&policy),
            ["lint", "test", "build"].map(|it| format!("{manager} run {it}"))
        );
        assert_eq!(policy.test_command, Some(format!("{manager} run test")));
    }
}

#[test]
fn npms_placeholder_script_is_no_test() {
    let package = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    assert_eq!(load(&[("package.json", package)]), Policy::default());
}

#[test]
fn other_kinds_of_project_are_detected() {
    let detected = |paths: &[&str]| {
        let policy = load(&paths.iter().map(|path| (*path, "")).collect::<Vec<_>>());
        assert_eq!(policy.test_command.as_deref(), verify(&policy).first().copied());
        verify(&policy).join("; ")
    };
    assert_eq!(detected(&["Cargo.toml", "tools/test_gen.py"]), "cargo test --workspace");
    assert_eq!(detected(&["go.mod"]), "go test ./...");
    assert_eq!(detected(&["tests/test_a.py"]), "python3 -m pytest");
    assert_eq!(detected(&["pyproject.toml", "uv.lock", "a_test.py"]), "uv run --frozen pytest");
    assert_eq!(detected(&["pyproject.toml"]), "");
    assert_eq!(
        detected(&["go.mod", "scripts/verify-project.sh"]),
        "bash scripts/verify-project.sh"
    );
}

#[test]
fn setup_and_verify_are_detected_separately_and_an_empty_list_means_none() {
    let with = |text| load(&[PACKAGE, ("package-lock.json", ""), (POLICY_FILE, text)]);
    assert_eq!(with("verify = []").setup, ["npm ci"]);
    assert_eq!((with("verify = []").verify, with("verify = []").test_command), (vec![], None));
    assert_eq!((with("setup = []").setup.len(), with("setup = []").verify.len()), (0, 3));
}

#[test]
fn the_test_command_is_the_one_that_runs_tests() {
    for tests in
        ["npm test", "pnpm -r test:unit", "node --test", "sh test.sh", "scripts/test", "make test"]
    {
        let text = format!(
            "verify = ['test -f a', 'eslint src test', 'npm run lint && test -d dist', '{tests}']"
        );
        assert_eq!(Policy::parse(&text).unwrap().test_command.as_deref(), Some(tests));
    }
}

#[test]
fn a_gates_json_is_listed_only_where_there_is_no_policy() {
    let legacy = (
        ".claude/gates.json",
        r#"{"gates": [{"name": "billing", "paths": ["a/", "b/"]}, "auth"], "maxReviewRounds": 3}"#,
    );
    let alone = load(&[legacy]);
    assert_eq!(alone.max_review_rounds, 3);
    let entries = ["gates: name: billing; paths: a/, b/", "gates: auth", "maxReviewRounds: 3"];
    assert_eq!(alone.legacy_gates, Some(strings(&entries)));

    let beside = |text| load(&[legacy, (POLICY_FILE, text)]);
    assert_eq!((beside("").legacy_gates, beside("").max_review_rounds), (None, 3));
    assert_eq!(beside("max_review_rounds = 1").max_review_rounds, 1);
}

#[test]
fn any_gates_json_is_read_without_failing() {
    let with = |text: &str| load(&[(".claude/gates.json", text)]);
    assert!(with("{ nope").legacy_gates.unwrap()[0].contains("unreadable"));
    assert_eq!(with(r#"{"review": {"maxReviewRounds": "4"}}"#).max_review_rounds, 4);
    assert_eq!(with(r#"{"maxReviewRounds": 0}"#).max_review_rounds, 2);
    let many = with(&format!("{:?}", vec!["é".repeat(500); 100])).legacy_gates.unwrap();
    assert_eq!((many[0].chars().count(), many[30].as_str()), (201, "and 70 more"));
}
