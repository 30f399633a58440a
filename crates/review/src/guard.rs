//! Who may use the page. Any web site that the reviewer has open can send requests to it, and can point a name of its
//! own at this machine, so both the origin and the host are checked.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, COOKIE, HOST, LOCATION, ORIGIN, REFERRER_POLICY, SET_COOKIE,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use ninefold_model::Digest;

const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

pub struct Guard {
    address: SocketAddr,
    /// Names under which the page may be reached, besides `localhost` and bare addresses.
    hosts: Vec<String>,
    token: Option<String>,
}

impl Guard {
    /// Without a `token`, one is made unless the page can be reached from this machine alone.
    pub fn new(address: SocketAddr, hosts: Vec<String>, token: Option<String>) -> anyhow::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
        let is_exposed = !address.ip().is_loopback() || !hosts.is_empty();
        Ok(Self { address, hosts, token: token.or(is_exposed.then(|| hex::encode(random))) })
    }

    /// The address to open.
    pub fn url(&self) -> String {
        let host = match self.hosts.first() {
            Some(host) => format!("{host}:{}", self.address.port()),
            None if self.address.ip().is_unspecified() => format!("localhost:{}", self.address.port()),
            None => self.address.to_string(),
        };
        format!("http://{host}/{}", self.token.as_ref().map(|token| format!("?token={token}")).unwrap_or_default())
    }

    fn is_own(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host().trim_matches(['[', ']']);
        match name.parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.address.ip().is_loopback(),
            Err(_) => {
                self.hosts.iter().map(String::as_str).chain(["localhost"]).any(|own| own.eq_ignore_ascii_case(name))
            }
        }
    }

    /// What to answer in place of the page, if anything.
    fn intercept(&self, request: &Request) -> Option<Response> {
        let (headers, refuse) =
            (request.headers(), |status: StatusCode, why: &'static str| Some((status, why).into_response()));
        let Some(host) = text(headers, HOST.as_str()).filter(|host| self.is_own(host)) else {
            return refuse(StatusCode::FORBIDDEN, "This host name is not allowed; see --allow-host.");
        };
        let is_foreign = text(headers, ORIGIN.as_str())
            .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, from)| from != host));
        // Following a link to the page from elsewhere is fine.
        let is_visit = request.method() == Method::GET && request.uri().path() == "/";
        if is_foreign || !is_visit && matches!(text(headers, "sec-fetch-site"), Some("cross-site" | "same-site")) {
            return refuse(StatusCode::FORBIDDEN, "Requests from other origins are refused.");
        }
        let token = self.token.as_ref()?;
        // Comparing hashes takes the same time however much of a guess is right.
        let (is_token, cookie) = (
            |given: &str| Digest::of(given.as_bytes()) == Digest::of(token.as_bytes()),
            format!("ninefold-{}=", self.address.port()),
        );
        if request.uri().query().and_then(|query| query.strip_prefix("token=")).is_some_and(is_token) {
            let keep = format!("{cookie}{token}; HttpOnly; SameSite=Lax; Path=/");
            return Some((StatusCode::SEE_OTHER, [(LOCATION, "/".to_owned()), (SET_COOKIE, keep)]).into_response());
        }
        let cookies = text(headers, COOKIE.as_str())
            .unwrap_or_default()
            .split("; ")
            .filter_map(|pair| pair.strip_prefix(&cookie));
        let bearer = text(headers, "authorization").and_then(|value| value.strip_prefix("Bearer "));
        if cookies.chain(bearer).any(is_token) {
            None
        } else {
            refuse(StatusCode::UNAUTHORIZED, "Open the address that `ninefold review` printed, with its token.")
        }
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub(crate) async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.intercept(&request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
