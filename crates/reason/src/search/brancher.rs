//! Pumpkin's next decision: the cheapest option of the choice that would lose most by going without it.

use std::cmp::Reverse;
use std::rc::Rc;

use pumpkin_core::branching::{Brancher, BrancherEvent, SelectionContext};
use pumpkin_core::predicates::Predicate;

use super::total::Choice;

#[derive(Debug)]
pub(super) struct GreatestRegret {
    choices: Rc<[Choice]>,
}

impl GreatestRegret {
    pub(super) fn new(choices: Rc<[Choice]>) -> Self {
        Self { choices }
    }
}

impl Brancher for GreatestRegret {
    /// Ties go to the choice with the fewest options, and then to the first.
    fn next_decision(&mut self, context: &mut SelectionContext) -> Option<Predicate> {
        let rank = |choice: &Choice| {
            let mut open = choice.0.iter().filter(|&&(option, _)| !context.is_predicate_assigned(option));
            let (&(option, cheapest), &(_, next)) = (open.next()?, open.next()?);
            Some(((Reverse(next - cheapest), open.count()), option))
        };
        self.choices.iter().filter_map(rank).min_by_key(|&(rank, _)| rank).map(|(_, option)| option)
    }

    fn subscribe_to_events(&self) -> Vec<BrancherEvent> {
        Vec::new()
    }
}
