//! Counts the files that get no record. Archives that are not opened may hold photos, so they are named too.

use std::collections::BTreeMap;

/// Of each source or archive. More are only counted.
const MAX_NAMED: usize = 20;

/// How many files were passed over, by `kind`, or by `kind:name` for archives.
pub type SkipCounts = BTreeMap<String, u64>;

/// What a file that gets no record is counted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Skipped {
    /// Left behind by an operating system.
    System,
    /// Text, as labels are.
    Text,
    /// A link that leads nowhere, or one inside an archive, where links are never followed.
    Link,
    /// It lies too deep inside others.
    NestedArchive,
    RarArchive,
    /// One of the parts of an archive.
    SplitArchive,
    OtherArchive,
    Other,
}

impl Skipped {
    pub fn count(self, name: &str, counts: &mut SkipCounts) {
        let is_named =
            self.why_unopened().is_some() && counts.keys().filter(|key| key.contains(':')).count() < MAX_NAMED;
        *counts.entry(if is_named { format!("{self}:{name}") } else { self.to_string() }).or_default() += 1;
    }

    fn why_unopened(self) -> Option<&'static str> {
        match self {
            Self::NestedArchive => Some("it lies too deep inside other archives"),
            Self::RarArchive => Some("RAR archives are not supported"),
            Self::SplitArchive => Some("archives that are split into parts are not supported"),
            Self::OtherArchive => Some("this kind of archive is not supported"),
            Self::System | Self::Text | Self::Link | Self::Other => None,
        }
    }
}

pub fn add_skips(counts: &mut SkipCounts, more: &SkipCounts) {
    more.iter().for_each(|(kind, count)| *counts.entry(kind.clone()).or_default() += count);
}

/// Without the names.
pub fn skips_by_kind(counts: &SkipCounts) -> BTreeMap<&str, u64> {
    let mut kinds = BTreeMap::new();
    for (key, count) in counts {
        *kinds.entry(key.split_once(':').map_or(key.as_str(), |(kind, _)| kind)).or_default() += count;
    }
    kinds
}

/// For the first archives that were not opened: the name, the reason, and what to do.
pub fn unopened_archives(counts: &SkipCounts) -> impl Iterator<Item = String> {
    let explained = |key: &String| {
        let (kind, name) = key.split_once(':')?;
        Some(format!(
            "{name}: {}; unpack it, and give Ninefold the folder",
            kind.parse::<Skipped>().ok()?.why_unopened()?
        ))
    };
    counts.keys().filter_map(explained).take(MAX_NAMED)
}
