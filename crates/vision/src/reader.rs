//! Reads a batch of pictures: locates their grids, turns each upright, scores every cell with the quick network
//! and the doubtful ones again with the careful one, and weighs each against its page.

use std::slice;

use ninefold_model::runtime::Runtime;
use ninefold_model::{Bundle, Manifest, SecondLook};
use ninefold_sudoku::{Cell, Mark, PerCell, Sheet, check};

use crate::cells::{CAREFUL_OUTPUTS, Pose, QUICK_OUTPUTS, solution_of_the_print};
use crate::classifier::Classifier;
use crate::page::PageNetwork;
use crate::viewer::Viewer;
use crate::{CellScores, Lattice, Locator, NetworkError, Picture, Quad, finder, tracer};

/// One cell in this many is scored first, to turn most sideways grids before the others are cut.
const PROBE_EVERY: usize = 4;
/// The evidence, in nats, on which the probe turns a grid, and on which all the cells do.
const PROBE_LEAD: f32 = 4.0;
const FULL_LEAD: f32 = 1.0;
/// Below this lead, a grid is also read in the next likeliest pose, and the reading that makes more sense is kept.
const CLEAR_LEAD: f32 = 16.0;
/// The nats that two equal digits in a row, column or box then count against a pose.
const CLASH: f32 = 1.5;
/// Above this logit, a cell may be hidden.
const MAYBE_HIDDEN: f32 = -2.0;
/// The logit of being hidden that a cell gets when the middle of it is outside the picture.
const OUT_OF_FRAME: f32 = 20.0;
/// A grid is a crossword or a block of pattern if it has fewer digits than the first number, and as many cells as the second
/// that are darker or lighter than most by so many levels.
const PATTERN: (usize, usize, f32) = (4, 6, 70.0);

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

impl Sighting {
    fn is_a_pattern(&self) -> bool {
        let digits = self.cells.values().filter(|scores| Mark::likeliest(&scores.logits) != Mark::Blank).count();
        let mut tones = self.cells.map(|scores| scores.tones.mean).0;
        let usual = *tones.select_nth_unstable_by(Cell::COUNT / 2, f32::total_cmp).1;
        digits < PATTERN.0 && tones.iter().filter(|&tone| (tone - usual).abs() > PATTERN.2).count() >= PATTERN.1
    }
}

/// Holds one set of networks, for any number of threads.
pub struct GridReader {
    pub locator: Locator,
    quick: Viewer,
    careful: Viewer,
    second_look: SecondLook,
    page: PageNetwork,
    classifier: Option<Classifier>,
}

/// A grid while it is being read.
struct Draft<'a> {
    picture: &'a Picture,
    lattice: Lattice,
    location: f32,
    /// How far this way up leads the next, if it has been read both ways.
    settled_lead: Option<f32>,
    cells: PerCell<Option<CellScores>>,
}

impl GridReader {
    pub fn new(runtime: &Runtime, bundle: &Bundle) -> Result<Self, NetworkError> {
        let Manifest { finder, tracer, quick, careful, second_look, .. } = &bundle.manifest;
        let viewers = [
            (finder, 1, finder::outputs(finder.side)),
            (tracer, 1, tracer::outputs(tracer.side)),
            (quick, 1, QUICK_OUTPUTS),
            (careful, 2, CAREFUL_OUTPUTS),
        ];
        let [finder, tracer, quick, careful] = Viewer::load(runtime, bundle, viewers)?;
        Ok(Self {
            locator: Locator::new(finder, tracer),
            quick,
            careful,
            second_look: *second_look,
            page: PageNetwork::load(runtime, bundle)?,
            classifier: bundle
                .manifest
                .classifier
                .as_ref()
                .map(|spec| Classifier::load(runtime, bundle, spec))
                .transpose()?,
        })
    }

    /// The grids of each picture, largest first. A picture's result does not depend on the rest of the batch.
    pub fn read(&self, pictures: &[&Picture]) -> Result<Vec<Vec<Sighting>>, NetworkError> {
        let located = self.locator.locate(pictures)?;
        let counts: Vec<usize> = located.iter().map(Vec::len).collect();
        let mut drafts = Vec::new();
        for (picture, grids) in pictures.iter().zip(located) {
            drafts.extend(grids.into_iter().map(|grid| Draft::new(picture, grid.lattice, grid.sureness)));
        }
        self.turn_upright(&mut drafts)?;
        let mut sightings = self.sight(drafts)?.into_iter();
        let of_picture = |count| sightings.by_ref().take(count).filter(|grid| !grid.is_a_pattern()).collect();
        Ok(counts.into_iter().map(of_picture).collect())
    }

    /// The grid whose corners a person has pointed out, clockwise. The digits decide which is the top left, unless it
    /// is `upright` as it is.
    pub fn read_at(&self, picture: &Picture, corners: Quad, upright: bool) -> Result<Sighting, NetworkError> {
        let grid = self.locator.locate_at(picture, corners)?;
        let mut drafts = vec![Draft::new(picture, grid.lattice, grid.sureness)];
        if upright {
            self.glance(&mut drafts, 1)?
        } else {
            self.turn_upright(&mut drafts)?
        }
        Ok(self.sight(drafts)?.remove(0))
    }

    /// The scores of an upright grid before the page network has weighed them, and after so many of the careful
    /// network's two `rounds`. Training needs each network's input just as it is in use.
    pub fn rehearse(
        &self,
        picture: &Picture,
        lattice: &Lattice,
        rounds: usize,
    ) -> Result<PerCell<CellScores>, NetworkError> {
        let mut drafts = [Draft::new(picture, lattice.clone(), 1.0)];
        self.glance(&mut drafts, 1)?;
        self.look_again(&mut drafts, rounds)?;
        Ok(drafts[0].take_scores())
    }

    /// Leaves every cell scored by the quick network.
    fn turn_upright(&self, drafts: &mut [Draft]) -> Result<(), NetworkError> {
        self.glance(drafts, PROBE_EVERY)?;
        for lead in [PROBE_LEAD, FULL_LEAD] {
            drafts.iter_mut().for_each(|draft| draft.turn_upright(lead));
            self.glance(drafts, 1)?;
        }
        drafts.iter_mut().try_for_each(|draft| self.settle_pose(draft))
    }

    /// Small or faint digits say little of which way is up, but make sense only one way.
    fn settle_pose(&self, draft: &mut Draft) -> Result<(), NetworkError> {
        let (pose, lead) = Pose::runner_up(draft.cells.values().flatten());
        if lead >= CLEAR_LEAD {
            return Ok(());
        }
        let mut other = Draft::new(draft.picture, pose.undo(&draft.lattice), draft.location);
        self.glance(slice::from_mut(&mut other), 1)?;
        self.look_again(slice::from_mut(&mut other), 1)?;
        self.look_again(slice::from_mut(draft), 1)?;
        let lead = lead + draft.sense() - other.sense();
        if lead < 0.0 {
            *draft = other;
        }
        draft.settled_lead = Some(lead.abs());
        Ok(())
    }

    fn sight(&self, mut drafts: Vec<Draft>) -> Result<Vec<Sighting>, NetworkError> {
        self.look_again(&mut drafts, usize::MAX)?;
        let finish = |mut draft: Draft| {
            let mut cells = draft.take_scores();
            self.page.weigh(draft.picture, &draft.lattice, &mut cells)?;
            if let Some(classifier) = &self.classifier {
                classifier.rescore(draft.picture, &draft.lattice, &mut cells)?;
            }
            Ok(draft.into_sighting(cells))
        };
        drafts.into_iter().map(finish).collect()
    }

    /// Has the quick network score one cell in `every`, unless it already has.
    fn glance(&self, drafts: &mut [Draft], every: usize) -> Result<(), NetworkError> {
        let cells =
            pick(drafts, |draft| PerCell::from_fn(|cell| cell.index() % every == 0 && draft.cells[cell].is_none()));
        let view =
            |&(index, cell): &(usize, Cell)| (drafts[index].picture, [CellScores::view(&drafts[index].lattice, cell)]);
        let views: Vec<_> = cells.iter().map(view).collect();
        self.quick.run(&views, |at, tones, output| {
            let (index, cell) = cells[at];
            drafts[index].cells[cell] = Some(CellScores::from_quick(tones, output));
        })?;
        Ok(())
    }

    /// Has the careful network score the cells that the quick one doubts, and then those that the rules do.
    fn look_again(&self, drafts: &mut [Draft], rounds: usize) -> Result<(), NetworkError> {
        let leads = self.second_look;
        for doubts in [Draft::unsure_cells, Draft::cells_that_the_rules_doubt].into_iter().take(rounds) {
            let mut cells = pick(drafts, |draft| doubts(draft, &leads));
            cells.retain(|&(index, cell)| drafts[index].scored(cell).study.is_none());
            let views = |&(index, cell): &(usize, Cell)| {
                let draft = &drafts[index];
                (draft.picture, draft.scored(cell).careful_views(&draft.lattice, cell))
            };
            let views: Vec<_> = cells.iter().map(views).collect();
            self.careful.run(&views, |at, _, output| {
                let (index, cell) = cells[at];
                drafts[index].cells[cell].iter_mut().for_each(|scores| scores.blend(output, leads.weight));
            })?;
        }
        Ok(())
    }
}

/// The cells that `wanted` picks from each draft, to be scored in one batch.
fn pick<'a>(drafts: &[Draft<'a>], wanted: impl Fn(&Draft<'a>) -> PerCell<bool>) -> Vec<(usize, Cell)> {
    let of_draft = |(index, draft)| {
        let wanted = wanted(draft);
        Cell::all().filter(move |&cell| wanted[cell]).map(move |cell| (index, cell))
    };
    drafts.iter().enumerate().flat_map(of_draft).collect()
}

impl<'a> Draft<'a> {
    fn new(picture: &'a Picture, lattice: Lattice, location: f32) -> Self {
        Self { picture, lattice, location, settled_lead: None, cells: PerCell::default() }
    }

    /// Forgets the scores if it turns the grid.
    fn turn_upright(&mut self, lead: f32) {
        let pose = Pose::of(self.cells.values().flatten(), lead);
        if pose != Pose::UPRIGHT {
            *self = Self::new(self.picture, pose.undo(&self.lattice), self.location);
        }
    }

    fn scored(&self, cell: Cell) -> &CellScores {
        self.cells[cell].as_ref().expect("every cell has been scored")
    }

    fn take_scores(&mut self) -> PerCell<CellScores> {
        PerCell::from_fn(|cell| self.cells[cell].take().expect("every cell has been scored"))
    }

    /// In nats: less for each cell that is unclear, and for each pair of digits that clash.
    fn sense(&self) -> f32 {
        let digits = Sheet::from_fn(|cell| Mark::likeliest(&self.scored(cell).logits)).digits();
        let unclear: f32 = Cell::all().map(|cell| (-self.scored(cell).leads().1).exp().ln_1p()).sum();
        -unclear - CLASH * check::clashes(&digits).count() as f32
    }

    fn unsure_cells(&self, sure: &SecondLook) -> PerCell<bool> {
        PerCell::from_fn(|cell| {
            let scores = self.scored(cell);
            let (class, digit) = scores.leads();
            let enough = match Mark::likeliest(&scores.logits) {
                Mark::Blank => sure.digit,
                Mark::Clue(_) => sure.print.unwrap_or(sure.digit),
                Mark::Entry(_) => sure.handwriting,
            };
            class < sure.class || digit < enough || scores.hidden > MAYBE_HIDDEN
        })
    }

    /// Handwriting that differs from the solution of the print; or, if the print has no single solution, digits
    /// that clash and all that are less than certain.
    fn cells_that_the_rules_doubt(&self, sure: &SecondLook) -> PerCell<bool> {
        let sheet = Sheet::from_fn(|cell| Mark::likeliest(&self.scored(cell).logits));
        let digits = sheet.digits();
        if let Some(solution) = solution_of_the_print(&sheet) {
            return PerCell::from_fn(|cell| digits[cell].is_some() && digits[cell] != solution[cell]);
        }
        let mut doubts = PerCell::from_fn(|cell| self.scored(cell).leads().0 < sure.against_the_rules);
        for (a, b) in check::clashes(&digits) {
            (doubts[a], doubts[b]) = (true, true);
        }
        doubts
    }

    fn into_sighting(self, mut cells: PerCell<CellScores>) -> Sighting {
        for cell in Cell::all().filter(|&cell| !self.lattice.has_in_sight(cell, self.picture)) {
            cells[cell].hidden = OUT_OF_FRAME;
        }
        let mirrored = !self.lattice.corners().is_convex();
        Sighting {
            orientation: self.settled_lead.unwrap_or_else(|| Pose::runner_up(cells.values()).1),
            cells,
            location: self.location,
            lattice: self.lattice,
            mirrored,
        }
    }
}
