//! How far a figure could be from the truth by chance.

use fastrand::Rng;
use statrs::distribution::{Beta, ContinuousCDF, Normal};

/// Enough to know a standard error to within 4%.
const RESAMPLES: usize = 300;

/// The standard error of `figures`, when the groups are drawn again with replacement. Each group is a vector of sums.
pub(crate) fn standard_errors<const SUMS: usize, const FIGURES: usize>(
    groups: &[[f64; SUMS]],
    figures: impl Fn(&[f64; SUMS]) -> [f64; FIGURES],
) -> [f64; FIGURES] {
    let mut rng = Rng::with_seed(0);
    let draws: Vec<_> =
        (0..RESAMPLES).map(|_| figures(&total(groups.iter().map(|_| &groups[rng.usize(..groups.len())])))).collect();
    std::array::from_fn(|figure| {
        let mean = draws.iter().map(|draw| draw[figure]).sum::<f64>() / RESAMPLES as f64;
        (draws.iter().map(|draw| (draw[figure] - mean).powi(2)).sum::<f64>() / (RESAMPLES - 1) as f64).sqrt()
    })
}

pub(crate) fn total<'a, const SUMS: usize>(groups: impl IntoIterator<Item = &'a [f64; SUMS]>) -> [f64; SUMS] {
    let mut total = [0.0; SUMS];
    groups.into_iter().for_each(|group| total.iter_mut().zip(group).for_each(|(sum, more)| *sum += more));
    total
}

/// The standard errors that chance exceeds, in one direction, with this probability.
pub(crate) fn reach(risk: f64) -> f64 {
    Normal::standard().inverse_cdf(1.0 - risk)
}

/// The share of wrong ones that a random sample rules out with 95% confidence, after Clopper and Pearson.
pub fn most_wrong(wrong: u64, sampled: u64) -> f64 {
    Beta::new(wrong as f64 + 1.0, (sampled - wrong) as f64).map_or(1.0, |beta| beta.inverse_cdf(0.95))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_bounds_the_error_rate_as_the_tables_say() {
        for (wrong, sampled, bound) in [(0, 100, 0.029_51), (2, 50, 0.120_61), (3, 3, 1.0), (0, 0, 1.0)] {
            assert!((most_wrong(wrong, sampled) - bound).abs() < 1e-4, "{wrong} of {sampled}");
        }
    }
}
