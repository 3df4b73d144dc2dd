use std::assert_matches;
use std::borrow::Cow;

use super::*;

/// Keys are put together here, so that no file holds one.
fn key(prefix: &str, length: usize) -> String {
    let tail = "Q7K2M5Z3R6T4W".chars().cycle().take(length);
    prefix.chars().chain(tail).collect()
}

fn private_key(line_end: &str) -> String {
    let fence = |word| format!("-----{word} RSA PRIVATE {}-----", "KEY");
    [fence("BEGIN"), key("a", 63), key("b/+", 61), key("c", 9) + "==", fence("END")].join(line_end)
}

fn knowing(value: &str) -> Change {
    Change { secrets: Secrets::new([value.to_owned()]), ..change() }
}

#[test]
fn well_known_keys_are_refused_in_any_file_and_never_quoted() {
    #[rustfmt::skip]
    let shapes = [
        ("AKIA", 16), ("aws_secret_access_key = ", 40), ("ghp_", 36), ("github_pat_", 82), ("glpat-", 20),
        ("sk-ant-api03-", 90), ("sk-proj-", 120), ("sk-", 48), ("lin_api_", 40), ("sk_live_", 24),
        ("xoxb-12-", 30), ("AIza", 35), ("npm_", 36), ("hf_", 34), ("sb_secret_", 31),
    ];
    for (prefix, length) in shapes {
        let key = key(prefix, length);
        let change = change().add("docs/a.md", &format!("Title\nuse \"{key}\" here"));
        assert_eq!(change.refused(Rule::Secret), ["docs/a.md:2"], "{prefix}");
        assert!(!format!("{:?}", change.survey()).contains("Q7K2"));
        assert_eq!(change.secrets.redact(&format!("é {key}.")), "é [redacted].");
    }
}

#[test]
fn samples_and_code_that_handles_keys_pass() {
    let header = private_key("\n").lines().next().unwrap().to_owned();
    for line in [
        format!("ghp_{}", "x".repeat(36)),
        key("AKIA", 9) + "EXAMPLE",
        format!("sk-ant-{}", "api03-your-api-key-goes-right-here"),
        format!("pem.replace('{header}', '').trim()"),
        format!("{header}\n...\n"),
        key("task-", 40),
    ] {
        assert_eq!(change().add("a.ts", &line).survey().violations, [], "{line}");
    }
}

#[test]
fn a_whole_key_is_no_sample_whatever_follows_it() {
    let change = change().add("a.ts", &(key("ghp_", 36) + "EXAMPLE"));
    assert_eq!(change.refused(Rule::Secret), ["a.ts:1"]);
    let commented = private_key("\n").replacen('\n', "\nComment: a@example.com\n\n", 1);
    assert_eq!(Secrets::default().redact(&commented), "[redacted]");
}

#[test]
fn attributes_and_encodings_hide_no_key() {
    let json = format!("{{\"token\": \"{}\"}}", key("ghp_", 36));
    let utf16: String = json.chars().flat_map(|c| [c, '\0']).collect();
    let change = change()
        .add(".gitattributes", "*.json -diff")
        .add("a.json", &json)
        .add("b.json", &format!("\0{json}"))
        .add("c.json", &utf16);
    assert_eq!(change.refused(Rule::Secret), ["a.json:1", "b.json:1", "c.json:1"]);
}

#[test]
fn a_private_key_is_refused_however_it_is_wrapped() {
    for line_end in ["\n", "\r\n", "\\n", "\n    ", "\\n\" +\n  \"", "\n# "] {
        let text = format!("// bellows:allow\n{} // bellows:allow", private_key(line_end));
        assert_eq!(change().add("a.js", &text).refused(Rule::Secret), ["a.js:2"], "{line_end:?}");
    }
    let (old, new) = (key("MIIEpAIBAAKC", 52), key("MIIEowIBAAKC", 52));
    assert_eq!(change().edit("a.pem", &old, &new).refused(Rule::Secret), ["a.pem:1"]);
}

#[test]
fn a_known_secret_is_refused_even_with_an_opt_out_or_in_a_files_name() {
    let change = knowing("correct-horse\n")
        .add("a.py", "p = 'correct-horse'  # bellows:allow")
        .add("correct-horse.txt", "");
    assert_eq!(change.refused(Rule::Secret), ["a.py:1", "[redacted].txt"]);
    assert_eq!(change.survey().opt_outs, []);
}

#[test]
fn opting_a_key_out_asks_a_person_again_for_each_new_key() {
    let with =
        |key: String| change().add("a.ts", &format!("t = '{key}' // bellows:allow revoked {key}"));
    let first = with(key("ghp_", 36));
    assert_eq!(first.survey().violations, []);
    assert_eq!(first.gates(), "secret_opt_out");
    assert_eq!(first.survey().opt_outs[0].what, "looks like a GitHub token: revoked [redacted]");
    assert_ne!(first.about(), with(key("ghp_a", 36)).about());
}

#[test]
fn a_key_that_is_removed_or_only_moved_passes() {
    let key = key("ghp_", 36);
    let moved = change().delete("a.ts", &key).add("b.ts", &format!("t = '{key}'"));
    assert_eq!(moved.survey().violations, []);
}

#[test]
fn redaction_leaves_no_part_of_a_secret() {
    let secrets = Secrets::new(["abcdefgh", "efgh-ijkl", "short"].map(String::from));
    assert_eq!(secrets.redact("1 abcdefgh-ijkl 2 short"), "1 [redacted] 2 short");
    assert_matches!(secrets.redact("nothing"), Cow::Borrowed("nothing"));
    assert!(!format!("{secrets:?}").contains("abc"));
    for line_end in ["\n", "\\n"] {
        assert_eq!(secrets.redact(&format!("a {} b", private_key(line_end))), "a [redacted] b");
    }
    let one_line = key("a", 63);
    assert_eq!(knowing(&private_key("\n")).secrets.redact(&one_line), "[redacted]");
}
