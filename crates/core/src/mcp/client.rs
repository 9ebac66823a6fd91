//! A client session: performs the `initialize` or `server/discover` handshake, then lists and calls.

use std::collections::HashSet;
use std::time::Instant;

use rmcp::model::{ClientCapabilities, ErrorCode, Implementation, ProtocolVersion, RequestMetaObject};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::error::{ConnectCause, LimitError, ProtocolError};
use super::exchange::{MessageExchange, TrafficCounter};
use super::message::{
    CALL_TOOL, DISCOVER, INITIALIZE, INITIALIZED, LIST_TOOLS, LazyJson, RpcError, RpcMessage,
};
use super::validation::{self, ToolListValidator};
use super::{ConnectError, ConnectResult, FailureKind};

const MAX_ITEMS: usize = 100_000;

pub struct ClientSession<'a> {
    pub exchange: MessageExchange<'a>,
    pub data: &'a mut ServerResponses,
    pub pending_method: &'static str,
    /// The `_meta` value that every request includes since revision 2026-07-28.
    meta: Option<RequestMetaObject>,
    next_id: u64,
    /// The id of the request that awaits its reply.
    pending_id: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum HandshakeMethod {
    Initialize,
    Discover,
}

/// The unredacted responses. Populated incrementally, so that partial results remain after a failure.
#[derive(Default)]
pub struct ServerResponses {
    pub handshake: Option<HandshakeInfo>,
    pub is_initialize_unsupported: bool,
    pub tools: Vec<LazyJson>,
    /// The number of `tools` in the first `tools/list` response.
    pub first_page_tool_count: usize,
    /// The reason why the TypeScript SDK would reject the tool list.
    pub tool_list_error: Option<ConnectError>,
    pub prompts: Vec<LazyJson>,
    pub resources: Vec<LazyJson>,
    pub warnings: Vec<ConnectError>,
}

pub struct HandshakeInfo {
    pub completed_at: Instant,
    pub protocol: String,
    pub server: LazyJson,
    pub instructions: String,
}

impl<'a> ClientSession<'a> {
    pub fn new(exchange: MessageExchange<'a>, data: &'a mut ServerResponses) -> Self {
        Self { exchange, data, pending_method: INITIALIZE, meta: None, next_id: 0, pending_id: None }
    }

    /// Performs the handshake and lists the tools. Returns the server's capabilities.
    pub async fn connect(&mut self, handshake_method: HandshakeMethod) -> ConnectResult<LazyJson> {
        let capabilities = match handshake_method {
            HandshakeMethod::Initialize => self.perform_handshake().await?,
            HandshakeMethod::Discover => self.discover_server().await?,
        };
        self.exchange.is_tool_list_stale = capabilities.get("tools").is_present();
        self.refresh_stale_tools().await?;
        Ok(capabilities)
    }

    pub async fn refresh_stale_tools(&mut self) -> ConnectResult<()> {
        if self.exchange.is_tool_list_stale {
            self.data.tool_list_error = None;
            self.data.tools = self.list_items(LIST_TOOLS, "tools").await?;
            self.exchange.is_tool_list_stale = false;
        }
        Ok(())
    }

    pub async fn call_tool(
        &mut self,
        name: &str,
        arguments: &RawValue,
    ) -> ConnectResult<Result<LazyJson, RpcError>> {
        self.exchange.traffic = TrafficCounter::default();
        let params = self.add_metadata(json!({"name": name}));
        let request = RpcMessage::new_tool_call(self.next_id, &params, arguments);
        Ok(self.exchange_request(CALL_TOOL, &request).await?.map(RpcMessage::into_result))
    }

    /// The SDK does not implement the revision that has `meta`, whose schemas are less restricted.
    pub fn uses_sdk_revision(&self) -> bool {
        self.meta.is_none()
    }

    /// Tells the server that the reply to the abandoned request, if there is one, is no longer needed.
    pub async fn cancel_pending_request(&mut self) -> ConnectResult<()> {
        let Some(id) = self.pending_id.take() else { return Ok(()) };
        let params = self.add_metadata(json!({"requestId": id}));
        self.exchange.send_message(&RpcMessage::new_cancellation(&params)).await
    }

    pub async fn query_capabilities(&mut self, handshake_method: HandshakeMethod) -> ConnectResult<()> {
        let capabilities = self.connect(handshake_method).await?;
        self.data.tool_list_error.take().map_or(Ok(()), Err)?;
        if capabilities.get("prompts").is_present() {
            self.data.prompts = self.list_optional_items("prompts/list", "prompts").await?;
        }
        if capabilities.get("resources").is_present() {
            self.data.resources = self.list_optional_items("resources/list", "resources").await?;
        }
        Ok(())
    }

    /// Sends `initialize` first, as Cursor does. A server of MCP revision 2026-07-28 must reject `initialize`
    /// explicitly, whereas an older server may ignore `server/discover`, so this order needs no timeout.
    async fn perform_handshake(&mut self) -> ConnectResult<LazyJson> {
        // Cursor's capabilities, on which a server's tools, and its acceptance of the handshake, can depend.
        let params = json!({
            "protocolVersion": ProtocolVersion::V_2025_11_25,
            "capabilities": {"elicitation": {"form": {}}, "roots": {"listChanged": false}},
            "clientInfo": create_client_info(),
        });
        let initialize_error = match self.send_request(INITIALIZE, params).await {
            Ok(Ok(reply)) => return self.complete_initialization(reply).await,
            Ok(Err(rpc_error)) => {
                self.data.is_initialize_unsupported =
                    [ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, ErrorCode::METHOD_NOT_FOUND]
                        .contains(&rpc_error.code);
                ConnectError::from_rpc_error(INITIALIZE, &rpc_error)
            }
            Err(error) if error.get_status().is_some_and(|status| status == 400) => error,
            Err(error) => return Err(error),
        };
        match self.discover_server().await {
            Err(error) if self.data.is_initialize_unsupported || error.get_challenge().is_some() => {
                Err(error)
            }
            Err(_) => Err(initialize_error),
            capabilities => capabilities,
        }
    }

    async fn complete_initialization(&mut self, reply: RpcMessage) -> ConnectResult<LazyJson> {
        let validation = validation::validate_initialize_reply(&reply);
        let result = reply.into_result();
        let Some(protocol) = result.get_string("protocolVersion") else {
            return Err(ConnectError::new(ProtocolError::MissingVersion, result.as_str()));
        };
        validation.map_err(ProtocolError::InvalidInitializeResult)?;
        self.record_handshake(protocol, result.get("serverInfo"), &result);
        self.pending_method = INITIALIZED;
        self.exchange.send_message(&RpcMessage::new_notification(INITIALIZED)).await?;
        Ok(result.get("capabilities"))
    }

    async fn discover_server(&mut self) -> ConnectResult<LazyJson> {
        let version = ProtocolVersion::V_2026_07_28;
        self.meta = Some(RequestMetaObject::with_client_context(
            version.clone(),
            create_client_info(),
            ClientCapabilities::default(),
        ));
        let create_version_error =
            |supported: String| ConnectError::new(ProtocolError::NoCommonVersion, supported);
        let result = match self.send_request(DISCOVER, json!({})).await? {
            Ok(reply) => reply.into_result(),
            Err(RpcError { code: ErrorCode::UNSUPPORTED_PROTOCOL_VERSION, data: Some(data), .. }) => {
                return Err(create_version_error(data["supported"].to_string()));
            }
            Err(rpc_error) => {
                return Err(ConnectError::from_rpc_error("both initialize and server/discover", &rpc_error));
            }
        };
        let supported = result.get("supportedVersions");
        if !supported
            .deserialize_as::<Vec<ProtocolVersion>>()
            .is_some_and(|supported| supported.contains(&version))
        {
            return Err(create_version_error(supported.as_str().to_owned()));
        }
        self.data.warnings.push(ProtocolError::InitializeUnsupported.into());
        let server = result.get("_meta").get("io.modelcontextprotocol/serverInfo");
        let server = if server.is_present() { server } else { result.get("serverInfo") };
        self.record_handshake(version.as_str().to_owned(), server, &result);
        Ok(result.get("capabilities"))
    }

    fn record_handshake(&mut self, protocol: String, server: LazyJson, result: &LazyJson) {
        let instructions = result.get_string("instructions").unwrap_or_default();
        self.data.handshake =
            Some(HandshakeInfo { completed_at: Instant::now(), protocol, server, instructions });
    }

    /// Converts a protocol or HTTP error from `method` to a warning, because the tools remain usable.
    async fn list_optional_items(
        &mut self,
        method: &'static str,
        key: &'static str,
    ) -> ConnectResult<Vec<LazyJson>> {
        match self.list_items(method, key).await {
            Err(error) if error.get_kind() == FailureKind::Protocol || error.get_status().is_some() => {
                let cause = ConnectCause::ListFailed { key, cause: error.cause };
                self.data.warnings.push(ConnectError::new(cause, error.server_output));
                Ok(Vec::new())
            }
            result => result,
        }
    }

    async fn list_items(&mut self, method: &'static str, key: &'static str) -> ConnectResult<Vec<LazyJson>> {
        let (mut items, mut cursors, mut params) =
            (Vec::<LazyJson>::new(), HashSet::<String>::new(), json!({}));
        let mut validator =
            (method == LIST_TOOLS && self.uses_sdk_revision()).then(ToolListValidator::default);
        loop {
            let after_empty_cursor = params["cursor"] == "";
            let page = self.send_request(method, params).await?;
            let listed =
                page.as_ref().ok().and_then(|it| it.result.get(key).deserialize_as::<Vec<LazyJson>>());
            // An empty cursor is valid, but many servers use it to mark the last page and then return the
            // first page again.
            let first = listed.as_ref().and_then(|listed| listed.first()).map(LazyJson::as_str);
            if after_empty_cursor && first.is_none_or(|first| items.iter().any(|item| item.as_str() == first))
            {
                return Ok(items);
            }
            let reply = page.map_err(|rpc_error| ConnectError::from_rpc_error(method, &rpc_error))?;
            let page = &reply.result;
            let listed = listed.ok_or_else(|| {
                ConnectError::new(ProtocolError::MissingArray { method, key }, page.as_str())
            })?;
            if let Some(Err(violation)) = validator.as_mut().map(|it| it.validate_page(&reply, &listed)) {
                self.data.tool_list_error = Some(ProtocolError::InvalidToolList(violation).into());
                validator = None;
            }
            if method == LIST_TOOLS && cursors.is_empty() {
                self.data.first_page_tool_count = listed.len();
            }
            items.extend(listed);
            if items.len() > MAX_ITEMS {
                return Err(LimitError::ItemCount { limit: MAX_ITEMS, key }.into());
            }
            let Some(cursor) = page.get_string("nextCursor") else { return Ok(items) };
            params = json!({"cursor": cursor});
            if !cursors.insert(cursor) {
                return Err(ProtocolError::RepeatedCursor { method }.into());
            }
        }
    }

    async fn send_request(
        &mut self,
        method: &'static str,
        params: Value,
    ) -> ConnectResult<Result<RpcMessage, RpcError>> {
        let request = RpcMessage::new_request(self.next_id, method, &self.add_metadata(params));
        self.exchange_request(method, &request).await
    }

    /// The id of `request` must be `next_id`.
    async fn exchange_request(
        &mut self,
        method: &'static str,
        request: &RpcMessage,
    ) -> ConnectResult<Result<RpcMessage, RpcError>> {
        (self.pending_method, self.pending_id) = (method, Some(self.next_id));
        self.next_id += 1;
        let reply = self.exchange.send_request(request).await?;
        self.pending_id = None;
        Ok(reply.parse_error().map_or(Ok(reply), Err))
    }

    fn add_metadata(&self, mut params: Value) -> Value {
        if let Some(meta) = &self.meta {
            params["_meta"] = json!(meta);
        }
        params
    }
}

fn create_client_info() -> Implementation {
    Implementation::new("mcpdesk", env!("CARGO_PKG_VERSION"))
}
