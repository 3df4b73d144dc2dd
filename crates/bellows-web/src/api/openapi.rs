//! Adds a route and its OpenAPI entry in one call, so that the document lists every route.

use axum::Router;
use axum::body::Bytes;
use axum::handler::Handler;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use schemars::JsonSchema;
use schemars::generate::{SchemaGenerator, SchemaSettings};
use serde_json::{Value, json};

use crate::App;
use crate::reports::Failure;

pub(super) struct Api {
    router: Router<App>,
    paths: Value,
    schemas: SchemaGenerator,
    /// Where in `paths` the route that was added last is described.
    latest: (&'static str, &'static str),
}

impl Api {
    pub fn new() -> Self {
        let mut settings = SchemaSettings::draft2020_12();
        settings.definitions_path = "/components/schemas".into();
        let schemas = settings.into_generator();
        Self { router: Router::new(), paths: json!({}), schemas, latest: ("", "") }
    }

    pub fn get<T: 'static>(
        mut self,
        path: &'static str,
        summary: &str,
        handler: impl Handler<T, App>,
    ) -> Self {
        self.router = self.router.route(path, get(handler));
        self.describe(path, "get", summary)
    }

    pub fn post<T: 'static>(
        mut self,
        path: &'static str,
        summary: &str,
        handler: impl Handler<T, App>,
    ) -> Self {
        self.router = self.router.route(path, post(handler));
        self.describe(path, "post", summary)
    }

    /// The fields of `T` are query parameters of the latest route.
    pub fn query<T: JsonSchema>(mut self) -> Self {
        let whole = T::json_schema(&mut self.schemas).to_value();
        let added = (whole["properties"].as_object().into_iter().flatten())
            .map(|(name, schema)| json!({ "name": name, "in": "query", "schema": schema }));
        if let Some(parameters) = self.operation()["parameters"].as_array_mut() {
            parameters.extend(added);
        }
        self
    }

    pub fn takes<T: JsonSchema>(mut self) -> Self {
        let content = self.content::<T>();
        self.operation()["requestBody"] = json!({ "required": true, "content": content });
        self
    }

    pub fn gives<T: JsonSchema>(mut self) -> Self {
        let content = self.content::<T>();
        self.operation()["responses"]["2XX"]["content"] = content;
        self
    }

    /// The routes, and the document itself at `path`.
    pub fn finish(self, path: &str) -> Router<App> {
        let document = json!({
            "openapi": "3.1.0",
            "info": { "title": "Bellows", "version": env!("CARGO_PKG_VERSION") },
            "security": [{ "admin_token": [] }],
            "paths": self.paths,
            "components": {
                "securitySchemes": { "admin_token": { "type": "http", "scheme": "bearer" } },
                "schemas": self.schemas.definitions(),
            },
        });
        let answer = ([(CONTENT_TYPE, "application/json")], Bytes::from(document.to_string()));
        self.router.route(path, get(answer))
    }

    fn describe(mut self, path: &'static str, method: &'static str, summary: &str) -> Self {
        let names = path.split('/').filter_map(|part| part.strip_circumfix('{', '}'));
        let parameters = names.map(|name| {
            json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } })
        });
        let failure = json!({ "description": "Why not", "content": self.content::<Failure>() });
        self.latest = (path, method);
        *self.operation() = json!({
            "summary": summary,
            "parameters": parameters.collect::<Vec<_>>(),
            "responses": { "2XX": { "description": "Done" }, "default": failure },
        });
        self
    }

    fn operation(&mut self) -> &mut Value {
        &mut self.paths[self.latest.0][self.latest.1]
    }

    fn content<T: JsonSchema>(&mut self) -> Value {
        json!({ "application/json": { "schema": self.schemas.subschema_for::<T>() } })
    }
}
