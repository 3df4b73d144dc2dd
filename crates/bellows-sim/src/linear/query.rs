//! Reads a GraphQL request into plain fields, with its variables filled in.

use std::collections::HashMap;

use graphql_parser::query as ast;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::connection::DEFAULT_PAGE;
use super::error::{Error, Result};

const COMPLEXITY_LIMIT: f64 = 10_000.0;

pub(super) struct Operation {
    pub is_mutation: bool,
    pub fields: Vec<Field>,
}

pub(super) struct Field {
    pub name: String,
    pub arguments: Map<String, Value>,
    pub fields: Vec<Field>,
}

#[derive(Deserialize)]
struct Body {
    query: String,
    #[serde(default)]
    variables: Map<String, Value>,
}

/// Each declared variable, which is null where it was left out.
struct Variables<'a>(HashMap<&'a str, Value>);

fn invalid(problem: impl ToString) -> Error {
    Error::Invalid(problem.to_string())
}

impl Operation {
    pub fn read(body: &[u8]) -> Result<Self> {
        use ast::OperationDefinition::{Mutation, Query, SelectionSet};

        let body: Body = serde_json::from_slice(body).map_err(invalid)?;
        let document = ast::parse_query::<&str>(&body.query).map_err(invalid)?;
        let (is_mutation, declared, selections) = match &document.definitions[..] {
            [ast::Definition::Operation(SelectionSet(selections))] => (false, &[][..], selections),
            [ast::Definition::Operation(Query(it))] => {
                (false, &it.variable_definitions[..], &it.selection_set)
            }
            [ast::Definition::Operation(Mutation(it))] => {
                (true, &it.variable_definitions[..], &it.selection_set)
            }
            _ => return Err(invalid("The stand-in takes one query or mutation, and no fragment.")),
        };
        let fields = Variables::new(declared, body.variables)?.fields(selections)?;
        if fields.iter().map(Field::complexity).sum::<f64>() > COMPLEXITY_LIMIT {
            return Err(invalid("Query too complex"));
        }
        Ok(Self { is_mutation, fields })
    }
}

impl Field {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), arguments: Map::new(), fields: Vec::new() }
    }

    /// The arguments as `T`, which should deny those that it does not know.
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.arguments)
            .map_err(|error| invalid(format!("Invalid arguments of \"{}\": {error}", self.name)))
    }

    /// A scalar costs 0.1 and an object 1, and a connection multiplies its items by its page size.
    fn complexity(&self) -> f64 {
        if self.fields.is_empty() {
            return 0.1;
        }
        let page = self.arguments.get("first").and_then(Value::as_f64);
        let cost = |field: &Field| match field.name.as_str() {
            "nodes" => page.unwrap_or(DEFAULT_PAGE as f64) * field.complexity(),
            _ => field.complexity(),
        };
        1.0 + self.fields.iter().map(cost).sum::<f64>()
    }
}

impl<'a> Variables<'a> {
    fn new(
        declared: &[ast::VariableDefinition<'a, &'a str>],
        mut given: Map<String, Value>,
    ) -> Result<Self> {
        let mut values = HashMap::new();
        for ast::VariableDefinition { name, var_type, .. } in declared {
            let value = given.remove(*name).unwrap_or_default();
            if value.is_null() && matches!(var_type, ast::Type::NonNullType(_)) {
                return Err(invalid(format!(
                    "Variable \"${name}\" of required type \"{var_type}\" was not provided."
                )));
            }
            values.insert(*name, value);
        }
        Ok(Self(values))
    }

    fn fields(&self, selections: &ast::SelectionSet<'a, &'a str>) -> Result<Vec<Field>> {
        let field = |selection: &ast::Selection<'a, &'a str>| match selection {
            ast::Selection::Field(field)
                if field.alias.is_none() && field.directives.is_empty() =>
            {
                let arguments = field.arguments.iter().map(|(name, it)| self.entry(name, it));
                Ok(Field {
                    name: field.name.to_owned(),
                    arguments: arguments.collect::<Result<_>>()?,
                    fields: self.fields(&field.selection_set)?,
                })
            }
            _ => Err(invalid("The stand-in takes no alias, directive or fragment.")),
        };
        selections.items.iter().map(field).collect()
    }

    fn entry(&self, name: &str, value: &ast::Value<'a, &'a str>) -> Result<(String, Value)> {
        Ok((name.to_owned(), self.value(value)?))
    }

    fn value(&self, value: &ast::Value<'a, &'a str>) -> Result<Value> {
        Ok(match value {
            ast::Value::Variable(name) => {
                let undefined = || invalid(format!("Variable \"${name}\" is not defined."));
                self.0.get(name).cloned().ok_or_else(undefined)?
            }
            ast::Value::Int(number) => number.as_i64().into(),
            ast::Value::Float(number) => (*number).into(),
            ast::Value::String(text) => text.as_str().into(),
            ast::Value::Boolean(flag) => (*flag).into(),
            ast::Value::Null => Value::Null,
            ast::Value::Enum(name) => (*name).into(),
            ast::Value::List(items) => {
                items.iter().map(|item| self.value(item)).collect::<Result<_>>()?
            }
            ast::Value::Object(entries) => {
                entries.iter().map(|(name, it)| self.entry(name, it)).collect::<Result<_>>()?
            }
        })
    }
}
