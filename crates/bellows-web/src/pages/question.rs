//! A gate's question and its buttons. Each button sends the gate and the commit that it showed.

use std::time::Duration;

use axum::Form;
use axum::extract::{Path, State};
use axum::response::Redirect;
use bellows_core::gate::Question;
use bellows_core::ids::SliceId;
use bellows_core::order::Rights;
use bellows_core::plan::Stage;
use bellows_core::route::Standing;
use bellows_core::slice::Slice;
use bellows_core::view;
use bellows_store::{Asked, Choice, Summary};
use maud::{Html, html};

use super::board;
use super::markdown::prose;
use super::parts::{capitalised, csrf, elapsed, icon};
use crate::App;
use crate::orders::Request;
use crate::problem::Served;
use crate::visitor::Visitor;

/// The slice's page shows a reply that takes longer.
const PATIENCE: Duration = Duration::from_secs(2);
/// On the board, a longer text is folded away.
const SHORT_TEXT_BYTES: usize = 300;

pub(super) async fn answer(
    State(app): State<App>,
    visitor: Visitor,
    Path(id): Path<SliceId>,
    Form(request): Form<Request>,
) -> Served<Redirect> {
    let slice = app.slice_for(&visitor, id).await?;
    let answer = app.order(&visitor, &slice, request, PATIENCE).await?;
    Ok(Redirect::to(&format!("/slices/{id}?order={}", answer.order)))
}

pub(super) fn on_board(visitor: &Visitor, slice: &Summary) -> Html {
    let Some(asked) = &slice.question else {
        return html! {};
    };
    html! {
        article.question.panel id={ "question-" (slice.id) "-" (asked.gate) } {
            div.slice {
                span.key { (slice.name()) }
                div.what { (board::title(slice)) }
                (board::facts(slice))
            }
            div.body {
                h3 { (asked.headline) (asked_since(slice)) }
                @if asked.text.len() <= SHORT_TEXT_BYTES {
                    (prose(&asked.text))
                } @else {
                    details { summary { "What you need to know" } (prose(&asked.text)) }
                }
                (buttons(visitor, slice, Some(asked), &asked.choices))
            }
        }
    }
}

pub(super) fn in_full(visitor: &Visitor, slice: &Slice, summary: &Summary) -> Html {
    let Some((gate, asked)) = slice.status.gate.as_ref().zip(summary.question.as_ref()) else {
        return html! {};
    };
    html! {
        section.question.panel.urgent id={ "question-" (asked.gate) } {
            div.body {
                h2 { (icon("ask")) (asked.headline) (asked_since(summary)) }
                @if gate.question == Question::Escalation { (both_sides(slice)) }
                @else { (prose(&asked.text)) }
                (buttons(visitor, summary, Some(asked), &asked.choices))
            }
        }
    }
}

fn asked_since(slice: &Summary) -> Html {
    html! { span.asked { "asked " (elapsed(slice.since)) " ago" } }
}

fn both_sides(slice: &Slice) -> Html {
    html! {
        div.sides {
            div {
                @for objection in slice.objections() {
                    h3 {
                        (capitalised(objection.check.id.as_str()))
                        @if let Some(by) = objection.check.agent() { span.muted { (by) } }
                    }
                    (prose(&view::objection_text(objection)))
                }
            }
            @if let Some(written) = slice.writes.last() {
                div { h3 { "Builder" span.muted { (written.by) } } (prose(&written.message)) }
            }
        }
    }
}

/// The commands that need no question.
pub(super) fn steering(visitor: &Visitor, slice: &Slice, summary: &Summary) -> Html {
    let can_change = slice.head.is_some() && slice.landed.is_none();
    // An outsider's commit runs only in answer to the question about it.
    let may_run =
        slice.route.standing() == Standing::Colleague || slice.head_evidence().count() > 0;
    let choices = [
        ("fix", "has an agent change it as you say", can_change && may_run && slice.can_be_fixed()),
        ("review", "judges the current commit again", can_change && slice.head_is_pushed()),
        ("retry", "tries what failed again", !summary.problems.is_empty()),
        ("cancel", "drops the work", true),
    ];
    let offered = summary.question.iter().flat_map(|asked| &asked.choices);
    let choices: Vec<_> = (choices.into_iter())
        .filter(|(command, _, applies)| {
            *applies && offered.clone().all(|it| it.command != *command)
        })
        .map(|(command, effect, _)| Choice { command: command.into(), effect: effect.into() })
        .collect();
    html! {
        @if !summary.ended && !choices.is_empty() {
            section #steering { h2 { "Steer" } (buttons(visitor, summary, None, &choices)) }
        }
    }
}

fn buttons(visitor: &Visitor, slice: &Summary, asked: Option<&Asked>, choices: &[Choice]) -> Html {
    let form = |choice: &Choice, content: Html| {
        html! {
            form method="post" action={ "/slices/" (slice.id) "/commands" } {
                (csrf(visitor))
                input type="hidden" name="command" value=(choice.command);
                @if let Some(asked) = asked {
                    input type="hidden" name="gate" value=(asked.gate);
                    @if let Some(commit) = &asked.commit {
                        input type="hidden" name="commit" value=(commit);
                    }
                }
                (content)
            }
        }
    };
    if visitor.actor_in(&slice.repo).rights == Rights::None {
        return html! { p.muted { "You may look, but not give commands." } };
    }
    html! {
        div.choices {
            @for (place, choice) in choices.iter().enumerate() {
                @let (label, is_first) = (capitalised(&choice.command), place == 0 && asked.is_some());
                @let sheet = format!("{}-{}", choice.command, slice.id);
                @if has_sheet(choice) {
                    button.primary[is_first] popovertarget=(sheet) title=(choice.effect) { (label) "…" }
                    div.sheet popover id=(sheet) role="dialog" aria-label=(label) {
                        (form(choice, confirmation(slice, choice, &sheet)))
                    }
                } @else {
                    (form(choice, html! { button.primary[is_first] title=(choice.effect) { (label) } }))
                }
            }
            // A phone shows no tooltip, and the same word does different things at different gates.
            p.muted {
                @for choice in choices.iter().filter(|choice| !has_sheet(choice)) {
                    (capitalised(&choice.command)) " " (choice.effect) ". "
                }
            }
        }
    }
}

/// `fix` takes words, and `cancel` cannot be undone, so both take a second step.
fn has_sheet(choice: &Choice) -> bool {
    matches!(choice.command.as_str(), "fix" | "cancel")
}

fn confirmation(slice: &Summary, choice: &Choice, sheet: &str) -> Html {
    let is_fix = choice.command == "fix";
    html! {
        p { strong { (capitalised(&choice.command)) " " (slice.name()) } }
        p.muted {
            "This " (choice.effect) "."
            @if !is_fix && slice.stage == Stage::Deploying { " The change stays merged, and other merges go on." }
            @else if !is_fix && slice.author.is_some() { " The pull request stays open." }
        }
        @if is_fix { label { "Your words for the builder" textarea name="words" rows="5" {} } }
        div.choices {
            @if is_fix { button.primary { "Send to the builder" } }
            @else { button.danger { "Drop the work" } }
            button type="button" popovertarget=(sheet) popovertargetaction="hide" { "Back" }
        }
    }
}
