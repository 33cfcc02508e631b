//! The workbench's files, embedded. They hold no data, so anyone may fetch them.

use std::sync::Arc;

use axum::Router;
use axum::http::header;
use axum::routing::get;
use include_dir::{Dir, include_dir};

use super::app::App;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/workbench/public");

/// Only our own scripts run, whatever a product is called. Charts are `data:` images, in which none does.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub fn router() -> Router<Arc<App>> {
    FILES.files().fold(Router::new(), |router, file| {
        let name = file.path().display().to_string();
        let (path, media_type) = match name.rsplit('.').next() {
            Some("html") => ("/".into(), "text/html; charset=utf-8"),
            Some("css") => (format!("/workbench/{name}"), "text/css; charset=utf-8"),
            Some("svg") => (format!("/workbench/{name}"), "image/svg+xml"),
            _ => (format!("/workbench/{name}"), "text/javascript; charset=utf-8"),
        };
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::CACHE_CONTROL, "no-cache"),
            (header::REFERRER_POLICY, "no-referrer"),
        ];
        router.route(&path, get(move || std::future::ready((headers.clone(), file.contents()))))
    })
}
