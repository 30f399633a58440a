//! Deals puzzles into splits by their ids alone, so that a puzzle stays on its side however the run grows.

use std::str::FromStr;

use ninefold_model::PuzzleId;
use serde::Serialize;

/// Names, with shares that add up to one.
#[derive(Clone, Debug, Serialize)]
pub struct Split(Vec<(String, f64)>);

impl Split {
    pub fn of(&self, puzzle: PuzzleId) -> &str {
        let mut left = puzzle.number() as f64 / u64::MAX as f64;
        let (last, others) = self.0.split_last().expect("a split has parts");
        let found = others.iter().find(|(_, share)| {
            left -= share;
            left < 0.0
        });
        &found.unwrap_or(last).0
    }

    /// Hugging Face knows a split by its folder's name. It drops other names, or takes them all for `train`, and it
    /// merges synonyms.
    pub(crate) fn survives_hugging_face(&self) -> bool {
        const KNOWN: [&[&str]; 3] = [
            &["train", "training"],
            &["validation", "valid", "dev", "val"],
            &["test", "testing", "eval", "evaluation"],
        ];
        let is_used = |names: &&&[&str]| self.0.iter().any(|(name, _)| names.contains(&name.as_str()));
        KNOWN.iter().filter(is_used).count() == self.0.len()
    }
}

/// `train=0.9,test=0.1`; or only the numbers, as in `80/10/10`.
impl FromStr for Split {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "expected shares such as train=0.8,validation=0.1,test=0.1, or 80/10/10";
        let parts: Vec<&str> = text.split([',', '/']).map(str::trim).collect();
        let usual: &[&str] = if parts.len() == 2 { &["train", "test"] } else { &["train", "validation", "test"] };
        let part = |(index, part): (usize, &&str)| {
            let (name, share) = part.split_once(['=', ':']).or_else(|| Some((*usual.get(index)?, part)))?;
            let is_plain =
                !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            let share = share.trim_end_matches('%').parse().ok().filter(|&share: &f64| share > 0.0 && is_plain)?;
            Some((name.to_owned(), share))
        };
        let shares: Vec<(String, f64)> = parts.iter().enumerate().map(part).collect::<Option<_>>().ok_or(FORM)?;
        let total: f64 = shares.iter().map(|(_, share)| share).sum();
        if [1.0, 100.0].iter().all(|whole| (total / whole - 1.0).abs() > 0.011) {
            return Err("the shares must add up to 1, or to 100");
        }
        Ok(Self(shares.into_iter().map(|(name, share)| (name, share / total)).collect()))
    }
}
