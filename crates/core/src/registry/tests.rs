use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use serde_json::json;
use url::Url;

use super::search::{search_servers, search_servers_with_timeout};
use crate::{Error, ErrorCode};

/// Starts a loopback HTTP server that handles `request_count` requests with `handler`, and returns its URL.
fn start_mock_registry(
    request_count: usize,
    handler: impl Fn(&Url) -> (u16, String) + Send + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let base = Url::parse(&address).unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().take(request_count).map(Result::unwrap) {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
            let (status, body) = handler(&base.join(head[0].split(' ').nth(1).unwrap()).unwrap());
            // Ignores write errors: the client closes the connection if the response exceeds its limit.
            let _ = write!(
                stream,
                "HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
                body.len()
            );
        }
    });
    address
}

/// Implements `GET /v0.1/servers` of the OpenAPI specification under `/team`, with a page size of 2.
fn list_servers(url: &Url) -> (u16, String) {
    let query: HashMap<_, _> = url.query_pairs().into_owned().collect();
    if url.path() != "/team/v0.1/servers" || query["version"] != "latest" {
        return (404, json!({"error": "Not found"}).to_string());
    }
    let all = [
        ("a/my-notes", "active"),
        ("b/my-notes", "deleted"),
        ("c/maps", "active"),
        ("d/my-notes", "deprecated"),
    ];
    let after = query.get("cursor").map_or("", |cursor| cursor.strip_suffix(":1&+").unwrap());
    let matching: Vec<_> =
        all.iter().filter(|(name, _)| name.contains(&query["search"]) && *name > after).collect();
    let packages =
        ["mcpb", "npm"].map(|kind| json!({"registryType": kind, "identifier": "notes", "version": "1.2.3"}));
    let page = matching.iter().take(2).map(|(name, status)| {
        json!({
            "server": {"name": name, "description": "Notes", "version": "1.0.0", "websiteUrl": "javascript:x",
                "packages": packages,
                "remotes": [{"type": "streamable-http", "url": "https://h.test/mcp"}]},
            "_meta": {"io.modelcontextprotocol.registry/official": {"status": status, "isLatest": true}},
        })
    });
    let page: Vec<_> = page.collect();
    let next = if matching.len() > 2 { format!("{}:1&+", matching[1].0) } else { String::new() };
    (200, json!({"servers": page, "metadata": {"count": page.len(), "nextCursor": next}}).to_string())
}

#[test]
fn paginates_search_by_cursor() {
    let address = start_mock_registry(3, list_servers) + "/team/";
    let first = search_servers(&address, " my notes ", None).unwrap();
    let [listing] = &first.listings[..] else { panic!("expected 1 listing, got {}", first.listings.len()) };
    let install_options: Vec<_> =
        listing.install_options.iter().map(|it| (it.kind, it.server.entry.clone())).collect();
    let npm = json!({"command": "npx", "args": ["-y", "notes@1.2.3"]});
    assert_eq!(
        install_options,
        [("npm", npm), ("HTTP", json!({"type": "http", "url": "https://h.test/mcp"}))]
    );
    assert_eq!((listing.install_options[0].server.name.as_str(), &listing.website), ("my-notes", &None));
    assert!(listing.notes.iter().any(|note| note.contains("mcpb")));

    let second = search_servers(&address, "my notes", first.next_cursor.as_deref()).unwrap();
    assert_eq!((second.listings[0].name.as_str(), second.listings[0].deprecated), ("d/my-notes", true));
    assert_eq!(second.next_cursor, None);
    assert!(search_servers(&address, "a&b", None).unwrap().listings.is_empty());
}

#[test]
fn reports_cause_of_search_failure() {
    let failure = |status, body: String| -> Error {
        search_servers(&start_mock_registry(1, move |_| (status, body.clone())), "a", None).err().unwrap()
    };
    let server_error = failure(500, json!({"error": "Database\u{1b}[2J down"}).to_string());
    assert_eq!(
        server_error.to_string(),
        r#"The registry at 127.0.0.1 returned HTTP 500 Internal Server Error: "Database\u{1b}[2J down"."#
    );
    assert!(failure(422, json!({"detail": "Bad cursor"}).to_string()).to_string().contains("Bad cursor"));
    let password = format!("Zq{}", crate::secrets::SecretId::generate_random().unwrap());
    let detail = format!("Cannot connect with --password {password}");
    let leaking_error = failure(500, json!({ "detail": detail }).to_string()).to_string();
    assert!(leaking_error.contains("Cannot connect") && !leaking_error.contains(&password));
    assert!(failure(200, "<html>".to_owned()).to_string().contains("no `servers` array"));
    assert_eq!(failure(200, " ".repeat(17 << 20)).code(), ErrorCode::Limit);
    assert_eq!(search_servers("registry", "a", None).err().unwrap().code(), ErrorCode::Invalid);
}

#[test]
fn reports_timeout_and_closed_connection() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://ann:hunter2@{}", listener.local_addr().unwrap());
    let timeout_error =
        search_servers_with_timeout(&address, "a", None, Duration::from_millis(50)).err().unwrap();
    assert!(timeout_error.to_string().contains("timed out after"));
    thread::spawn(move || listener.incoming().take(2).for_each(drop));
    let connection_error = search_servers(&address, "a", None).err().unwrap();
    assert!(
        connection_error.to_string().contains("offline") && !connection_error.to_string().contains("hunter2"),
        "{connection_error}"
    );
}
