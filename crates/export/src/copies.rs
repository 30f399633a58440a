//! Finds the grids whose picture is another one saved again or resized.
//!
//! The records alone say which can be: they read the same, and lie at the same place but for scale. Only those photos are
//! opened, and their pixels decide.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use image::GrayImage;
use image::imageops::{self, FilterType};
use ninefold_record::{Decisions, GridId, StoredRun};

use crate::row::{Row, path_of};
use crate::{Options, Photo, Photos, Standing};

/// Between two shapes. More opens more photos in vain, and less misses copies whose corners were found a little off.
const SAME_PLACE: f32 = 0.015;
const THUMBNAIL: u32 = 64;
/// In any pixel of the thumbnails. Saving at quality 30 or at a third of the size moves one by up to 4 grey levels, and
/// shifting the camera by 0.3% of the frame by at least 9.
const SAME_TONE: u8 = 6;
/// A grid is compared with at most this many that read the same, which keeps the time linear.
const NEIGHBOURS: usize = 64;
/// A source of which so many photos cannot be had is taken to be gone.
const FAILURES: usize = 16;

/// The corners as one vector of length 1, which resizing leaves alone.
#[derive(Clone, Copy)]
struct Shape([f32; 8]);

struct Candidate {
    /// A hash of what the cells hold.
    state: u64,
    shape: Shape,
    id: GridId,
    standing: Standing,
}

/// Copies of one picture.
struct Family {
    shape: Shape,
    thumbnail: GrayImage,
    members: Vec<Member>,
}

struct Member {
    id: GridId,
    path: String,
    /// The original has the best label, and then the most pixels and bytes.
    rank: Reverse<(bool, bool, u64, usize)>,
}

/// The original's source and name for each copy. A photo that cannot be had is nobody's copy.
pub(crate) fn find(
    run: &dyn StoredRun,
    decisions: &Decisions,
    options: &Options,
) -> anyhow::Result<HashMap<GridId, String>> {
    let mut suspects = suspects(run, decisions, options)?;
    if suspects.is_empty() {
        return Ok(HashMap::new());
    }
    let (mut families, mut failures) = (HashMap::<u64, Vec<Family>>::new(), HashMap::<String, usize>::new());
    let photos = Photos::default();
    run.each_record(&mut |record| {
        options.ensure_wanted()?;
        let Some(Candidate { state, shape, id, standing }) = record.id().and_then(|id| suspects.remove(&id)) else {
            return Ok(());
        };
        let failures = failures.entry(record.image.source.clone()).or_default();
        let Some((thumbnail, pixels, bytes)) =
            (*failures < FAILURES).then(|| photos.of(run, &record).and_then(look_at).ok()).flatten()
        else {
            *failures += 1;
            return Ok(());
        };
        let rank = Reverse((standing == Standing::Accepted, standing == Standing::Solved, pixels, bytes));
        let (member, alike) = (Member { id, path: path_of(&record), rank }, families.entry(state).or_default());
        match alike.iter_mut().rev().take(NEIGHBOURS).find(|family| family.has(shape, &thumbnail)) {
            Some(family) => family.members.push(member),
            None => alike.push(Family { shape, thumbnail, members: vec![member] }),
        }
        Ok(())
    })?;
    let mut copies = HashMap::new();
    for Family { mut members, .. } in families.into_values().flatten() {
        members.sort_by_key(|member| member.rank);
        copies.extend(members[1..].iter().map(|copy| (copy.id, members[0].path.clone())));
    }
    Ok(copies)
}

/// The grids that have a lookalike in another file.
fn suspects(
    run: &dyn StoredRun,
    decisions: &Decisions,
    options: &Options,
) -> anyhow::Result<HashMap<GridId, Candidate>> {
    let (hasher, mut all) = (RandomState::new(), Vec::new());
    run.each_record(&mut |record| {
        let Row { record, standing, .. } = Row::new(record, None, decisions);
        let state = hasher.hash_one((record.reading.digits, &record.reading.pencil));
        let shape = record.reading.corners.map(|corners| Shape::of(corners.0));
        all.extend(record.id().zip(shape).map(|(id, shape)| Candidate { state, shape, id, standing }));
        options.ensure_wanted()
    })?;
    all.sort_unstable_by(|a, b| {
        a.state.cmp(&b.state).then(a.shape.0[0].total_cmp(&b.shape.0[0])).then(a.id.cmp(&b.id))
    });
    all.dedup_by_key(|candidate| candidate.id);
    let mut is_suspect = vec![false; all.len()];
    for (first, a) in all.iter().enumerate() {
        let later = all.iter().enumerate().skip(first + 1).take(NEIGHBOURS).take_while(|(_, b)| b.state == a.state);
        for (second, _) in later.filter(|(_, b)| b.id.image != a.id.image && a.shape.is_near(b.shape)) {
            (is_suspect[first], is_suspect[second]) = (true, true);
        }
    }
    Ok(all.into_iter().zip(is_suspect).filter(|&(_, is_suspect)| is_suspect).map(|(own, _)| (own.id, own)).collect())
}

/// Its page's thumbnail and pixels, and its bytes.
fn look_at(photo: Photo) -> anyhow::Result<(GrayImage, u64, usize)> {
    let page = imageops::grayscale(&photo.in_colour()?);
    let pixels = u64::from(page.width()) * u64::from(page.height());
    Ok((imageops::resize(&page, THUMBNAIL, THUMBNAIL, FilterType::Triangle), pixels, photo.size()))
}

impl Shape {
    fn of(corners: [[f64; 2]; 4]) -> Self {
        let numbers = corners.as_flattened();
        let length = numbers.iter().map(|number| number * number).sum::<f64>().sqrt();
        Self(std::array::from_fn(|index| (numbers[index] / length) as f32))
    }

    fn is_near(self, other: Self) -> bool {
        self.0.iter().zip(other.0).map(|(a, b)| (a - b).powi(2)).sum::<f32>() < SAME_PLACE.powi(2)
    }
}

impl Family {
    fn has(&self, shape: Shape, thumbnail: &GrayImage) -> bool {
        self.shape.is_near(shape)
            && self.thumbnail.iter().zip(thumbnail.iter()).all(|(a, b)| a.abs_diff(*b) <= SAME_TONE)
    }
}
