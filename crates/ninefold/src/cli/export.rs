//! `ninefold export`: a run's records, in a format for other tools.

use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::builder::BoolishValueParser;
use ninefold_export::{Format, Options, Split, Standing, Target, Totals, export};
use ninefold_labels::Metadata;
use ninefold_record::Decisions;
use ninefold_services::postgres::StoreError;
use ninefold_sources::ArchiveError;
use ninefold_sources::s3::S3Error;

use crate::cli::exit::{say, usage};
use crate::cli::options::{JobsOption, JsonOption, one_of, share};
use crate::cli::outputs::ensure_apart;
use crate::cli::servers::tokio;
use crate::cli::signals::stop_flag;
use crate::cli::stdout::{Stream, counted, print_json};
use crate::cli::stored::Places;
use crate::{AnyRun, Error};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A run folder, or the name of a run on the services
    run: OsString,
    /// A table (jsonl, csv, parquet), or a folder with pictures [default: by the ending of --out, or jsonl]
    #[arg(long, env = "NINEFOLD_FORMAT", value_parser = one_of::<Format>())]
    format: Option<Format>,
    /// The file or new folder to write, which appears only once it is complete [default: standard output]
    #[arg(long, short, env = "NINEFOLD_EXPORT_OUT", value_name = "PATH")]
    out: Option<PathBuf>,
    /// Only these [default: solved and accepted for imagefolder, webdataset, grids and crops, and otherwise all]
    #[arg(long, env = "NINEFOLD_STATUS", value_delimiter = ',', value_parser = one_of::<Standing>())]
    status: Vec<Standing>,
    /// Only grids with at least this confidence; an accepted one has 1
    #[arg(long, env = "NINEFOLD_MIN_CONFIDENCE", value_name = "SHARE", value_parser = share::<f64>)]
    min_confidence: Option<f64>,
    /// Only grids with at most this confidence
    #[arg(long, env = "NINEFOLD_MAX_CONFIDENCE", value_name = "SHARE", value_parser = share::<f64>)]
    max_confidence: Option<f64>,
    /// Only the first so many photos of each puzzle
    #[arg(long, env = "NINEFOLD_MAX_PER_PUZZLE", value_name = "N")]
    max_per_puzzle: Option<NonZeroU64>,
    /// Deal whole puzzles into splits, such as train=0.9,test=0.1
    #[arg(long, env = "NINEFOLD_SPLIT", value_name = "SHARES")]
    split: Option<Split>,
    /// Take these labels as accepted, over the machine's readings and any decisions
    #[arg(long, env = "NINEFOLD_EXPORT_LABELS", value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Add the columns of this table, whose rows name their image in `file` or `sha256`
    #[arg(long, env = "NINEFOLD_METADATA", value_name = "FILE")]
    metadata: Option<PathBuf>,
    /// For jsonl: add `puzzle` and `duplicate_of`, which the other formats always have
    #[arg(long, env = "NINEFOLD_IDENTIFY", value_parser = BoolishValueParser::new())]
    identify: bool,
    /// For parquet: add each cell's 19 probabilities
    #[arg(long, env = "NINEFOLD_PROBABILITIES", value_parser = BoolishValueParser::new())]
    probabilities: bool,
    /// For webdataset: the samples in a shard
    #[arg(long, env = "NINEFOLD_SHARD_SIZE", value_name = "N", default_value = "5000")]
    shard_size: NonZeroUsize,
    /// Shrink pictures so that no side has more pixels than this
    #[arg(long, env = "NINEFOLD_MAX_SIDE", value_name = "PIXELS")]
    max_side: Option<NonZeroU32>,
    /// Leave out the photos that have been deleted or changed since the run read them, in place of failing
    #[arg(long, env = "NINEFOLD_SKIP_MISSING", value_parser = BoolishValueParser::new())]
    skip_missing: bool,
    /// For label-studio: where it finds the folder [default: /data/local-files/?d=FOLDER/]
    #[arg(long, env = "NINEFOLD_URL_PREFIX", value_name = "URL")]
    url_prefix: Option<String>,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    json: JsonOption,
    #[command(flatten)]
    places: Places,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let out = args.out.filter(|path| path.as_os_str() != "-");
    ensure_apart(&out, &[args.labels.as_deref(), args.metadata.as_deref()])?;
    let stored = args.places.database.run(&args.run)?;
    let skipped = match &stored {
        AnyRun::Folder(folder) => folder.manifest.skipped.clone(),
        AnyRun::Services(store, run) => tokio().block_on(store.status(&run.name))?.skipped,
    };
    let run = stored.reader(&args.places.access.opener());
    if !run.is_finished() {
        say(format_args!("warning: {} is unfinished, so these are only its records so far", run.name()));
    }
    let mut decisions = Decisions::of(&*run)?;
    if let Some(path) = &args.labels {
        let (labelled, unused) = args.places.access.labels(path)?.as_decisions(&*run, "labels")?;
        anyhow::ensure!(
            !labelled.is_empty(),
            usage(format!("no label in {} fits an image of the run", path.display()))
        );
        say(format_args!(
            "Took {}, and passed over {unused} (for no grid of the run, or the machine's own).",
            counted(labelled.len(), "label")
        ));
        labelled.into_iter().for_each(|decision| decisions.suppose(decision));
    }
    let ending = out.as_ref().and_then(|out| out.extension()?.to_str()).unwrap_or_default().to_lowercase();
    anyhow::ensure!(
        args.format.is_some() || !["tsv", "xls", "xlsx", "ods"].contains(&ending.as_str()),
        usage(format!("no format ends in .{ending}; a spreadsheet can import a .csv"))
    );
    let options = Options {
        format: args.format.or(ending.parse().ok()).unwrap_or(Format::Jsonl),
        statuses: args.status,
        min_confidence: args.min_confidence,
        max_confidence: args.max_confidence,
        max_per_puzzle: args.max_per_puzzle,
        split: args.split,
        identify: args.identify,
        probabilities: args.probabilities,
        shard_size: args.shard_size.get(),
        url_prefix: args.url_prefix,
        max_side: args.max_side,
        own_columns: args.metadata.as_deref().map(metadata).transpose()?.map(Into::into).unwrap_or_default(),
        skipped,
        skips: args.skip_missing.then_some(is_missing),
        stop: if out.is_some() { stop_flag()? } else { Default::default() },
    };
    let mut stream = Stream;
    let target = out.as_deref().map_or(Target::Stream(&mut stream), Target::Path);
    let exported = args.jobs.pool()?.install(|| export(&*run, &decisions, &options, target));
    if let Ok(Totals { divided_pages: pages @ 1.., .. }) = exported
        && options.format.is_table()
    {
        say(format_args!(
            "warning: on {} the puzzles are in different splits; take each row's grid by its `corners`, not its whole file",
            counted(pages, "page")
        ));
    }
    if let Ok(Totals { without_metadata: rows @ 1.., .. }) = exported {
        say(format_args!("warning: the metadata has no row about {rows} of the exported records"));
    }
    let Some(out) = out else { return exported.map(drop).context("cannot export") };
    let totals = exported.with_context(|| format!("cannot export to {}", out.display()))?;
    if args.json.json {
        return Ok(print_json(&totals)?);
    }
    say(crate::cli::report::render(
        "export.txt",
        &serde_json::json!({"totals": totals, "out": out.display().to_string()}),
    )?);
    Ok(())
}

fn is_missing(error: &anyhow::Error) -> bool {
    !error.chain().any(is_outage)
}

/// Whether a server has failed, which says nothing about the photo.
fn is_outage(error: &(dyn std::error::Error + 'static)) -> bool {
    match (error.downcast_ref::<std::io::Error>(), error.downcast_ref()) {
        (Some(wrapper), _) => wrapper.get_ref().is_some_and(|inner| is_outage(inner)),
        (_, Some(ArchiveError::Io(cause))) => is_outage(cause),
        _ => {
            error.downcast_ref::<S3Error>().is_some_and(|error| !error.is_gone())
                || error.is::<StoreError>()
                || matches!(error.downcast_ref(), Some(Error::S3(_)))
        }
    }
}

fn metadata(path: &Path) -> anyhow::Result<Metadata> {
    let file = std::fs::File::open(path).map_err(|cause| usage(format!("cannot read {}: {cause}", path.display())))?;
    Ok(Metadata::read(file, &path.display().to_string())?)
}
