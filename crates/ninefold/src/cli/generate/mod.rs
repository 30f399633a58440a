//! `ninefold generate`: seeded puzzles, and labelled photos of them.

mod sink;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::builder::BoolishValueParser;
use clap::value_parser;
use fastrand::Rng;
use indicatif::ProgressBar;
use ninefold_sudoku::{Grid, Mark, Puzzle};
use ninefold_synth::{Atlas, Drawn, Look, Studio};
use serde::Serialize;

use self::sink::Sink;
use crate::cli::exit::{say, usage};
use crate::cli::options::{JobsOption, share};
use crate::cli::parallel::in_order;
use crate::cli::stdout::Stream;

/// Made in parallel, for each thread, before they are written in order.
const CHUNK_A_JOB: usize = 32;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many to make
    #[arg(long, short = 'n', env = "NINEFOLD_COUNT", default_value_t = 1)]
    count: usize,
    /// The same seed gives the same puzzles and photos
    #[arg(long, env = "NINEFOLD_SEED", default_value_t = 0)]
    seed: u64,
    /// Clues in each puzzle; more are kept where fewer would allow a second solution
    #[arg(long, env = "NINEFOLD_CLUES", default_value_t = 30, value_parser = value_parser!(u8).range(17..=81))]
    clues: u8,
    /// Write photos and their labels to this new folder, tar (plain, gz, bz2, xz, zst) or zip, instead of printing puzzles
    #[arg(long, env = "NINEFOLD_PHOTOS_OUT", value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    jobs: JobsOption,
    #[command(flatten)]
    photos: PhotoOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Photos")]
struct PhotoOptions {
    /// The share of empty cells that a player has filled in, from 0 to 1 [default: none, some or all, by chance]
    #[arg(long, env = "NINEFOLD_HANDWRITING", value_name = "SHARE", value_parser = share::<f32>)]
    handwriting: Option<f32>,
    /// Wrong entries on each page
    #[arg(long, env = "NINEFOLD_MISTAKES", default_value_t = 0)]
    mistakes: u8,
    /// Misprint a clue or leave some out, so that each puzzle has no solution or several
    #[arg(long, env = "NINEFOLD_IMPROPER", value_parser = BoolishValueParser::new())]
    improper: bool,
    /// The most tilt, from 0 (square on) to 1 (about 50 degrees)
    #[arg(long, env = "NINEFOLD_PERSPECTIVE", default_value_t = Look::default().perspective, value_parser = share::<f32>)]
    perspective: f32,
    /// The most blur, from 0 (sharp) to 1 (barely legible)
    #[arg(long, env = "NINEFOLD_BLUR", default_value_t = Look::default().blur, value_parser = share::<f32>)]
    blur: f32,
    /// The longer side of each photo, in pixels
    #[arg(long, env = "NINEFOLD_SIZE", default_value_t = Look::default().size, value_parser = value_parser!(u32).range(200..=8000))]
    size: u32,
    /// Also apps, copied puzzles, crops, any rotation, bent pages, shadows, shading, candidates and corrections
    #[arg(long, env = "NINEFOLD_WIDE", value_parser = BoolishValueParser::new())]
    wide: bool,
    /// An atlas of printed digits, in place of the built-in fonts
    #[arg(long, env = "NINEFOLD_FONTS", value_name = "PNG")]
    fonts: Option<PathBuf>,
    /// An atlas of real handwriting, to use beside the invented hands
    #[arg(long, env = "NINEFOLD_HANDS", value_name = "PNG")]
    hands: Option<PathBuf>,
}

/// A row of the labels file.
#[derive(Serialize)]
struct Label {
    file: String,
    digits: Grid,
    givens: Grid,
    solution: Option<Grid>,
    pencil: String,
    corners: String,
    handwritten: String,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let Some(path) = &args.out else {
        let mut out = BufWriter::new(Stream);
        args.each(|_, _, puzzle| puzzle.givens, |givens| Ok(writeln!(out, "{givens}")?))?;
        return Ok(out.flush()?);
    };
    let options = &args.photos;
    if u32::from(options.mistakes) + u32::from(args.clues.max(31)) > 81 {
        return Err(usage(format!(
            "{} mistakes may not fit into the empty cells; ask for fewer mistakes or clues",
            options.mistakes
        )));
    }
    let studio = Studio::new(atlas(options.fonts.as_deref())?, atlas(options.hands.as_deref())?);
    let (mut sink, bar) = (Sink::create(path)?, ProgressBar::new(args.count as u64));
    let mut labels = csv::Writer::from_writer(sink.create_labels()?);
    let written = args.each(
        |index, rng, puzzle| options.photograph(&studio, index, rng, &puzzle),
        |(label, jpeg)| {
            bar.inc(1);
            sink.add(&label.file, &jpeg)?;
            Ok(labels.serialize(label)?)
        },
    );
    bar.finish_and_clear();
    let finished = written.and_then(|()| Ok(labels.flush()?)).and_then(|()| sink.finish());
    let labels = finished.with_context(|| format!("cannot write {}", path.display()))?;
    say(format_args!("The photos are in {}, and their labels in {}.", path.display(), labels.display()));
    Ok(())
}

impl Args {
    /// Each puzzle has a generator of its own, so it depends on neither the count nor the number of threads.
    fn each<T: Send>(
        &self,
        make: impl Fn(usize, &mut Rng, Puzzle) -> T + Sync,
        mut take: impl FnMut(T) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut seeds = Rng::with_seed(self.seed);
        let work = |(index, mut rng)| {
            let puzzle = Puzzle::generate(&mut rng, self.clues.into());
            Ok(make(index, &mut rng, puzzle))
        };
        let seeded = (0..self.count).map(|index| Ok((index, seeds.fork())));
        in_order(&self.jobs, CHUNK_A_JOB, seeded, work, |made| made.into_iter().try_for_each(&mut take))
    }
}

impl PhotoOptions {
    fn photograph(&self, studio: &Studio, index: usize, rng: &mut Rng, puzzle: &Puzzle) -> (Label, Vec<u8>) {
        let filled = self.handwriting.unwrap_or_else(|| [0.0, rng.f32(), 1.0][rng.usize(..3)]);
        let mut sheet = puzzle.played(rng, filled, self.mistakes.into());
        if self.improper {
            let clues = puzzle.spoilt(rng);
            puzzle.givens.filled().for_each(|(cell, _)| sheet[cell] = clues[cell].map_or(Mark::Blank, Mark::Clue));
        }
        let look = Look {
            size: self.size,
            perspective: self.perspective,
            blur: self.blur,
            wide: self.wide,
            ..Look::default()
        };
        let photo = studio.photo(rng, &[sheet], &look);
        let grid = &photo.grids[0];
        let flags =
            |holds: fn(&Drawn) -> bool| grid.cells.values().map(|cell| if holds(cell) { '1' } else { '0' }).collect();
        let label = Label {
            file: format!("{index:06}.jpg"),
            digits: grid.sheet.digits(),
            givens: grid.sheet.givens(),
            solution: grid.sheet.givens().solve().unique(),
            pencil: flags(|cell| cell.pencilled),
            handwritten: flags(|cell| cell.handwritten),
            corners: grid.lattice.corners().0.map(|corner| format!("{:.1} {:.1}", corner.x, corner.y)).join(" "),
        };
        (label, photo.jpeg)
    }
}

fn atlas(path: Option<&Path>) -> anyhow::Result<Option<Atlas>> {
    let read = |path| anyhow::Ok(Atlas::from_png(&std::fs::read(path)?)?);
    path.map(|path| read(path).map_err(|cause| usage(format!("cannot use {}: {cause}", path.display())))).transpose()
}
