use std::net::IpAddr;

use http_auth::ChallengeParser;
use reqwest::Response;
use reqwest::header::WWW_AUTHENTICATE;

/// The `WWW-Authenticate` parameters of an error response.
#[derive(Debug, Clone, Default)]
pub struct AuthChallenge {
    pub resource_metadata: Option<String>,
    pub scope: Option<String>,
    /// The IP address that sent the response.
    pub peer: Option<IpAddr>,
}

impl AuthChallenge {
    pub fn from_response(response: &Response) -> Self {
        let parameter = |parameter_name: &str| {
            let headers =
                response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok());
            headers
                .flat_map(|header| ChallengeParser::new(header).map_while(Result::ok))
                .flat_map(|challenge| challenge.params)
                .find(|(name, _)| name.eq_ignore_ascii_case(parameter_name))
                .map(|(_, value)| value.to_unescaped())
        };
        Self {
            resource_metadata: parameter("resource_metadata"),
            scope: parameter("scope"),
            peer: response.remote_addr().map(|address| address.ip()),
        }
    }
}
