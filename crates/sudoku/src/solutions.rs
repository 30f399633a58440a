//! What solving finds: no solution, exactly one, or more.

use crate::Grid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solutions {
    None,
    One(Grid),
    /// Two of them.
    Several(Grid, Grid),
}

impl Solutions {
    /// The solution, if there is exactly one.
    pub fn unique(self) -> Option<Grid> {
        match self {
            Self::One(solution) => Some(solution),
            _ => None,
        }
    }

    /// Some solution, if there is any.
    pub fn any(self) -> Option<Grid> {
        match self {
            Self::None => None,
            Self::One(solution) | Self::Several(solution, _) => Some(solution),
        }
    }

    /// These, and one more that differs from them.
    #[must_use]
    pub fn and(self, another: Grid) -> Self {
        self.any().map_or(Self::One(another), |first| Self::Several(first, another))
    }

    /// Whether searching on could change nothing.
    pub fn are_several(&self) -> bool {
        matches!(self, Self::Several(..))
    }
}
