//! Checks a call against GitHub's OpenAPI description.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use boon::{Compiler, Draft, SchemaIndex, Schemas};
use serde_json::{Value, json};

use super::{Checked, Exchange, read};

const URL: &str = "urn:github:openapi";
const JSON_SCHEMA: &str = "content/application~1json/schema";

static SPEC: LazyLock<Value> = LazyLock::new(|| {
    let mut spec = serde_json::from_str(&read("github/openapi.json")).unwrap();
    to_json_schema(&mut spec, false);
    spec
});

/// Each schema is compiled when first needed, and kept under its pointer.
static COMPILED: LazyLock<Mutex<(Schemas, HashMap<String, SchemaIndex>)>> =
    LazyLock::new(Mutex::default);

thread_local! {
    /// It holds a copy of the description, and cannot be shared between threads.
    static COMPILER: RefCell<Compiler> = {
        let mut compiler = Compiler::new();
        compiler.set_default_draft(Draft::V7);
        compiler.add_resource(URL, SPEC.clone()).unwrap();
        RefCell::new(compiler)
    };
}

/// Spells out `nullable`, and closes request bodies, where an unknown field is a typo.
fn to_json_schema(value: &mut Value, in_request: bool) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| to_json_schema(item, in_request)),
        Value::Object(fields) => {
            for (key, field) in fields.iter_mut() {
                to_json_schema(field, in_request || key == "requestBody");
            }
            if in_request && fields.contains_key("properties") && fields.contains_key("type") {
                fields.entry("additionalProperties").or_insert(json!(false));
            }
            // Some replies are described twice over, so that none could fit exactly one.
            if !in_request && let Some(choices) = fields.remove("oneOf") {
                fields.insert("anyOf".into(), choices);
            }
            if fields.remove("nullable") == Some(json!(true)) {
                *value = json!({ "if": { "type": "null" }, "else": value.take() });
            }
        }
        _ => {}
    }
}

fn validate(pointer: &str, value: &Value) -> Checked {
    let (schemas, known) = &mut *COMPILED.lock().unwrap();
    let index = *known.entry(pointer.to_owned()).or_insert_with(|| {
        let fragment = pointer.replace('{', "%7B").replace('}', "%7D");
        COMPILER.with_borrow_mut(|it| it.compile(&format!("{URL}#{fragment}"), schemas).unwrap())
    });
    schemas.validate(value, index).map_err(|error| format!("{error:#}"))
}

/// Follows a reference, if there is one at `pointer`.
fn follow(pointer: String) -> Option<(String, &'static Value)> {
    let value = SPEC.pointer(&pointer)?;
    match value["$ref"].as_str() {
        Some(target) => follow(target[1..].to_owned()),
        None => Some((pointer, value)),
    }
}

/// The values of the template's parameters. Those that name a ref may span segments.
fn bind<'a>(template: &[&'a str], path: &[&str]) -> Option<Vec<(&'a str, String)>> {
    let Some((first, rest)) = template.split_first() else {
        return path.is_empty().then(Vec::new);
    };
    let Some(name) = first.strip_circumfix('{', '}') else {
        return bind(rest, path.strip_prefix(&[*first])?);
    };
    let longest = if matches!(name, "ref" | "branch" | "basehead") { path.len() } else { 1 };
    (1..=longest).find_map(|length| {
        let mut bound = bind(rest, path.get(length..)?)?;
        bound.push((name, path[..length].join("/")));
        Some(bound)
    })
}

pub fn check(exchange: &Exchange) -> Checked {
    let (path, query) = exchange.path.split_once('?').unwrap_or((&exchange.path, ""));
    let mut segments: Vec<_> = path.split('/').collect();
    // The description has neither the path that an old name leads to, nor classic protection.
    if segments.get(1) == Some(&"repositories") {
        segments.splice(1..2, ["repos", "owner"]);
    }
    if let (["", "repos", _, _, "branches", .., "protection"], 200) =
        (&segments[..], exchange.status)
    {
        return validate("/components/schemas/branch-protection", &exchange.reply);
    }
    let method = exchange.method.to_lowercase();
    let paths = SPEC["paths"].as_object().unwrap().iter();
    let (template, bound) = paths
        .filter(|(_, operations)| operations.get(&method).is_some())
        .filter_map(|(template, _)| {
            Some((template, bind(&template.split('/').collect::<Vec<_>>(), &segments)?))
        })
        .min_by_key(|(_, bound)| bound.len())
        .ok_or("unknown operation")?;
    let operation = format!("/paths/{}/{method}", template.replace('/', "~1"));
    for (name, value) in bound {
        check_parameter(&operation, "path", name, &value)?;
    }
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        check_parameter(&operation, "query", &name, &value)?;
    }
    check_request(&operation, &exchange.request).map_err(|error| format!("request: {error}"))?;
    if exchange.injected {
        return Ok(());
    }
    check_reply(&operation, exchange).map_err(|error| format!("reply {}: {error}", exchange.status))
}

fn check_parameter(operation: &str, place: &str, name: &str, text: &str) -> Checked {
    let (pointer, parameter) = (0..)
        .map_while(|index| follow(format!("{operation}/parameters/{index}")))
        .find(|(_, parameter)| parameter["in"] == place && parameter["name"] == name)
        .ok_or_else(|| format!("unknown {place} parameter {name}"))?;
    let value = match parameter["schema"]["type"].as_str() {
        Some("integer" | "boolean") => text.parse().unwrap_or_else(|_| json!(text)),
        _ => json!(text),
    };
    validate(&format!("{pointer}/schema"), &value).map_err(|error| format!("{name}: {error}"))
}

fn check_request(operation: &str, body: &Value) -> Checked {
    match (follow(format!("{operation}/requestBody")), body) {
        (None, Value::Null) => Ok(()),
        (None, _) => Err("the operation takes no body".into()),
        (Some((_, described)), Value::Null) if described["required"] != true => Ok(()),
        (Some((pointer, _)), _) => validate(&format!("{pointer}/{JSON_SCHEMA}"), body),
    }
}

fn check_reply(operation: &str, exchange: &Exchange) -> Checked {
    let described = follow(format!("{operation}/responses/{}", exchange.status));
    let schema = described.as_ref().map(|(pointer, _)| format!("{pointer}/{JSON_SCHEMA}"));
    match (schema.filter(|schema| SPEC.pointer(schema).is_some()), exchange.status) {
        (Some(schema), _) => validate(&schema, &exchange.reply),
        // The description leaves out most errors, and most conditional replies.
        (None, 301 | 307 | 400..) => validate("/components/schemas/basic-error", &exchange.reply),
        (None, status) if described.is_none() && status != 304 => Err("unknown status".into()),
        (None, _) if exchange.reply.is_null() => Ok(()),
        (None, _) => Err("it should have no body".into()),
    }
}
