//! Serves the browser panel and OSCQuery on one port, from a thread of its own.
//!
//! The main thread posts to a [`Board`] and never waits for a client. A slow one misses frames.

mod auth;
mod page;
mod query;
mod state;
mod tree;

pub use state::Board;
pub use tree::{Methods, address_of};

use auth::Gate;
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
    pub fn start(address: SocketAddr, board: Arc<Board>) -> io::Result<Self> {
        let listener = TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let gate = Gate::new(listener.local_addr()?)?;
        let (url, (stop, stopped)) = (gate.url(), oneshot::channel());
        let routes = Router::new()
            .route("/santoor/panel", get(page::connect))
            .fallback(get(query::answer))
            .with_state(board)
            .layer(axum::middleware::from_fn_with_state(Arc::new(gate), auth::check))
            // These hold nothing of the patch, and a page cannot add a token when it asks for them.
            .route("/santoor/panel/{file}", get(page::file));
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
