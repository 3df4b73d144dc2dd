//! The scorecard: what the crew did in a period, and how well it went.

use axum::extract::State;
use bellows_store::{Cost, Day, Outcomes, Scorecard};
use chrono::NaiveDate;
use maud::{Html, html};

use super::layout::{Frame, Tab};
use super::parts::{capitalised, count, empty, figure, number, span};
use crate::App;
use crate::problem::Served;
use crate::query::{Params, Period};
use crate::visitor::Visitor;

const PERIODS: [(u16, &str); 4] = [(7, "7 days"), (30, "30 days"), (90, "90 days"), (365, "Year")];
const NOTHING: &str = "–";

pub(super) async fn page(
    State(app): State<App>,
    visitor: Visitor,
    Params(period): Params<Period>,
) -> Served<Html> {
    let (length, first) = (period.days()?, period.first_day()?);
    let card = app.store().scorecard(first, visitor.repos()).await?;
    let days: Vec<_> = (first.iter_days().take(length.into()))
        .map(|date| (date, card.days.get(&date).copied().unwrap_or_default()))
        .collect();
    let frame =
        Frame { visitor: &visitor, title: "Scorecard", tab: Some(Tab::Scorecard), live: None };
    Ok(frame.around(html! {
        header.heading {
            div {
                h1 { "Scorecard" }
                p.muted { "Slices started since " (first.format("%B %-d, %Y")) ". Days are in UTC." }
            }
            nav.segments aria-label="Period" {
                @for (days, words) in PERIODS {
                    a href={ "?days=" (days) } aria-current=[(days == length).then_some("true")] { (words) }
                }
            }
        }
        @if card.slices.started == 0 {
            (empty("Nothing to score yet", "No slice started in this period."))
        } @else {
            (totals(&card))
            div.halves { (slices_chart(&days)) (hours_chart(&days)) }
            (agents(&card))
            div.halves { (first_tries(&card)) (rules(&card)) }
        }
    }))
}

fn totals(card: &Scorecard) -> Html {
    let Outcomes { started, deployed, cancelled } = card.slices;
    let mean = |sum: u64, over: u64| sum.checked_div(over).map_or(NOTHING.into(), span);
    let costs = || card.agents.values().map(|effort| effort.cost);
    let micro_usd = costs().map(|cost| cost.micro_usd).sum();
    let unpriced =
        Cost { unpriced_tokens: costs().map(|it| it.unpriced_tokens).sum(), ..Cost::default() };
    html! {
        dl.figures.panel {
            (figure("Deployed", number(deployed), html! { "of " (number(started)) " started, " (number(cancelled)) " cancelled" }))
            (figure("Lead time", mean(card.lead_seconds, deployed), "mean, from start to deploy"))
            (figure("Waiting on people", mean(card.seconds_waiting_on_people, started), "mean for each slice"))
            (figure("Review rounds", number(card.rounds), count(card.escalations, "escalation")))
            (figure("Cost", money(micro_usd), html! {
                @if unpriced.unpriced_tokens > 0 { "and " (unpriced) " with no price" } @else { "as the CLIs report it" }
            }))
        }
    }
}

/// Work is counted in hours, however many days they make.
fn hours(seconds: u64) -> String {
    if seconds < 86_400 { span(seconds) } else { format!("{}h", number(seconds / 3600)) }
}

fn money(micro_usd: u64) -> String {
    or_nothing(Cost { micro_usd, ..Cost::default() }.to_string())
}

fn or_nothing(words: String) -> String {
    if words.is_empty() { NOTHING.into() } else { words }
}

/// One day of a chart: how high it is, how much of that is marked, and the same in words.
struct Bar {
    whole: u64,
    marked: u64,
    words: String,
}

fn slices_chart(days: &[(NaiveDate, Day)]) -> Html {
    let bar = |day: &Day| {
        let Outcomes { started, deployed, .. } = day.slices;
        Bar {
            whole: started,
            marked: deployed,
            words: format!("{started} started, {deployed} deployed"),
        }
    };
    let legend = html! { li.working { "Deployed" } li.on-others { "Under way or cancelled" } };
    chart("Slices by day", days, bar, number, legend)
}

fn hours_chart(days: &[(NaiveDate, Day)]) -> Html {
    let bar = |day: &Day| Bar {
        whole: day.agent_seconds,
        marked: day.agent_seconds,
        words: format!("{}, {}", hours(day.agent_seconds), money(day.micro_usd)),
    };
    chart("Agent time by day", days, bar, hours, html! { li.working { "Time in runs" } })
}

fn chart(
    title: &str,
    days: &[(NaiveDate, Day)],
    bar: impl Fn(&Day) -> Bar,
    scale: fn(u64) -> String,
    legend: Html,
) -> Html {
    let bars: Vec<_> =
        days.iter().map(|(date, day)| (date.format("%b %-d, %Y"), bar(day))).collect();
    let top = bars.iter().map(|(_, bar)| bar.whole).max().unwrap_or(0);
    let rect = |place: usize, value: u64, class: &str| {
        let height = value as f64 * 100.0 / top.max(1) as f64;
        html! {
            rect class=(class) x=(place * 10 + 1) width="8" y=(format!("{:.1}", 100.0 - height))
                height=(format!("{height:.1}")) {}
        }
    };
    html! {
        section {
            h2 { (title) }
            div.panel.chart {
                div.spread { span.muted { (scale(top)) } ul.legend { (legend) } }
                svg viewBox={ "0 0 " (bars.len() * 10) " 100" } preserveAspectRatio="none" role="img"
                    aria-label={ (title) ". The highest is " (scale(top)) "." } {
                    @for (place, (date, bar)) in bars.iter().enumerate().filter(|(_, (_, bar))| bar.whole > 0) {
                        g {
                            title { (date) ": " (bar.words) }
                            (rect(place, bar.whole, "on-others"))
                            (rect(place, bar.marked, "working"))
                        }
                    }
                }
                div.spread.muted { @for (date, _) in bars.first().into_iter().chain(bars.last()) { span { (date) } } }
            }
        }
    }
}

fn agents(card: &Scorecard) -> Html {
    html! {
        section {
            h2 { "Agents" }
            div.panel.scrolls tabindex="0" role="group" aria-label="Agents" {
                table.numbers {
                    thead { tr {
                        @for title in ["Agent", "Runs", "Time", "Tokens", "Cost", "Built", "Deployed", "Passed", "Objected"] {
                            th scope="col" { (title) }
                        }
                    } }
                    tbody {
                        @for (name, effort) in &card.agents {
                            @let built = card.builders.get(name).copied().unwrap_or_default();
                            tr {
                                th scope="row" { (name) }
                                td { (number(effort.runs)) }
                                td { (hours(effort.seconds)) }
                                td { (number(effort.cost.tokens)) }
                                td { @if effort.cost.micro_usd == 0 { span.muted { "No price" } } @else { (effort.cost) } }
                                @for value in [built.started, built.deployed, effort.passed, effort.objected] {
                                    td { (number(value)) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn first_tries(card: &Scorecard) -> Html {
    html! {
        section {
            h2 { "Passed on the first try" }
            ul.panel.rows {
                @for (check, words) in [("verify", "Verify"), ("ci", "CI"), ("review", "Review"), ("qa", "QA")] {
                    @let rate = card.first_try.get(check).copied().unwrap_or_default();
                    @let percent = (rate.passed * 100).checked_div(rate.tried);
                    (meter(words, percent.unwrap_or(0), html! {
                        @if let Some(percent) = percent {
                            (percent) "% " span.muted { "of " (number(rate.tried)) }
                        } @else {
                            span.muted { "Not run" }
                        }
                    }))
                }
            }
        }
    }
}

fn rules(card: &Scorecard) -> Html {
    let most = card.rules.values().copied().max().unwrap_or(1);
    html! {
        section {
            h2 { "Diff rules that fired" }
            ul.panel.rows {
                @for (rule, times) in &card.rules {
                    (meter(&capitalised(rule), times * 100 / most, html! { (count(*times, "time")) }))
                }
                @if card.rules.is_empty() { li.muted { "No rule refused a commit." } }
            }
        }
    }
}

fn meter(label: &str, percent: u64, value: Html) -> Html {
    html! {
        li.meter {
            span { (label) }
            svg.track aria-hidden="true" { rect.working width={ (percent) "%" } height="100%" {} }
            span { (value) }
        }
    }
}
