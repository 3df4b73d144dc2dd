use super::*;

const BILLING: &str =
    "[[gates]]\nname = 'billing'\npaths = ['billing/', '!*.md']\nadded_lines = ['refund\\(']";

#[test]
fn default_gates_guard_their_paths_and_no_others() {
    for (path, gate) in [
        (".env", "env_files"),
        ("app/.env.local", "env_files"),
        (".env.example", ""),
        ("app/.env.local.sample", ""),
        ("src/env.ts", ""),
        (".github/workflows/ci.yml", "ci_workflows"),
        (".github/dependabot.yml", ""),
        (".bellows/policy.toml", "agent_settings"),
        (".Bellows/prompts/review.md", "agent_settings"),
        ("app/.claude/settings.json", "agent_settings"),
        (".codex", "agent_settings"),
        ("ai/prompts/build.md", "agent_settings"),
        ("AI/Prompts/build.md", "agent_settings"),
        ("ai/prompts", "agent_settings"),
        ("ai/prompts.ts", ""),
        (".github/CODEOWNERS", "codeowners"),
    ] {
        let change = || change().policy("prompts = './ai/prompts/'");
        assert_eq!(change().add(path, "a").gates(), gate, "{path}");
        assert_eq!(change().edit(path, "a", "b").gates(), gate, "{path}");
        assert_eq!(change().delete(path, "a").gates(), gate, "{path}");
    }
}

#[test]
fn a_change_that_edits_the_policy_is_still_judged_by_the_old_one() {
    let excuse = "disable_gates = ['agent_settings']\nplaceholders.allow = ['todo']";
    let change = change().add(".bellows/policy.toml", excuse).add("a.ts", "// TODO");
    assert_eq!(change.gates(), "agent_settings");
    assert_eq!(change.refused(Rule::Placeholder), ["a.ts:1"]);
}

#[test]
fn own_gates_add_to_the_defaults_which_go_only_by_name() {
    let with =
        |policy: &str| change().policy(policy).add(".env", "a").add("billing/a.ts", "a").gates();
    assert_eq!(with(BILLING), "env_files billing");
    assert_eq!(with(&format!("disable_gates = ['env_files']\n{BILLING}")), "billing");
}

#[test]
fn an_own_gate_matches_paths_renames_and_added_lines() {
    let change = || change().policy(BILLING);
    let moved_out = change().rename("billing/tax.ts", "lib/tax.ts").survey();
    assert_eq!(moved_out.protected[0].files, ["billing/tax.ts", "lib/tax.ts"]);
    assert_eq!(change().add("a.ts", "refund(1)").gates(), "billing");
    assert_eq!(change().edit("a.ts", "refund(1)", "").add("billing/a.md", "a").gates(), "");
}

#[test]
fn a_gate_is_asked_again_only_if_what_it_matched_changed() {
    let by_line = |text| change().policy(BILLING).add("a.ts", text).about();
    assert_eq!(by_line("refund(1)"), by_line("// new\nrefund(1)"));
    assert_ne!(by_line("refund(1)"), by_line("refund(2)"));

    let by_path = |old, new| change().edit(".env", old, new);
    let asked = by_path("a\nb", "a\nb\nc").about();
    assert_eq!(asked, by_path("z\na\nb", "z\na\nb\nc").add("other.ts", "a").about());
    assert_ne!(asked, by_path("a\nb", "a\nb\nd").about());
    assert_ne!(asked, by_path("a\nb", "a\nc").about());

    let by_sql =
        |table| change().add("a.sql", &format!("ALTER TABLE {table}\n  DROP COLUMN a;")).about();
    assert_ne!(by_sql("drafts"), by_sql("users"));
}

#[test]
fn sql_that_drops_or_truncates_is_gated() {
    for (path, text) in [
        ("a.sql", "drop\n  table users;"),
        ("a.sql", "ALTER TABLE users DROP email;"),
        ("a.sql", "SELECT '--'; truncate users;"),
        ("a.sql", "/**/ DROP TABLE users;"),
        ("a.sql", "ALTER TABLE \"a--b\" DROP COLUMN c;"),
        ("a.sql", "ALTER TABLE `a/*b` DROP COLUMN c;"),
        ("a.ts", "await db.query(`DROP TABLE ${name}`)"),
        ("a.ts", "await db.query('truncate users')"),
        ("a.sh", "psql -c \"TRUNCATE users\""),
        ("alembic/versions/ab_x.py", "op.drop_column('users', 'email')"),
    ] {
        assert_eq!(change().add(path, text).gates(), "destructive_sql", "{text}");
    }
    for (path, text) in [
        ("a.sql", "-- DROP TABLE users\n/* drop\nit */ CREATE TABLE a (b int);"),
        ("a.sql", "ALTER TABLE a ALTER b DROP NOT NULL; SELECT truncate(1.5, 0), 'drop';"),
        ("a.tsx", "<p className=\"truncate text-sm\">Drag and drop files</p>"),
        ("a.rs", "name.truncate(8);\n// DROP TABLE is refused"),
        ("a.md", "DROP TABLE users;"),
        ("tests/db.ts", "await db.query('TRUNCATE users')"),
    ] {
        assert_eq!(change().add(path, text).gates(), "", "{text}");
    }
}

fn package(scripts: &[(&str, &str)]) -> String {
    let scripts: BTreeMap<_, _> = scripts.iter().copied().collect();
    serde_json::to_string_pretty(&serde_json::json!({ "scripts": scripts })).unwrap()
}

const SCRIPTS: [(&str, &str); 8] = [
    ("test", "npm run unit && run-p check:* && node scripts/smoke.mjs src/app.js"),
    ("unit", "node --test test/a.test.js; npm test"),
    ("check:types", "tsc"),
    ("postunit", "./bin/report"),
    ("postinstall", "patch-package"),
    ("dev", "node scripts/dev.js"),
    ("lint", "eslint src/app.js"),
    ("release", "sh release.sh"),
];

fn node_project() -> Change {
    change().policy("setup = ['npm ci']\nverify = ['npm run test']")
}

#[test]
fn only_the_package_scripts_that_verify_reaches_are_gated() {
    let setting = |name| {
        let edited = package(&[&SCRIPTS[..], &[(name, "true")]].concat());
        node_project().edit("package.json", &package(&SCRIPTS), &edited).gates()
    };
    for name in ["test", "pretest", "unit", "postunit", "check:types", "postinstall"] {
        assert_eq!(setting(name), "verify_scripts", "{name}");
    }
    for name in ["dev", "lint", "start"] {
        assert_eq!(setting(name), "", "{name}");
    }
    assert_eq!(node_project().delete("package.json", &package(&SCRIPTS)).gates(), "verify_scripts");
}

#[test]
fn a_ruling_on_a_script_outlives_other_edits_of_package_json() {
    let about = |scripts: &[_]| {
        node_project().edit("package.json", &package(&[]), &package(scripts)).about()
    };
    assert_eq!(about(&[("test", "a")]), about(&[("test", "a"), ("watch", "b")]));
    assert_ne!(about(&[("test", "a")]), about(&[("test", "b")]));
}

#[test]
fn script_files_are_gated_and_what_they_check_is_not() {
    let editing =
        |path| node_project().keep("package.json", &package(&SCRIPTS)).edit(path, "a", "b").gates();
    for path in ["scripts/smoke.mjs", "bin/report"] {
        assert_eq!(editing(path), "verify_scripts", "{path}");
    }
    for path in ["src/app.js", "test/a.test.js", "scripts/dev.js", "release.sh"] {
        assert_eq!(editing(path), "", "{path}");
    }
}

#[test]
fn verify_is_followed_through_shell_scripts_folders_and_workspaces() {
    let script = "cd \"$(dirname \"$0\")/..\"\r\n(cd api && make check)\r\n\"$ROOT/ci/lint.sh\"\r\n# ./old.sh\r\nyarn test\r\n";
    let (old, new) = (package(&[("test", "jest")]), package(&[("test", "true")]));
    for (verify, path, gate) in [
        ("bash ci/all.sh", "ci/all.sh", "verify_scripts"),
        ("bash ci/all.sh", "ci/lint.sh", "verify_scripts"),
        ("bash ci/all.sh", "api/Makefile", "verify_scripts"),
        ("bash ci/all.sh", "package.json", "verify_scripts"),
        ("bash ci/all.sh", "old.sh", ""),
        ("cd web && npm t", "web/package.json", "verify_scripts"),
        ("cd web && npm t", "package.json", ""),
        ("npm --prefix=web test", "web/package.json", "verify_scripts"),
        ("pnpm -r test", "packages/a/package.json", "verify_scripts"),
        ("npm test", "packages/a/package.json", ""),
        ("CI=1 uv run python tools/check.py", "tools/check.py", "verify_scripts"),
        ("python3 -m pytest tests/test_a.py", "tests/test_a.py", ""),
    ] {
        let change = change().policy(&format!("verify = ['{verify}']")).keep("ci/all.sh", script);
        assert_eq!(change.edit(path, &old, &new).gates(), gate, "{verify}: {path}");
    }
}
