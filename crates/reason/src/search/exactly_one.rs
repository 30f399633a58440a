//! The rules of Sudoku as one Pumpkin propagator: each cell holds exactly one digit, and each unit holds each digit
//! exactly once. Pumpkin's own `all_different` is only pairwise, and clauses take longer to post than to solve.

use ninefold_sudoku::{Cell, Digit};
use pumpkin_core::predicate;
use pumpkin_core::predicates::Predicate;
use pumpkin_core::proof::InferenceCode;
use pumpkin_core::propagation::{
    DomainEvents, EnqueueDecision, EventsToRegister, ExplanationContext, LazyExplanation, LocalId, NotificationContext,
    OpaqueDomainEvent, Priority, PropagationContext, Propagator, PropagatorConstructor, PropagatorConstructorContext,
    PropagatorSpec, ReadDomains, RuntimeCheckers,
};
use pumpkin_core::state::PropagationStatusCP;
use pumpkin_core::variables::DomainId;

/// One for each cell, then one for each unit and digit.
const GROUPS: usize = Cell::COUNT + 27 * 9;

/// A variable that is 1 where the cell holds the digit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Placement {
    pub variable: DomainId,
    pub cell: Cell,
    pub digit: Digit,
}

impl Placement {
    fn groups(&self) -> [usize; 4] {
        let [row, col, block] = self.cell.units().map(|unit| Cell::COUNT + unit * 9 + self.digit.index());
        [self.cell.index(), row, col, block]
    }

    fn holds(&self) -> Predicate {
        let variable = self.variable;
        predicate![variable >= 1]
    }
}

/// Why a variable was set, packed into the number that Pumpkin hands back when it wants the explanation.
#[derive(Clone, Copy)]
enum Cause {
    /// This placement shares a group with it, and holds.
    Rival(usize),
    /// It is the only placement left in this group.
    LastOf { group: usize, placement: usize },
}

impl Cause {
    fn pack(self) -> u64 {
        match self {
            Self::Rival(placement) => placement as u64,
            Self::LastOf { group, placement } => ((group + 1) << 16 | placement) as u64,
        }
    }

    fn unpack(code: u64) -> Self {
        let placement = code as usize & 0xffff;
        (code as usize >> 16).checked_sub(1).map_or(Self::Rival(placement), |group| Self::LastOf { group, placement })
    }
}

#[derive(Clone, Debug)]
pub(super) struct ExactlyOne {
    placements: Vec<Placement>,
    /// The placements of each group, and how many there are. A group that presolving has settled has none.
    members: Vec<([u16; 9], usize)>,
    /// Placements that have been set since the last propagation.
    changed: Vec<usize>,
    explanation: Vec<Predicate>,
    code: InferenceCode,
}

impl ExactlyOne {
    /// The placements must be what is left once naked and hidden singles have run their course.
    pub(super) fn new(placements: Vec<Placement>, code: InferenceCode) -> Self {
        let mut members = vec![([0; 9], 0); GROUPS];
        for (index, placement) in (0..).zip(&placements) {
            for group in placement.groups() {
                let (slots, count) = &mut members[group];
                slots[*count] = index;
                *count += 1;
            }
        }
        Self { placements, members, changed: Vec::new(), explanation: Vec::new(), code }
    }

    fn members(&self, group: usize) -> impl Iterator<Item = usize> {
        let (slots, count) = &self.members[group];
        slots[..*count].iter().map(|&index| usize::from(index))
    }

    fn follow(&self, context: &mut PropagationContext, changed: usize) -> PropagationStatusCP {
        let placement = &self.placements[changed];
        let is_possible =
            |context: &PropagationContext, index: usize| context.upper_bound(&self.placements[index].variable) == 1;
        let holds = context.lower_bound(&placement.variable) == 1;
        for group in placement.groups() {
            if holds {
                for other in self.members(group).filter(|&other| other != changed) {
                    if is_possible(context, other) {
                        context.post(!self.placements[other].holds(), Cause::Rival(changed).pack())?;
                    }
                }
                continue;
            }
            let mut left = self.members(group).filter(|&other| is_possible(context, other));
            // With none left, forcing the one that has just gone raises the conflict.
            let (last, another) = (left.next().unwrap_or(changed), left.next());
            if another.is_none() && context.lower_bound(&self.placements[last].variable) == 0 {
                context.post(self.placements[last].holds(), Cause::LastOf { group, placement: last }.pack())?;
            }
        }
        Ok(())
    }
}

impl PropagatorConstructor for ExactlyOne {
    type PropagatorImpl = Self;

    fn create(self, _: PropagatorConstructorContext) -> PropagatorSpec<Self> {
        let mut registration = EventsToRegister::empty();
        for (index, placement) in (0..).zip(&self.placements) {
            registration.add(&placement.variable, DomainEvents::ASSIGN, LocalId::from(index));
        }
        PropagatorSpec { registration, checkers: RuntimeCheckers::empty(), propagator: self }
    }
}

impl Propagator for ExactlyOne {
    fn name(&self) -> &str {
        "SudokuRules"
    }

    fn priority(&self) -> Priority {
        Priority::High
    }

    fn notify(&mut self, _: NotificationContext, id: LocalId, _: OpaqueDomainEvent) -> EnqueueDecision {
        self.changed.push(id.unpack() as usize);
        EnqueueDecision::Enqueue
    }

    fn synchronise(&mut self, _: NotificationContext<'_>) {
        self.changed.clear();
    }

    fn propagate(&mut self, mut context: PropagationContext) -> PropagationStatusCP {
        let status = self.changed.iter().try_for_each(|&changed| self.follow(&mut context, changed));
        self.changed.clear();
        status
    }

    fn propagate_from_scratch(&self, mut context: PropagationContext) -> PropagationStatusCP {
        (0..self.placements.len()).try_for_each(|index| self.follow(&mut context, index))
    }

    fn lazy_explanation(&mut self, code: u64, _: ExplanationContext) -> LazyExplanation<'_> {
        let mut explanation = std::mem::take(&mut self.explanation);
        explanation.clear();
        match Cause::unpack(code) {
            Cause::Rival(placement) => explanation.push(self.placements[placement].holds()),
            Cause::LastOf { group, placement } => {
                explanation.extend(
                    self.members(group)
                        .filter(|&other| other != placement)
                        .map(|other| !self.placements[other].holds()),
                );
            }
        }
        self.explanation = explanation;
        LazyExplanation { predicates: &self.explanation, inference_code: self.code.clone() }
    }
}
