//! Checks recorded traffic against the vendors' own schemas, which lie under `BELLOWS_TEST_DATA`.
//!
//! Requests are always checked. Replies are checked unless a fault was injected.

mod github;
mod linear;

use std::io::Write;
use std::sync::Once;

use bellows_sim::Exchange;

/// Panics, listing every problem, unless all of the traffic fits both schemas.
pub fn assert_kept(github: &[Exchange], linear: &[Exchange]) {
    let problems = [github_problems(github), linear_problems(linear)];
    let problems: Vec<_> = problems.into_iter().flatten().flatten().collect();
    assert!(problems.is_empty(), "contract broken:\n{}", problems.join("\n"));
}

/// What does not fit GitHub's OpenAPI description, or `None` if the check was skipped.
pub fn github_problems(exchanges: &[Exchange]) -> Option<Vec<String>> {
    problems(exchanges, github::check)
}

/// What does not fit Linear's GraphQL schema, or `None` if the check was skipped.
pub fn linear_problems(exchanges: &[Exchange]) -> Option<Vec<String>> {
    problems(exchanges, linear::check)
}

const DATA: &str = "BELLOWS_TEST_DATA";

type Checked = Result<(), String>;

fn problems(exchanges: &[Exchange], check: fn(&Exchange) -> Checked) -> Option<Vec<String>> {
    if std::env::var_os(DATA).is_none() {
        // Written past the test harness, which hides what passing tests print.
        static NOTICE: Once = Once::new();
        NOTICE.call_once(|| {
            _ = writeln!(std::io::stderr(), "contract checks skipped: {DATA} is not set")
        });
        return None;
    }
    let problem = |exchange: &Exchange| {
        let problem = check(exchange).err()?;
        Some(format!("{} {}: {problem}", exchange.method, exchange.path))
    };
    Some(exchanges.iter().filter_map(problem).collect())
}

fn read(name: &str) -> String {
    let path = std::path::Path::new(&std::env::var_os(DATA).unwrap()).join(name);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
