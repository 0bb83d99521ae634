//! Access control for the panel. On loopback it admits any program but another site's page; elsewhere it needs the token.

use super::query;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, Uri, header, uri::Authority};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use std::net::IpAddr;

const NO_TOKEN: &str = "add the ?token= of the address that santoor gave";

#[derive(Clone)]
pub enum Auth {
    /// Whoever asks for it by a name of loopback.
    Loopback,
    /// The token, or else a request for OSCQuery by a name of loopback.
    TokenOrLoopback(String),
    Token(String),
    /// The token, or else a request for OSCQuery by an address or a name of the local network.
    TokenOrOscQuery(String),
}

/// Both tests of a name keep out DNS rebinding: another site's name, pointed at this machine.
fn is_loopback(name: &str) -> bool {
    name == "localhost" || name.parse::<IpAddr>().is_ok_and(|it| it.is_loopback())
}

/// No site can own a name under `.local`, which belongs to mDNS.
fn is_local(name: &str) -> bool {
    let is_mdns = name.strip_suffix('.').unwrap_or(name).ends_with(".local");
    name == "localhost" || is_mdns || name.parse::<IpAddr>().is_ok()
}

impl Auth {
    fn rejection(&self, uri: &Uri, headers: &HeaderMap) -> Option<&'static str> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
        let host = text(header::HOST).unwrap_or_default();
        // Some apps give their WebSocket's own address, which is no page's origin.
        let is_own = |origin: &str| matches!(origin.split_once("://"), Some(("http" | "ws", rest)) if rest == host);
        if text(header::ORIGIN).is_some_and(|origin| !is_own(origin)) {
            return Some("the pages of other sites may not use the panel");
        }
        let name = host.parse::<Authority>();
        let name = name.map(|it| it.host().trim_matches(['[', ']']).to_ascii_lowercase());
        let name = name.unwrap_or_default();
        let in_query =
            uri.query().unwrap_or_default().split('&').find_map(|part| part.strip_prefix("token="));
        let given = in_query
            .or_else(|| text(header::AUTHORIZATION)?.strip_prefix("Bearer "))
            .unwrap_or_default();
        match self {
            Self::Loopback => {
                (!is_loopback(&name)).then_some("ask for the panel as localhost or 127.0.0.1")
            }
            Self::Token(token) | Self::TokenOrOscQuery(token) | Self::TokenOrLoopback(token)
                if constant_time_eq::constant_time_eq(given.as_bytes(), token.as_bytes()) =>
            {
                None
            }
            Self::TokenOrOscQuery(_) if !query::wants_page(uri, headers) => (!is_local(&name))
                .then_some("without the token, ask for OSCQuery by an IP address or a .local name"),
            Self::TokenOrLoopback(_) if !query::wants_page(uri, headers) => {
                Self::Loopback.rejection(uri, headers)
            }
            _ => Some(NO_TOKEN),
        }
    }
}

pub async fn check(State(auth): State<Auth>, request: Request, next: Next) -> Response {
    match auth.rejection(request.uri(), request.headers()) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admits(auth: &Auth, uri: &str, headers: &[(&'static str, &str)]) -> bool {
        let headers = headers
            .iter()
            .map(|(name, value)| (header::HeaderName::from_static(name), value.parse().unwrap()));
        auth.rejection(&uri.parse().unwrap(), &headers.collect()).is_none()
    }

    #[test]
    fn loopback_admits_only_its_own_names_and_pages() {
        let auth = Auth::Loopback;
        for host in ["localhost:80", "127.0.0.1:80", "[::1]:80"] {
            assert!(admits(&auth, "/", &[("host", host), ("origin", &format!("http://{host}"))]));
            assert!(admits(&auth, "/", &[("host", host), ("origin", &format!("ws://{host}"))]));
            for origin in ["http://other.test", "null", "http://localhost:81"] {
                assert!(!admits(&auth, "/", &[("host", host), ("origin", origin)]));
            }
        }
        assert!(
            !admits(&auth, "/", &[("host", "localhost.other.test")]) && !admits(&auth, "/", &[])
        );
    }

    #[test]
    fn any_other_address_needs_the_token() {
        let (token, host) = ("secret", ("host", "stage.test"));
        let auth = Auth::Token(token.into());
        assert!(admits(&auth, &format!("/a?VALUE&token={token}"), &[host]));
        assert!(admits(&auth, "/", &[host, ("authorization", &format!("Bearer {token}"))]));
        assert!(
            !admits(&auth, "/", &[("host", "localhost")]) && !admits(&auth, "/?token=", &[host])
        );
        assert!(!admits(
            &auth,
            &format!("/?token={token}"),
            &[host, ("origin", "http://other.test")]
        ));
    }

    #[test]
    fn oscquery_without_the_token_admits_no_page_and_no_name_that_a_site_could_own() {
        let auth = Auth::TokenOrOscQuery("secret".into());
        for host in ["192.0.2.1:80", "[2001:db8::1]:80", "Stage.LOCAL:80", "stage.local."] {
            let host = ("host", host);
            assert!(admits(&auth, "/", &[host]) && admits(&auth, "/a?VALUE", &[host]));
            assert!(!admits(&auth, "/", &[host, ("origin", "http://other.test")]));
            assert!(!admits(&auth, "/", &[host, ("accept", "text/html")]));
            assert!(!admits(&auth, "/a?HTML", &[host]));
        }
        for host in ["other.test", "stage.local.other.test", "192.0.2.1.other.test", "local", ""] {
            assert!(!admits(&auth, "/", &[("host", host)]));
            assert!(admits(&auth, "/?token=secret", &[("host", host)]));
        }
    }
}
