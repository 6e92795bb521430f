//! The Model Context Protocol on standard input and output, for one client.

mod client;
mod results;

use std::path::PathBuf;
use std::sync::Arc;

use alala_types::ToolDescription;
use anyhow::{Context, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::RwLock;
use tokio::task::spawn_blocking;

use self::client::Client;
use crate::agent::Terms;
use crate::app::App;

/// What the user chose when starting the server. No client can change it.
pub struct Options {
    /// Already located.
    pub files: Vec<PathBuf>,
    pub model: Option<String>,
    pub terms: Terms,
}

/// Serves until the client closes standard input.
pub async fn serve(app: App, options: Options) -> Result<()> {
    let server = Arc::new(Server { client: Client::new(app, options).into(), calls: RwLock::default() });
    match server.clone().serve(rmcp::transport::stdio()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        started => started.context("the client did not open with MCP's handshake")?.waiting().await?,
    };
    // Calls that were still running have been cancelled, and are recording that.
    drop(server.calls.write().await);
    Ok(())
}

struct Server {
    client: Arc<Client>,
    /// Each running call holds it for reading.
    calls: RwLock<()>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("alala", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.client.instructions())
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools =
            self.client.tools().map_err(|error| ErrorData::internal_error(format!("{error:#}"), None))?;
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let _running = self.calls.read().await;
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let (client, runtime, cancel) = (self.client.clone(), Handle::current(), context.ct);
        // A call blocks on the store at times, and meanwhile the protocol must go on.
        let ended = spawn_blocking(move || runtime.block_on(client.call(&request.name, arguments, &cancel)));
        let result = ended.await.unwrap_or_else(|panic| Err(panic.into()));
        Ok(result.unwrap_or_else(|error| results::error(&error)).into())
    }
}

fn tool(ToolDescription { name, description, parameters }: ToolDescription) -> Tool {
    Tool::new(name, description, parameters.as_object().cloned().unwrap_or_default())
}
