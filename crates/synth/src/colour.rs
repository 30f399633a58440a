//! Colours, and inks, which are colours laid on more or less thickly.

use std::ops::{Add, Mul, Sub};

use fastrand::Rng;

use crate::Dice;

/// Red, green and blue from 0 to 1. The fourth number is spare, and makes a colour one vector register.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(crate) struct Colour(pub [f32; 4]);

impl Colour {
    pub(crate) const fn new(red: f32, green: f32, blue: f32) -> Self {
        Self([red, green, blue, 0.0])
    }

    pub(crate) const fn grey(tone: f32) -> Self {
        Self::new(tone, tone, tone)
    }

    /// `hue` goes once round from red at 0, through green and blue.
    pub(crate) fn of_hue(hue: f32, saturation: f32, value: f32) -> Self {
        let part = |start: f32| {
            let at = (start + 6.0 * hue).rem_euclid(6.0);
            value * (1.0 - saturation * at.min(4.0 - at).clamp(0.0, 1.0))
        };
        Self::new(part(5.0), part(3.0), part(1.0))
    }

    pub(crate) fn any(rng: &mut Rng) -> Self {
        Self::of_hue(rng.f32(), rng.mostly_low(0.0, 1.0), rng.f32())
    }

    pub(crate) fn vivid(rng: &mut Rng) -> Self {
        Self::of_hue(rng.f32(), rng.between(0.55, 1.0), rng.between(0.6, 1.0))
    }

    pub(crate) fn brightness(self) -> f32 {
        0.299 * self.0[0] + 0.587 * self.0[1] + 0.114 * self.0[2]
    }

    /// How well one shows on the other. Hue counts for less than brightness, since cameras and JPEG blur it.
    pub(crate) fn contrast(self, other: Self) -> f32 {
        let difference = self - other;
        let brighter = difference.brightness();
        let hue = (0.564 * (difference.0[2] - brighter)).hypot(0.713 * (difference.0[0] - brighter));
        brighter.hypot(0.7 * hue)
    }

    /// The `share` of the way to `other`.
    pub(crate) fn toward(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }

    /// As seen through `filter`.
    pub(crate) fn through(self, filter: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] * filter.0[part]))
    }
}

impl Add for Colour {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] + other.0[part]))
    }
}

impl Sub for Colour {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] - other.0[part]))
    }
}

impl Mul<f32> for Colour {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|part| part * factor))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ink {
    pub colour: Colour,
    pub opacity: f32,
}

impl Ink {
    pub(crate) fn solid(colour: Colour) -> Self {
        Self { colour, opacity: 1.0 }
    }

    pub(crate) fn grey(tone: f32) -> Self {
        Self::solid(Colour::grey(tone))
    }

    pub(crate) fn faded(self, opacity: f32) -> Self {
        Self { opacity: self.opacity * opacity, ..self }
    }

    pub(crate) fn on(self, ground: Colour) -> Colour {
        ground.toward(self.colour, self.opacity)
    }
}
