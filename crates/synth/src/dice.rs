//! The random choices that drawing needs, on top of a seeded generator.

use fastrand::Rng;
use ninefold_sudoku::Digit;
use ninefold_vision::Point;

pub trait Dice {
    /// Uniform between the two.
    fn between(&mut self, low: f32, high: f32) -> f32;

    fn chance(&mut self, probability: f32) -> bool {
        self.between(0.0, 1.0) < probability
    }

    /// Uniform between `-reach` and `reach`.
    fn within(&mut self, reach: f32) -> f32 {
        self.between(-reach, reach)
    }

    /// Bell-shaped about zero, and never beyond three times `spread`.
    fn normal(&mut self, spread: f32) -> f32 {
        self.within(spread) + self.within(spread) + self.within(spread)
    }

    fn scatter(&mut self, spread: f32) -> Point {
        Point::new(self.normal(spread), self.normal(spread))
    }

    /// Between the two, and more often near `low`.
    fn mostly_low(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.between(0.0, 1.0).powi(2)
    }

    /// A vector of length one.
    fn direction(&mut self) -> Point {
        Point::new(1.0, 0.0).rotated(self.within(std::f32::consts::PI))
    }

    fn any_digit(&mut self) -> Digit {
        Digit::from_index((self.between(0.0, 9.0) as usize).min(8))
    }
}

impl Dice for Rng {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.f32()
    }
}
