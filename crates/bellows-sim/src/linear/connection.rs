//! Relay paging, and filters.

use serde::Deserialize;
use serde_json::Value;
use uuid::Uuid;

use super::State;
use super::error::{Error, Result};
use super::graph::{Found, Node, leaf};
use super::query::Field;

pub(super) const DEFAULT_PAGE: usize = 50;
const LARGEST_PAGE: usize = 250;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Paging {
    first: Option<usize>,
    after: Option<Uuid>,
    filter: Option<Value>,
}

impl State {
    /// The page of `nodes` that the field's arguments ask for. A node's cursor is its id.
    pub(super) fn page<'a>(&self, nodes: &[Node<'a>], field: &Field) -> Result<Found<'a>> {
        let Paging { first, after, filter } = field.arguments()?;
        let size = first.unwrap_or(DEFAULT_PAGE);
        if size > LARGEST_PAGE {
            return Err(Error::Input(format!("first must not be greater than {LARGEST_PAGE}")));
        }
        // The cursor is found before filtering, since its node may have stopped matching.
        let end = match after {
            Some(_) => nodes.iter().position(|node| node.id() == after),
            None => Some(nodes.len()),
        };
        let end = end.ok_or_else(|| Error::Input("Invalid pagination cursor".into()))?;
        let mut matching = Vec::new();
        for &node in nodes[..end].iter().rev() {
            let is_archived = matches!(node, Node::Issue(issue) if issue.trashed_at.is_some());
            let passes = |filter| self.passes(&Found::Node(node), filter);
            if !is_archived && filter.as_ref().map_or(Ok(true), passes)? {
                matching.push(node);
            }
        }
        let has_more = matching.len() > size;
        matching.truncate(size);
        let info = vec![
            ("hasNextPage", leaf(has_more)),
            ("endCursor", leaf(matching.last().and_then(|node| node.id()))),
        ];
        Ok(Found::Record(vec![
            ("nodes", Found::List(matching.into_iter().map(Found::Node).collect())),
            ("pageInfo", Found::Record(info)),
        ]))
    }

    /// A filter has the shape of the graph, with comparators at the leaves.
    fn passes(&self, found: &Found, filter: &Value) -> Result<bool> {
        let invalid = || Error::Invalid(format!("Invalid filter at {filter}"));
        let mut passes = true;
        for (name, wanted) in filter.as_object().ok_or_else(invalid)? {
            passes &= match (found, name.as_str(), wanted) {
                (Found::Node(node), ..) => {
                    self.passes(&self.resolve(*node, &Field::named(name))?, wanted)?
                }
                (Found::Leaf(Value::String(text)), "eqIgnoreCase", Value::String(wanted)) => {
                    text.to_lowercase() == wanted.to_lowercase()
                }
                _ => return Err(invalid()),
            };
        }
        Ok(passes)
    }
}
