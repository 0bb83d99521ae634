//! Serves the browser panel and OSCQuery on one port, from a thread of its own.
//!
//! The main thread posts to a [`PanelState`] and never waits for a client. A slow one misses frames.

mod auth;
mod invitation;
mod mdns;
mod network;
mod page;
mod picker;
mod query;
mod state;
mod token;
mod tree;

pub use picker::Picker;
pub use state::{Page, PanelState};
pub use tree::{Methods, address_of};

use auth::Auth;
use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use invitation::Invitation;
use mdns::Announcement;
use network::Binding;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use tokio::sync::oneshot;

/// Where a panel is, for its user.
#[derive(Default)]
pub struct Links {
    pub url: String,
    /// Those on the machine's other networks.
    pub other_urls: Vec<String>,
    /// Leads to `url`, once. Other users can read a browser's command line, so the token stays out of that.
    pub one_time_url: Option<String>,
    /// Whether another device can use `url`.
    pub is_on_network: bool,
    pub warnings: Vec<String>,
}

impl Links {
    fn invite(&mut self) -> io::Result<Invitation> {
        Invitation::new(&self.url).inspect(|it| self.one_time_url = Some(it.url.clone()))
    }
}

/// Serves until it is dropped.
pub struct Server {
    _announcement: Option<Announcement>,
    _stop: oneshot::Sender<()>,
}

impl Server {
    /// On a free port of loopback, behind a token of its own. Returns its URL too.
    pub fn start_private(state: Arc<PanelState>) -> io::Result<(Self, String)> {
        let (listener, token) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, token::random()?);
        let url = format!("http://{}/?token={token}", listener.local_addr()?);
        let auth = Auth::Token(token);
        Ok((Self::serve(listener, state, (auth.clone(), auth), None)?, url))
    }

    /// Anywhere but on loopback it is announced, and needs the user's token. If it `allows_oscquery`, only the page does.
    /// A page that edits needs the token on loopback too.
    pub fn start(
        address: SocketAddr,
        state: Arc<PanelState>,
        allows_oscquery: bool,
    ) -> io::Result<(Self, Links)> {
        let listener = TcpListener::bind(address)?;
        let (panel, mut links) = (Binding::new(listener.local_addr()?), Links::default());
        if panel.is_loopback() && state.can_edit {
            let token = token::lasting(&mut links.warnings)?;
            links.url = format!("http://{}/?token={token}", panel.address);
            let invitation = links.invite()?;
            let (page, query) = (Auth::Token(token.clone()), Auth::TokenOrLoopback(token));
            return Ok((Self::serve(listener, state, (page, query), Some(invitation))?, links));
        } else if panel.is_loopback() {
            links.url = format!("http://{}/", panel.address);
            return Ok((
                Self::serve(listener, state, (Auth::Loopback, Auth::Loopback), None)?,
                links,
            ));
        }

        let token = token::lasting(&mut links.warnings)?;
        let mut urls =
            panel.addresses().into_iter().map(|it| format!("http://{it}/?token={token}"));
        if let Some(url) = urls.next() {
            (links.url, links.other_urls, links.is_on_network) = (url, urls.collect(), true);
        } else {
            links.url = format!("http://localhost:{}/?token={token}", panel.address.port());
            links
                .warnings
                .push("this machine has no network address that a phone could use".into());
        }
        let page = Auth::Token(token.clone());
        let query = if allows_oscquery { Auth::TokenOrOscQuery(token) } else { page.clone() };
        let osc_in = state.osc_in.map(Binding::new).filter(|it| !it.is_loopback());
        let invitation = state.can_edit.then(|| links.invite()).transpose()?;
        let server = Self::serve(listener, state, (page, query), invitation)?;
        let announcement = Announcement::start(panel, osc_in).inspect_err(|error| {
            let warning =
                format!("cannot announce OSCQuery by mDNS: {error}; give apps the address");
            links.warnings.push(warning)
        });
        Ok((Self { _announcement: announcement.ok(), ..server }, links))
    }

    fn serve(
        listener: TcpListener,
        state: Arc<PanelState>,
        (page, query): (Auth, Auth),
        invitation: Option<Invitation>,
    ) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let routes = Router::new()
            .route("/santoor/panel", get(page::connect))
            .route_layer(from_fn_with_state(page, auth::check))
            .fallback(get(query::respond).layer(from_fn_with_state(query, auth::check)))
            .with_state(state)
            // These hold nothing of the patch, and a page cannot add a token when it asks for them.
            .route("/santoor/panel/{*file}", get(page::file));
        let routes = invitation.into_iter().fold(routes, Invitation::add_to);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let (stop, stopped) = oneshot::channel();
        std::thread::Builder::new().name("santoor panel".into()).spawn(move || {
            runtime.spawn(axum::serve(listener, routes).into_future());
            // The sender is only ever dropped.
            let _ = runtime.block_on(stopped);
        })?;
        Ok(Self { _announcement: None, _stop: stop })
    }
}
