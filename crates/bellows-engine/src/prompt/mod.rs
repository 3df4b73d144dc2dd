//! Prompts: the role's template, which a repository may replace, and then Bellows' own part.

mod instructions;

use bellows_core::crew::Member;
use bellows_core::ids::Digest;
use bellows_core::run::Role;
use bellows_core::step::FailureKind;
use bellows_core::text;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;
use serde_json::json;

pub(crate) use self::instructions::instructions;
use crate::fault::{Fallible, Fault};
use crate::steps::Work;

/// A repository's template may loop, so its work is bounded.
const FUEL: u64 = 1_000_000;

macro_rules! built_in {
    ($folder:literal: $($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../config/prompts/", $folder, $name, ".md")))),*]
    };
}

const ROLES: [(&str, &str); 9] =
    built_in!("": "build", "fix", "review", "security", "qa", "plan", "threat", "scope", "scribe");
const OWN_PARTS: [(&str, &str); 5] =
    built_in!("bellows/": "frame", "builder", "reviewer", "tester", "adviser");

#[derive(Clone)]
pub(crate) struct Prompt {
    pub role: Role,
    /// A file in the repository's prompts folder, in place of the role's.
    pub template: Option<String>,
    /// What people have told the agent, for templates that place it themselves.
    pub extra: String,
    pub round: usize,
    pub answers_criteria: bool,
    own_part: &'static str,
    material: Vec<Part>,
}

#[derive(Clone, Serialize)]
struct Part {
    title: String,
    text: String,
}

/// What a repository's template may use. The built-in ones get more.
#[derive(Default, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct Variables<'a> {
    issue_id: &'a str,
    issue_title: &'a str,
    issue_url: &'a str,
    pr_url: &'a str,
    preview_url: &'a str,
    branch: &'a str,
    base_branch: &'a str,
    commit: &'a str,
    agent: &'a str,
    role: &'a str,
    extra: &'a str,
}

/// Says why a repository's own template could not be filled in.
pub fn check_template(source: &str) -> Result<(), String> {
    let environment = Environment::new();
    let template = environment.template_from_str(source).map_err(|error| error.to_string())?;
    let known = json!(Variables::default());
    match template.undeclared_variables(false).iter().filter(|it| known.get(it).is_none()).min() {
        Some(unknown) => Err(format!("Bellows has no variable {unknown}")),
        None => Ok(()),
    }
}

impl Prompt {
    pub fn new(role: Role) -> Self {
        let own_part = match role {
            Role::Build | Role::Fix => "builder",
            Role::Review | Role::Security => "reviewer",
            Role::Qa => "tester",
            Role::Plan | Role::Scope | Role::Scribe => "adviser",
        };
        Self {
            role,
            template: None,
            extra: String::new(),
            round: 1,
            answers_criteria: false,
            own_part,
            material: Vec::new(),
        }
    }

    pub fn advice(role: Role) -> Self {
        Self { own_part: "adviser", ..Self::new(role) }
    }

    /// Adds fenced material, unless there is none.
    pub fn add(&mut self, title: impl Into<String>, text: impl Into<String>) {
        let part = Part { title: title.into(), text: text.into() };
        if !part.text.trim().is_empty() {
            self.material.push(part);
        }
    }

    pub async fn render(self, work: &Work<'_>, by: &Member) -> Fallible<String> {
        let is_threat_note = self.role == Role::Security && self.own_part == "adviser";
        let name = if is_threat_note { "threat" } else { self.role.as_str() };
        let file = self.template.clone().unwrap_or_else(|| format!("{name}.md"));
        let path = format!("{}/{file}", work.policy()?.prompts);
        let mut own =
            work.mirror().await?.read(&work.base()?.commit, std::slice::from_ref(&path)).await?;
        let built_in = ROLES.iter().find(|(role, _)| *role == name && self.template.is_none());
        let source = (own
            .remove(&path)
            .or_else(|| built_in.map(|(_, source)| (*source).to_owned())))
        .ok_or_else(|| Fault::refused(format!("the policy names {path}, which the base lacks")))?;
        let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");

        let variables = self.variables(work, by)?;
        let render = || {
            let environment = environment()?;
            let role_part = environment.render_named_str(&path, &source, Serde(&variables))?;
            let own_part = environment.get_template(self.own_part)?.render(Serde(&variables))?;
            Ok(format!("{}\n\n{}\n", role_part.trim(), own_part.trim()))
        };
        render().map_err(|error: minijinja::Error| {
            Fault::refused(format!("a prompt cannot be used: {error}"))
        })
    }

    fn variables(&self, work: &Work<'_>, by: &Member) -> Fallible<serde_json::Value> {
        let (slice, policy) = (work.slice, work.policy()?);
        let brief = &slice.brief.read;
        let step = Digest::of(work.step);
        let complaint = slice.setbacks.iter().find(|setback| setback.step == step);
        let complaint = complaint.filter(|setback| setback.latest.kind == FailureKind::Unreadable);
        let limit = |title: &str, lines: &[String]| json!({ "title": title, "lines": lines });
        let mut all = json!(Variables {
            issue_id: slice.brief.key.as_deref().unwrap_or("this brief"),
            issue_title: &slice.brief.title,
            issue_url: slice.issue.as_ref().map_or("", |issue| &issue.url),
            pr_url: slice.pull.as_ref().map_or("", |pull| &pull.url),
            preview_url: slice.signals().and_then(|it| it.preview.as_deref()).unwrap_or(""),
            branch: slice.branch.as_str(),
            base_branch: work.base()?.branch.as_str(),
            commit: slice.commit().unwrap_or(&work.base()?.commit).as_str(),
            agent: by.name.as_str(),
            role: self.role.as_str(),
            extra: self.extra.trim(),
        });
        all["brief"] = json!({
            "text": slice.brief.text,
            "criteria": brief.criteria,
            "has_scope": !brief.files.is_empty(),
            "limits": [
                limit("Files to create or change", &brief.files),
                limit("Files to delete", &brief.deletions),
                limit("Must stay", &brief.must_stay),
                limit("How it is checked", &brief.how_checked),
                limit("Guardrails", &brief.guardrails),
                limit("Out of scope", &brief.out_of_scope),
            ],
        });
        all["verify"] = policy.verify.iter().map(|command| command.run.as_str()).collect();
        all["material"] = json!(self.material);
        all["complaint"] = json!(complaint.map(|setback| &setback.latest.message));
        all["round"] = self.round.into();
        all["answers_criteria"] = self.answers_criteria.into();
        Ok(all)
    }
}

fn environment() -> Result<Environment<'static>, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_debug(true);
    environment.set_fuel(Some(FUEL));
    environment.add_filter("fenced", |text: &str| text::fenced(text).trim_end().to_owned());
    for (name, source) in OWN_PARTS {
        environment.add_template(name, source)?;
    }
    Ok(environment)
}
