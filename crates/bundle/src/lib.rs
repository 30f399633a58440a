//! Model bundles. A bundle is a folder of ONNX networks, a manifest that describes them, and a calibration that
//! says how far to trust them. The networks and the calibration each have a content hash.

mod calibration;
mod digest;
mod manifest;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use calibration::Calibration;
pub use digest::{Digest, Digesting};
pub use manifest::{Manifest, NetworkSpec};

const MANIFEST: &str = "manifest.json";
const CALIBRATION: &str = "calibration.json";

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../../models/default/", $name)).as_slice())),*]
    };
}

#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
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

/// A bundle's files, by name.
pub type Files = BTreeMap<String, Cow<'static, [u8]>>;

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
        let files =
            built_in!("manifest.json", "calibration.json", "finder.onnx", "tracer.onnx", "quick.onnx", "careful.onnx");
        Self::from_files(files.into_iter().map(|(name, bytes)| (name.to_owned(), bytes.into())).collect())
            .expect("the built-in bundle is valid")
    }

    pub fn open(folder: &Path) -> Result<Self, BundleError> {
        let read = |name: &str| {
            let path = folder.join(name);
            let bytes = std::fs::read(&path).map_err(|cause| BundleError::Read { path, cause })?;
            Ok::<_, BundleError>((name.to_owned(), Cow::Owned(bytes)))
        };
        let mut files = Files::from([read(MANIFEST)?]);
        let manifest = parse(&files, MANIFEST, Manifest::validate)?;
        let calibration = folder.join(CALIBRATION).exists().then_some(CALIBRATION);
        for name in manifest.networks().map(|network| network.file.as_str()).chain(calibration) {
            files.extend([read(name)?]);
        }
        Self::from_files(files)
    }

    pub fn from_files(files: Files) -> Result<Self, BundleError> {
        let manifest = parse(&files, MANIFEST, Manifest::validate)?;
        let calibration =
            files.get(CALIBRATION).map(|_| parse(&files, CALIBRATION, Calibration::validate)).transpose()?;
        let mut hashes = Vec::new();
        for name in manifest.networks().map(|network| network.file.as_str()).chain([MANIFEST]) {
            hashes.extend(Digest::of(file(&files, name)?).as_bytes());
        }
        let id = ModelId {
            networks: Digest::of(&hashes),
            calibration: files.get(CALIBRATION).map(|bytes| Digest::of(bytes)),
        };
        Ok(Self { id, manifest, calibration, files })
    }

    /// The files that [`ModelId::networks`] is the hash of.
    pub fn network_files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().filter(|(name, _)| *name != CALIBRATION).map(|(name, bytes)| (name.as_str(), bytes.as_ref()))
    }

    /// The ONNX file of one of this bundle's networks.
    pub fn onnx(&self, network: &NetworkSpec) -> &[u8] {
        &self.files[&network.file]
    }
}

fn file<'a>(files: &'a Files, name: &str) -> Result<&'a [u8], BundleError> {
    let missing = || BundleError::Invalid { file: name.to_owned(), problem: "it is missing".to_owned() };
    files.get(name).map(AsRef::as_ref).ok_or_else(missing)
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
