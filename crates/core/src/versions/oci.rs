//! Resolves an image tag to its digest with the OCI distribution API.

use std::path::PathBuf;

use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

use super::client::{Registry, RegistryClient, RegistryResponse, Resolution};
use super::error::VersionError;
use super::settings::{RunnerContext, Setting, read_settings_file};
use crate::command_line::package_spec::split_image_version;
use crate::{Redacted, Result, http};

const MANIFEST_TYPES: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.oci.image.manifest.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json";
const DOCKER_HUB_HOST: &str = "registry-1.docker.io";
const MAX_TAG_PAGE_COUNT: usize = 50;

#[derive(Deserialize)]
struct TagPage {
    tags: Option<Vec<String>>,
}

/// Returns the registry whose URL is the API path of the repository `name`.
pub fn load_image_source(context: &RunnerContext, name: &str) -> Result<Registry> {
    let (host, path) =
        name.split_once('/').filter(|(host, _)| host.contains(['.', ':'])).unwrap_or(("docker.io", name));
    let hub_hosts = ["docker.io", "index.docker.io", DOCKER_HUB_HOST];
    let is_docker_hub = hub_hosts.contains(&host);
    let namespace = if is_docker_hub && !path.contains('/') { "library/" } else { "" };
    let value =
        format!("https://{}/v2/{namespace}{path}", if is_docker_hub { DOCKER_HUB_HOST } else { host });
    let url = Setting { key: "image", value: &value, is_trusted: context.is_trusted }.parse_url()?;
    let get_path = |variable| context.variables.get_trusted(variable).map(PathBuf::from);
    let paths = [
        get_path("REGISTRY_AUTH_FILE"),
        Some(
            get_path("DOCKER_CONFIG")
                .unwrap_or_else(|| context.resolve_path("~/.docker"))
                .join("config.json"),
        ),
        get_path("XDG_RUNTIME_DIR").map(|it| it.join("containers/auth.json")),
        Some(context.get_xdg_config_directory().join("containers/auth.json")),
    ];
    let mut authorization = None;
    for path in paths.into_iter().flatten() {
        let config: Value = serde_json::from_str(&read_settings_file(&path)?).unwrap_or_default();
        let credentials = config["auths"].as_object().into_iter().flatten().find_map(|(key, entry)| {
            let key_host = key.split_once("://").map_or(key.as_str(), |it| it.1).split('/').next()?;
            entry["auth"].as_str().filter(|it| {
                !it.is_empty() && (key_host == host || is_docker_hub && hub_hosts.contains(&key_host))
            })
        });
        authorization = authorization.or(credentials.map(|it| format!("Basic {it}")));
    }
    let network = context.create_network_settings(&url, None);
    Ok(Registry::new(url, context.is_trusted, authorization, network))
}

/// A newer image is a higher tag of the same form or, failing that, a new digest of the same tag.
pub async fn resolve_image(
    client: &RegistryClient,
    registry: &Registry,
    version: &str,
    finds_newer: bool,
) -> Result<Resolution> {
    let (tag, pinned_digest) = split_image_version(version);
    let tag = tag.unwrap_or("latest");
    let mut session = RegistrySession { client, registry: registry.clone() };
    let tagged = format!("{tag}@{}", session.fetch_digest(tag).await?);
    let current = pinned_digest.map_or_else(|| tagged.clone(), |digest| format!("{tag}@{digest}"));
    let mut newer = Some(tagged).filter(|it| *it != current);
    if finds_newer && let Some((form, numbers)) = parse_version_tag(tag) {
        let tags = session.fetch_tags().await?;
        let candidates =
            tags.iter().filter_map(|tag| Some((parse_version_tag(tag).filter(|it| it.0 == form)?.1, tag)));
        if let Some((_, tag)) = candidates.max().filter(|(highest, _)| *highest > numbers) {
            newer = Some(format!("{tag}@{}", session.fetch_digest(tag).await?));
        }
    }
    Ok(Resolution { current, deprecation: None, newer })
}

/// The prefix, the number of components and the suffix of a tag such as `v1.2-alpine`.
type TagForm<'a> = (bool, usize, &'a str);

fn parse_version_tag(tag: &str) -> Option<(TagForm<'_>, Vec<u64>)> {
    let (numbers, suffix) = tag.split_at(tag.find('-').unwrap_or(tag.len()));
    let numbers: Vec<u64> =
        numbers.trim_start_matches('v').split('.').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    // A long single number is a date, a build number or a commit, and is not comparable to a major version.
    let is_version = numbers.len() > 1 || numbers[0] < 1000;
    is_version.then_some(((tag.starts_with('v'), numbers.len(), suffix), numbers))
}

struct RegistrySession<'a> {
    client: &'a RegistryClient,
    /// Its authorization becomes a bearer token after the first challenge.
    registry: Registry,
}

impl RegistrySession<'_> {
    async fn fetch_digest(&mut self, tag: &str) -> Result<String> {
        if tag.starts_with('.') || !tag.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-".contains(&it)) {
            return Err(VersionError::InvalidVersion { version: Redacted::from_name(tag) }.into());
        }
        // Docker Hub counts a GET, but not a HEAD, against the pull limit.
        let path = format!("manifests/{tag}");
        let response = self.send_request(Method::HEAD, &path, None).await?;
        let digest = response.get_header("docker-content-digest").and_then(|it| it.strip_prefix("sha256:"));
        if let Some(digest) =
            digest.filter(|it| it.len() == 64 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
        {
            return Ok(format!("sha256:{digest}"));
        }
        let response = self.send_request(Method::GET, &path, None).await?;
        match response.parse_json::<Value>("an image manifest")?["schemaVersion"] == 2 {
            true => Ok(format!("sha256:{}", hex::encode(Sha256::digest(&response.body)))),
            false => Err(response.reject("an image manifest")),
        }
    }

    async fn fetch_tags(&mut self) -> Result<Vec<String>> {
        let (mut tags, mut query, mut page_count) = (Vec::new(), String::from("n=1000"), 0);
        loop {
            let response = self.send_request(Method::GET, "tags/list", Some(&query)).await?;
            tags.extend(response.parse_json::<TagPage>("a tag list")?.tags.into_iter().flatten());
            let link = response.get_header("link").and_then(|it| it.split_once('?')?.1.split_once('>'));
            let Some((next_query, _)) = link else { return Ok(tags) };
            (query, page_count) = (next_query.into(), page_count + 1);
            if page_count == MAX_TAG_PAGE_COUNT {
                return Err(response.reject("a tag list of at most 50 pages"));
            }
        }
    }

    async fn send_request(
        &mut self,
        method: Method,
        path: &str,
        query: Option<&str>,
    ) -> Result<RegistryResponse> {
        let mut result = self.send_once(method.clone(), path, query).await;
        // Like Docker, falls back to HTTP for a registry on this machine.
        if result.is_err() && self.registry.url.scheme() == "https" && http::is_loopback(&self.registry.url) {
            let _ = self.registry.url.set_scheme("http");
            result = self.send_once(method.clone(), path, query).await;
        }
        let response = result?;
        let Some(token_url) = self.find_token_url(&response) else { return response.require_success() };
        // The registry delegates authentication to this service, which receives its credentials.
        let service = Registry { url: token_url.clone(), ..self.registry.clone() };
        let response = self.client.send_request(&service, Method::GET, token_url, "application/json").await?;
        let response = response.require_success()?;
        let body: Value = response.parse_json("a token")?;
        let token = body["token"]
            .as_str()
            .or(body["access_token"].as_str())
            .ok_or_else(|| response.reject("a token"))?;
        self.registry.authorization = Some(format!("Bearer {token}"));
        self.send_once(method, path, query).await?.require_success()
    }

    async fn send_once(&self, method: Method, path: &str, query: Option<&str>) -> Result<RegistryResponse> {
        let mut url = self.registry.join_path(path);
        url.set_query(query);
        self.client
            .send_request(&self.registry, method, url, &format!("{MANIFEST_TYPES}, application/json"))
            .await
    }

    /// Returns the URL in a bearer challenge. Another origin must use TLS and must not be this machine. The
    /// target of a redirect may not choose the recipient of the credentials.
    fn find_token_url(&self, response: &RegistryResponse) -> Option<Url> {
        let header = response
            .get_header("www-authenticate")
            .filter(|_| response.status == StatusCode::UNAUTHORIZED && !response.is_redirected)?;
        let challenges = http_auth::parse_challenges(header).ok()?;
        let challenge = challenges.iter().find(|it| it.scheme.eq_ignore_ascii_case("bearer"))?;
        let get_parameter =
            |name: &str| challenge.params.iter().find(|it| it.0 == name).map(|it| it.1.to_unescaped());
        let mut url = Url::parse(&get_parameter("realm")?).ok()?;
        let repository = self.registry.url.path().strip_prefix("/v2/")?.trim_end_matches('/');
        url.query_pairs_mut()
            .extend_pairs(get_parameter("service").map(|service| ("service", service)))
            .append_pair("scope", &format!("repository:{repository}:pull"));
        let is_allowed =
            url.origin() == self.registry.url.origin() || url.scheme() == "https" && !http::is_loopback(&url);
        is_allowed.then_some(url)
    }
}
