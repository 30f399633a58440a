//! Whether two runs are over the same images, as a verdict on them takes.

use crate::Examples;

/// A verdict on less than this share of the images that it should be on says little about them.
pub(crate) const MIN_COVERAGE: f64 = 0.9;

pub(crate) struct Coverage<'a> {
    pub run: &'a str,
    pub finished: bool,
    pub images: u64,
    /// Those that a verdict could be on.
    pub judged: u64,
}

/// Why a comparison is incomplete. `lacking` are the base's that the candidate has not, and `what` is their kind.
pub(crate) fn problems([base, candidate]: [Coverage; 2], lacking: &Examples, what: &str) -> Vec<String> {
    let unfinished = [&base, &candidate].into_iter().filter(|side| !side.finished);
    let mut problems: Vec<String> = unfinished.map(|side| format!("{} is unfinished.", side.run)).collect();
    if lacking.count > 0 {
        let (count, examples) = (lacking.count, lacking.examples.join(", "));
        problems
            .push(format!("The candidate lacks {count} {what}, or read other files under their names: {examples}."));
    } else if candidate.images < base.images {
        problems.push(format!("The candidate has {} images, and the base has {}.", candidate.images, base.images));
    } else if (base.judged as f64) < MIN_COVERAGE * candidate.judged as f64 {
        problems.push(format!("The base has only {} of the candidate's {} {what}.", base.judged, candidate.judged));
    }
    problems
}
