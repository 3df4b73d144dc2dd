//! Checks a call against Linear's GraphQL schema.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use apollo_compiler::ast::Type;
use apollo_compiler::executable::{Field, Selection, SelectionSet};
use apollo_compiler::request::coerce_variable_values;
use apollo_compiler::response::JsonMap;
use apollo_compiler::validation::Valid;
use apollo_compiler::{ExecutableDocument, Schema};
use serde_json::Value;

use super::{Checked, Exchange, read};

type Document = Arc<Valid<ExecutableDocument>>;

/// Most of the file is descriptions. Dropping them, and trusting the rest, saves seconds.
static SCHEMA: LazyLock<Valid<Schema>> = LazyLock::new(|| {
    let bare: String = read("linear/schema.graphql").split("\"\"\"").step_by(2).collect();
    Valid::assume_valid(Schema::parse(bare, "schema.graphql").unwrap())
});

static DOCUMENTS: LazyLock<Mutex<HashMap<String, Result<Document, String>>>> =
    LazyLock::new(Mutex::default);

fn document(query: &str) -> Result<Document, String> {
    let parse = || {
        let parsed = ExecutableDocument::parse_and_validate(&SCHEMA, query, "query");
        parsed.map(Arc::new).map_err(|invalid| invalid.errors.to_string())
    };
    DOCUMENTS.lock().unwrap().entry(query.to_owned()).or_insert_with(parse).clone()
}

pub fn check(exchange: &Exchange) -> Checked {
    let Exchange { request, reply, .. } = exchange;
    let document = document(request["query"].as_str().ok_or("no query")?)?;
    let operation = document.operations.get(request["operationName"].as_str());
    let operation = operation.map_err(|error| error.message().to_string())?;
    let variables: Option<JsonMap> =
        serde_json::from_value(request["variables"].clone()).map_err(|error| error.to_string())?;
    let variables = coerce_variable_values(&SCHEMA, operation, &variables.unwrap_or_default())
        .map_err(|error| error.message().to_string())?;
    if exchange.injected {
        return Ok(());
    }
    let error = &reply["errors"][0];
    if error["extensions"]["code"] == "GRAPHQL_VALIDATION_FAILED" {
        return Err(format!("the stand-in refused a valid query: {}", error["message"]));
    }
    if reply["data"].is_null() && error["message"].is_string() {
        return Ok(());
    }
    let shape = Shape { document: &document, variables: &variables };
    shape
        .object(&[&operation.selection_set], &reply["data"])
        .map_err(|error| format!("reply: data{error}"))
}

/// What the reply to an operation must look like.
struct Shape<'a> {
    document: &'a ExecutableDocument,
    variables: &'a JsonMap,
}

impl<'a> Shape<'a> {
    fn is_included(&self, selection: &Selection) -> bool {
        let condition = |directive| {
            let value = selection.directives().get(directive)?.specified_argument_by_name("if")?;
            value.to_bool().or_else(|| self.variables.get(value.as_variable()?.as_str())?.as_bool())
        };
        condition("skip") != Some(true) && condition("include") != Some(false)
    }

    fn fields(&self, selections: &'a SelectionSet) -> Vec<&'a Field> {
        let included = selections.selections.iter().filter(|selection| self.is_included(selection));
        let fields = included.flat_map(|selection| match selection {
            Selection::Field(field) => vec![&**field],
            Selection::InlineFragment(inline) => self.fields(&inline.selection_set),
            Selection::FragmentSpread(spread) => {
                self.fields(&self.document.fragments[&spread.fragment_name].selection_set)
            }
        });
        fields.collect()
    }

    fn object(&self, selections: &[&'a SelectionSet], value: &Value) -> Checked {
        let object = value.as_object().ok_or(" is not an object")?;
        let fields: Vec<_> = selections.iter().flat_map(|set| self.fields(set)).collect();
        if let Some(missing) =
            fields.iter().find(|field| !object.contains_key(field.response_key().as_str()))
        {
            return Err(format!(".{} is missing", missing.response_key()));
        }
        object.iter().try_for_each(|(key, value)| {
            let asked: Vec<_> =
                fields.iter().filter(|field| field.response_key() == key.as_str()).collect();
            let field = asked.first().ok_or_else(|| format!(".{key} was not asked for"))?;
            let selections: Vec<_> = asked.iter().map(|field| &field.selection_set).collect();
            self.value(field.ty(), &selections, value).map_err(|error| format!(".{key}{error}"))
        })
    }

    fn value(&self, kind: &Type, selections: &[&'a SelectionSet], value: &Value) -> Checked {
        let name = kind.inner_named_type().as_str();
        let fits = match value {
            Value::Null => !kind.is_non_null(),
            Value::Array(items) if kind.is_list() => {
                return items
                    .iter()
                    .try_for_each(|item| self.value(kind.item_type(), selections, item));
            }
            _ if kind.is_list() => false,
            _ if !selections[0].is_empty() => return self.object(selections, value),
            _ => match (name, SCHEMA.get_enum(name)) {
                (_, Some(known)) => {
                    value.as_str().is_some_and(|value| known.values.contains_key(value))
                }
                ("Boolean", _) => value.is_boolean(),
                ("Int", _) => value.is_i64(),
                ("Float", _) => value.is_number(),
                ("JSONObject" | "JSON", _) => true,
                _ => value.is_string(),
            },
        };
        fits.ok_or_else(|| format!(" is {value}, not {kind}"))
    }
}
