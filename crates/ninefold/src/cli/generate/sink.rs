//! Where generated photos go: a new folder, tar or zip. Nothing that exists is overwritten.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use ninefold_sources::{ArchiveFormat, Compression};
use rawzip::ZipArchiveWriter;

use crate::cli::exit::usage;

const LABELS: &str = "labels.csv";

pub(super) struct Sink {
    target: Target,
    /// In the folder; or beside the archive, which gets a copy as its last member.
    labels: PathBuf,
}

enum Target {
    Folder(PathBuf),
    Tar(tar::Builder<Box<dyn Compressor>>),
    Zip(ZipArchiveWriter<BufWriter<File>>),
}

/// A writer whose last bytes can fail too, which dropping it would hide.
trait Compressor: Write {
    fn close(self: Box<Self>) -> io::Result<()>;
}

impl Compressor for BufWriter<File> {
    fn close(mut self: Box<Self>) -> io::Result<()> {
        self.flush()
    }
}

macro_rules! compressors {
    ($($encoder:ty),*) => {$(
        impl Compressor for $encoder {
            fn close(self: Box<Self>) -> io::Result<()> {
                self.finish().map(drop)
            }
        }
    )*};
}

compressors!(
    flate2::write::GzEncoder<File>,
    bzip2::write::BzEncoder<File>,
    liblzma::write::XzEncoder<File>,
    zstd::Encoder<'static, File>
);

impl Sink {
    pub(super) fn create(path: &Path) -> anyhow::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(format) = ArchiveFormat::by_name(&name) else {
            if path.is_file() || fs::read_dir(path).is_ok_and(|mut files| files.next().is_some()) {
                return Err(usage(format!("{} exists and is not an empty folder; choose a new one", path.display())));
            }
            fs::create_dir_all(path).map_err(|cause| usage(format!("cannot create {}: {cause}", path.display())))?;
            return Ok(Self { target: Target::Folder(path.to_owned()), labels: path.join(LABELS) });
        };
        let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem.trim_end_matches(".tar"));
        let labels = path.with_file_name(format!("{stem}.{LABELS}"));
        if labels.exists() {
            return Err(usage(format!("{} exists; choose another name for the archive", labels.display())));
        }
        let file = || create_new(path);
        // JPEG hardly compresses, so the fastest level loses nothing.
        let compressor: Box<dyn Compressor> = match format {
            ArchiveFormat::SevenZip => return Err(usage("7z archives are only read; choose tar or zip")),
            ArchiveFormat::Zip => {
                return Ok(Self { target: Target::Zip(ZipArchiveWriter::new(BufWriter::new(file()?))), labels });
            }
            ArchiveFormat::Tar(Compression::None) => Box::new(BufWriter::new(file()?)),
            ArchiveFormat::Tar(Compression::Gzip) => {
                Box::new(flate2::write::GzEncoder::new(file()?, flate2::Compression::fast()))
            }
            ArchiveFormat::Tar(Compression::Bzip2) => {
                Box::new(bzip2::write::BzEncoder::new(file()?, bzip2::Compression::fast()))
            }
            ArchiveFormat::Tar(Compression::Xz) => Box::new(liblzma::write::XzEncoder::new(file()?, 0)),
            ArchiveFormat::Tar(Compression::Zstd) => Box::new(zstd::Encoder::new(file()?, 1)?),
        };
        Ok(Self { target: Target::Tar(tar::Builder::new(compressor)), labels })
    }

    pub(super) fn create_labels(&self) -> anyhow::Result<File> {
        create_new(&self.labels)
    }

    pub(super) fn add(&mut self, name: &str, bytes: &[u8]) -> anyhow::Result<()> {
        match &mut self.target {
            Target::Folder(folder) => fs::write(folder.join(name), bytes)?,
            Target::Tar(tar) => {
                let mut header = tar::Header::new_ustar();
                header.set_size(bytes.len() as u64);
                header.set_mode(0o644);
                tar.append_data(&mut header, name, bytes)?;
            }
            Target::Zip(zip) => {
                let (mut entry, config) = zip.new_file(name).start()?;
                let mut writer = config.wrap(&mut entry);
                writer.write_all(bytes)?;
                let (_, descriptor) = writer.finish()?;
                entry.finish(descriptor)?;
            }
        }
        Ok(())
    }

    /// Returns the path of the labels, which must be complete.
    pub(super) fn finish(mut self) -> anyhow::Result<PathBuf> {
        if !matches!(self.target, Target::Folder(_)) {
            self.add(LABELS, &fs::read(&self.labels)?)?;
        }
        match self.target {
            Target::Folder(_) => {}
            Target::Tar(tar) => tar.into_inner()?.close()?,
            Target::Zip(zip) => zip.finish()?.flush()?,
        }
        Ok(self.labels)
    }
}

fn create_new(path: &Path) -> anyhow::Result<File> {
    let create = || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(path));
    create().map_err(|cause| usage(format!("cannot create {}: {cause}", path.display())))
}
