//! An address that leads to the page once, for the browser that santoor starts.

use super::{Links, token};
use crate::lock;
use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use std::io;
use std::sync::{Arc, Mutex};

const USED: &str = "this address works only once; use the one that santoor printed";

pub struct Invitation {
    path: String,
    target: String,
}

impl Invitation {
    pub fn new(links: &mut Links) -> io::Result<Self> {
        let path = format!("/santoor/open/{}", token::random()?);
        let (origin, query) = links.url.rsplit_once('/').unwrap_or_default();
        links.one_time_url = Some(format!("{origin}{path}"));
        Ok(Self { path, target: format!("/{query}") })
    }

    pub fn add_to(routes: Router, Self { path, target }: Self) -> Router {
        let target = Arc::new(Mutex::new(Some(target)));
        let follow = move || {
            let redirect = lock(&target).take().map(|target| Redirect::to(&target));
            std::future::ready(redirect.ok_or((StatusCode::GONE, USED)))
        };
        routes.route(&path, get(follow))
    }
}
