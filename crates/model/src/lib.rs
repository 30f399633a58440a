//! Model bundles. A bundle is a folder of ONNX networks, a manifest that describes them, and a calibration that
//! says how far to trust them. The networks and the calibration each have a content hash. [`runtime`] runs them.

mod calibration;
mod catalogue;
mod digest;
mod manifest;
mod puzzles;
pub mod runtime;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use calibration::{Calibration, Logits, Scaling, SightWeights, Weights, log_sum_exp};
pub use catalogue::{BUILT_IN, Catalogue, CatalogueError, Listed};
pub use digest::{Digest, Digesting};
pub use manifest::{
    ClassZero, ClassifierSpec, Framing, Manifest, NetworkSpec, PageInput, PageOutput, PageSpec, Plane, SecondLook,
};
pub use puzzles::{KnownPuzzles, PuzzleId};

const MANIFEST: &str = "manifest.json";
const CALIBRATION: &str = "calibration.json";
const PUZZLES: &str = "puzzles.json";

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../../models/default/", $name)).as_slice())),*]
    };
}

#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write the bundle to {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("the bundle's {file} is not valid: {problem}")]
    Invalid { file: String, problem: String },
}

/// Names the two halves of a bundle. Logits depend on `networks` alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelId {
    pub networks: Digest,
    /// `None` for an uncalibrated bundle.
    pub calibration: Option<Digest>,
}

/// Short, but long enough to tell bundles apart in a folder's or a run's name.
impl std::fmt::Display for ModelId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.12}", self.networks)?;
        self.calibration.map_or(Ok(()), |calibration| write!(f, "-{calibration:.8}"))
    }
}

/// A bundle's files, by name.
pub type Files = BTreeMap<String, Cow<'static, [u8]>>;

#[derive(Clone)]
pub struct Bundle {
    pub id: ModelId,
    pub manifest: Manifest,
    /// Without one, nothing is ever `solved`.
    pub calibration: Option<Calibration>,
    files: Files,
}

impl Bundle {
    /// The default bundle, which the binary carries.
    pub fn built_in() -> Self {
        let networks = built_in!("finder.onnx", "tracer.onnx", "quick.onnx", "careful.onnx", "page.onnx");
        let files = built_in!("manifest.json", "calibration.json", "puzzles.json").into_iter().chain(networks);
        Self::from_files(files.map(|(name, bytes)| (name.to_owned(), bytes.into())).collect())
            .expect("the built-in bundle is valid")
    }

    pub fn open(folder: &Path) -> Result<Self, BundleError> {
        let read = |name: &str| {
            let path = folder.join(name);
            let bytes = fs::read(&path).map_err(|cause| BundleError::Read { path, cause })?;
            Ok::<_, BundleError>((name.to_owned(), Cow::Owned(bytes)))
        };
        let mut files = Files::from([read(MANIFEST)?]);
        let manifest = parse(&files, MANIFEST, Manifest::validate)?;
        for name in manifest.files().chain([CALIBRATION, PUZZLES].into_iter().filter(|name| folder.join(name).exists()))
        {
            files.extend([read(name)?]);
        }
        Self::from_files(files)
    }

    pub fn from_files(files: Files) -> Result<Self, BundleError> {
        let manifest = parse(&files, MANIFEST, Manifest::validate)?;
        let calibration =
            files.get(CALIBRATION).map(|_| parse(&files, CALIBRATION, Calibration::validate)).transpose()?;
        let mut hashes = Vec::new();
        for name in manifest.files().chain([MANIFEST]) {
            hashes.extend(Digest::of(file(&files, name)?).as_bytes());
        }
        let id = ModelId {
            networks: Digest::of(&hashes),
            calibration: files.get(CALIBRATION).map(|bytes| Digest::of(bytes)),
        };
        Ok(Self { id, manifest, calibration, files })
    }

    /// Of all its files, also those that its `id` leaves out. Stores name its folder by this.
    pub fn content_hash(&self) -> Digest {
        Digest::of(&self.files.values().flat_map(|bytes| *Digest::of(bytes).as_bytes()).collect::<Vec<u8>>())
    }

    /// The same networks, with what calibrating them has found.
    pub fn recalibrated(mut self, calibration: &Calibration, puzzles: &KnownPuzzles) -> Result<Self, BundleError> {
        if self.calibration.as_ref() != Some(calibration) {
            self.files.extend([json(CALIBRATION, calibration)]);
        }
        self.files.extend([json(PUZZLES, puzzles)]);
        Self::from_files(self.files)
    }

    /// A bundle that locates grids as this one does, and has someone else's network classify their cells.
    pub fn with_classifier(mut self, name: String, spec: ClassifierSpec, files: Files) -> Result<Self, BundleError> {
        self.files.remove(CALIBRATION);
        for (file, bytes) in files {
            if [MANIFEST, CALIBRATION, PUZZLES].contains(&file.as_str())
                || self.files.insert(file.clone(), bytes).is_some()
            {
                return Err(BundleError::Invalid {
                    file,
                    problem: "the bundle has a file of that name already".into(),
                });
            }
        }
        self.files.extend([json(
            MANIFEST,
            &Manifest { format: manifest::FORMAT, name, classifier: Some(spec), ..self.manifest },
        )]);
        Self::from_files(self.files)
    }

    /// Writes a new folder, which appears whole or not at all.
    pub fn save(&self, folder: &Path) -> Result<(), BundleError> {
        let save = || {
            let folder = std::path::absolute(folder)?;
            let parent = folder.parent().unwrap_or(&folder);
            fs::create_dir_all(parent)?;
            let staging = tempfile::tempdir_in(parent)?;
            let draft = staging.path().join("bundle");
            fs::create_dir(&draft)?;
            self.files.iter().try_for_each(|(name, bytes)| fs::write(draft.join(name), bytes))?;
            fs::rename(draft, folder)
        };
        save().map_err(|cause| BundleError::Write { path: folder.to_owned(), cause })
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Panics unless the manifest names the file.
    pub fn file(&self, name: &str) -> &[u8] {
        &self.files[name]
    }

    /// Only comparing and calibrating need these, so they are not parsed before.
    pub fn known_puzzles(&self) -> Result<KnownPuzzles, BundleError> {
        self.files.get(PUZZLES).map_or_else(|| Ok(KnownPuzzles::default()), |_| parse(&self.files, PUZZLES, |_| Ok(())))
    }
}

fn file<'a>(files: &'a Files, name: &str) -> Result<&'a [u8], BundleError> {
    let missing = || BundleError::Invalid { file: name.to_owned(), problem: "it is missing".to_owned() };
    files.get(name).map(AsRef::as_ref).ok_or_else(missing)
}

fn json(name: &str, value: &impl Serialize) -> (String, Cow<'static, [u8]>) {
    let text = serde_json::to_string_pretty(value).expect("a bundle's files are valid JSON") + "\n";
    (name.to_owned(), text.into_bytes().into())
}

fn parse<T: DeserializeOwned>(
    files: &Files,
    name: &str,
    validate: fn(&T) -> Result<(), String>,
) -> Result<T, BundleError> {
    let invalid = |problem| BundleError::Invalid { file: name.to_owned(), problem };
    let text = String::from_utf8_lossy(file(files, name)?);
    let value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| invalid(error.to_string()))?;
    validate(&value).map_err(invalid)?;
    Ok(value)
}
