//! SQL that drops or truncates.

use std::sync::LazyLock;

use regex::Regex;

use super::files::{self, Language};
use super::pattern;
use crate::diff::{FileDiff, Line};
use crate::policy::without_bom;
use crate::text::single_spaced;

/// The added statements that destroy something, whole, so that a new target is a new question.
pub(super) fn destructive(file: &FileDiff) -> Vec<String> {
    let path = &file.path;
    if file.binary || files::is_prose(path) || files::is_test(path) {
        Vec::new()
    } else if files::language(path) == Some(Language::Sql) {
        in_sql(&file.added)
    } else {
        in_other_text(&file.added, files::is_migration(path))
    }
}

fn in_sql(added: &[Line]) -> Vec<String> {
    // Strings and quoted names are matched so that a `--` inside one starts no comment.
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?<string>'[^'\n]*'|"[^"\n]*"|`[^`\n]*`)|--.*|/\*\*/|/\*[^!](?s:.*?)(\*/|$)"#)
    });
    static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xi-u) \bdrop\s+(not\s+null|default)\b | \bon\s+commit\s+drop\b | \btruncate\s*\(
            | \b(grant|revoke|before|after|or)\s+(\w+\s*,\s*)*truncate\b | '\w+'",
        )
    });
    static DESTROYS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\b(drop|truncate)(\s|$)"));

    let mut statements = Vec::new();
    for run in runs(added) {
        let text: Vec<_> = run.iter().map(|line| without_bom(&line.text)).collect();
        let text = text.join("\n");
        let code = COMMENT.replace_all(&text, "$string ");
        let found = code.split(';').filter(|sql| DESTROYS.is_match(&HARMLESS.replace_all(sql, "")));
        statements.extend(found.map(single_spaced));
    }
    statements
}

fn in_other_text(added: &[Line], is_migration: bool) -> Vec<String> {
    // Lower-case `truncate` is also a CSS class and a method, so it needs SQL around it.
    static SQL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?x-u)
              (?i: \bdrop\s+(table|column|schema|database)\s+[\w"'`$\{%\[\\] )
            | \bDROP\s+(TABLE|COLUMN|SCHEMA|DATABASE|VIEW|MATERIALIZED|INDEX|TYPE|CONSTRAINT|POLICY|TRIGGER|FUNCTION)\b
            | (?i: \balter\s+table\s+[!-~]+\s+drop\s )
            | (?i: \btruncate\s+table\s ) | \bTRUNCATE\s+[A-Za-z_"`$\{%\\]
            | (?i: (query|execute|exec|raw|sql|unsafe)!?[("'`\s]{1,4}truncate\s )"#,
        )
    });
    static SCHEMA_CALL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)\b(drop_?(table|columns?|schema)(_?if_?exists)?|remove_?(columns?|field)|deletemodel|truncate)\b",
        )
    });
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(//|#|--\s|/?\*\s)"));

    let mut statements = Vec::new();
    for run in runs(added) {
        let mut lines = run.iter().map(|line| without_bom(&line.text).trim());
        while let Some(text) = lines.next() {
            let destroys = SQL.is_match(text) || is_migration && SCHEMA_CALL.is_match(text);
            if !destroys || COMMENT.is_match(text) {
                continue;
            }
            let mut statement = text.to_owned();
            // A call that a formatter has wrapped names its target on the lines below.
            while statement.ends_with(['(', ',']) && is_migration {
                let Some(next) = lines.next() else { break };
                statement += next;
            }
            statements.push(statement);
        }
    }
    statements
}

/// Lines that are next to each other in the file.
fn runs(lines: &[Line]) -> impl Iterator<Item = &[Line]> {
    lines.chunk_by(|one, next| one.number.checked_add(1) == Some(next.number))
}
