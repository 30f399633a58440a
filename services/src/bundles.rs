//! Bundles in work storage, in folders named after their content, so that runs of different models share one fleet.

use anyhow::Context;
use ninefold_model::{Bundle, Digest, Files};
use ninefold_sources::s3::{S3, S3Error, S3Url};

/// Uploads whichever of the bundle's files `models` lacks, and returns their folder.
pub async fn publish(s3: &S3, models: &S3Url, bundle: &Bundle) -> Result<S3Url, S3Error> {
    let folder = models.join(bundle.content_hash());
    let present = s3.list(&folder).await?;
    for (name, bytes) in bundle.files() {
        let url = folder.join(name);
        if !present.iter().any(|object| object.url == url) {
            s3.put(&url, bytes.to_vec()).await?;
        }
    }
    Ok(folder)
}

/// `None` unless the folder holds a whole bundle of these networks.
pub async fn find(s3: &S3, folder: &S3Url, networks: Digest) -> Result<Option<Bundle>, S3Error> {
    let mut files = Files::new();
    for object in s3.list(folder).await? {
        files.insert(object.url.key.rsplit('/').next().unwrap_or_default().to_owned(), s3.read(&object).await?.into());
    }
    Ok(Bundle::from_files(files).ok().filter(|bundle| bundle.id.networks == networks))
}

pub async fn fetch(s3: &S3, folder: &S3Url, networks: Digest) -> anyhow::Result<Bundle> {
    find(s3, folder, networks).await?.with_context(|| format!("the model in {folder} is missing or damaged"))
}
