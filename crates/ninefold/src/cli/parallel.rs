//! Work on all cores whose results come out in the order of its input.

use rayon::prelude::*;

use crate::cli::options::JobsOption;

/// Reads `each` items for every thread, works on them in parallel, and hands their results to `take`. An item that is an
/// error ends it, after the results of those before it have been taken.
pub(crate) fn in_order<I: Send, O: Send>(
    jobs: &JobsOption,
    each: usize,
    mut items: impl Iterator<Item = anyhow::Result<I>>,
    work: impl Fn(I) -> anyhow::Result<O> + Sync,
    mut take: impl FnMut(Vec<O>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (pool, size) = (jobs.pool()?, each * jobs.count());
    loop {
        let mut chunk = Vec::new();
        let read = items.by_ref().take(size).try_for_each(|item| item.map(|item| chunk.push(item)));
        let is_last = chunk.len() < size;
        take(
            pool.install(|| {
                chunk.into_par_iter().with_max_len(each.div_ceil(16)).map(&work).collect::<Result<_, _>>()
            })?,
        )?;
        if is_last {
            return read;
        }
    }
}
