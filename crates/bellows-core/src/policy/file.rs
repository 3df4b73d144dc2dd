//! The policy file as people write it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use toml::Spanned;

use super::source::{Checked, Source, Text};
use super::{
    DefaultGate, ExtraReviewer, GateRule, NewTests, PlaceholderKind, Placeholders, Policy, Preview,
    PreviewSource, SECRET_OPT_OUT_GATE, TestService, VerifyCommand, detect,
};
use crate::check::BUILT_IN_CHECKS;
use crate::ids::{AgentName, CheckId};
use crate::spelling;

const URL_VARIABLES: [&str; 4] = ["{pr}", "{branch}", "{sha}", "{short_sha}"];
const PREVIEW_TIMEOUT: Duration = Duration::from_mins(15);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PolicyFile {
    setup: Option<Vec<Text>>,
    setup_inputs: Vec<Text>,
    verify: Option<Vec<Spanned<VerifyEntry>>>,
    test_command: Option<Text>,
    env: BTreeMap<Text, Text>,
    services: Vec<TestService>,
    command_timeout: Option<Text>,
    max_review_rounds: Option<Spanned<u32>>,
    prompts: Option<Text>,
    plan: bool,
    new_tests: NewTests,
    reviewers: Vec<ReviewerTable>,
    preview: Option<Spanned<PreviewTable>>,
    pulls: super::Pulls,
    gates: Vec<GateTable>,
    disable_gates: Vec<DefaultGate>,
    placeholders: PlaceholdersTable,
    pairs: Vec<Spanned<Vec<Text>>>,
}

enum VerifyEntry {
    Line(String),
    Table(VerifyTable),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct VerifyTable {
    run: Text,
    #[serde(default)]
    paths: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[reviewers]] table")]
struct ReviewerTable {
    name: Text,
    agent: Text,
    prompt: Text,
    #[serde(default)]
    paths: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [preview] table")]
struct PreviewTable {
    deployment: bool,
    status: Option<Text>,
    comment: Option<Text>,
    url: Option<Text>,
    timeout: Option<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[gates]] table")]
struct GateTable {
    name: Text,
    #[serde(default)]
    paths: Vec<Text>,
    #[serde(default)]
    labels: Vec<Text>,
    #[serde(default)]
    added_lines: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [placeholders] table")]
struct PlaceholdersTable {
    allow: Vec<PlaceholderKind>,
    ignore_paths: Vec<Text>,
    patterns: Vec<Text>,
}

impl PolicyFile {
    /// Lays what `text` says over `policy`.
    pub(super) fn apply(text: &str, mut policy: Policy) -> Checked<Policy> {
        let source = Source(text);
        let file: Self = toml::from_str(text).map_err(|error| {
            let message = spelling::with_suggestion(error.message());
            source.error(error.span().map_or(0, |span| span.start), message)
        })?;

        policy.pulls = file.pulls;
        if let Some(setup) = file.setup {
            policy.setup = source.texts(setup)?;
        }
        if let Some(entries) = file.verify {
            let commands = entries.into_iter().map(|entry| verify(source, entry));
            policy.verify = commands.collect::<Checked<_>>()?;
            policy.test_command = detect::test_command(&policy.verify);
        }
        if let Some(command) = file.test_command {
            policy.test_command = Some(source.text(command)?);
        }
        if let Some(timeout) = file.command_timeout {
            policy.command_timeout = source.timeout(timeout)?;
        }
        if let Some(rounds) = file.max_review_rounds {
            let message = "`max_review_rounds` must be at least 1";
            source.require(*rounds.get_ref() >= 1, &rounds, message)?;
            policy.max_review_rounds = rounds.into_inner();
        }
        if let Some(folder) = file.prompts {
            policy.prompts = source.path(folder)?;
        }
        if let Some(table) = file.preview {
            policy.preview = Some(preview(source, table)?);
        }
        for files in file.pairs {
            policy.pairs.push(pair(source, files)?);
        }
        policy.setup_inputs = source.globs(file.setup_inputs)?;
        policy.env = env(source, file.env)?;
        policy.services = file.services;
        policy.services.dedup();
        policy.plan = file.plan;
        policy.new_tests = file.new_tests;
        policy.reviewers = reviewers(source, file.reviewers)?;
        policy.default_gates.retain(|gate| !file.disable_gates.contains(gate));
        policy.gates = gates(source, file.gates, &policy.default_gates)?;
        policy.placeholders = Placeholders {
            allow: file.placeholders.allow,
            ignore_paths: source.globs(file.placeholders.ignore_paths)?,
            patterns: source.regexes(file.placeholders.patterns)?,
        };
        Ok(policy)
    }
}

fn verify(source: Source, entry: Spanned<VerifyEntry>) -> Checked<VerifyCommand> {
    let span = entry.span();
    Ok(match entry.into_inner() {
        VerifyEntry::Line(run) => VerifyCommand::always(source.text(Spanned::new(span, run))?),
        VerifyEntry::Table(table) => {
            VerifyCommand { run: source.text(table.run)?, paths: source.globs(table.paths)? }
        }
    })
}

fn env(source: Source, variables: BTreeMap<Text, Text>) -> Checked<BTreeMap<String, String>> {
    let variable = |(name, value): (Text, Text)| {
        let text = name.get_ref();
        let well_formed = text.starts_with(|c: char| !c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let message = "a variable's name is letters, digits and `_`, with no digit first";
        source.require(well_formed, &name, message)?;
        source.require(!value.get_ref().contains('\0'), &value, "this cannot hold a NUL")?;
        Ok((name.into_inner(), value.into_inner()))
    };
    variables.into_iter().map(variable).collect()
}

fn pair(source: Source, files: Spanned<Vec<Text>>) -> Checked<[String; 2]> {
    match files.get_ref().as_slice() {
        [one, other] if one != other => {
            Ok([source.path(one.clone())?, source.path(other.clone())?])
        }
        _ => Err(source.error(files.span().start, "a pair is two different files")),
    }
}

fn reviewers(source: Source, tables: Vec<ReviewerTable>) -> Checked<Vec<ExtraReviewer>> {
    let mut taken = BTreeSet::from(BUILT_IN_CHECKS.map(String::from));
    let reviewer = |table: ReviewerTable| {
        let name = table.name.get_ref();
        source.require(
            name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
            &table.name,
            "a reviewer's name is letters, digits, `-` and `_`",
        )?;
        let message = format!("a built-in check or another reviewer is named `{name}`");
        source.require(taken.insert(name.to_lowercase()), &table.name, &message)?;
        source.require(
            !table.prompt.get_ref().contains('/'),
            &table.prompt,
            "expected the name of a file in the prompts folder, with no `/`",
        )?;
        Ok(ExtraReviewer {
            name: CheckId::new(source.text(table.name)?),
            agent: AgentName::new(source.text(table.agent)?),
            prompt: source.path(table.prompt)?,
            paths: source.globs(table.paths)?,
        })
    };
    tables.into_iter().map(reviewer).collect()
}

fn gates(
    source: Source,
    tables: Vec<GateTable>,
    defaults: &[DefaultGate],
) -> Checked<Vec<GateRule>> {
    let built_in = defaults.iter().map(|gate| gate.name());
    let mut taken: BTreeSet<_> = built_in.chain([SECRET_OPT_OUT_GATE]).map(String::from).collect();
    let gate = |table: GateTable| {
        let name = table.name.get_ref();
        let message = format!("a built-in gate or another gate is named `{name}`");
        source.require(taken.insert(name.to_lowercase()), &table.name, &message)?;
        source.require(
            !(table.paths.is_empty() && table.labels.is_empty() && table.added_lines.is_empty()),
            &table.name,
            "a gate needs `paths`, `labels` or `added_lines`",
        )?;
        Ok(GateRule {
            name: source.text(table.name)?,
            paths: source.globs(table.paths)?,
            labels: source.texts(table.labels)?,
            added_lines: source.regexes(table.added_lines)?,
        })
    };
    tables.into_iter().map(gate).collect()
}

fn preview(source: Source, table: Spanned<PreviewTable>) -> Checked<Preview> {
    let start = table.span().start;
    let table = table.into_inner();
    let origin = match (table.deployment, table.status, table.comment, table.url) {
        (true, None, None, None) => PreviewSource::Deployment,
        (false, Some(context), None, None) => {
            PreviewSource::Status { context: source.text(context)? }
        }
        (false, None, Some(author), None) => {
            PreviewSource::Comment { author: source.text(author)? }
        }
        (false, None, None, Some(url)) => {
            PreviewSource::Url { template: url_template(source, url)? }
        }
        _ => {
            let message =
                "a preview needs exactly one of `deployment = true`, `status`, `comment` and `url`";
            return Err(source.error(start, message));
        }
    };
    let timeout = table.timeout.map(|timeout| source.timeout(timeout));
    Ok(Preview { source: origin, timeout: timeout.transpose()?.unwrap_or(PREVIEW_TIMEOUT) })
}

fn url_template(source: Source, url: Text) -> Checked<String> {
    let fixed = URL_VARIABLES.iter().fold(url.get_ref().clone(), |url, name| url.replace(name, ""));
    let on_the_web = fixed.starts_with("https://") || fixed.starts_with("http://");
    source.require(on_the_web, &url, "expected an http:// or https:// address")?;
    let message = format!("the variables are {}", URL_VARIABLES.join(", "));
    source.require(!fixed.contains(['{', '}']), &url, &message)?;
    source.text(url)
}

// By hand, because an untagged enum loses positions and the name of a misspelt key.
impl<'de> Deserialize<'de> for VerifyEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct LineOrTable;

        impl<'de> Visitor<'de> for LineOrTable {
            type Value = VerifyEntry;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a command, or a table with `run` and `paths`")
            }

            fn visit_str<E: de::Error>(self, line: &str) -> Result<VerifyEntry, E> {
                Ok(VerifyEntry::Line(line.to_owned()))
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<VerifyEntry, M::Error> {
                VerifyTable::deserialize(MapAccessDeserializer::new(map)).map(VerifyEntry::Table)
            }
        }

        deserializer.deserialize_any(LineOrTable)
    }
}
