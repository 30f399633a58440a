//! The command line of the crop cutter, which `models/train.py` calls.

use std::path::PathBuf;

use clap::Parser;
use ninefold_bundle::Bundle;
use ninefold_synth::{Atlas, Studio};
use ninefold_trainset::{Crop, cut, generated, labelled};
use ninefold_vision::Locator;
use ninefold_vision::runtime::{Device, Runtime};

#[derive(Parser)]
struct Args {
    /// Each kind of crop is written to this path, with the kind as its extension.
    #[arg(long)]
    out: PathBuf,
    #[arg(long, value_delimiter = ',')]
    kinds: Vec<Crop>,
    /// Photos to generate, or passes over the labelled ones.
    #[arg(long)]
    count: u64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(subcommand)]
    from: Origin,
}

#[derive(clap::Subcommand)]
enum Origin {
    Generated {
        fonts: PathBuf,
        hands: PathBuf,
    },
    Labelled {
        labels: PathBuf,
        /// A bundle whose locator finds the lattices.
        #[arg(long)]
        model: Option<PathBuf>,
    },
}

fn main() -> anyhow::Result<()> {
    let Args { out, kinds, count, seed, from } = Args::parse();
    match from {
        Origin::Generated { fonts, hands } => {
            let atlas = |path| anyhow::Ok(Some(Atlas::from_png(&std::fs::read(path)?)?));
            let studio = Studio::new(atlas(fonts)?, atlas(hands)?);
            cut(&out, &kinds, seed..seed + count, |_, rng| generated(&studio, rng).map(Some))
        }
        Origin::Labelled { labels, model } => {
            let photos = labelled(&labels)?;
            let load = |folder: PathBuf| {
                let runtime = Runtime::load(Device::Cpu, false, |news| eprintln!("{news}"))?;
                anyhow::Ok(std::sync::Mutex::new(Locator::new(&runtime, &Bundle::open(&folder)?)?))
            };
            let locator = model.map(load).transpose()?;
            cut(&out, &kinds, seed..seed + count * photos.len() as u64, |seed, _| {
                let mut locator = locator.as_ref().map(|locator| locator.lock().expect("no thread has panicked"));
                photos[seed as usize % photos.len()].example(locator.as_deref_mut())
            })
        }
    }
}
