//! An address that leads to the page once, for the browser that santoor starts.

use super::token;
use crate::lock;
use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use std::io;
use std::sync::{Arc, Mutex};

const USED: &str = "this address works only once; use the one that santoor printed";

pub struct Invitation {
    pub url: String,
    path: String,
    target: String,
}

impl Invitation {
    pub fn new(page_url: &str) -> io::Result<Self> {
        let path = format!("/santoor/open/{}", token::random()?);
        let (origin, query) = page_url.rsplit_once('/').unwrap_or_default();
        Ok(Self { url: format!("{origin}{path}"), path, target: format!("/{query}") })
    }

    pub fn add_to(routes: Router, Self { path, target, .. }: Self) -> Router {
        let target = Arc::new(Mutex::new(Some(target)));
        let follow = move || {
            let redirect = lock(&target).take().map(|target| Redirect::to(&target));
            std::future::ready(redirect.ok_or((StatusCode::GONE, USED)))
        };
        routes.route(&path, get(follow))
    }
}
