//! `bellows mcp`: the local commands as tools for another agent. None of them answers a gate.

mod tools;

use anyhow::Result;
use rmcp::handler::server::tool::schema_for_input;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::tools::Tools;
use crate::exit::Exit;
use crate::settings::Settings;
use crate::signals::stop_on_signal;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  claude mcp add bellows -- bellows mcp
  codex mcp add bellows -- bellows mcp")]
pub struct Args {}

const INSTRUCTIONS: &str = "\
Bellows has one vendor's agent build a change in this git repository and another vendor's review \
it. Work takes minutes: `run` and `review` return an id, and `status` waits for the result. When \
the outcome is needs_person, show the reason to the user. Only they can answer it.";

pub async fn mcp(settings: Settings) -> Result<Exit> {
    let tools = Tools::new(settings, stop_on_signal()?);
    let serving = async {
        let server = tools.clone().serve((tokio::io::stdin(), tokio::io::stdout())).await?;
        anyhow::Ok(server.waiting().await?)
    };
    let served = tools.stop.run_until_cancelled(serving).await;
    tools.finish().await;
    if served.transpose()?.is_none() {
        // After a signal, the runtime would wait for its read of standard input to end.
        std::process::exit(Exit::Done as i32);
    }
    Ok(Exit::Done)
}

fn tool<T: JsonSchema + 'static>(
    name: &'static str,
    description: &'static str,
    only_reads: bool,
) -> Result<Tool, ErrorData> {
    let schema = schema_for_input::<T>().map_err(|why| ErrorData::internal_error(why, None))?;
    let hints = ToolAnnotations::new().read_only(only_reads).destructive(false);
    Ok(Tool::new(name, description, schema).with_annotations(hints))
}

async fn call<T: DeserializeOwned>(
    arguments: Value,
    tool: impl AsyncFnOnce(T) -> Result<Value>,
) -> Result<Value> {
    tool(serde_json::from_value(arguments)?).await
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("bellows", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(vec![
            tool::<tools::Run>(
                "run",
                "Build a change on a new local branch, from the last commit, and have it verified \
                 and reviewed. Nothing is pushed. The same arguments continue the same work.",
                false,
            )?,
            tool::<tools::Review>(
                "review",
                "Have the current commit verified, and reviewed by a vendor that did not write it. \
                 Commit everything first.",
                false,
            )?,
            tool::<tools::Status>("status", "The state of one piece of work, or of all.", true)?,
            tool::<tools::Logs>("logs", "The end of one agent's or command's output.", true)?,
        ]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let result = match request.name.as_ref() {
            "run" => call(arguments, |it| self.run(it)).await,
            "review" => call(arguments, |it| self.review(it)).await,
            "status" => call(arguments, |it| self.status(it)).await,
            "logs" => call(arguments, |it| self.logs(it)).await,
            other => return Err(ErrorData::invalid_params(format!("no tool {other:?}"), None)),
        };
        let failed = |error| CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]);
        Ok(result.map_or_else(failed, CallToolResult::structured).into())
    }
}
