//! Matches prompts to turns, and remembers them.

use super::turn::{Fault, Reply, Turn};
use super::{Seen, Vendor};

/// A request, in terms that both vendors share. Each one carries its whole conversation.
#[derive(Default)]
pub(super) struct Conversation {
    pub session: String,
    pub credential: String,
    pub model: String,
    pub tools: Vec<String>,
    system: Vec<String>,
    prompts: Vec<String>,
    /// Since the newest prompt.
    tool_outputs: Vec<String>,
}

impl Conversation {
    pub fn add_system(&mut self, text: &str) {
        self.system.push(text.to_owned());
    }

    pub fn add_prompt(&mut self, text: &str) {
        self.prompts.push(text.to_owned());
        self.tool_outputs.clear();
    }

    pub fn add_tool_output(&mut self, text: String) {
        self.tool_outputs.push(text);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Uses {
    Once,
    Always,
}

struct Cue {
    vendor: Vendor,
    when: String,
    turn: Turn,
    uses: Uses,
}

struct Played {
    seen: Seen,
    /// Which of its session's prompts this is. It tells a retry from the same words said again.
    ordinal: usize,
    turn: Turn,
}

#[derive(Default)]
pub(super) struct Script {
    cues: Vec<Cue>,
    played: Vec<Played>,
}

impl Script {
    pub fn add(&mut self, vendor: Vendor, when: &str, turn: Turn, uses: Uses) {
        self.cues.push(Cue { vendor, when: when.to_owned(), turn, uses });
    }

    pub fn seen(&self) -> impl Iterator<Item = &Seen> {
        self.played.iter().map(|played| &played.seen)
    }

    pub fn answer(&mut self, vendor: Vendor, mut request: Conversation) -> Reply {
        let ordinal = request.prompts.len();
        let prompt = request.prompts.pop().unwrap_or_default();
        let calls_done = request.tool_outputs.len();
        let system = request.system.join("\n");
        let latest = self.played.iter_mut().rfind(|played| played.seen.session == request.session);
        let resumed = latest.is_some();
        if let Some(played) = latest
            && played.ordinal == ordinal
            // Claude Code adds a newline when it joins two messages.
            && played.seen.prompt.trim_end() == prompt.trim_end()
        {
            played.seen.system = system;
            played.seen.tool_outputs = request.tool_outputs;
            return played.turn.reply_after(calls_done);
        }

        let turn = self.take_turn(vendor, &prompt);
        let seen = Seen {
            vendor,
            session: request.session,
            resumed,
            model: request.model,
            tools: request.tools,
            system,
            prompt,
            credential: request.credential,
            tool_outputs: request.tool_outputs,
            scripted: turn.is_some(),
        };
        let turn = turn.unwrap_or_else(|| Turn::failing(Fault::Unscripted));
        let reply = turn.reply_after(calls_done);
        self.played.push(Played { seen, ordinal, turn });
        reply
    }

    fn take_turn(&mut self, vendor: Vendor, prompt: &str) -> Option<Turn> {
        let fits = |cue: &Cue, uses| {
            cue.uses == uses && cue.vendor == vendor && prompt.contains(&cue.when)
        };
        if let Some(queued) = self.cues.iter().position(|cue| fits(cue, Uses::Once)) {
            return Some(self.cues.remove(queued).turn);
        }
        let standing = self.cues.iter().rfind(|cue| fits(cue, Uses::Always))?;
        Some(standing.turn.clone())
    }
}
