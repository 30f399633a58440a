//! The library, as a Rust program uses it. It needs none of the package's features.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ninefold::{AnyRun, Error, Event, Image, Job, Mode, Opener, Reader, Reason, Redo, Registry, Status};

fn example(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(name)
}

fn reader() -> Reader {
    ninefold::install_runtime().unwrap();
    Reader::new().unwrap()
}

#[test]
fn many_images_give_what_each_gives_alone_and_a_bad_one_is_a_record() {
    let (reader, photo) = (reader(), fs::read(example("mistakes.jpg")).unwrap());
    let images = || -> [Image; 5] {
        [
            example("printed.jpg").into(),
            photo[..9000].into(),
            photo[..].into(),
            "missing.jpg".into(),
            example("").into(),
        ]
    };

    let together = reader.read_many(images()).unwrap();

    assert_eq!(together, images().map(|image| reader.read(image).unwrap()));
    let reasons: Vec<_> = together.iter().map(|records| records[0].reason).collect();
    assert_eq!(reasons, [None, Some(Reason::Truncated), None, Some(Reason::Unreadable), Some(Reason::Unreadable)]);
    assert_eq!((together[0][0].image.file.as_str(), together[0][0].status), ("printed.jpg", Status::Solved));
}

#[test]
fn a_job_that_is_stopped_resumes_and_can_be_solved_again() {
    let (reader, scratch) = (reader().with_threads(1.try_into().ok()), tempfile::tempdir().unwrap());
    let (photos, out, opener) = (scratch.path().join("photos"), scratch.path().join("run"), Opener::default());
    fs::create_dir(&photos).unwrap();
    // More than can be under way when the first batch is done.
    for number in 0..200 {
        fs::write(photos.join(format!("{number}.jpg")), b"").unwrap();
    }
    let (job, stop) = (|| Job::new(&[&photos], Some(&out), &opener).unwrap(), AtomicBool::new(false));

    let stopped = job().run(&reader, &stop, |_| stop.store(true, Ordering::Relaxed)).unwrap();
    assert!(matches!(stopped.ensure_complete(), Err(Error::Interrupted)));
    assert!(Redo::default().of(&opener.run(&out).unwrap(), None).is_err_and(|error| error.is_usage()));
    let mut seen = stopped.counts.images;
    let count = |event: Event| {
        if let Event::Read { images, .. } = event {
            seen += images.len() as u64;
        }
    };
    let resumed = job().run(&reader, &AtomicBool::new(false), count).unwrap();
    assert_eq!((resumed.resumed, resumed.counts.error, seen), (stopped.counts.images, 200, 200));

    let redone = Redo { mode: Some(Mode::Joint), ..Redo::default() }.of(&opener.run(&out).unwrap(), None).unwrap();
    assert!(
        matches!(redone.run, AnyRun::Folder(new) if new.path.ends_with("run-joint") && new.manifest.counts == resumed.counts)
    );
}

#[test]
fn errors_tell_bad_usage_from_a_fault() {
    let scratch = tempfile::tempdir().unwrap();
    let registry = Registry::Folder(scratch.path().to_owned());
    assert!(Job::new(&["missing"], None, &Opener::default()).is_err_and(|error| error.is_usage()));
    assert!(matches!(registry.named("missing"), Err(Error::Catalogue(_))));
    fs::create_dir(scratch.path().join("catalogue.json")).unwrap();
    assert!(registry.choose(None).is_err_and(|error| matches!(error, Error::Io { .. }) && !error.is_usage()));
}
