//! Serves the browser panel and OSCQuery on one port, from a thread of its own.
//!
//! The main thread posts to a [`PanelState`] and never waits for a client. A slow one misses frames.

mod auth;
mod page;
mod picker;
mod query;
mod state;
mod tree;

pub use picker::Picker;
pub use state::{Page, PanelState};
pub use tree::{Methods, address_of};

use auth::Auth;
use axum::Router;
use axum::routing::get;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use tokio::sync::oneshot;

/// Serves until it is dropped.
pub struct Server {
    pub url: String,
    _stop: oneshot::Sender<()>,
}

impl Server {
    /// If it `is_private`, other users and programs of this machine need its token too.
    pub fn start(
        address: SocketAddr,
        state: Arc<PanelState>,
        is_private: bool,
    ) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let auth = Auth::new(listener.local_addr()?, is_private)?;
        let (url, (stop, stopped)) = (auth.url(), oneshot::channel());
        let routes = Router::new()
            .route("/santoor/panel", get(page::connect))
            .fallback(get(query::respond))
            .with_state(state)
            .layer(axum::middleware::from_fn_with_state(Arc::new(auth), auth::check))
            // These hold nothing of the patch, and a page cannot add a token when it asks for them.
            .route("/santoor/panel/{*file}", get(page::file));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        std::thread::Builder::new().name("santoor panel".into()).spawn(move || {
            runtime.spawn(axum::serve(listener, routes).into_future());
            // The sender is only ever dropped.
            let _ = runtime.block_on(stopped);
        })?;
        Ok(Self { url, _stop: stop })
    }
}
