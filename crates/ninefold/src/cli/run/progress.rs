//! The progress bar. It measures bytes, because a compressed archive does not say how many images it holds.

use std::time::Instant;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::Progress;

pub(super) struct Bar {
    bar: ProgressBar,
    /// When the first batch came, and the images that were done by then.
    first: Option<(Instant, u64)>,
}

impl Bar {
    /// Drawn only where standard error is a terminal.
    pub(super) fn new() -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}, {eta} left").expect("the template is valid");
        Self { bar: ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear), first: None }
    }

    pub(super) fn advance(&mut self, Progress { counts, bytes_read, bytes, .. }: Progress) {
        self.bar.set_length(bytes);
        self.bar.set_position(bytes_read);
        // Passing over what was done before says nothing about the rate or the time left.
        let (since, before) = *self.first.get_or_insert_with(|| {
            self.bar.reset_eta();
            (Instant::now(), counts.images)
        });
        let rate = (counts.images - before) as f64 / since.elapsed().as_secs_f64().max(1e-3);
        self.bar.set_message(format!(
            "{} images, {} solved, {rate:.0} a second",
            HumanCount(counts.images),
            HumanCount(counts.solved)
        ));
    }
}
