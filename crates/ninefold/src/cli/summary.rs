//! What a run has found, in words.

use std::fmt::{self, Display};

use indicatif::HumanCount;
use ninefold_record::{Replacement, Status, Tally};
use ninefold_sources::{SkipCounts, Skipped, skips_by_kind, unopened_archives};

use crate::cli::exit::{printable, say};
use crate::cli::stdout::counted;

/// Files that are named one by one.
const NAMED: usize = 10;

/// `first` are some of the `count` files that have just joined a run again.
pub(crate) fn tell_of_changes(first: &[Replacement], count: u64) {
    if count > 0 {
        let names: String = first.iter().take(NAMED).map(|file| format!("\n  {file}")).collect();
        let more = if count > NAMED as u64 { "\n  ..." } else { "" };
        say(format_args!(
            "{} changed. A changed file joins the run again, in place of its old version:{names}{more}",
            counted(count, "file")
        ));
    }
}

pub(crate) struct Summary<'a> {
    pub counts: &'a Tally,
    pub skipped: &'a SkipCounts,
    pub problems: &'a [String],
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { images, solved, review, no_grid, error, reasons } = self.counts;
        let mut line = |name: &dyn Display, count: u64, parts: Vec<String>| {
            let parts = if parts.is_empty() { String::new() } else { format!("  ({})", parts.join(", ")) };
            writeln!(f, "  {:<8}{:>10}{parts}", name.to_string(), HumanCount(count).to_string())
        };
        let part = |name: &dyn Display, count: &u64| format!("{name} {}", HumanCount(*count));
        line(&"images", *images, Vec::new())?;
        for (status, &count) in
            [(Status::Solved, solved), (Status::Review, review), (Status::NoGrid, no_grid), (Status::Error, error)]
        {
            let own = reasons.iter().filter(|(reason, _)| reason.status() == status && status != Status::NoGrid);
            line(&status, count, own.map(|(reason, count)| part(reason, count)).collect())?;
        }
        if !self.skipped.is_empty() {
            line(
                &"skipped",
                self.skipped.values().sum(),
                skips_by_kind(self.skipped).iter().map(|(kind, count)| part(kind, count)).collect(),
            )?;
        }
        for archive in unopened_archives(self.skipped) {
            writeln!(f, "Not opened: {}", printable(&archive))?;
        }
        if self.skipped.contains_key(&Skipped::Link.to_string()) {
            writeln!(
                f,
                "Links that lead nowhere or lie in an archive are not read. `tar -h --hard-dereference` packs their files."
            )?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "Not read: {}", printable(problem)))
    }
}
