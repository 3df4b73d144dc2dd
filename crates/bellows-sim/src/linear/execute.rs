//! Runs an operation: projects its selection from the graph.

use serde_json::Value;

use super::State;
use super::error::{Error, Result};
use super::graph::{Found, Node};
use super::query::{Field, Operation};

impl State {
    pub(super) fn execute(&mut self, operation: &Operation) -> Result<Value> {
        if !operation.is_mutation {
            return self.select(&Found::Node(Node::Query), &operation.fields);
        }
        let mutate = |field: &Field| Ok((field.name.clone(), self.mutate(field)?));
        operation.fields.iter().map(mutate).collect()
    }

    pub(super) fn project(&self, found: &Found, field: &Field) -> Result<Value> {
        let name = &field.name;
        match found {
            Found::Leaf(value) if value.is_null() || field.fields.is_empty() => Ok(value.clone()),
            Found::Leaf(_) => {
                Err(Error::Invalid(format!("Field \"{name}\" must not have a selection.")))
            }
            _ if field.fields.is_empty() => {
                Err(Error::Invalid(format!("Field \"{name}\" must have a selection of subfields.")))
            }
            Found::List(items) => items.iter().map(|item| self.project(item, field)).collect(),
            Found::Connection(nodes) => self.select(&self.page(nodes, field)?, &field.fields),
            Found::Node(_) | Found::Record(_) => self.select(found, &field.fields),
        }
    }

    fn select(&self, object: &Found, fields: &[Field]) -> Result<Value> {
        let entry = |field: &Field| {
            let value = match object {
                Found::Node(node) => self.project(&self.resolve(*node, field)?, field)?,
                Found::Record(entries) => {
                    let entry = entries.iter().find(|(name, _)| *name == field.name);
                    self.project(&entry.ok_or_else(|| unknown_field(field))?.1, field)?
                }
                _ => return Err(Error::Internal),
            };
            Ok((field.name.clone(), value))
        };
        fields.iter().map(entry).collect()
    }
}

pub(super) fn unknown_field(field: &Field) -> Error {
    Error::Invalid(format!("Cannot query field \"{}\".", field.name))
}
