//! What must be true once the faults have stopped.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use bellows_core::gate::Question;
use bellows_core::plan::Stage;
use bellows_core::slice::Slice;
use bellows_core::step::Step;
use bellows_core::view;
use bellows_sim::Outcome;
use bellows_sim::github::Merge;

use super::Fleet;
use super::owner::{Owner, Piece};
use crate::support::{Machine, Shop, git};

const WORKTREES: &str = "data/work/slices";

/// What Bellows has still to finish. All of it must go away by itself.
pub async fn loose_ends(shop: &Shop, fleet: &Fleet, owner: &Owner<'_>) -> Vec<String> {
    if !owner.has_filed_all() {
        return vec![format!("the slices stand still after {} issues", owner.pieces.len())];
    }
    let slices = shop.stored_slices().await;
    let mut loose = Vec::new();
    for piece in &owner.pieces {
        let why = match slices_of(piece, &slices).first() {
            Some(slice) => unfinished(shop, piece, slice),
            None => Some("has no slice".into()),
        };
        loose.extend(why.map(|why| format!("{} {why}", piece.ticket.0)));
    }
    for (id, outcome) in shop.stored_deliveries().await {
        if outcome == "queued" || outcome.starts_with("waiting") {
            loose.push(format!("delivery {id} is {outcome}"));
        }
    }
    for slice in slices.iter().filter(|slice| slice.end.is_some()) {
        let folder = format!("{WORKTREES}/{}", slice.id);
        let worktrees = fleet.workers.iter().map(|worker| worker.home.join(&folder));
        loose.extend(worktrees.filter(|it| it.exists()).map(|it| format!("{it:?} is left")));
    }
    let mut processes = processes(shop);
    for daemon in fleet.machines().filter_map(Machine::id) {
        loose.extend(processes.remove(&daemon).is_none().then(|| format!("{daemon} is not seen")));
    }
    loose.extend(processes.iter().map(|(id, line)| format!("process {id} is left: {line}")));
    loose
}

fn slices_of<'a>(piece: &Piece, slices: &'a [Slice]) -> Vec<&'a Slice> {
    slices.iter().filter(|slice| slice.brief.key.as_ref() == Some(&piece.ticket.0)).collect()
}

/// Why it is neither Deployed nor at a gate that its issue states.
fn unfinished(shop: &Shop, piece: &Piece, slice: &Slice) -> Option<String> {
    let (status, state) = (&slice.status, shop.issue(&piece.ticket).state.name);
    let is_at_rest = match &status.gate {
        None => status.stage == Stage::Deployed && state == "Deployed" && slice.tidy,
        Some(gate) => {
            let is_card = gate.question == Question::Deploy;
            let is_stated = !shop.issue_comments(&piece.ticket, &view::headline(gate)).is_empty();
            is_stated && (!is_card || piece.is_ignored && state == "Ready to Deploy")
        }
    };
    let only_polls = slice.attempts.iter().all(|one| matches!(one.step, Step::Observe(_)));
    (!is_at_rest || !only_polls)
        .then(|| format!("is in {state}: {} {:?}", status.sentence, slice.attempts))
}

/// The command lines of the processes that work in, or were pointed at, this story's machines.
fn processes(shop: &Shop) -> BTreeMap<u32, String> {
    let marker = shop.machines().display().to_string();
    let look = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let line = fs::read_to_string(entry.path().join("cmdline")).ok()?.replace('\0', " ");
        let folder = fs::read_link(entry.path().join("cwd")).ok()?;
        (folder.starts_with(&marker) || line.contains(&marker)).then_some((id, line))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(look).collect()
}

pub async fn assert_promises_kept(shop: &Shop, fleet: &Fleet, owner: &Owner<'_>) {
    let slices = shop.stored_slices().await;
    let (mut endings, mut carried) = (BTreeMap::<String, usize>::new(), 0);
    for piece in &owner.pieces {
        let [slice] = slices_of(piece, &slices)[..] else {
            panic!("{} has several slices", piece.ticket.0);
        };
        assert_written_once(shop, piece, slice);
        for merge in piece.pulls().into_iter().filter_map(|pull| pull.merge) {
            carried += assert_approved(piece, &merge);
        }
        let ending = match &slice.status.gate {
            None => "Deployed".into(),
            Some(gate) if gate.question == Question::Deploy => "at an unanswered card".into(),
            Some(gate) => format!("{} {}", view::headline(gate), view::question_text(slice, gate)),
        };
        *endings.entry(ending).or_default() += 1;
    }
    assert_eq!(slices.len(), owner.pieces.len(), "a slice that nobody asked for");
    let deployed = endings.get("Deployed").copied().unwrap_or_default();
    assert!(deployed * 2 >= slices.len(), "asking a person is a last resort: {endings:#?}");
    let has_worked = |worker: &Machine| worker.home.join(WORKTREES).exists();
    assert!(fleet.workers.iter().any(has_worked), "worktrees were sought in the wrong place");
    for machine in fleet.machines() {
        assert!(!machine.log().contains("panicked"), "{}", machine.log());
    }
    let deliveries = assert_no_delivery_lost(shop).await;
    let runs: usize = slices.iter().map(|slice| slice.runs.len()).sum();
    println!("{} slices: {endings:?}", slices.len());
    println!("{runs} agent runs, {deliveries} deliveries, {carried} base merges after an approval");
}

fn assert_written_once(shop: &Shop, piece: &Piece, slice: &Slice) {
    let (key, pulls, issue) = (&piece.ticket.0, piece.pulls(), shop.issue(&piece.ticket));
    assert!(pulls.len() <= 1, "{key} has {} pull requests", pulls.len());
    assert_eq!(issue.attachments.len(), pulls.len(), "{key}'s attachments");
    for pull in &pulls {
        let own = pull.comments.iter().filter(|it| it.body.starts_with("<!-- bellows:"));
        let markers = own.filter_map(|comment| comment.body.lines().next());
        assert_unique(&format!("a comment on {key}'s pull request"), markers);
        let verdicts = slice.evidence.iter().filter(|one| one.check.agent().is_some());
        assert_eq!(pull.reviews.len(), verdicts.count(), "{key} needs one review for each verdict");
        let merges = piece.repo.snapshot().merges;
        let merges = merges.iter().filter(|merge| merge.number == pull.number).count();
        assert_eq!(merges, usize::from(slice.landed.is_some()), "{key}'s merges");
    }
    let (run_lines, others): (Vec<_>, _) =
        issue.comments.iter().partition(|comment| comment.parent.is_some());
    assert_eq!(run_lines.len(), slice.runs.len(), "{key} needs one line for each run");
    assert_unique(&format!("a comment on {key}"), others.iter().map(|it| it.body.as_str()));
    assert_eq!(shop.issue_comments(&piece.ticket, "**Bellows: ").len(), 1, "{key}'s status");
}

fn assert_unique<'a>(what: &str, texts: impl Iterator<Item = &'a str>) {
    let mut seen = BTreeSet::new();
    for text in texts {
        assert!(seen.insert(text), "{what} is doubled: {text}");
    }
}

/// The merged head is an approved commit, under nothing but clean merges of the base, which git
/// works out again here, and fails on anything else. Gives how many of those there are.
fn assert_approved(piece: &Piece, merge: &Merge) -> usize {
    let git = |args: &[&str]| git(&piece.repo.git_dir(), args);
    let (mut commit, mut base_merges) = (merge.head_sha.clone(), 0);
    while !piece.approved.contains(&commit) {
        let [own, base, tree] =
            ["^1", "^2", "^{tree}"].map(|part| git(&["rev-parse", &format!("{commit}{part}")]));
        git(&["merge-base", "--is-ancestor", &base, &format!("{}^1", merge.sha)]);
        assert_eq!(git(&["merge-tree", "--write-tree", &own, &base]), tree, "{commit} adds more");
        (commit, base_merges) = (own, base_merges + 1);
    }
    base_merges
}

/// Gives how many were acknowledged.
async fn assert_no_delivery_lost(shop: &Shop) -> usize {
    let sent = shop.github.deliveries().into_iter().chain(shop.linear.deliveries());
    let acknowledged: BTreeSet<_> =
        sent.filter(|one| one.outcome == Outcome::Answered(200)).map(|one| one.id).collect();
    let stored = shop.stored_deliveries().await;
    for id in &acknowledged {
        let outcome = stored.get(&id.to_string());
        let outcome = outcome.unwrap_or_else(|| panic!("delivery {id} got a 200, and is lost"));
        assert!(!outcome.starts_with("failed"), "delivery {id} {outcome}");
    }
    acknowledged.len()
}
