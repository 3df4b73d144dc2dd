//! `bellows init` and `bellows doctor`, as a new operator meets them.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;

use bellows_sim::github::{self, Permission, Rule, TokenKind};
use bellows_sim::linear::{self, NewIssue, StateKind};
use bellows_sim::model::{Turn, Vendor};
use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::support::{BRIEF, OWNER, Role, Shop, assert_has, assert_lacks, bellows, git, signal};

/// Someone with an empty home folder, no variable set, and a clone of the shop's repository.
struct Newcomer<'a> {
    shop: &'a Shop,
    home: PathBuf,
    repo: PathBuf,
    address: String,
}

impl<'a> Newcomer<'a> {
    fn at(shop: &'a Shop) -> Self {
        let (home, repo) = (shop.home().join("newcomer"), shop.checkout());
        git(&repo, &["remote", "set-url", "origin", "git@github.example:alderline/crm.git"]);
        let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        Self { shop, home, repo, address: free.to_string() }
    }

    fn types(&self, words: &str) -> Command {
        let mut command = bellows(&self.home);
        command.args(words.split(' ')).current_dir(&self.repo);
        command
    }

    fn init(&self, more: &str) -> Command {
        let (address, shop) = (&self.address, self.shop);
        let (github, linear) = (shop.github.api_url(), shop.linear.api_url());
        self.types(&format!(
            "init --listen {address} --public-url http://{address} --github-api-url {github} \
             --linear-api-url {linear} {more}"
        ))
    }

    fn file(&self, name: &str) -> PathBuf {
        self.home.join(".config/bellows").join(name)
    }

    fn hires_the_cast(&self) {
        let written = std::fs::read_to_string(self.file("bellows.toml")).unwrap();
        let settings = written.replace("[github]", "[github]\nwrite_interval = \"0s\"");
        let settings = format!("{settings}[crew]\n{}", self.shop.cast.settings(""));
        std::fs::write(self.file("bellows.toml"), settings).unwrap();
    }
}

#[tokio::test]
async fn init_doctor_and_serve_lead_from_nothing_to_a_card() {
    let shop = Shop::with()
        .file("kit/prompts/ember-build.md", "Build {{ISSUE_ID}} our way.")
        .file("kit/prompts/review.md", "Review {{TICKET}}.")
        .file(".claude/gates.json", r#"{ "protectedPaths": ["billing/"], "hooks": ["x.sh"] }"#)
        .furnish()
        .await;
    let states = [("Idea", StateKind::Backlog), ("in progress", StateKind::Started)];
    shop.linear.create_team("NEW", &states).unwrap();
    let sam = Newcomer::at(&shop);
    let keys =
        [("BELLOWS_GITHUB_TOKEN", github::TOKEN), ("BELLOWS_LINEAR_API_KEY", linear::API_KEY)];

    let (code, said) = shop.finish(sam.init("--team NEW").envs(keys)).await;
    assert_eq!(code, 0, "{said}");
    assert_has(&said, &["would add Detailed, In Test, Ready to Deploy, Deployed to NEW"]);
    assert_has(&said, &["gates.json: hooks", "review.md: Bellows has no variable TICKET"]);
    assert_lacks(&said, &[github::TOKEN, linear::API_KEY]);
    let mode = sam.file("secrets/BELLOWS_GITHUB_TOKEN").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    sam.hires_the_cast();
    let (code, said) = shop.finish(&mut sam.types("doctor")).await;
    assert_eq!(code, 1, "{said}");
    assert_has(&said, &["FAIL  Team NEW: it has no state named Detailed", "no webhook leads to"]);

    let (code, said) = shop.finish(&mut sam.types("init --yes")).await;
    assert_eq!((code, said.matches("Added").count()), (0, 2), "{said}");
    let (code, said) = shop.finish(&mut sam.types("init --yes")).await;
    assert_eq!(code, 0, "{said}");
    assert_lacks(&said, &["Wrote", "Added"]);
    for path in [".bellows/policy.toml", ".bellows/prompts/build.md"] {
        let text = std::fs::read_to_string(sam.repo.join(path)).unwrap();
        shop.repo.push(OWNER, "main", "Adopt Bellows", &[(path, &text)]).unwrap();
    }

    let ticket = shop.file(NewIssue {
        team: "NEW",
        title: "Note",
        description: BRIEF,
        ..Default::default()
    });
    shop.move_issue(&ticket, "Detailed");
    let mut daemon =
        sam.types("serve").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut output = BufReader::new(daemon.stdout.take().unwrap()).lines();
    assert_has(&output.next_line().await.unwrap().unwrap(), &[&sam.address]);
    shop.expect_comment(&ticket, "Ready to deploy").await;
    assert_has(&shop.cast.turns(Role::Build)[0].prompt, &["Build NEW-1 our way."]);
    let (code, said) = shop.finish(&mut sam.types("doctor")).await;
    assert_eq!(code, 0, "{said}");
    assert_has(&said, &["healthz answers", "last delivery", "of the last"]);
    signal(daemon.id().unwrap(), Signal::INT);
    assert!(daemon.wait().await.unwrap().success());
}

#[tokio::test]
async fn an_https_address_gets_one_webhook_from_the_only_team() {
    let shop = Shop::with().furnish().await;
    let sam = Newcomer::at(&shop);
    let (address, linear) = (&sam.address, shop.linear.api_url());
    let init = format!("init --yes --public-url https://{address} --linear-api-url {linear}");
    for _ in 0..2 {
        let (code, said) =
            shop.finish(sam.types(&init).env("BELLOWS_LINEAR_API_KEY", linear::API_KEY)).await;
        assert_eq!(code, 0, "{said}");
    }
    let secret = std::fs::read_to_string(sam.file("secrets/BELLOWS_LINEAR_WEBHOOK_SECRET")).ok();
    let hooks = shop.linear.snapshot().webhooks.into_iter().map(|it| (it.team, it.url, it.secret));
    let url = format!("https://{address}/webhooks/linear");
    assert_eq!(hooks.collect::<Vec<_>>(), [("ALD".into(), url, secret)]);
}

#[tokio::test]
async fn init_sends_a_test_notification_and_says_when_it_cannot() {
    let shop = Shop::with().furnish().await;
    let sam = Newcomer::at(&shop);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let channel = format!("http://{}", listener.local_addr().unwrap());
    let (sender, mut posts) = tokio::sync::mpsc::channel(1);
    let receive = axum::routing::post(async move |post: String| sender.send(post).await.unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/team", receive)).into_future());

    let init = async |path: &str| {
        shop.finish(sam.types("init").env("BELLOWS_NOTIFY_URL", format!("{channel}{path}"))).await
    };
    assert_eq!(init("/team").await.0, 0);
    assert_has(&posts.try_recv().unwrap(), &["Bellows can reach you"]);
    let (code, said) = init("/mistyped").await;
    assert_eq!(code, 1);
    assert_has(&said, &["The test notification: ", "404"]);
    assert_lacks(&said, &["mistyped"]);
}

#[tokio::test]
async fn init_makes_an_app_through_the_manifest_flow() {
    let shop = Shop::with().furnish().await;
    let sam = Newcomer::at(&shop);
    // GitHub shows a key once, so one left from an earlier App must not make init drop it.
    let [ignored, old] =
        [".gitignore", "BELLOWS_GITHUB_CLIENT_SECRET"].map(|name| sam.file("secrets").join(name));
    std::fs::create_dir_all(sam.file("secrets")).unwrap();
    std::fs::write(&ignored, "BELLOWS_*\n").unwrap();
    std::fs::write(&old, "old").unwrap();
    let (code, said) = shop.finish(&mut sam.init("--github-app")).await;
    assert_eq!(code, 1, "{said}");
    assert_has(&said, &["BELLOWS_GITHUB_CLIENT_SECRET is in the way"]);
    std::fs::remove_file(old).unwrap();

    let mut init = sam.init("--github-app").stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(init.stdout.take().unwrap()).lines();
    let link = loop {
        let line = output.next_line().await.unwrap().expect("a link");
        if let Some(link) = line.strip_prefix("To create the App, open ") {
            break link.to_owned();
        }
    };

    let browser = shop.http();
    let forged = browser.get(format!("http://{}/init/done?code=a&state=b", sam.address));
    assert_eq!(forged.send().await.unwrap().status(), 400);
    let page = browser.get(link).send().await.unwrap().text().await.unwrap();
    let attribute = |name: &str| {
        let (_, rest) = page.split_once(&format!("{name}=\"")).unwrap();
        rest.split('"').next().unwrap().replace("&quot;", "\"")
    };
    let form = browser.post(attribute("action")).form(&[("manifest", attribute("value"))]);
    let back = form.send().await.unwrap().headers()["location"].to_str().unwrap().to_owned();
    assert!(browser.get(back).send().await.unwrap().status().is_success());
    assert!(shop.expect("init", init.wait()).await.unwrap().success());

    let (code, said) = shop.finish(&mut sam.types("init --github-app")).await;
    assert_eq!(code, 0, "{said}");
    assert_has(&said, &[&format!("Bellows writes as {}", github::BOT)]);
    assert!(sam.file("secrets/BELLOWS_GITHUB_WEBHOOK_SECRET").exists());
    assert_eq!(std::fs::read_to_string(ignored).unwrap(), "BELLOWS_*\n");
}

#[tokio::test]
async fn doctor_names_each_fault_with_its_fix() {
    let opening = Shop::with().real_clis().sandbox("none").policy("verfy = []");
    let shop = opening.furnish().await;
    let grants = github::grants(&[("contents", Permission::Write), ("metadata", Permission::Read)]);
    shop.github.set_token_kind(TokenKind::FineGrained(grants));
    shop.repo.set_rules("main", &[Rule::Approvals(1)]);
    shop.linear.automate("ALD", "merge", "Deployed").unwrap();
    shop.linear.automate("ALD", "start", "In Progress").unwrap();
    shop.model.always(Vendor::Claude, "", Turn::new().say("Yes"));
    shop.model.always(Vendor::Codex, "", Turn::unauthorized());

    let (code, said) = shop.finish(shop.bellows().arg("doctor")).await;
    assert_eq!(code, 1, "{said}");
    let findings = [
        "(Claude Code) answered a prompt",
        "FAIL  flint, gauge: ",
        "Fix: log the CLI in",
        "warn  Sandbox: none: runs can read",
        "Fix: set BELLOWS_NOTIFY_URL",
        "Fix: fine-grained tokens cannot read check runs",
        "main needs an approving review",
        "policy.toml, line 1, column 1: unknown field `verfy`; did you mean `verify`?",
        "moves issues to Deployed",
    ];
    assert_has(&said, &findings);
    assert_lacks(&said, &["moves issues to In Progress"]);
}
