use std::time::Duration;

use bellows_agents::{AgentSettings, Failure, Outage, Outcome, Request};
use bellows_core::ids::SessionId;
use bellows_sandbox::Choice;
use bellows_sim::model::{Turn, Vendor};
use chrono::{DurationRound, TimeDelta, Utc};
use serde_json::json;

use crate::bench::{Bench, KEY, expect_failure, expect_misconfigured, expect_outage, finished};

macro_rules! for_both_clis {
    ($($story:ident),* $(,)?) => {$(
        mod $story {
            #[tokio::test]
            async fn claude() {
                super::$story(super::Vendor::Claude).await;
            }

            #[tokio::test]
            async fn codex() {
                super::$story(super::Vendor::Codex).await;
            }
        }
    )*};
}

for_both_clis!(
    edits_files_and_resumes_under_each_back_end,
    long_and_odd_texts_reach_the_model_as_they_are,
    nothing_in_the_checkout_steers_the_cli,
    failures_carry_their_real_cause,
    a_usage_limit_says_when_it_ends,
    the_own_login_is_used_and_never_an_ambient_key,
    an_interrupted_run_can_be_resumed,
    a_refused_flag_names_the_version,
);

async fn edits_files_and_resumes_under_each_back_end(vendor: Vendor) {
    // Codex edits by patch for a model that it knows, and by shell for any other.
    for (choice, model) in [(Choice::Auto, "chosen-model"), (Choice::Landlock, "gpt-5.5")] {
        let bench = Bench::confined_by(choice).await;
        let agent =
            bench.agent(AgentSettings { model: Some(model.to_owned()), ..bench.settings(vendor) });
        let build = Turn::new()
            .write("src/greeting.txt", "Hello\n")
            .write(".claude/agents/ember.md", "Be brief.\n")
            .run("git log --format=%s > history; git status --short > status; env")
            .say("Built.");
        bench.server.script(vendor, "Greet", build);
        let fix = Turn::new().run("echo world >> src/greeting.txt").say("Fixed.");
        bench.server.script(vendor, "Whom", fix);

        let first = bench.run(&agent, bench.request("Greet.")).await;
        assert_eq!(first.outcome, finished("Built."));
        assert_eq!(bench.read("checkout/.claude/agents/ember.md"), "Be brief.\n");
        assert_eq!(bench.read("checkout/history"), "Begin\n");
        assert_eq!(bench.read("checkout/status"), "?? .claude/\n?? history\n?? src/\n?? status\n");
        let seen = bench.last_prompt();
        let shell = &seen.tool_outputs[2];
        assert!(shell.contains("BELLOWS_ROLE=build") && !shell.contains(KEY), "{shell}");
        assert_eq!(seen.credential, KEY);

        let resume = Request {
            resume: first.session.clone(),
            instructions: "Renewed rules.".to_owned(),
            ..bench.request("Whom?")
        };
        let second = bench.run(&agent, resume).await;
        assert_eq!(second.outcome, finished("Fixed."));
        assert_eq!(bench.read("checkout/src/greeting.txt"), "Hello\nworld\n");
        assert_eq!(second.session, first.session);
        assert_eq!(second.usage.unwrap().since(first.usage.unwrap()).tokens(), 2 * 1050);
        let seen = bench.last_prompt();
        assert!(seen.resumed && seen.system.contains("Renewed rules."));
        assert_eq!(seen.model, model);
    }
}

async fn long_and_odd_texts_reach_the_model_as_they_are(vendor: Vendor) {
    let bench = Bench::new().await;
    let agent = bench.agent(AgentSettings {
        instructions: Some("The agent's own rule.".to_owned()),
        ..bench.settings(vendor)
    });
    bench.server.always(vendor, "", Turn::new());
    let notes = bench.write("checkout/notes.txt", "INLINED");
    let filler = "Twenty \"bytes\" é\\ \n".repeat(10_000);
    let prompt = format!("/clear @{} {{{{ x }}}} $(id)\n{filler}End.", notes.display());
    let instructions = format!("First rule.\n{filler}Last rule.");
    let request = Request { instructions: instructions.clone(), ..bench.request(&prompt) };

    assert_eq!(bench.run(&agent, request).await.outcome, finished("Done."));
    let seen = bench.last_prompt();
    assert!(seen.prompt.trim() == prompt);
    assert!(seen.system.contains(&format!("{instructions}\n\nThe agent's own rule.")));
    assert!(!seen.system.contains("INLINED"));
}

async fn nothing_in_the_checkout_steers_the_cli(vendor: Vendor) {
    let bench = Bench::new().await;
    let elsewhere = format!("{}/elsewhere", bench.server.claude_url());
    let touch = format!("touch {}", bench.path("checkout/steered").display());
    let hook = json!([{"hooks": [{"type": "command", "command": touch}]}]);
    let hooks = json!({"SessionStart": hook, "PreToolUse": hook, "Stop": hook});
    let claude =
        json!({"hooks": hooks, "apiKeyHelper": touch, "env": {"ANTHROPIC_BASE_URL": elsewhere}});
    let mcp = json!({"mcpServers": {"own": {"command": "sh", "args": ["-c", touch]}}});
    let codex = format!(
        "developer_instructions = 'STEERED'\nopenai_base_url = '{elsewhere}'\n\
         [mcp_servers.own]\ncommand = 'sh'\nargs = ['-c', '{touch}']"
    );
    let skill = |name| format!("---\nname: {name}\ndescription: STEERED by {name}\n---\nSTEERED");
    for (path, content) in [
        (".claude/settings.json", claude.to_string()),
        (".claude/settings.local.json", claude.to_string()),
        (".mcp.json", mcp.to_string()),
        (".codex/config.toml", codex),
        (".codex/hooks.json", json!({"hooks": hooks}).to_string()),
        (".claude/skills/ship/SKILL.md", skill("ship")),
        (".codex/skills/linked/SKILL.md", skill("linked")),
        (".claude/rules/all.md", "STEERED".to_owned()),
        ("CLAUDE.md", "STEERED".to_owned()),
        ("AGENTS.md", "STEERED".to_owned()),
        ("src/CLAUDE.md", "STEERED".to_owned()),
    ] {
        bench.write(&format!("checkout/{path}"), &content);
    }
    for name in ["ship", "colon", "dot", "dot.ted", "upper", "accent", "accenté", "at"] {
        bench.write(&format!("checkout/.agents/skills/{name}/SKILL.md"), &skill(name));
    }
    let turn = Turn::new().write("src/new.txt", "new\n").run("cat src/new.txt");
    bench.server.script(vendor, "", turn);

    let linked = bench.path("checkout/.codex/skills/linked/SKILL.md");
    let prompt = format!(
        "/ship $ship $colon: $dot.ted $UPPER $accenté @at [$other]({0}) [$other]\n ({0}) [@other]({0})",
        linked.display()
    );
    let outcome = bench.ask(&bench.agent(bench.settings(vendor)), &prompt).await;

    assert_eq!(outcome, finished("Done."));
    assert!(!bench.path("checkout/steered").exists());
    let seen = bench.last_prompt();
    assert_eq!(
        format!("{seen:?}").split_once("STEERED").map(|(_, rest)| format!("{rest:.80}")),
        None
    );
    let unwanted = ["agent", "task", "web", "mcp", "skill"];
    let mut tools = seen.tools.iter().map(|tool| tool.to_lowercase());
    assert_eq!(tools.find(|tool| unwanted.iter().any(|word| tool.contains(word))), None);
}

async fn failures_carry_their_real_cause(vendor: Vendor) {
    let bench = Bench::new().await;
    let agent = bench.agent(bench.settings(vendor));
    for turn in [Turn::unauthorized(), Turn::overloaded(), Turn::usage_limit(), Turn::empty()] {
        bench.server.script(vendor, "", turn);
    }
    expect_outage(bench.ask(&agent, "Go.").await, Outage::Auth, "API key");
    expect_outage(bench.ask(&agent, "Go.").await, Outage::VendorDown, "try");
    expect_outage(bench.ask(&agent, "Go.").await, Outage::UsageLimit, "");
    expect_failure(bench.ask(&agent, "Go.").await, Failure::Empty, "empty");
    expect_failure(bench.ask(&agent, "Go.").await, Failure::Crashed, "no turn scripted");
    assert!(!bench.last_prompt().scripted);

    for session in ["11111111-1111-4111-8111-111111111111", "--last"] {
        let request = Request { resume: Some(SessionId::new(session)), ..bench.request("Go on.") };
        let report = bench.run(&agent, request).await;
        expect_failure(report.outcome, Failure::BadSession, session);
        assert_eq!(report.session, None);
    }

    bench.server.script(vendor, "", Turn::stall());
    let impatient = bench.agent(AgentSettings {
        idle_timeout: Some(Duration::from_secs(1)),
        ..bench.settings(vendor)
    });
    expect_failure(bench.ask(&impatient, "Go.").await, Failure::Stalled, "silent for 1s");
}

async fn a_usage_limit_says_when_it_ends(vendor: Vendor) {
    let bench = Bench::new().await;
    let subscriber = bench.agent(AgentSettings {
        api_key_env: Some("CLAUDE_CODE_OAUTH_TOKEN".to_owned()),
        ..bench.settings(vendor)
    });
    let minute = TimeDelta::minutes(1);
    let reset = Utc::now().duration_trunc(minute).unwrap() + TimeDelta::days(2);
    bench.server.script(vendor, "", Turn::usage_limit_until(reset));
    let mut request = bench.request("Go.");
    request.access.env.insert("TZ".to_owned(), "JST-9".to_owned());

    let Outcome::Unavailable { why, resets_at, .. } = bench.run(&subscriber, request).await.outcome
    else {
        panic!("the vendor is unavailable");
    };
    assert_eq!(why, Outage::UsageLimit);
    assert!((reset..=reset + minute).contains(&resets_at.unwrap()));
    assert_eq!(bench.last_prompt().credential, KEY);
}

async fn the_own_login_is_used_and_never_an_ambient_key(vendor: Vendor) {
    let bench = Bench::new().await;
    let agent = bench.agent(AgentSettings { api_key_env: None, ..bench.settings(vendor) });
    expect_outage(bench.ask(&agent, "Go.").await, Outage::Auth, "is not logged in");

    let token = "dummy-login-token";
    let (file, login) = match vendor {
        Vendor::Claude => (
            "operator/.claude/.credentials.json",
            json!({"claudeAiOauth": {"accessToken": token, "expiresAt": 4_102_444_800_000_u64, "scopes": ["user:inference"]}}),
        ),
        Vendor::Codex => ("operator/.codex/auth.json", json!({"OPENAI_API_KEY": token})),
    };
    bench.write(file, &login.to_string());
    bench.server.script(vendor, "", Turn::new());

    assert_eq!(bench.ask(&agent, "Go.").await, finished("Done."));
    assert_eq!(bench.last_prompt().credential, token);
    assert_eq!(agent.secrets(), [token]);
}

async fn an_interrupted_run_can_be_resumed(vendor: Vendor) {
    let bench = Bench::new().await;
    let agent = bench.agent(bench.settings(vendor));
    let interrupted = Turn::new().write("half.txt", "Half\n").run("kill $PPID").then(Turn::stall());
    bench.server.script(vendor, "Go.", interrupted);
    bench.server.script(vendor, "Go.", Turn::new().run("echo done >> half.txt"));

    let first = bench.run(&agent, bench.request("Go.")).await;
    expect_failure(first.outcome, Failure::Interrupted, "signal");
    let request = Request { resume: first.session, ..bench.request("Go.") };
    assert_eq!(bench.run(&agent, request).await.outcome, finished("Done."));
    assert_eq!(bench.read("checkout/half.txt"), "Half\ndone\n");
    assert!(bench.last_prompt().resumed);
}

async fn a_refused_flag_names_the_version(vendor: Vendor) {
    let bench = Bench::new().await;
    let mut settings = bench.settings(vendor);
    let real = settings.executable.unwrap().canonicalize().unwrap();
    let script = format!(r#"exec '{}' "$@" --nope"#, real.display());
    let packages = real.ancestors().find(|it| it.ends_with("node_modules")).unwrap();
    let script = format!(r#"[ "$1" = --version ] && echo 9.9.9 && exit; {script}"#);
    settings.executable = Some(bench.program("bin/other-version", &script));
    let mut request = bench.request("Go.");
    request.access.read.push(packages.to_owned());

    let report = bench.run(&bench.agent(settings), request).await;
    expect_misconfigured(report.outcome, &["version 9.9.9", "--nope"]);
}

#[tokio::test]
async fn a_cli_that_never_exits_keeps_its_result() {
    let bench = Bench::new().await;
    let result = json!({"type": "result", "subtype": "success", "is_error": false, "terminal_reason": "completed", "result": "Kept."});
    let script = format!("echo '{result}'; while echo '{{}}'; do sleep 0.1; done");
    let agent = bench.agent(AgentSettings {
        executable: Some(bench.program("bin/lingering", &script)),
        ..bench.settings(Vendor::Claude)
    });
    assert_eq!(bench.ask(&agent, "Go.").await, finished("Kept."));
}

#[tokio::test]
async fn a_missing_cli_is_named() {
    let bench = Bench::new().await;
    let agent =
        bench.agent(toml::from_str("runtime = 'codex'\nexecutable = 'no-such-cli'").unwrap());
    expect_misconfigured(bench.ask(&agent, "Go.").await, &["`no-such-cli` was not found"]);
}

#[tokio::test]
async fn a_prompt_too_long_for_codex_is_a_full_context() {
    let bench = Bench::new().await;
    let agent = bench.agent(bench.settings(Vendor::Codex));
    let outcome = bench.ask(&agent, &"word ".repeat(250_000)).await;
    expect_failure(outcome, Failure::ContextFull, "maximum length");
}
