//! The page's files, and the JSON that it talks.

use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router, middleware};
use ninefold_record::{Checked, Corners, GridId, Revision, Superseded, Verdict};
use ninefold_sudoku::Grid;
use serde::Deserialize;
use tokio::net::TcpListener;

use crate::asking::Answer;
use crate::desk::Unfit;
use crate::item::Check;
use crate::{Desk, Guard, guard};

const MAX_ITEMS: usize = 100;
const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

macro_rules! scripts {
    ($($name:literal),*) => { &[$((concat!("/", $name, ".js"), SCRIPT, include_str!(concat!("../page/", $name, ".js")))),*] };
}

/// The path, type and text of each.
const FILES: [&[(&str, &str, &str)]; 3] = [
    &[("/", HTML, include_str!("../page/index.html"))],
    &[("/style.css", "text/css; charset=utf-8", include_str!("../page/style.css"))],
    scripts![
        "address", "api", "board", "editor", "gallery", "main", "memory", "pictures", "progress", "question", "queue",
        "review", "text", "turns", "viewer"
    ],
];

type Shared = State<Arc<Desk>>;

#[derive(Deserialize)]
struct Window {
    after: Option<GridId>,
    count: usize,
}

#[derive(Deserialize)]
struct Choice {
    #[serde(flatten)]
    verdict: Verdict,
    checked: Option<Checked>,
    #[serde(flatten)]
    by: Signature,
}

#[derive(Deserialize)]
struct Signature {
    /// Of the grid as it was shown.
    revision: Revision,
    reviewer: Option<String>,
}

#[derive(Deserialize)]
struct Placed {
    corners: Corners,
    ordered: bool,
}

#[derive(Deserialize)]
struct Answers {
    answers: Vec<Answer>,
}

#[derive(Deserialize)]
struct Typed {
    digits: Grid,
    givens: Grid,
}

/// Serves until the process ends.
pub async fn serve(listener: TcpListener, desk: Arc<Desk>, guard: Guard) -> std::io::Result<()> {
    let page = FILES.concat().into_iter().fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    });
    let (run, gone) = (desk.run_id(), (StatusCode::GONE, "another run is being reviewed here now; reload the page"));
    let router = page
        .nest(&format!("/api/{run}"), about_the_run())
        .route("/api/run", get(Json(run)))
        .route("/api/{run}/{*rest}", any(gone))
        .layer(middleware::from_fn_with_state(Arc::new(guard), guard::check));
    // Without this, a reply's last packet can wait 40 ms for the acknowledgement of the one before.
    let listener = axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
    axum::serve(listener, router.with_state(desk)).await
}

/// A page can outlive its server, so each request names its run, and its grid by what that is.
fn about_the_run() -> Router<Arc<Desk>> {
    let progress =
        async |desk: Shared, Query(filter)| answer(desk, move |desk| desk.progress_in(&filter).map(Json)).await;
    let items = async |desk: Shared, Query(filter), Query(Window { after, count })| {
        answer(desk, move |desk| desk.items(&filter, after, count.min(MAX_ITEMS)).map(Json)).await
    };
    let hold = async |desk: Shared, Query(filter), Json(presence)| {
        answer(desk, move |desk| desk.hold(&filter, &presence).map(Json)).await
    };
    let item = async |desk: Shared, Path(id)| answer(desk, move |desk| desk.item(id).map(Json)).await;
    let photo = async |desk: Shared, Path(id)| {
        let typed =
            |(bytes, ending)| ([(CONTENT_TYPE, if ending == "png" { "image/png" } else { "image/jpeg" })], bytes);
        answer(desk, move |desk| desk.photo(id).map(typed)).await
    };
    let thumbnail = async |desk: Shared, Path(id)| {
        answer(desk, move |desk| Ok(([(CONTENT_TYPE, "image/jpeg")], desk.thumbnail(id)?))).await
    };
    let decide_many = async |desk: Shared, Query(filter), Json(batch)| {
        answer(desk, move |desk| desk.decide_many(&filter, batch).map(Json)).await
    };
    let take_back_many =
        async |desk: Shared, Json(saved)| answer(desk, move |desk| desk.take_back_many(saved).map(Json)).await;
    let decide = async |desk: Shared, Path(id), Json(Choice { verdict, checked, by })| {
        let checked = checked.unwrap_or(Checked::Whole);
        answer(desk, move |desk| desk.decide(id, by.revision, &verdict, checked, by.reviewer.as_deref()).map(Json))
            .await
    };
    let take_back = async |desk: Shared, Path(id), Json(Signature { revision, reviewer })| {
        answer(desk, move |desk| desk.take_back(id, revision, reviewer.as_deref()).map(Json)).await
    };
    let reread = async |desk: Shared, Path(id), Json(Placed { corners, ordered })| {
        answer(desk, move |desk| desk.reread(id, corners, ordered).map(Json)).await
    };
    let answered = async |desk: Shared, Path(id), Json(Answers { answers })| {
        answer(desk, move |desk| desk.answered(id, answers).map(Json)).await
    };
    let check = async |desk: Shared, Json(Typed { digits, givens })| {
        answer(desk, move |_| Ok(Json(Check::of(&digits, &givens)))).await
    };
    Router::new()
        .route("/progress", get(progress))
        .route("/hold", post(hold))
        .route("/items", get(items))
        .route("/items/{id}", get(item))
        .route("/items/{id}/photo", get(photo))
        .route("/items/{id}/decision", post(decide))
        .route("/items/{id}/undo", post(take_back))
        .route("/items/{id}/corners", post(reread))
        .route("/items/{id}/answers", post(answered))
        .route("/items/{id}/thumbnail", get(thumbnail))
        .route("/decisions", post(decide_many))
        .route("/undo", post(take_back_many))
        .route("/check", post(check))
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
