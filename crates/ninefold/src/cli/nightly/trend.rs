//! The page of a nightly job's history, and `ninefold trend`, which writes it for the nights on the services.

use std::path::{Path, PathBuf};

use minijinja::context;
use minijinja::value::Serde;
use ninefold_evaluate::Contest;
use ninefold_record::StoredRun;
use ninefold_services::postgres::{Night, Store};

use super::history::{Both, Line, Model, REPORT};
use crate::AnyRun;
use crate::cli::exit::{say, usage};
use crate::cli::report::{self, Page};
use crate::cli::servers::{short_name, tokio};
use crate::cli::sources::AccessOptions;
use crate::cli::stdout::counted;
use crate::cli::stored::Places;

const INDEX: &str = "index.html";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The nightly job
    #[arg(long, env = "NINEFOLD_NIGHTLY_NAME", default_value = "nightly", value_parser = short_name)]
    name: String,
    /// The folder for index.html and each night's report; the reports that it has already are kept
    #[arg(long, short, env = "NINEFOLD_TREND_OUT", value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    places: Places,
}

pub(crate) fn run(Args { name, out, places }: Args) -> anyhow::Result<()> {
    let (store, mut lines) = (places.database.connect()?, Vec::new());
    for id in tokio().block_on(store.judged_nights(&name))? {
        let mut night = tokio().block_on(store.night(id))?;
        let mut line = Line { error: night.error.take(), ..Line::new(&out, night.due_at) };
        let model = |role: usize| Some(Model { name: night.entrants.as_ref()?.get(role)?.model.clone(), id: None });
        [line.candidate, line.promoted, line.anchor] = [0, 1, 2].map(model);
        if let Some(contest) = night.report.take().map(serde_json::from_value::<Contest>).transpose()? {
            (line.verdict, line.figures) = (contest.verdict, Both::of(&contest));
            let path = line.folder.join(REPORT);
            if !path.exists() {
                with_page(&store, &night, &places.access, |page| page.save_contest(&path, &contest))?;
            }
        }
        lines.push(line);
    }
    anyhow::ensure!(!lines.is_empty(), usage(format!("the services have judged no night named {name:?}")));
    save(&out, &name, &lines)?;
    say(format_args!("The trend of {} is in {}.", counted(lines.len(), "night"), out.join(INDEX).display()));
    Ok(())
}

/// For a night on the services, with those of its runs that have not been deleted.
pub(super) fn with_page<T>(store: &Store, night: &Night, access: &AccessOptions, using: impl FnOnce(&Page) -> T) -> T {
    let open = |run: &str| {
        Some(AnyRun::Services(store.clone(), tokio().block_on(store.run(run)).ok()?).reader(&access.opener()))
    };
    let runs: Vec<Option<Box<dyn StoredRun>>> =
        night.entrants.iter().flatten().map(|entrant| open(&entrant.run)).collect();
    using(&Page {
        runs: runs.iter().map(|run| run.as_deref().map(|run| run as &dyn StoredRun)).collect(),
        at: night.due_at,
    })
}

/// `lines` has the oldest first.
pub(super) fn save(home: &Path, name: &str, lines: &[Line]) -> anyhow::Result<()> {
    let night = |line: &Line| {
        let report = home.join(line.night()).join(REPORT).exists().then(|| format!("./{}/{REPORT}", line.night()));
        context! { report, ..Serde(line) }
    };
    report::save(
        &home.join(INDEX),
        "trend.html",
        &context! { name, nights => lines.iter().map(night).collect::<Vec<_>>() },
    )
}
