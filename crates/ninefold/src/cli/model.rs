//! `ninefold model`: packing someone's own classifier into a bundle, and the registry of bundles.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use ninefold_labels::text::decoded;
use ninefold_model::runtime::Device;
use ninefold_model::{BUILT_IN, Bundle, Catalogue, ClassifierSpec, Files};
use ninefold_pipeline::Perceiver;
use serde_json::{Map, Value, json};

use crate::cli::exit::{say, usage};
use crate::cli::options::{JsonOption, OfflineOption, RuntimeOptions};
use crate::cli::registry::RegistryOptions;
use crate::cli::report;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    registry: RegistryOptions,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a bundle of your own ONNX cell classifier
    Pack(PackArgs),
    /// Copy a bundle into the registry, under a name
    Add {
        name: String,
        /// The bundle's folder
        bundle: PathBuf,
        #[command(flatten)]
        offline: OfflineOption,
    },
    /// List the registry
    List(JsonOption),
    /// Make a model the default, unless its latest night did not pass
    Promote {
        name: String,
        /// Even if its latest night did not pass
        #[arg(long)]
        force: bool,
    },
    /// Go back to the default before the last promotion
    Rollback,
    /// Make a model the anchor, which `nightly` also compares with
    Pin { name: String },
}

#[derive(clap::Args)]
struct PackArgs {
    /// The classifier; weights in FILE.data beside it are taken too
    #[arg(value_name = "FILE.onnx")]
    network: PathBuf,
    /// Says what it takes and gives, such as {"side": 28, "classes": 10, "class_zero": "zero"}
    #[arg(long, env = "NINEFOLD_MANIFEST", value_name = "FILE.json")]
    manifest: PathBuf,
    /// The new bundle's folder
    #[arg(long, short, env = "NINEFOLD_BUNDLE_OUT", value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    runtime: RuntimeOptions,
}

pub(crate) fn run(Args { action, registry: options }: Args) -> anyhow::Result<()> {
    let registry = match &action {
        Action::Pack(args) => return pack(args),
        Action::Add { .. } => options.open_for_adding()?,
        _ => options.open()?,
    };
    let catalogue = match &action {
        Action::Add { name, bundle, offline } => {
            let bundle = Bundle::open(bundle)?;
            ensure_fits(&bundle, offline)?;
            registry.add(name, &bundle)?
        }
        Action::Promote { name, force } => registry.promote(name, *force)?,
        Action::Rollback => registry.change(Catalogue::roll_back)?,
        Action::Pin { name } => registry.change(|catalogue| catalogue.pin(name))?,
        Action::List(_) | Action::Pack(_) => registry.catalogue()?,
    };
    let listed = catalogue.models.iter().map(|listed| (listed.name.as_str(), listed.model, Some(&listed.added_at)));
    let row = |(name, model, added_at): (&str, ninefold_model::ModelId, _)| {
        let (promoted, anchor) = (name == catalogue.promoted(), Some(name) == catalogue.anchor());
        let (id, verdict) = (model.to_string(), registry.verdict(model)?);
        Ok(
            json!({"name": name, "id": id, "model": model, "added_at": added_at, "verdict": verdict, "promoted": promoted, "anchor": anchor}),
        )
    };
    let models = [(BUILT_IN, Bundle::built_in().id, None)].into_iter().chain(listed).map(row);
    let models = models.collect::<anyhow::Result<Vec<Value>>>()?;
    report::print("models.txt", &json!({ "models": models }), matches!(action, Action::List(JsonOption { json: true })))
}

/// Refuses before any work is done for it.
pub(crate) fn ensure_new(folder: &Path) -> anyhow::Result<()> {
    let is_free = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    if is_free { Ok(()) } else { Err(usage(format!("{} exists; a bundle goes into a new folder", folder.display()))) }
}

/// Refuses a packed classifier that no longer fits its manifest, where no network would be loaded before work starts.
pub(crate) fn ensure_fits(bundle: &Bundle, offline: &OfflineOption) -> anyhow::Result<()> {
    if bundle.manifest.classifier.is_some() {
        Perceiver::new(&offline.load(Device::Cpu)?, bundle).map_err(usage)?;
    }
    Ok(())
}

fn pack(PackArgs { network, manifest, out, runtime }: &PackArgs) -> anyhow::Result<()> {
    ensure_new(out)?;
    let file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let read_manifest = || {
        let mut fields: Map<String, Value> = serde_json::from_reader(decoded(File::open(manifest)?))?;
        let name = fields.remove("name").and_then(|name| name.as_str().map(str::to_owned));
        anyhow::Ok((
            name.unwrap_or_else(|| file_name(network)),
            serde_json::from_value::<ClassifierSpec>(fields.into())?,
        ))
    };
    let (name, mut spec) =
        read_manifest().map_err(usage).with_context(|| format!("cannot use {}", manifest.display()))?;
    let beside = format!("{}.data", file_name(network));
    spec.data.extend(Some(beside).filter(|name| spec.data.is_empty() && network.with_file_name(name).exists()));
    spec.file = "classifier.onnx".to_owned();

    let mut files = Files::new();
    for (name, path) in
        spec.data.iter().map(|name| (name, network.with_file_name(name))).chain([(&spec.file, network.clone())])
    {
        let bytes = fs::read(&path).map_err(|cause| usage(format!("cannot read {}: {cause}", path.display())))?;
        ensure!(!bytes.is_empty(), usage(format!("{} is empty", path.display())));
        files.insert(name.clone(), bytes.into());
    }
    let bundle = Bundle::built_in().with_classifier(name, spec, files)?;
    Perceiver::new(&runtime.load()?, &bundle).map_err(|error| usage(misfit(network, &error.to_string())))?;
    bundle.save(out)?;
    say(format_args!(
        "The bundle is in {}. It solves nothing until `ninefold calibrate` has seen a run of it.",
        out.display()
    ));
    Ok(())
}

/// ONNX Runtime has no code for a file that is too new, and says so behind a C++ signature.
fn misfit(network: &Path, cause: &str) -> String {
    let number_after = |words: &str| -> Option<u32> {
        cause.split_once(words)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
    };
    let network = network.display();
    match (number_after("Unsupported model IR version: "), number_after("max supported IR version: ")) {
        (Some(found), Some(most)) => format!(
            "{network} has ONNX IR version {found}, and this ONNX Runtime reads up to {most}. Save it again in Python:\n  \
             model = onnx.load(FILE); model.ir_version = {most}; onnx.save(model, FILE)"
        ),
        _ => format!("{network} does not fit its manifest: {cause}"),
    }
}
