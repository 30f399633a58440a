//! The optimiser and the verdict, on probabilities made up for the purpose.

use fastrand::Rng;
use ninefold_model::Calibration;
use ninefold_reason::{
    Answer, Assessment, Doubt, Limits, Mode, Objective, Outcome, Path, Probabilities, Sight, assess, optimise,
};
use ninefold_sudoku::{Cell, Digit, Grid, Mark, PerCell, Puzzle, Sheet, check};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

type Logits = PerCell<[f32; Mark::CLASSES]>;

const WILDCARD: f32 = 0.793;

/// Each cell's own class leads by `lead`, give or take `noise`.
fn logits(sheet: &Sheet, lead: f32, noise: f32, rng: &mut Rng) -> Logits {
    sheet.map(|mark| std::array::from_fn(|class| rng.f32() * noise + if class == mark.class() { lead } else { 0.0 }))
}

fn optimum(probabilities: &Probabilities, mode: Mode, shortcut: bool) -> Answer {
    match optimise(probabilities, &Objective::new(mode, WILDCARD), &Limits { shortcut, ..Limits::default() }) {
        Outcome::Optimal(answer) => *answer,
        other => panic!("no optimum: {other:?}"),
    }
}

fn config() -> ProptestConfig {
    ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_shortcut_and_pumpkin_agree(seed: u64, clues in 22..45_usize, filled in 0.0..1.0_f32) {
        let rng = &mut Rng::with_seed(seed);
        let sheet = Puzzle::generate(rng, clues).played(rng, filled, 0);
        let probabilities = Probabilities::from_logits(&logits(&sheet, 7.0, 4.0, rng), &Calibration::default());
        for mode in [Mode::Joint, Mode::Unique, Mode::Wildcard] {
            let (quick, searched) = (optimum(&probabilities, mode, true), optimum(&probabilities, mode, false));
            prop_assert_eq!((quick.path, searched.path), (Path::Shortcut, Path::Pumpkin));
            prop_assert_eq!((quick.cost, quick.solutions), (searched.cost, searched.solutions));
        }
    }

    #[test]
    fn pruning_changes_only_an_optimum_that_it_bars(seed: u64, filled in 0.0..1.0_f32, top_k in 1..4_usize) {
        let rng = &mut Rng::with_seed(seed);
        let sheet = Puzzle::generate(rng, 36).played(rng, filled, 0);
        let probabilities = Probabilities::from_logits(&logits(&sheet, 8.0, 10.0, rng), &Calibration::default());
        let is_allowed = |answer: &Answer| Cell::all().all(|cell| {
            let own = probabilities.of_content(cell, answer.reading[cell]);
            Digit::all().map(Some).chain([None]).filter(|&other| probabilities.of_content(cell, other) > own).count() < top_k
        });
        let (free, objective) = (optimum(&probabilities, Mode::Joint, true), Objective::new(Mode::Joint, WILDCARD));
        match optimise(&probabilities, &Objective { top_k, ..objective }, &Limits::default()) {
            Outcome::Optimal(pruned) => {
                prop_assert!(is_allowed(&pruned) && pruned.cost >= free.cost);
                prop_assert!(!is_allowed(&free) || pruned.cost == free.cost);
            }
            other => prop_assert!(matches!(other, Outcome::TooCostly) && !is_allowed(&free)),
        }
    }

    #[test]
    fn an_optimum_is_valid_and_no_dearer_than_the_truth(seed: u64, filled in 0.0..1.0_f32, mistakes in 0..3_usize) {
        let rng = &mut Rng::with_seed(seed);
        let puzzle = Puzzle::generate(rng, 30);
        let probabilities = Probabilities::from_logits(&logits(&puzzle.played(rng, filled, mistakes), 8.0, 10.0, rng), &Calibration::default());
        let [joint, unique, wildcard] = [Mode::Joint, Mode::Unique, Mode::Wildcard].map(|mode| optimum(&probabilities, mode, true));
        let truth = puzzle.solution.filled().map(|(cell, digit)| {
            let free = if puzzle.givens[cell].is_some() { 0.0 } else { probabilities.of(cell, Mark::Blank) };
            -f64::from(probabilities.of_digit(cell, digit).max(free).max(1e-7)).ln()
        });
        prop_assert!(joint.cost <= unique.cost && wildcard.cost <= unique.cost && unique.cost <= truth.sum::<f64>() + 0.01);
        prop_assert_eq!(check::solution(&joint.solutions.any().unwrap(), &joint.reading), Ok(()));
        for answer in [unique, wildcard] {
            prop_assert!(answer.solutions.unique().is_some() && answer.reading.solve() == answer.solutions);
        }
    }
}

struct Page {
    puzzle: Puzzle,
    sheet: Sheet,
    logits: Logits,
    sight: Sight,
}

fn clear_sight() -> Sight {
    Sight { location: 1.0, orientation: 100.0, hidden: PerCell::from_fn(|_| -20.0) }
}

impl Page {
    /// Every clue is needed, and every cell is clear.
    fn new(filled: f32, mistakes: usize) -> Self {
        Self::of(4, filled, mistakes)
    }

    fn of(seed: u64, filled: f32, mistakes: usize) -> Self {
        let rng = &mut Rng::with_seed(seed);
        Self::on(Puzzle::generate(rng, 17), rng, filled, mistakes)
    }

    fn on(puzzle: Puzzle, rng: &mut Rng, filled: f32, mistakes: usize) -> Self {
        let sheet = puzzle.played(rng, filled, mistakes);
        Self { puzzle, sheet, logits: logits(&sheet, 14.0, 0.0, rng), sight: clear_sight() }
    }

    /// Makes the first cell that `wanted` picks look like something else, by `lead` nats.
    fn misread(&mut self, wanted: fn(Mark) -> bool, other: fn(Digit) -> Mark, lead: f32) -> Cell {
        let cell = Cell::all().find(|&cell| wanted(self.sheet[cell])).unwrap();
        self.logits[cell][other(self.puzzle.solution[cell].unwrap()).class()] = 14.0 + lead;
        cell
    }

    fn assess(&self) -> Assessment {
        assess(
            &Probabilities::from_logits(&self.logits, &Calibration::default()),
            &self.sight,
            Mode::Wildcard,
            &Calibration { margin: 3.0, ..Calibration::default() },
        )
    }
}

fn next(digit: Digit) -> Digit {
    Digit::from_index((digit.index() + 1) % 9)
}

fn is_clue(mark: Mark) -> bool {
    matches!(mark, Mark::Clue(_))
}

#[test]
fn clear_mistakes_are_kept_as_written() {
    for mistakes in [0, 1, 5, 12] {
        let page = Page::new(1.0, mistakes);
        let assessment = page.assess();
        assert_eq!(
            (assessment.sheet, assessment.solution, assessment.doubt),
            (page.sheet, Some(page.puzzle.solution), None)
        );
    }
}

#[test]
fn unclear_handwriting_is_corrected_doubted_or_called_a_mistake() {
    for (lead, is_corrected, is_doubted) in
        [(1.0, true, false), (6.0, true, true), (8.0, false, true), (12.0, false, false)]
    {
        let mut page = Page::new(1.0, 0);
        let cell = page.misread(Mark::is_entry, |digit| Mark::Entry(next(digit)), lead);
        let assessment = page.assess();
        assert_eq!(
            (assessment.sheet == page.sheet, assessment.doubt),
            (is_corrected, is_doubted.then_some(Doubt::Mistake(cell))),
            "{lead}"
        );
    }
}

#[test]
fn a_digit_that_fits_counts_for_less_beside_mistakes_and_among_few_entries() {
    for (filled, mistakes, is_doubted) in [(1.0, 0, false), (1.0, 3, true), (0.04, 0, true)] {
        let mut page = Page::new(filled, mistakes);
        let (cell, digit) =
            page.puzzle.solution.filled().find(|&(cell, digit)| page.sheet[cell] == Mark::Entry(digit)).unwrap();
        page.logits[cell][Mark::Entry(next(digit)).class()] = 17.0;
        let assessment = page.assess();
        assert_eq!((assessment.sheet, assessment.doubt), (page.sheet, is_doubted.then_some(Doubt::Mistake(cell))));
    }
}

#[test]
fn print_is_repaired_only_up_to_the_limit() {
    for (lead, doubt) in [(1.0, None), (6.0, Some(Doubt::Repaired)), (9.0, Some(Doubt::BreaksRules))] {
        let mut page = Page::new(1.0, 0);
        let (cell, _) = page.puzzle.givens.filled().next().unwrap();
        let (_, clash) =
            page.puzzle.givens.filled().find(|&(other, _)| other != cell && other.col() == cell.col()).unwrap();
        page.logits[cell][Mark::Clue(clash).class()] = 14.0 + lead;
        let assessment = page.assess();
        let is_repaired = doubt != Some(Doubt::BreaksRules);
        assert_eq!(
            (assessment.doubt, assessment.sheet == page.sheet, assessment.solution.is_some()),
            (doubt, is_repaired, is_repaired)
        );
    }
}

#[test]
fn a_clue_that_looks_blank_is_restored_for_review() {
    let mut page = Page::new(0.0, 0);
    let cell = page.misread(is_clue, |_| Mark::Blank, 3.0);
    let assessment = page.assess();
    assert_eq!((assessment.sheet, assessment.doubt), (page.sheet, Some(Doubt::Repaired)));
    assert_eq!((assessment.alternatives[0].cell, assessment.alternatives[0].digit), (cell, None));
}

#[test]
fn handwriting_does_not_make_up_for_a_missing_clue() {
    for (lead, doubt) in [(1.0, None), (9.0, Some(Doubt::AmbiguousGivens))] {
        let mut page = Page::new(1.0, 0);
        page.misread(is_clue, Mark::Entry, lead);
        let assessment = page.assess();
        assert_eq!((assessment.doubt, assessment.sheet == page.sheet), (doubt, doubt.is_none()));
    }
}

#[test]
fn a_digit_that_could_belong_to_another_solution_is_doubted() {
    let mut page = Page::of(11, 0.0, 0);
    let givens = page.puzzle.givens;
    let alternatives = givens
        .filled()
        .flat_map(|(cell, own)| Digit::all().filter(move |&other| other != own).map(move |other| (cell, other)));
    let has_solution = |&(cell, other): &(Cell, Digit)| {
        ninefold_sudoku::Grid::from_fn(|at| if at == cell { Some(other) } else { givens[at] })
            .solve()
            .unique()
            .is_some()
    };
    let (cell, other) = alternatives.into_iter().find(has_solution).unwrap();
    page.logits[cell][Mark::Clue(other).class()] = 13.0;
    let assessment = page.assess();
    assert_eq!(assessment.doubt, Some(Doubt::RivalSolution));
    assert_eq!((assessment.alternatives[0].cell, assessment.alternatives[0].digit), (cell, Some(other)));
}

#[test]
fn noise_ends_within_its_budget_and_in_doubt() {
    for seed in 0..8 {
        let noise = logits(&Sheet::default(), 0.0, [0.0, 1.0, 6.0, 30.0][seed % 4], &mut Rng::with_seed(seed as u64));
        for mode in [Mode::Baseline, Mode::Joint, Mode::Unique, Mode::Wildcard] {
            let assessment = assess(
                &Probabilities::from_logits(&noise, &Calibration::default()),
                &clear_sight(),
                mode,
                &Calibration::default(),
            );
            assert!(assessment.doubt.is_some() && assessment.confidence < 0.01, "{mode}: {assessment:?}");
        }
    }
}

#[test]
fn unclear_handwriting_elsewhere_does_not_hide_a_repair() {
    let mut page = Page::new(1.0, 0);
    for (cell, digit) in page.puzzle.solution.filled().filter(|&(cell, _)| page.sheet[cell].is_entry()) {
        page.logits[cell][Mark::Entry(next(digit)).class()] = 13.0;
    }
    page.misread(is_clue, |digit| Mark::Clue(next(digit)), 11.0);
    assert!(page.assess().doubt.is_some());
}

#[test]
fn a_wildcard_does_not_make_clear_print_vanish() {
    let mut page = Page::new(0.0, 0);
    let (cell, digit) = page.puzzle.givens.filled().next().unwrap();
    let extra = Cell::all().find(|&other| other.row() == cell.row() && page.sheet[other] == Mark::Blank).unwrap();
    (page.logits[extra][Mark::Clue(digit).class()], page.logits[extra][Mark::Entry(digit).class()]) = (25.0, 18.0);
    assert_eq!(page.assess().doubt, Some(Doubt::BreaksRules));
}

#[test]
fn a_faint_digit_is_not_passed_over_because_it_would_be_a_mistake() {
    for (lead, is_doubted) in [(-2.0, true), (-5.0, false)] {
        let mut page = Page::new(0.0, 0);
        let cell = page.misread(|mark| mark == Mark::Blank, |digit| Mark::Entry(next(digit)), lead);
        assert_eq!(page.assess().doubt, is_doubted.then_some(Doubt::Mistake(cell)));
    }
}

#[test]
fn a_symmetric_pattern_of_clues_settles_a_doubtful_role() {
    // In the first puzzle, the cell opposite each clue has one too. The second has its upper two bands swapped.
    let symmetric = "530070000600195000098000060800060003400803001700020006060000280000419005000080079";
    let lopsided = "800060003400803001700020006530070000600195000098000060060000280000419005000080079";
    for (givens, doubt) in [(symmetric, None), (lopsided, Some(Doubt::Role))] {
        let givens: Grid = givens.parse().unwrap();
        let puzzle = Puzzle { givens, solution: givens.solve().unique().unwrap() };
        let mut page = Page::on(puzzle, &mut Rng::with_seed(0), 0.5, 0);
        page.misread(Mark::is_entry, Mark::Clue, -0.3);
        assert_eq!((page.assess().sheet, page.assess().doubt), (page.sheet, doubt));

        let extra = page.misread(Mark::is_entry, Mark::Clue, 10.0);
        assert!(is_clue(page.assess().sheet[extra]) && page.assess().doubt.is_none(), "a clear clue may break it");
    }
}

#[test]
fn small_doubts_add_up_and_are_listed_likeliest_first() {
    let mut page = Page::new(0.0, 0);
    let empty: Vec<Cell> = Cell::all().filter(|&cell| page.sheet[cell] == Mark::Blank).take(6).collect();
    for (count, &cell) in (1..).zip(&empty) {
        page.logits[cell][Mark::Entry(page.puzzle.solution[cell].unwrap()).class()] = 7.0 + 0.1 * count as f32;
        let assessment = page.assess();
        let listed: Vec<Cell> = assessment.alternatives.iter().rev().map(|alternative| alternative.cell).collect();
        assert_eq!((&listed[..], assessment.doubt), (&empty[..count], (count >= 5).then_some(Doubt::Cell(cell))));
    }
}

#[test]
fn a_doubtful_sight_lowers_the_confidence_and_comes_before_the_rules() {
    let corner = Cell::new(0);
    let hidden = PerCell::from_fn(|cell| if cell == corner { 1.0 } else { -20.0 });
    for (sight, doubt) in [
        (Sight { location: 0.55, ..clear_sight() }, Doubt::Location),
        (Sight { orientation: 2.0, ..clear_sight() }, Doubt::Orientation),
        (Sight { hidden, ..clear_sight() }, Doubt::Hidden(corner)),
    ] {
        let mut page = Page { sight, ..Page::new(0.0, 0) };
        assert!(page.assess().doubt == Some(doubt) && page.assess().confidence < 0.8, "{doubt}");
        page.misread(is_clue, |_| Mark::Blank, 20.0);
        assert_eq!(page.assess().doubt, Some(doubt));
    }
}

#[test]
fn a_clear_page_that_is_no_proper_puzzle_is_confident_and_not_solved() {
    let mut page = Page::new(0.0, 0);
    page.misread(is_clue, |_| Mark::Blank, 20.0);
    let assessment = page.assess();
    assert!(assessment.doubt == Some(Doubt::SeveralSolutions) && assessment.confidence > 0.99, "{assessment:?}");
}

#[test]
fn the_rules_vouch_for_the_clues_of_a_variant() {
    let mut page = Page::new(0.0, 0);
    let left_out = page.misread(is_clue, |_| Mark::Blank, 20.0);
    let clues: Vec<(Cell, Digit)> = page.puzzle.givens.filled().filter(|&(cell, _)| cell != left_out).collect();
    let (cell, _) = clues[0];
    let &(_, clashing) = clues.iter().find(|(other, _)| cell.peers().any(|peer| peer == *other)).unwrap();
    page.logits[cell][Mark::Clue(clashing).class()] = 13.0;
    let assessment = page.assess();
    assert!(assessment.doubt == Some(Doubt::SeveralSolutions) && assessment.confidence > 0.99, "{assessment:?}");
}

#[test]
fn only_a_page_that_a_likely_change_could_mend_is_searched() {
    for other in [|_| Mark::Blank, |digit| Mark::Clue(next(digit))] {
        let path = |lead| {
            let mut page = Page::new(0.5, 0);
            page.misread(is_clue, other, lead);
            let assessment = page.assess();
            (assessment.path, assessment.sheet == page.sheet)
        };
        assert!(path(2.0).1);
        assert_eq!(path(20.0), (Path::Shortcut, false));
    }
}

#[test]
fn each_mistake_has_a_confidence_of_its_own() {
    let mut page = Page::new(1.0, 2);
    let is_wrong = |&cell: &Cell| page.sheet[cell].digit() != page.puzzle.solution[cell];
    let [unclear, clear] = Cell::all().filter(is_wrong).collect::<Vec<_>>()[..] else { panic!("there are two") };
    let other = Digit::all()
        .find(|&digit| ![page.sheet[unclear].digit(), page.puzzle.solution[unclear]].contains(&Some(digit)));
    page.logits[unclear][Mark::Entry(other.unwrap()).class()] = 14.0 - 3.0_f32.ln();
    let confidence = |cell| page.assess().confidence_in(cell, &Calibration::default());
    assert!((confidence(unclear) - 0.75).abs() < 0.01 && confidence(clear) > 0.99);
}
