//! Puzzles in text: one to a line, nine lines to one, or in a column of a table.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read};

use ninefold_sudoku::Grid;

use crate::parse_grid;
use crate::text::{column_name, decoded, header_delimiter, short_lines};

/// What a table's column of puzzles may be called, in order of preference.
const COLUMNS: [&str; 9] = ["givens", "puzzle", "puzzles", "quizzes", "quiz", "question", "sudoku", "digits", "grid"];
/// Lines of words above a header or a grid that are taken for its title.
const MAX_TITLE: usize = 5;

/// A puzzle, or what is wrong with the text that should have been one.
#[derive(Debug, PartialEq, Eq)]
pub struct Found {
    /// Where it starts, from 1.
    pub line: u64,
    pub puzzle: Result<Grid, String>,
}

/// Streams the puzzles in order. An error ends it.
pub fn puzzles(input: impl Read) -> impl Iterator<Item = io::Result<Found>> {
    let (mut input, mut parser, mut line, mut is_over) =
        (short_lines(decoded(input)), Parser::default(), Vec::new(), false);
    std::iter::from_fn(move || {
        while parser.found.is_empty() && !is_over {
            line.clear();
            match input.read_until(b'\n', &mut line) {
                Ok(0) => {
                    parser.close();
                    is_over = true;
                }
                Ok(_) => String::from_utf8_lossy(&line)
                    .trim_end_matches(['\r', '\n'])
                    .split('\r')
                    .for_each(|line| parser.take(line)),
                Err(error) => {
                    is_over = true;
                    return Some(Err(error));
                }
            }
        }
        parser.found.pop_front().map(Ok)
    })
}

#[derive(Default)]
struct Parser {
    line: u64,
    found: VecDeque<Found>,
    /// The delimiter, and the position of the puzzles' column.
    table: Option<(u8, usize)>,
    /// Where a grid of nine lines has started, and its cells so far.
    grid: Option<(u64, String)>,
    /// Lines that are faults, unless a header or a grid follows.
    title: Vec<u64>,
}

impl Parser {
    fn take(&mut self, text: &str) {
        self.line += 1;
        let content = text.trim();
        if let Ok(puzzle) = content.parse() {
            return self.add(Ok(puzzle));
        }
        let is_cell = |letter: &char| letter.is_ascii_digit() || *letter == '.';
        if content.starts_with('#')
            || content.starts_with("//")
            || !content.contains(|letter: char| letter.is_alphanumeric() || letter == '.')
        {
            return;
        }
        let is_header = COLUMNS.contains(&column_name(content).as_str());
        if let Some(delimiter) = header_delimiter(content, &COLUMNS).or(is_header.then_some(b',')) {
            let names: Vec<String> = fields(text, delimiter).iter().map(column_name).collect();
            self.table = COLUMNS
                .iter()
                .find_map(|wanted| names.iter().position(|name| name == wanted))
                .map(|column| (delimiter, column));
            return self.title.clear();
        }
        if let Some((delimiter, column)) = self.table {
            return self.add(parse_grid(fields(text, delimiter).get(column).unwrap_or_default()));
        }
        let content = content.split('#').next().unwrap_or_default();
        let (cells, has_words): (String, _) =
            (content.chars().filter(is_cell).collect(), content.contains(char::is_alphabetic));
        // A rating or a solution may follow a puzzle, and a name may come before it.
        let whole =
            content.split([' ', '\t', ',', ';', ':']).find_map(|word| word.trim_matches(['"', '\'']).parse().ok());
        match whole.map_or_else(|| parse_grid(content), Ok) {
            Err(_) if cells.len() == 9 && !has_words => self.add_row(&cells),
            Err(problem)
                if has_words
                    && cells.len() < 20
                    && !problem.contains("spreadsheet")
                    && self.title.len() < MAX_TITLE =>
            {
                self.title.push(self.line)
            }
            puzzle => self.add(puzzle),
        }
    }

    fn add_row(&mut self, cells: &str) {
        // A title within a grid means that the grid was cut short.
        if !std::mem::take(&mut self.title).is_empty() {
            self.close();
        }
        let (line, so_far) = self.grid.get_or_insert((self.line, String::new()));
        so_far.push_str(cells);
        if let Ok(puzzle) = so_far.parse() {
            self.found.push_back(Found { line: *line, puzzle: Ok(puzzle) });
            self.grid = None;
        }
    }

    fn add(&mut self, puzzle: Result<Grid, String>) {
        self.close();
        self.found.push_back(Found { line: self.line, puzzle });
    }

    /// Reports what has been left unfinished.
    fn close(&mut self) {
        let unfinished =
            self.grid.take().map(|(line, cells)| (line, format!("a grid has 9 rows, not {}", cells.len() / 9)));
        let words = self.title.drain(..).map(|line| (line, "it is no puzzle; a comment starts with #".to_owned()));
        self.found
            .extend(unfinished.into_iter().chain(words).map(|(line, problem)| Found { line, puzzle: Err(problem) }));
    }
}

fn fields(line: &str, delimiter: u8) -> csv::StringRecord {
    if !line.contains('"') {
        return line.split(char::from(delimiter)).collect();
    }
    let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).from_reader(line.as_bytes());
    reader.records().next().and_then(Result::ok).unwrap_or_default()
}
