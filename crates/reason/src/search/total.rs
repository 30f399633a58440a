//! The cost bound as a Pumpkin propagator: the cheapest options left must add up to no more than the objective's
//! upper bound, and options that would break that are removed.

use std::rc::Rc;

use pumpkin_core::predicates::Predicate;
use pumpkin_core::proof::InferenceCode;
use pumpkin_core::propagation::{
    DomainEvents, EventsToRegister, ExplanationContext, LazyExplanation, LocalId, Priority, PropagationContext,
    Propagator, PropagatorConstructor, PropagatorConstructorContext, PropagatorSpec, ReadDomains, RuntimeCheckers,
};
use pumpkin_core::state::{PropagationStatusCP, propagator_conflict};
use pumpkin_core::variables::DomainId;

use crate::costs::Cost;

/// Options of which exactly one comes true, cheapest first.
#[derive(Debug)]
pub(super) struct Choice(pub Vec<(Predicate, Cost)>);

impl Choice {
    pub(super) fn among(options: impl IntoIterator<Item = (Predicate, Cost)>) -> Self {
        let mut options: Vec<_> = options.into_iter().collect();
        options.sort_by_key(|&(_, cost)| cost);
        Self(options)
    }

    /// The cost of the cheapest option that is not `gone`.
    pub(super) fn least(&self, gone: impl Fn(Predicate) -> bool) -> Cost {
        self.0.iter().find(|&&(option, _)| !gone(option)).map_or(0, |&(_, cost)| cost)
    }
}

/// The objective's bound falls only between searches, at the root, so no explanation has to mention it.
#[derive(Clone, Debug)]
pub(super) struct Total {
    choices: Rc<[Choice]>,
    objective: DomainId,
    explanation: Vec<Predicate>,
    code: InferenceCode,
}

impl Total {
    pub(super) fn new(choices: Rc<[Choice]>, objective: DomainId, code: InferenceCode) -> Self {
        Self { choices, objective, explanation: Vec::new(), code }
    }

    /// Names removed options that make the choices cost more than `allowed`, when they cost `least` each.
    /// Whatever they cost beyond that is spent on naming fewer.
    fn explain(&self, least: &[Cost], allowed: Cost) -> Vec<Predicate> {
        let mut spare = least.iter().sum::<Cost>() - allowed - 1;
        let mut explanation = Vec::new();
        for (choice, &least) in self.choices.iter().zip(least).filter(|&(_, &least)| least > 0) {
            let named = choice.0.iter().take_while(|&&(_, cost)| cost < least - spare).count();
            explanation.extend(choice.0[..named].iter().map(|&(option, _)| !option));
            spare -= least - choice.0[named].1;
        }
        explanation
    }
}

impl PropagatorConstructor for Total {
    type PropagatorImpl = Self;

    fn create(self, _: PropagatorConstructorContext) -> PropagatorSpec<Self> {
        let mut registration = EventsToRegister::empty();
        registration.add(&self.objective, DomainEvents::UPPER_BOUND, LocalId::from(0));
        for (index, choice) in (1..).step_by(9).zip(self.choices.iter()) {
            // Losing one of the dearest options never raises the least cost.
            let dearest = choice.0.last().map_or(0, |&(_, cost)| cost);
            for (id, (option, _)) in (index..).zip(choice.0.iter().filter(|&&(_, cost)| cost < dearest)) {
                registration.add(&option.get_domain(), DomainEvents::ASSIGN, LocalId::from(id));
            }
        }
        PropagatorSpec { registration, checkers: RuntimeCheckers::empty(), propagator: self }
    }
}

impl Propagator for Total {
    fn name(&self) -> &str {
        "TotalCost"
    }

    fn priority(&self) -> Priority {
        Priority::Low
    }

    fn propagate_from_scratch(&self, mut context: PropagationContext) -> PropagationStatusCP {
        let gone = |option| context.evaluate_predicate(option) == Some(false);
        let least: Vec<Cost> = self.choices.iter().map(|choice| choice.least(gone)).collect();
        let allowed = context.upper_bound(&self.objective);
        let slack = allowed - least.iter().sum::<Cost>();
        if slack < 0 {
            return propagator_conflict(self.explain(&least, allowed).into(), &self.code);
        }
        for (index, (choice, least)) in self.choices.iter().zip(least).enumerate() {
            for &(option, cost) in choice.0.iter().rev().take_while(|&&(_, cost)| cost - least > slack) {
                if context.evaluate_predicate(option) != Some(false) {
                    context.post(!option, (index as u64) << 32 | cost as u64)?;
                }
            }
        }
        Ok(())
    }

    fn lazy_explanation(&mut self, code: u64, context: ExplanationContext) -> LazyExplanation<'_> {
        let (index, cost) = ((code >> 32) as usize, code as Cost);
        let gone =
            |option| context.evaluate_predicate_at_trail_position(option, context.get_trail_position()) == Some(false);
        let mut least: Vec<Cost> = self.choices.iter().map(|choice| choice.least(gone)).collect();
        least[index] = 0;
        self.explanation = self.explain(&least, context.upper_bound(&self.objective) - cost);
        LazyExplanation { predicates: &self.explanation, inference_code: self.code.clone() }
    }
}
