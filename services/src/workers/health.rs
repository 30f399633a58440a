//! The metrics and health checks behind `--listen`.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use prometheus::{TEXT_FORMAT, TextEncoder};
use tokio::net::TcpListener;

use crate::workers::consumer::Consumer;
use crate::workers::context::Context;
use crate::workers::gauges::Gauges;

/// `/healthz` answers while the process lives. `/readyz` answers 200 only while it can take work.
pub(crate) async fn serve(
    listener: TcpListener,
    context: Arc<Context>,
    consumers: Vec<Arc<Consumer>>,
    gauges: Option<Arc<Gauges>>,
) {
    let metrics = async move || {
        let mut families = prometheus::gather();
        if let Some(gauges) = gauges {
            families.extend(
                gauges.gather().await.inspect_err(|error| tracing::warn!(%error, "no gauges")).unwrap_or_default(),
            );
        }
        ([(CONTENT_TYPE, TEXT_FORMAT)], TextEncoder.encode_to_string(&families).unwrap_or_default())
    };
    let ready = async move || {
        if context.is_cut_off.load(Ordering::Relaxed)
            || !consumers.iter().all(|consumer| consumer.subscribed.load(Ordering::Relaxed))
        {
            return (StatusCode::SERVICE_UNAVAILABLE, "not connected to RabbitMQ\n");
        }
        match context.store.check_schema().await {
            Ok(()) => (StatusCode::OK, "ready\n"),
            Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "PostgreSQL is out of reach, or not migrated\n"),
        }
    };
    let routes = Router::new()
        .route("/healthz", get(async || "alive\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics));
    if let Err(error) = axum::serve(listener, routes).await {
        tracing::error!(%error, "the metrics and health checks have stopped");
    }
}
