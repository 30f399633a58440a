//! The digits 1 to 9, and sets of them.

use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Digit(NonZeroU8);

impl Digit {
    #[inline]
    pub fn new(value: u8) -> Option<Self> {
        NonZeroU8::new(value).filter(|value| value.get() <= 9).map(Self)
    }

    /// The digit whose [`index`](Self::index) this is. Panics unless it is below 9.
    pub fn from_index(index: usize) -> Self {
        assert!(index < 9);
        Self(NonZeroU8::MIN.saturating_add(index as u8))
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..9).map(Self::from_index)
    }

    pub fn get(self) -> u8 {
        self.0.get()
    }

    /// 0 for the digit 1, up to 8.
    pub fn index(self) -> usize {
        usize::from(self.get() - 1)
    }
}

impl std::fmt::Display for Digit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl From<Digit> for u8 {
    fn from(digit: Digit) -> u8 {
        digit.get()
    }
}

impl TryFrom<u8> for Digit {
    type Error = &'static str;

    fn try_from(value: u8) -> Result<Self, Self::Error> {
        Self::new(value).ok_or("a digit is 1 to 9")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DigitSet(pub(crate) u16);

impl DigitSet {
    pub const ALL: Self = Self(0x1ff);

    pub fn only(digit: Digit) -> Self {
        Self(1 << digit.index())
    }

    pub fn contains(self, digit: Digit) -> bool {
        self.0 >> digit.index() & 1 == 1
    }

    pub fn remove(&mut self, digit: Digit) {
        self.0 &= !Self::only(digit).0;
    }

    /// Its digit, if it has exactly one.
    pub fn single(self) -> Option<Digit> {
        Digit::new(self.0.trailing_zeros() as u8 + 1).filter(|_| self.0 & self.0.wrapping_sub(1) == 0)
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// From the lowest digit up.
    pub fn iter(mut self) -> impl Iterator<Item = Digit> + Clone {
        std::iter::from_fn(move || Digit::new(self.0.trailing_zeros() as u8 + 1).inspect(|&digit| self.remove(digit)))
    }
}

impl std::ops::BitAnd for DigitSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromIterator<Digit> for DigitSet {
    fn from_iter<I: IntoIterator<Item = Digit>>(digits: I) -> Self {
        Self(digits.into_iter().fold(0, |bits, digit| bits | 1 << digit.index()))
    }
}
