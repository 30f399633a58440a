//! Measures how a GPU is fed, and prints that as JSON: `feed DEVICE COUNT PHOTO...` reads the photos in turn, COUNT in all.
//!
//! The device `stand-in` has learnt the CPU's answers by heart, and only waits in each call. Its yardstick is the same
//! without the waiting, which leaves what the cores can decode and cut.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Context;
use ninefold::{Bundle, Call, Device, Mode, Reader, Record, Runtime};
use serde_json::json;

const WAIT: Duration = Duration::from_millis(2);

#[derive(Default, serde::Serialize)]
struct Calls {
    shapes: BTreeSet<Vec<usize>>,
    items: usize,
    room: usize,
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<BTreeMap<String, Calls>>>);

impl Log {
    fn add(&self, call: &Call) {
        if call.on_gpu {
            let mut log = self.0.lock().expect("no thread has panicked");
            let calls = log.entry(call.network.to_owned()).or_default();
            calls.shapes.insert(call.shape.to_vec());
            (calls.items, calls.room) = (calls.items + call.items, calls.room + call.shape[0]);
        }
    }
}

/// The records, and the images a second.
fn read(runtime: Runtime, photos: &[&[u8]]) -> anyhow::Result<(Vec<Vec<Record>>, f64)> {
    let (reader, started) = (Reader::with(runtime, Bundle::built_in(), Mode::default())?, Instant::now());
    let records = reader.read_many(photos.iter().copied())?;
    Ok((records, photos.len() as f64 / started.elapsed().as_secs_f64()))
}

/// The row of each item, by its hash.
type Answers = Arc<Mutex<HashMap<u64, Vec<f32>>>>;

fn by_heart(runtime: Runtime, answers: Answers, log: Log, wait: Duration) -> Runtime {
    runtime.through(move |call, make| {
        log.add(call);
        let started = Instant::now();
        let hash = |item: &[u8]| {
            let mut hasher = DefaultHasher::new();
            (call.network, item).hash(&mut hasher);
            hasher.finish()
        };
        let keys: Vec<u64> = call.input.chunks(call.input.len() / call.shape[0]).take(call.items).map(hash).collect();
        let answers = || answers.lock().expect("no thread has panicked");
        let known: Option<Vec<Vec<f32>>> = keys.iter().map(|key| answers().get(key).cloned()).collect();
        let Some(known) = known else {
            let rows = make()?;
            answers().extend(keys.into_iter().zip(rows.chunks(rows.len() / call.items).map(<[f32]>::to_vec)));
            return Ok(rows);
        };
        if call.on_gpu {
            std::thread::sleep(wait.saturating_sub(started.elapsed()));
        }
        Ok(known.concat())
    })
}

fn main() -> anyhow::Result<()> {
    let mut args = std::env::args().skip(1);
    let (device, count) = args.next().zip(args.next()).context("usage: feed DEVICE COUNT PHOTO...")?;
    let files = args.map(std::fs::read).collect::<Result<Vec<_>, _>>()?;
    let photos: Vec<&[u8]> = files.iter().map(Vec::as_slice).cycle().take(count.parse()?).collect();
    let log = Log::default();
    let (yardstick, fed) = if device == "stand-in" {
        let (cpu, answers) = (ninefold::runtime(Device::Cpu)?, Answers::default());
        let unhindered = by_heart(cpu.clone(), Answers::clone(&answers), Log::default(), Duration::ZERO);
        read(unhindered.clone(), &photos[..files.len().min(photos.len())])?;
        (unhindered, by_heart(cpu.fed_as_a_gpu(), answers, log.clone(), WAIT))
    } else {
        let (runtime, log) = (ninefold::runtime(device.parse()?)?, log.clone());
        let counted = runtime.clone().through(move |call, make| {
            log.add(call);
            make()
        });
        (runtime.on_the_cpu(), counted)
    };
    let ((expected, yardstick), (records, speed)) = (read(yardstick, &photos)?, read(fed, &photos)?);
    let gist = |records: &[Record]| -> Vec<_> {
        records.iter().map(|record| (record.status, record.reading.digits, record.reading.givens)).collect()
    };
    let differing = records.iter().zip(&expected).filter(|(ours, theirs)| gist(ours) != gist(theirs)).count();
    let networks = log.0.lock().expect("no thread has panicked");
    println!("{}", json!({"speed": speed, "yardstick": yardstick, "differing": differing, "networks": *networks}));
    Ok(())
}
