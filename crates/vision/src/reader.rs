//! Reads a batch of pictures: locates their grids, turns each upright, scores every cell with the quick network
//! and the doubtful ones again with the careful one.

use ninefold_bundle::Bundle;
use ninefold_sudoku::{Candidates, Cell, Mark, PerCell, Sheet, Solutions, check};

use crate::cells::{OUTPUTS, Pose};
use crate::network::Network;
use crate::runtime::Runtime;
use crate::{CELL_SPAN, CellScores, Lattice, Locator, NetworkError, Picture, typeface};

/// One cell in this many is scored first, to turn most sideways grids before the others are cut.
const PROBE_EVERY: usize = 4;
/// The evidence, in nats, on which the probe turns a grid, and on which all the cells do.
const PROBE_LEAD: f32 = 4.0;
const FULL_LEAD: f32 = 1.0;
/// A cell is looked at again when its class leads by fewer nats than this: over any other, and over another digit.
/// Each nat more costs time on every photo, and catches a few more of the quick network's errors.
const SURE_OF_CLASS: f32 = 3.0;
const SURE_OF_DIGIT: f32 = 6.0;
/// The same for a digit, in a grid whose first reading is not a proper puzzle.
const SURE_DESPITE_THE_RULES: f32 = 8.0;
/// The careful network's share in a cell that both have scored.
const CAREFUL_WEIGHT: f32 = 0.75;
/// Above this logit, a cell may be hidden.
const MAYBE_HIDDEN: f32 = -2.0;
/// The logit of being hidden that a cell gets when the middle of it is outside the picture.
const OUT_OF_FRAME: f32 = 20.0;
/// Far more guesses than any published puzzle takes.
const MAX_GUESSES: u64 = 20_000;

/// One grid, as perception saw it.
#[derive(Clone, Debug)]
pub struct Sighting {
    /// From the puzzle's own top left.
    pub lattice: Lattice,
    pub cells: PerCell<CellScores>,
    /// How sure it is that a grid lies there, from 0 to 1.
    pub location: f32,
    /// How far this way up leads every other, in nats.
    pub orientation: f32,
    /// The picture shows the page as a mirror would. The cells are read as the page has them.
    pub mirrored: bool,
}

/// Holds one set of networks, for one thread.
pub struct Reader {
    locator: Locator,
    quick: Network,
    careful: Network,
}

/// A grid while it is being read.
struct Draft<'a> {
    picture: &'a Picture,
    lattice: Lattice,
    location: f32,
    cells: PerCell<Option<CellScores>>,
    seen_carefully: PerCell<bool>,
}

impl Reader {
    pub fn new(runtime: &Runtime, bundle: &Bundle) -> Result<Self, NetworkError> {
        Ok(Self {
            locator: Locator::new(runtime, bundle)?,
            quick: Network::load(runtime, bundle, &bundle.manifest.quick, OUTPUTS)?,
            careful: Network::load(runtime, bundle, &bundle.manifest.careful, OUTPUTS)?,
        })
    }

    /// The grids of each picture, largest first. A picture's result does not depend on the rest of the batch.
    pub fn read(&mut self, pictures: &[&Picture]) -> Result<Vec<Vec<Sighting>>, NetworkError> {
        let located = self.locator.locate(pictures)?;
        let counts: Vec<usize> = located.iter().map(Vec::len).collect();
        let mut drafts = Vec::new();
        for (picture, grids) in pictures.iter().zip(located) {
            drafts.extend(grids.into_iter().map(|grid| Draft::new(picture, grid.lattice, grid.sureness)));
        }

        self.glance(&mut drafts, PROBE_EVERY)?;
        for lead in [PROBE_LEAD, FULL_LEAD] {
            drafts.iter_mut().for_each(|draft| draft.turn_upright(lead));
            self.glance(&mut drafts, 1)?;
        }
        self.look_again(&mut drafts, Draft::unsure_cells)?;
        self.look_again(&mut drafts, Draft::cells_that_the_rules_doubt)?;

        let mut sightings = drafts.into_iter().map(Draft::finish);
        Ok(counts.into_iter().map(|count| sightings.by_ref().take(count).collect()).collect())
    }

    /// Has the quick network score one cell in `every`, unless it already has.
    fn glance(&mut self, drafts: &mut [Draft], every: usize) -> Result<(), NetworkError> {
        let unscored = |draft: &Draft| Cell::all().step_by(every).filter(|&cell| draft.cells[cell].is_none()).collect();
        for (index, cell, scores) in score(&mut self.quick, drafts, unscored)? {
            drafts[index].cells[cell] = Some(scores);
        }
        Ok(())
    }

    fn look_again<'a>(
        &mut self,
        drafts: &mut [Draft<'a>],
        doubts: fn(&Draft<'a>) -> PerCell<bool>,
    ) -> Result<(), NetworkError> {
        let wanted = |draft: &Draft<'a>| {
            let doubts = doubts(draft);
            Cell::all().filter(|&cell| doubts[cell] && !draft.seen_carefully[cell]).collect()
        };
        for (index, cell, scores) in score(&mut self.careful, drafts, wanted)? {
            drafts[index].cells[cell].get_or_insert(scores).blend(&scores, CAREFUL_WEIGHT);
            drafts[index].seen_carefully[cell] = true;
        }
        Ok(())
    }
}

/// Scores the cells that `wanted` picks from each draft, all in one batch.
fn score<'a>(
    network: &mut Network,
    drafts: &[Draft<'a>],
    wanted: impl Fn(&Draft<'a>) -> Vec<Cell>,
) -> Result<Vec<(usize, Cell, CellScores)>, NetworkError> {
    let cells: Vec<(usize, Cell)> = drafts
        .iter()
        .enumerate()
        .flat_map(|(index, draft)| wanted(draft).into_iter().map(move |cell| (index, cell)))
        .collect();
    let view =
        |&(index, cell): &(usize, Cell)| (drafts[index].picture, drafts[index].lattice.cell(cell).scaled(CELL_SPAN));
    let views: Vec<_> = cells.iter().map(view).collect();
    network.run(&views, |at, output| (cells[at].0, cells[at].1, CellScores::from_output(output)))
}

impl<'a> Draft<'a> {
    fn new(picture: &'a Picture, lattice: Lattice, location: f32) -> Self {
        Self { picture, lattice, location, cells: PerCell::default(), seen_carefully: PerCell::default() }
    }

    /// Forgets the scores if it turns the grid.
    fn turn_upright(&mut self, lead: f32) {
        let pose = Pose::of(self.cells.values().flatten(), lead);
        if pose != Pose::UPRIGHT {
            *self = Self::new(self.picture, pose.undo(&self.lattice), self.location);
        }
    }

    fn scores(&self) -> PerCell<CellScores> {
        self.cells.map(|scores| scores.expect("every cell has been scored"))
    }

    fn unsure_cells(&self) -> PerCell<bool> {
        self.scores().map(|scores| {
            let (class, digit) = scores.leads();
            class < SURE_OF_CLASS || digit < SURE_OF_DIGIT || scores.hidden > MAYBE_HIDDEN
        })
    }

    /// Handwriting that differs from the solution of the print; or, if the print has no single solution, digits
    /// that clash and all that are less than certain.
    fn cells_that_the_rules_doubt(&self) -> PerCell<bool> {
        let scores = self.scores();
        let sheet: Sheet = scores.map(|scores| Mark::likeliest(&scores.logits));
        let digits = sheet.digits();
        if let Some(Solutions::One(solution)) = Candidates::from(&sheet.givens()).solve_within(MAX_GUESSES) {
            return PerCell::from_fn(|cell| digits[cell].is_some() && digits[cell] != solution[cell]);
        }
        let mut doubts = scores.map(|scores| scores.leads().0 < SURE_DESPITE_THE_RULES);
        for (a, b) in check::clashes(&digits) {
            (doubts[a], doubts[b]) = (true, true);
        }
        doubts
    }

    fn finish(self) -> Sighting {
        let mut cells = self.scores();
        typeface::compare(self.picture, &self.lattice, &mut cells);
        let frame = self.picture.frame();
        for cell in Cell::all() {
            if !self.lattice.cell(cell).scaled(0.2).0.iter().all(|&corner| frame.contains(corner)) {
                cells[cell].hidden = OUT_OF_FRAME;
            }
        }
        let mirrored = !self.lattice.corners().is_convex();
        Sighting {
            orientation: Pose::upright_lead(cells.values()),
            cells,
            location: self.location,
            lattice: self.lattice,
            mirrored,
        }
    }
}
