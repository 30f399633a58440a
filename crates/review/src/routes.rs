//! The page's files, and the JSON that it talks.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use ninefold_record::{Corners, Superseded, Verdict};
use ninefold_sudoku::Grid;
use serde::Deserialize;
use tokio::net::TcpListener;

use crate::desk::{Filter, Unfit};
use crate::item::Check;
use crate::{Desk, Guard, guard};

const MAX_ITEMS: usize = 8;
const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("/style.css", "text/css; charset=utf-8", include_str!("../page/style.css")),
    ("/main.js", SCRIPT, include_str!("../page/main.js")),
    ("/board.js", SCRIPT, include_str!("../page/board.js")),
    ("/pictures.js", SCRIPT, include_str!("../page/pictures.js")),
    ("/queue.js", SCRIPT, include_str!("../page/queue.js")),
];

type Shared = State<Arc<Desk>>;

#[derive(Deserialize)]
struct Window {
    from: usize,
    count: usize,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(flatten)]
    verdict: Verdict,
    revision: usize,
    reviewer: Option<String>,
}

#[derive(Deserialize)]
struct Placed {
    corners: Corners,
    ordered: bool,
}

#[derive(Deserialize)]
struct Typed {
    digits: Grid,
    givens: Grid,
}

/// Serves until the process ends.
pub async fn serve(listener: TcpListener, desk: Arc<Desk>, guard: Guard) -> std::io::Result<()> {
    let progress =
        async |desk: Shared, Query(filter)| answer(desk, move |desk| desk.progress_in(filter).map(Json)).await;
    let items = async |desk: Shared, Query::<Filter>(filter), Query(Window { from, count })| {
        answer(desk, move |desk| desk.items(filter, from, count.min(MAX_ITEMS)).map(Json)).await
    };
    let item = async |desk: Shared, Path::<String>(id)| answer(desk, move |desk| desk.item(&id).map(Json)).await;
    let photo = async |desk: Shared, Path::<String>(id)| {
        let typed =
            |(bytes, ending)| ([(CONTENT_TYPE, if ending == "png" { "image/png" } else { "image/jpeg" })], bytes);
        answer(desk, move |desk| desk.photo(&id).map(typed)).await
    };
    let decide = async |desk: Shared, Path::<String>(id), Json(Choice { verdict, revision, reviewer })| {
        answer(desk, move |desk| desk.decide(&id, revision, verdict, reviewer.as_deref()).map(Json)).await
    };
    let reread = async |desk: Shared, Path::<String>(id), Json(Placed { corners, ordered })| {
        answer(desk, move |desk| desk.reread(&id, corners, ordered).map(Json)).await
    };
    let check = async |desk: Shared, Json(Typed { digits, givens })| {
        answer(desk, move |_| Ok(Json(Check::of(&digits, &givens)))).await
    };

    let page = FILES.into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    });
    let router = page
        .route("/api/progress", get(progress))
        .route("/api/items", get(items))
        .route("/api/items/{id}", get(item))
        .route("/api/items/{id}/photo", get(photo))
        .route("/api/items/{id}/decision", post(decide))
        .route("/api/items/{id}/corners", post(reread))
        .route("/api/check", post(check))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::check));
    // Without this, a reply's last packet can wait 40 ms for the acknowledgement of the one before.
    let listener = axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, router.with_state(desk)).await
}

async fn answer<T: IntoResponse + Send + 'static>(
    State(desk): Shared,
    work: impl FnOnce(&Desk) -> anyhow::Result<T> + Send + 'static,
) -> Response {
    let error = match tokio::task::spawn_blocking(move || work(&desk)).await {
        Ok(Ok(reply)) => return reply.into_response(),
        Ok(Err(error)) => error,
        Err(panic) => panic.into(),
    };
    let status = match error {
        _ if error.is::<Superseded>() => StatusCode::CONFLICT,
        _ if error.is::<Unfit>() => StatusCode::BAD_REQUEST,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, format!("{error:#}")).into_response()
}
