//! Draws a record for the terminal. Brackets tell the kinds of digit apart, and colour helps where there is any.

use std::fmt::{self, Display};

use console::{Style, style};
use ninefold_record::{Record, Status};
use ninefold_sudoku::{Cell, Digit};

use crate::cli::exit::printable;

#[derive(Clone, Copy)]
enum Kind {
    Clue,
    Entry,
    Mistake,
    Solved,
}

impl Kind {
    fn show(self, digit: impl Display) -> impl Display {
        let (look, before, after) = match self {
            Self::Clue => (Style::new().bold(), ' ', ' '),
            Self::Entry => (Style::new().blue().bright(), '(', ')'),
            Self::Mistake => (Style::new().red().bold(), '!', '!'),
            Self::Solved => (Style::new().green().dim(), '·', '·'),
        };
        look.apply_to(format!("{before}{digit}{after}"))
    }
}

pub(super) fn legend() -> String {
    let kinds =
        [(Kind::Clue, "clue"), (Kind::Entry, "player's entry"), (Kind::Mistake, "mistake"), (Kind::Solved, "solved")];
    kinds.map(|(kind, name)| format!("{} {name}", kind.show(5))).join("   ")
}

pub(super) struct Drawing<'a>(pub &'a Record);

impl Drawing<'_> {
    fn cell(&self, cell: Cell) -> Option<(Kind, Digit)> {
        let reading = &self.0.reading;
        match [reading.givens, reading.digits, reading.solution].map(|grid| grid.and_then(|grid| grid[cell])) {
            [Some(digit), ..] => Some((Kind::Clue, digit)),
            [_, Some(digit), Some(correct)] if digit != correct => Some((Kind::Mistake, digit)),
            [_, Some(digit), _] => Some((Kind::Entry, digit)),
            [.., correct] => correct.map(|digit| (Kind::Solved, digit)),
        }
    }
}

impl Display for Drawing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Record { image, page, grid, status, reason, detail, reading, .. } = self.0;
        let numbered =
            |(name, number): (&str, &u32)| if *number > 0 { format!(", {name} {number}") } else { String::new() };
        let which = [("page", page), ("grid", grid)].map(numbered).concat();
        let look = if *status == Status::Solved { Style::new().green() } else { Style::new().yellow() };
        write!(f, "{}{which}: {}", style(printable(&image.file)).bold(), look.apply_to(status))?;
        // Rounded down, so that nothing is shown as certain.
        reading
            .confidence
            .iter()
            .try_for_each(|confidence| write!(f, ", confidence {:.3}", (confidence * 1e3).floor().min(999.0) / 1e3))?;
        writeln!(f)?;
        if let (Some(reason), Some(detail)) = (reason, detail) {
            writeln!(f, "{} ({reason})", printable(detail))?;
        }
        if reading.digits.is_none() {
            return Ok(());
        }
        let rule = |[left, middle, right]: [&str; 3]| format!("{left}{}{right}", ["─────────────"; 3].join(middle));
        for row in 0..9 {
            if row % 3 == 0 {
                writeln!(f, "{}", rule(if row == 0 { ["┌", "┬", "┐"] } else { ["├", "┼", "┤"] }))?;
            }
            for col in 0..9 {
                let shown = self
                    .cell(Cell::at(row, col))
                    .map_or(" . ".to_owned(), |(kind, digit)| kind.show(digit).to_string());
                write!(f, "{}{shown} ", if col % 3 == 0 { "│ " } else { "" })?;
            }
            writeln!(f, "│")?;
        }
        writeln!(f, "{}", rule(["└", "┴", "┘"]))?;
        for mistake in reading.mistakes.iter().flatten() {
            writeln!(
                f,
                "Mistake at row {}, column {}: {} should be {}.",
                mistake.row, mistake.col, mistake.written, mistake.correct
            )?;
        }
        Ok(())
    }
}
