//! `ninefold calibrate`: a new bundle, with the networks of a run and a calibration that is fitted to its labels.

use std::path::PathBuf;

use ninefold_evaluate::calibrate::{Method, calibrate};
use ninefold_labels::Label;

use crate::cli::eval::Subject;
use crate::cli::exit::say;
use crate::cli::model::ensure_new;
use crate::cli::options::{one_of, share};
use crate::cli::report;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The new bundle's folder
    #[arg(long, short, env = "NINEFOLD_BUNDLE_OUT", value_name = "DIR")]
    out: PathBuf,
    /// The share of solved records that may be wrong
    #[arg(long, env = "NINEFOLD_MAX_WRONG", value_name = "SHARE", default_value_t = 0.001, value_parser = share::<f64>)]
    max_wrong: f64,
    /// Scale the logits in this way [default: as cross-validation chooses]
    #[arg(long, env = "NINEFOLD_SCALING", value_parser = one_of::<Method>())]
    scaling: Option<Method>,
    /// Labels that the networks were trained on, so that `compare` can point out their puzzles
    #[arg(long, env = "NINEFOLD_TRAINED_ON", value_name = "FILE")]
    trained_on: Vec<PathBuf>,
    #[command(flatten)]
    subject: Subject,
}

pub(crate) fn run(Args { out, scaling, max_wrong, trained_on, subject }: Args) -> anyhow::Result<()> {
    ensure_new(&out)?;
    let (run, labels) = (subject.places.run(&subject.run)?, subject.places.access.labels(&subject.labels.labels)?);
    let bundle = run.bundle()?;
    let mut known = bundle.known_puzzles()?;
    for path in trained_on {
        known.trained.extend(subject.places.access.labels(&path)?.all.iter().map(Label::puzzle));
    }
    let calibrated = subject.jobs.pool()?.install(|| calibrate(&*run, &labels, scaling, max_wrong))?;
    if let trained @ 1.. = calibrated.puzzles.intersection(&known.trained).count() {
        say(format_args!(
            "warning: the networks were trained on {trained} of these puzzles, which makes the calibration too bold"
        ));
    }
    if calibrated
        .thresholds
        .iter()
        .any(|threshold| threshold.chosen && threshold.wrong as f64 > max_wrong * threshold.solved as f64)
    {
        say(
            "warning: no margin keeps the wrong ones within --max-wrong; `ninefold audit` shows whether labels are at fault",
        );
    }
    known.calibrated.extend(calibrated.puzzles.iter().filter(|_| calibrated.changed));
    bundle.recalibrated(&calibrated.calibration, &known)?.save(&out)?;
    report::print("calibrate.txt", &calibrated, subject.format.json)?;
    say(format_args!("The bundle is in {}.", out.display()));
    Ok(())
}
