//! Gives each reviewer their own grids, whichever server their page talks to.

use chrono::{TimeDelta, Utc};
use ninefold_record::{GridId, Hold};
use serde::{Deserialize, Serialize};

use crate::item::Item;

/// A page renews its hold three times in this while. Longer keeps an abandoned grid from the others for longer.
const HOLD: TimeDelta = TimeDelta::seconds(30);
/// Grids that a page gets ready beyond the one that it shows.
const AHEAD: usize = 3;

/// What a page says of itself.
#[derive(Deserialize)]
pub(crate) struct Presence {
    pub tab: String,
    pub reviewer: Option<String>,
    /// The grid that it shows.
    pub shown: Option<GridId>,
    /// Whether it leaves that for the next.
    #[serde(default)]
    pub onward: bool,
}

#[derive(Serialize)]
pub(crate) struct Share {
    pub shown: Option<GridId>,
    /// That grid, if the page has just gone on to it.
    pub item: Option<Item>,
    ahead: Vec<GridId>,
    /// Who else has the shown grid open.
    with: Vec<String>,
    /// Other pages that have a grid open.
    colleagues: usize,
}

/// Replaces the page's hold. `following` are the grids that it could go on to, in their order. Unless `is_exclusive`, it
/// is browsing, and passes over nobody's.
pub(crate) fn share(
    holds: &mut Vec<Hold>,
    presence: &Presence,
    reviewer: &str,
    following: impl Iterator<Item = GridId>,
    is_exclusive: bool,
) -> Share {
    let now = Utc::now();
    holds.retain(|hold| hold.until > now && hold.tab != presence.tab);
    let rivals = if is_exclusive { holds.as_slice() } else { &[] };
    let free = following.filter(|&id| rivals.iter().all(|hold| hold.shown != id));
    let mut free: Vec<GridId> = free.take(1 + AHEAD * (1 + rivals.len())).collect();
    // What another page has only got ready is better taken than waited for.
    free.sort_by_key(|id| rivals.iter().any(|hold| hold.ahead.contains(id)));
    let mut free = free.into_iter();
    let shown = if presence.onward { free.next() } else { presence.shown };
    let (ahead, colleagues): (Vec<GridId>, _) = (free.take(AHEAD).collect(), holds.len());
    let with = holds.iter().filter(|hold| Some(hold.shown) == shown).map(|hold| hold.reviewer.clone()).collect();
    let (tab, reviewer) = (presence.tab.clone(), reviewer.to_owned());
    holds.extend(shown.map(|shown| Hold { tab, reviewer, shown, ahead: ahead.clone(), until: now + HOLD }));
    Share { shown, item: None, ahead, with, colleagues }
}
