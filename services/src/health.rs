//! The health checks behind `--listen`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::net::TcpListener;

use crate::consumer::Consumer;
use crate::context::Context;

/// `/healthz` answers while the process lives. `/readyz` answers 200 only while it can take work.
pub(crate) async fn serve(listener: TcpListener, context: Arc<Context>, consumers: Vec<Arc<Consumer>>) {
    let ready = async move || {
        if !consumers.iter().all(|consumer| consumer.subscribed.load(Ordering::Relaxed)) {
            return (StatusCode::SERVICE_UNAVAILABLE, "not connected to RabbitMQ\n");
        }
        match context.store.check_schema().await {
            Ok(()) => (StatusCode::OK, "ready\n"),
            Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "PostgreSQL is out of reach, or not migrated\n"),
        }
    };
    let routes = Router::new().route("/healthz", get(async || "alive\n")).route("/readyz", get(ready));
    if let Err(error) = axum::serve(listener, routes).await {
        tracing::error!(%error, "the health checks have stopped");
    }
}
