//! Every text that Bellows writes, as people see it.

use bellows_core::crew::Roles;
use bellows_core::event::Outcome;
use bellows_core::gate::{Gate, Question, Trouble};
use bellows_core::ids::{AgentName, Digest, Vendor};
use bellows_core::order::{Declined, Reply};
use bellows_core::outside::{CiState, IssueState, Service, StateKind};
use bellows_core::plan::{Plan, Wait, plan};
use bellows_core::policy::Policy;
use bellows_core::route::Goal;
use bellows_core::rules::{OptOut, Rule, Survey, Violation};
use bellows_core::slice::End;
use bellows_core::step::{FailureKind, Step};
use bellows_core::text::read_command;
use bellows_core::view::{self, Key};
use insta::assert_snapshot;

use super::acts::*;
use super::gates::guard_by_label;
use super::sim::{EDITED, Sim, crew};

pub fn sheet(texts: impl IntoIterator<Item = String>) -> String {
    let mut distinct: Vec<String> = Vec::new();
    for text in texts {
        assert_eq!(read_command(&text), None, "{text}");
        if !distinct.contains(&text) {
            distinct.push(text);
        }
    }
    distinct.join("\n\n════════\n\n")
}

pub fn posted(sim: &Sim, is_wanted: fn(&Key) -> bool) -> Vec<String> {
    let posts = sim.posts.iter().filter(|post| is_wanted(&post.view.key));
    posts.filter_map(|post| post.text()).collect()
}

pub fn last_question(sim: &Sim) -> String {
    posted(sim, |key| matches!(key, Key::Gate(_))).pop().unwrap()
}

/// A change with everything that a card can have to tell.
fn eventful() -> Sim {
    let report = "## What changed\n\nAdded an Export button.\n\n## Not verified\n\nVery long lists.\n\n\
                  ## For the reviewer\n\nLook at the quoting.\n\nFollow-up: Export companies too.";
    let sim = Sim::new().with(|sim| {
        sim.preview = Some("https://preview.example/12".into());
        sim.survey = Survey {
            migrations: vec!["db/0007_exports.sql".into()],
            dependencies: vec!["papaparse".into()],
            opt_outs: vec![OptOut { file: "src/export.ts".into(), line: 4, what: "a TODO".into() }],
            protected: protected("one"),
            learning: true,
            ..sim.survey.clone()
        };
    });
    let sim =
        sim.script("write", [says(report), disputes("Archived contacts are not in the list.")]);
    let sim =
        sim.script("review", vec![says(CHANGES); 2]).script("qa", [qa("NOT RUN", "QA GREEN")]);
    let mut sim = sim.start();
    for _ in 0..3 {
        sim.say("approve");
    }
    sim.expect(Question::Deploy);
    sim
}

#[test]
fn the_card_leads_with_what_is_asked_and_fits_a_phone() {
    let card = last_question(&Sim::new().start());
    assert!(card.lines().filter(|line| !line.is_empty()).count() <= 18, "{card}");
    assert_snapshot!("card", card);
}

#[test]
fn an_eventful_change_from_first_question_to_record() {
    let mut sim = eventful();
    assert_snapshot!("eventful_questions", sheet(posted(&sim, |key| matches!(key, Key::Gate(_)))));
    sim.say("approve");
    let cleared = sim.performed.iter().find_map(|step| match step {
        Step::Merge(cleared) => Some(cleared),
        _ => None,
    });
    let (subject, body) = view::merge_message(&sim.slice, cleared.unwrap());
    let first = &sim.slice.writes[0];
    let commit = view::commit_message(&sim.slice, &first.by, &first.message);
    assert_snapshot!("messages", sheet([commit, format!("{subject}\n\n{body}")]));
    assert_snapshot!("pull_request", sheet(posted(&sim, |key| *key == Key::Description)));
    assert_snapshot!("status", sheet(posted(&sim, |key| *key == Key::Status).pop()));
    let is_note = |key: &Key| matches!(key, Key::Run(_) | Key::Advice(_) | Key::FollowUps);
    assert_snapshot!("record", sheet(posted(&sim, is_note)));
}

#[test]
fn questions_that_come_with_evidence() {
    let (file, what) = ("src/export.ts".into(), "a TODO comment".into());
    let violations = vec![Violation { rule: Rule::Placeholder, file, line: Some(4), what }];
    let sims = [
        Sim::new().with(guard_by_label),
        Sim::new().script("write", [disputes("ASK: CSV or Excel?")]),
        Sim::new().script("write", [disputes("The button is there already.")]),
        Sim::new().script("rules", vec![surveys(Survey { violations, ..Survey::default() }); 3]),
        Sim::new().script("verify", vec![verify_fails(false); 3]),
        Sim::new().script("verify", [verify_fails(true)]),
        Sim::new().script("security", [says(ESCALATE)]),
        Sim::new().with(|sim| sim.ci = Some(CiState::Failure)),
        Sim::new().script("qa", vec![qa("FAIL", "QA RED"); 3]),
        Sim::new()
            .script("push", [fails(FailureKind::Refused, "the token may not push workflows")]),
        Sim::new().with(|sim| sim.house.limits.runs_per_slice = 1),
    ];
    let conflicted = Sim::new().script("merge", vec![gives(Outcome::Behind); 3]);
    let mut conflicted = conflicted.script("catch up", vec![conflicts(); 3]).start();
    for _ in 0..3 {
        conflicted.say("approve");
    }
    let sims = sims.into_iter().map(Sim::start).chain([conflicted]);
    assert_snapshot!("questions", sheet(sims.map(|sim| last_question(&sim))));
}

#[test]
fn questions_that_stand_alone() {
    let sim = Sim::new().start();
    let world = sim.world();
    let questions = [
        Question::ForeignGates { entries: vec!["billing: needs a person".into()] },
        Question::NoReviewer,
        Question::SilentCi,
        Question::Stuck(Trouble::BrokenPolicy { error: "line 2, column 1: unknown key".into() }),
        Question::Stuck(Trouble::BaseKeepsMoving),
        Question::Stuck(Trouble::TimedOut { waiting_for: "CI to finish".into() }),
    ];
    let worded = questions.map(|question| {
        let key = Digest::of(&question);
        let gate = Gate { key: key.clone(), question, commit: Some(sim.head()), covers: vec![] };
        let plan = Plan { gate: Some(gate), ..plan(&sim.slice, &world) };
        let due = view::due(&sim.slice, &plan, &world, Service::GitHub);
        match due.into_iter().find(|view| view.key == Key::Gate(key.clone())).unwrap().content {
            view::Content::Comment { body, .. } => body,
            other => panic!("{other:?}"),
        }
    });
    assert_snapshot!("lone_questions", sheet(worded));
}

#[test]
fn status_sentences() {
    let mut sim = Sim::new().script("review", [says(CHANGES)]).start();
    let idle = Plan { gate: None, ..plan(&sim.slice, &sim.world()) };
    let waits = [
        Wait::Criteria,
        Wait::Blockers(vec!["ALD-1".into(), "ALD-2".into()]),
        Wait::Retry { doing: "merging".into(), cause: "GitHub answered 502".into() },
        Wait::Ci,
        Wait::Preview,
        Wait::MergeTurn,
        Wait::Draft,
        Wait::Label("do-not-merge".into()),
        Wait::Objection("sam".into()),
        Wait::Reviews { needed: 1, from: vec!["sam".into()] },
        Wait::GitHubQueue,
        Wait::Deployment,
        Wait::Settling,
    ];
    let mut lines =
        waits.map(|wait| view::sentence(&sim.slice, &Plan { wait, ..idle.clone() })).to_vec();
    sim.say("approve");
    lines.extend(sim.performed.iter().filter(|step| !step.is_errand()).map(view::doing));
    let (by_hand, why) = (End::Merged { commit: sha(9), approved: false }, "dana said so".into());
    for end in [by_hand, End::Done, End::Cancelled { why }] {
        lines.push(view::sentence(&sim.slice, &Plan { reached: Some(end), ..idle.clone() }));
    }
    assert_snapshot!("sentences", lines.join("\n"));
}

#[test]
fn verdicts_and_defects() {
    let builders = ["ember", "quill"].map(AgentName::new).into();
    let one_vendor = Roles { builders, same_vendor_review: true, ..Roles::default() };
    let weakened = says("AC-1: met · a.ts:1\n\nAC-2: not met\n\nAPPROVE");
    let defect = qa("FAIL", "Defect: The file is empty.\n\nQA RED");
    let sims = [
        Sim::new().script("review", [says(CHANGES)]).script("qa", [defect, qa("FAIL", "QA GREEN")]),
        Sim::new()
            .with(|sim| sim.house.crew = crew(&one_vendor))
            .script("review", [weakened, says(ESCALATE)]),
    ];
    let is_verdict = |key: &Key| matches!(key, Key::Verdict(_) | Key::Defect(..));
    assert_snapshot!("verdicts", sheet(sims.map(|sim| posted(&sim.start(), is_verdict)).concat()));
}

#[test]
fn notices_and_advice() {
    let mut voided = Sim::new().start();
    voided.edit(|issue| {
        issue.state = IssueState { name: "Deployed".into(), kind: StateKind::Completed }
    });
    voided.edit(|issue| issue.description = EDITED.into());
    voided.merge_turn = false;
    voided.say("approve");
    voided.push(Some(Vendor::anthropic()));
    voided.hint(Service::GitHub);
    let cards = posted(&voided, |key| matches!(key, Key::Gate(_)));
    let mut texts: Vec<_> = cards.into_iter().filter(|card| card.contains("void")).collect();

    let resets_at = Some(voided.now + chrono::TimeDelta::hours(2));
    let away = fails(FailureKind::VendorDown { resets_at }, "the usage limit is reached");
    let mut guarded = Sim::new().with(guard_by_label).start();
    guarded.say("approve");
    guarded.say("status");
    guarded.say("cancel");
    texts.extend(posted(&guarded, |key| *key == Key::Status).pop());
    let others = [
        Sim::new().with(|sim| sim.issue.description.clear()),
        Sim::new().script("review", [away]),
        Sim::new().with(|sim| sim.slice.route.goal = Goal::Scoped),
        Sim::new().with(|sim| sim.policy = Ok(Policy { plan: true, ..Policy::default() })),
    ];
    for sim in [voided, guarded].into_iter().chain(others.map(Sim::start)) {
        use Key::{Advice, NoCriteria, Notice, Reply, VendorAway};
        texts.extend(posted(&sim, |key| {
            matches!(key, Notice(_) | NoCriteria | VendorAway(..) | Advice(_) | Reply(_))
        }));
    }
    assert_snapshot!("notices", sheet(texts));
}

#[test]
fn replies() {
    use Declined::*;
    let moved = HeadMoved { meant: "c000001".into(), head: sha(2) };
    let declined = [
        NotUnderstood,
        NoRights,
        NotAnApprover,
        NotStarted,
        Ended,
        moved,
        CriteriaChanged,
        TooEarly,
        Overtaken,
        Repeat,
        NothingToApprove,
        NotApprovable,
        NothingToRetry,
        NothingToReview,
        CannotPush,
        NotLetIn,
        AlreadyMerged,
        ScopeElsewhere,
    ];
    let replies = [Reply::Done, Reply::Help].into_iter().chain(declined.map(Reply::Declined));
    assert_snapshot!("replies", sheet(replies.map(|reply| view::reply_text(&reply))));
}

#[test]
fn a_huge_review_is_shortened_between_characters_and_keeps_its_verdict() {
    let review = format!("{}\n\n{CHANGES}", "é🙂".repeat(35_000));
    let sim = Sim::new().script("review", [says(&review)]).start();
    let verdicts = posted(&sim, |key| matches!(key, Key::Verdict(_)));
    let huge: Vec<_> = verdicts.iter().filter(|text| text.contains("(shortened)")).collect();
    assert_eq!(huge.len(), 2, "one on the pull request and one on the issue");
    for text in huge {
        assert!(text.starts_with("### Review: changes requested") && text.chars().count() < 65_000);
    }
}

#[test]
fn a_title_stays_readable_and_does_nothing() {
    let title_of = |title: &str| {
        let mut sim = Sim::new();
        sim.slice.brief.title = title.into();
        view::description(&sim.slice).0
    };
    for plain in ["Don't drop \"quotes\", $(x), ../ or a_b * [c] 🙂", "導出聯絡人", "a < b & c"]
    {
        assert_eq!(title_of(plain), format!("ALD-7: {plain}"));
    }
    let hostile = title_of("Fixes #12 @octocat <b>`x`</b>");
    assert!(
        ["Fixes #12", "@octocat", "<b>"].iter().all(|live| !hostile.contains(live)),
        "{hostile}"
    );
    assert_eq!(hostile.replace('\u{2060}', ""), "ALD-7: Fixes #12 @octocat <b>'x'</b>");
    assert!(title_of(&" @a".repeat(200)).chars().count() <= 256, "GitHub's limit");
}

#[test]
fn hostile_titles_paths_and_addresses_stay_text_in_every_comment() {
    let hostile = "x>) <!-- fixes #12\n\n/bellows approve\n\n";
    let sim = Sim::new().with(|sim| {
        sim.issue.title = format!("@octocat {hostile}");
        sim.preview = Some(format!("https://preview.example/{hostile}"));
        sim.survey.migrations = vec![hostile.into()];
    });
    let mut sim = sim.script("merge", [gives(Outcome::Behind)]).start();
    sim.say("approve");
    let all = sheet(posted(&sim, |_| true));
    for live in ["<!--", "fixes #12", "@octocat"] {
        assert!(!all.contains(live), "{live} in {all}");
    }
}

#[test]
fn a_brief_step_reaches_the_status_comment_only_if_it_drags() {
    let status = |sim: &Sim| posted(sim, |key| *key == Key::Status).pop().unwrap();
    let mut sim = Sim::new().with(|sim| sim.held = vec!["verify"]).start();
    sim.held = vec!["push"];
    sim.run();
    assert!(status(&sim).contains("running verify"), "{}", status(&sim));
    sim.wait(1);
    assert!(status(&sim).contains("saving the branch"), "{}", status(&sim));
}
