//! What a path says about its file.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Language {
    /// With TypeScript.
    JavaScript,
    Python,
    Rust,
    Go,
    Ruby,
    /// Java, Kotlin, Scala and Groovy.
    Jvm,
    Sql,
    /// Any other with `//` comments.
    CLike,
    /// Any other with `#` comments.
    ShellLike,
}

/// `None` for prose, data and settings.
pub(super) fn language(path: &str) -> Option<Language> {
    Some(match extension(path) {
        "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte"
        | "astro" => Language::JavaScript,
        "py" | "pyi" => Language::Python,
        "rs" => Language::Rust,
        "go" => Language::Go,
        "rb" | "rake" => Language::Ruby,
        "java" | "kt" | "kts" | "scala" | "groovy" => Language::Jvm,
        "sql" | "SQL" | "psql" | "pgsql" | "ddl" => Language::Sql,
        "c" | "h" | "cc" | "cpp" | "hpp" | "cs" | "swift" | "php" | "dart" | "zig" | "m"
        | "css" | "scss" | "proto" => Language::CLike,
        "sh" | "bash" | "zsh" | "ex" | "exs" | "pl" | "ps1" | "tf" => Language::ShellLike,
        _ => return None,
    })
}

pub(super) fn is_prose(path: &str) -> bool {
    matches!(extension(path), "md" | "mdx" | "markdown" | "rst" | "adoc" | "txt")
}

pub(super) fn is_test(path: &str) -> bool {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x)
              (^|/)(tests?|__tests__|__snapshots__|__mocks__|__fixtures__|testdata|e2e|cypress|[\w.]+[-_]tests|[\w.]*Tests)/
            | \.(test|spec|test-d|e2e-spec|cy)\.\w+$
            | _(tests?|spec)\.(go|py|rb|rs|exs|ts|js|dart|cc|cpp)$
            | (^|/)(test_[^/]*\.py|conftest\.py|tests?\.(rs|py|[cm]?[jt]s))$
            | (^|/)spec/.*\.(rb|js|ts)$
            | Tests?\.(java|kt|cs|swift|php|scala)$",
        )
    });
    TEST.is_match(path)
}

/// Source that the builder does not write by hand, or that is only a test's input.
pub(super) fn is_generated(path: &str) -> bool {
    static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x)
              (^|/)(node_modules|third_party|dist|generated|__generated__|testdata|fixtures|__fixtures__|\.yarn)/
            | ^vendor/
            | \.(min|gen|generated|pb)\.\w+$
            | _pb2(_grpc)?\.pyi?$",
        )
    });
    GENERATED.is_match(path)
}

pub(super) fn is_lockfile(path: &str) -> bool {
    matches!(extension(path), "lock" | "lockb" | "lockfile")
        || matches!(
            name(path),
            "package-lock.json"
                | "npm-shrinkwrap.json"
                | "pnpm-lock.yaml"
                | "go.sum"
                | "go.work.sum"
        )
}

pub(super) fn is_migration(path: &str) -> bool {
    static MIGRATION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xi)
              (^|/)([a-z]+[-_])?migrations?/(.*/)?[^/]*[0-9][^/]*(/[^/]+)?$
            | (^|/)(([a-z]+[-_])?migrations?|drizzle)/.*\.sql$
            | (^|/)(db/migrate|(alembic|migrations)/versions)/",
        )
    });
    language(path).is_some()
        && !is_test(path)
        && name(path) != "__init__.py"
        && MIGRATION.is_match(path)
}

pub(super) fn instructs_agents(path: &str) -> bool {
    matches!(name(path), "CLAUDE.md" | "AGENTS.md")
        || folder(path).split('/').any(|part| matches!(part, ".claude" | ".bellows"))
}

pub(super) fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Empty at the repository's root.
pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn extension(path: &str) -> &str {
    match name(path).rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => extension,
        _ => "",
    }
}

pub(super) fn without_extension(path: &str) -> &str {
    match extension(path) {
        "" => path,
        extension => &path[..path.len() - extension.len() - 1],
    }
}

/// The path from the repository's root of `relative`, as seen from `folder`.
pub(super) fn join(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// Whether `path` ends with the whole segments of `tail`.
pub(super) fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

/// Whether `path` is `folder`, or lies in it.
pub(super) fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
