//! `clew mcp`: the protocol's side of the server.

mod tools;

use std::sync::Arc;

use anyhow::{Context, Result};
use clew_conversation::Agent;
use clew_hermes_files::home::Home;
use clew_runtime::host::NoHost;
use clew_runtime::{PLUGIN, Profile, faults};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tools::Client;

use crate::VERSION;
use crate::engine::Engine;

struct Server {
    engine: Arc<Engine>,
    tools: Vec<Tool>,
}

/// Serves the client that started this process, until it closes stdin.
pub fn run(home: Home) -> Result<()> {
    let engine = Engine::new(Profile::new(home, Arc::new(NoHost)));
    let tools = serde_json::from_value(tools::definitions(&engine)?.into())?;
    engine.start_indexing();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let outcome = runtime.block_on(serve(Server { engine, tools }));
    // Dropping it would wait for calls whose answers nobody reads.
    runtime.shutdown_background();
    outcome
}

async fn serve(server: Server) -> Result<()> {
    match server.serve(rmcp::transport::stdio()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        started => _ = started.context("`clew mcp` expects an MCP client")?.waiting().await?,
    }
    Ok(())
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(PLUGIN, VERSION))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let agent = context.client_info().and_then(|client| agent_called(&client.name));
        let (engine, client) =
            (self.engine.clone(), Client { agent, folder: std::env::current_dir().ok() });
        let call = move || {
            tools::call(&engine, &client, &request.name, request.arguments.unwrap_or_default())
        };
        let result = match tokio::task::spawn_blocking(call).await {
            Ok(Some(Ok(text))) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Ok(Some(Err(error))) => {
                CallToolResult::error(vec![ContentBlock::text(faults::describe(&error))])
            }
            Ok(None) => return Err(ErrorData::invalid_params("there is no such tool", None)),
            Err(_) => return Err(ErrorData::internal_error("a bug in Clew stopped it", None)),
        };
        Ok(CallToolResponse::Complete(result))
    }
}

/// Codex calls itself `codex-mcp-client`.
fn agent_called(name: &str) -> Option<Agent> {
    [Agent::ClaudeCode, Agent::Codex].into_iter().find(|agent| name.starts_with(agent.name()))
}
