//! The command line of the crop cutter, which `models/train.py` calls.

use std::path::PathBuf;

use clap::Parser;
use ninefold_model::Bundle;
use ninefold_model::runtime::{Device, Runtime};
use ninefold_synth::{Atlas, Studio};
use ninefold_trainset::{Crop, Purpose, cut, generated, labelled};
use ninefold_vision::GridReader;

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
    /// The bundle, as far as it is trained.
    #[arg(long)]
    model: PathBuf,
    #[command(subcommand)]
    from: Origin,
}

#[derive(clap::Subcommand)]
enum Origin {
    Generated { fonts: Option<PathBuf>, hands: Option<PathBuf> },
    Labelled { labels: PathBuf },
}

fn main() -> anyhow::Result<()> {
    let Args { out, kinds, count, seed, model, from } = Args::parse();
    let (runtime, bundle) = (Runtime::load(Device::Cpu, false, |news| eprintln!("{news}"))?, Bundle::open(&model)?);
    let reader = &GridReader::new(&runtime, &bundle)?;
    let for_locating = kinds.iter().any(|kind| matches!(kind, Crop::Finder | Crop::Tracer));
    match from {
        Origin::Generated { fonts, hands } => {
            let atlas = |path| anyhow::Ok(Atlas::from_png(&std::fs::read(path)?)?);
            let studio = Studio::new(fonts.map(atlas).transpose()?, hands.map(atlas).transpose()?);
            let purpose = match kinds[..] {
                _ if for_locating => Purpose::Locating,
                [Crop::Page] => Purpose::Weighing,
                _ => Purpose::Reading,
            };
            cut(&out, &kinds, seed..seed + count, &bundle.manifest, reader, |_, rng| {
                generated(&studio, rng, purpose).map(Some)
            })
        }
        Origin::Labelled { labels } => {
            let photos = labelled(&labels)?;
            cut(&out, &kinds, seed..seed + count * photos.len() as u64, &bundle.manifest, reader, |seed, _| {
                photos[seed as usize % photos.len()].example((!for_locating).then_some(&reader.locator))
            })
        }
    }
}
