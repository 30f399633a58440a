//! The progress bar. It measures bytes, because a compressed archive does not say how many images it holds.

use std::time::Instant;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use ninefold_record::Tally;

pub(super) struct Progress {
    bar: ProgressBar,
    /// Images that were done before this start.
    resumed: u64,
    started: Instant,
}

impl Progress {
    /// Drawn only where standard error is a terminal.
    pub(super) fn new(bytes: u64, resumed: u64) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}, {eta} left").expect("the template is valid");
        let bar = ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, resumed, started: Instant::now() }
    }

    pub(super) fn advance(&mut self, bytes: u64, counts: &Tally) {
        let rate = (counts.images - self.resumed) as f64 / self.started.elapsed().as_secs_f64();
        let is_first = self.bar.position() == 0;
        self.bar.set_message(format!(
            "{} images, {} solved, {rate:.0} a second",
            HumanCount(counts.images),
            HumanCount(counts.solved)
        ));
        self.bar.set_position(bytes);
        if is_first {
            // Passing over what was done before says nothing about the time left.
            self.bar.reset_eta();
        }
    }
}
