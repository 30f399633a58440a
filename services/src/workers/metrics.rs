//! The metrics that each worker keeps of its own work. `docs/monitoring.md` lists them.

use std::sync::LazyLock;

use ninefold_pipeline::Solution;
use ninefold_reason::Path;
use ninefold_record::{Reason, Record, Status};
use prometheus::core::Collector;
use prometheus::{CounterVec, Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGaugeVec, Opts};
use strum::VariantArray;

use crate::postgres::{Stage, StoreError};

const NAMESPACE: &str = "ninefold";
const TASK_SECONDS: [f64; 11] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 120.0, 1800.0];
const REQUEST_SECONDS: [f64; 11] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0];
const BATCH_SIZES: [f64; 9] = [1.0, 2.0, 4.0, 8.0, 16.0, 64.0, 128.0, 256.0, 2048.0];

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics::register().expect("the metrics are valid"));

/// How a claimed task left a worker's hands.
#[derive(Clone, Copy, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Ending {
    Done,
    Retried,
    Failed,
    Drained,
    Lost,
}

pub(crate) struct Metrics {
    images: IntCounterVec,
    confidence: Histogram,
    solver_paths: IntCounterVec,
    pub tasks: IntCounterVec,
    pub task_seconds: HistogramVec,
    pub compute_seconds: CounterVec,
    pub batch_images: HistogramVec,
    pub network_batch: Histogram,
    pub slots: IntGaugeVec,
    pub busy_slots: IntGaugeVec,
    pub device: IntGaugeVec,
    pub consumers: IntGaugeVec,
    pub lapsed_leases: IntCounter,
    s3_seconds: HistogramVec,
    postgres_seconds: HistogramVec,
}

pub(crate) fn options(name: &str, help: &str) -> Opts {
    Opts::new(name, help).namespace(NAMESPACE)
}

impl Metrics {
    #[rustfmt::skip]
    fn register() -> prometheus::Result<Self> {
        fn registered<M: Collector + Clone + 'static>(metric: prometheus::Result<M>) -> prometheus::Result<M> {
            metric.and_then(|metric| prometheus::register(Box::new(metric.clone())).map(|()| metric))
        }
        let buckets = |name, help, edges: &[f64]| HistogramOpts::from(options(name, help)).buckets(edges.to_vec());
        let counters = |name, help, labels| registered(IntCounterVec::new(options(name, help), labels));
        let gauges = |name, help, labels| registered(IntGaugeVec::new(options(name, help), labels));
        let histogram = |name, help, edges| registered(Histogram::with_opts(buckets(name, help, edges)));
        let histograms = |name, help, edges, label| registered(HistogramVec::new(buckets(name, help, edges), &[label]));
        Ok(Self {
            images: counters("images_total", "Images whose records are stored, by their first record.", &["status", "reason"])?,
            confidence: histogram("confidence", "The confidence of each stored grid.", &ninefold_evaluate::CONFIDENCE_EDGES)?,
            solver_paths: counters("solver_paths_total", "Grids by how the search for their optimum ended.", &["path"])?,
            tasks: counters("tasks_total", "Claimed tasks by how they ended.", &["stage", "outcome"])?,
            task_seconds: histograms("task_duration_seconds", "From claiming a task to its end.", &TASK_SECONDS, "stage")?,
            compute_seconds: registered(CounterVec::new(options("compute_seconds_total", "Time on images, without waits."), &["stage"]))?,
            batch_images: histograms("batch_images", "Images in each finished batch.", &BATCH_SIZES, "stage")?,
            network_batch: histogram("network_batch_views", "Views in each call of a network.", &BATCH_SIZES)?,
            slots: gauges("slots", "Tasks that this worker can hold at once.", &["stage"])?,
            busy_slots: gauges("busy_slots", "Tasks that this worker holds.", &["stage"])?,
            device: gauges("device_info", "The device that the networks run on.", &["device"])?,
            consumers: gauges("queue_consumers", "Consumers of each queue, as this coordinator last saw.", &["stage"])?,
            lapsed_leases: registered(IntCounter::with_opts(options("lapsed_leases_total", "Tasks taken back from a silent worker.")))?,
            s3_seconds: histograms("s3_request_duration_seconds", "Requests to S3.", &REQUEST_SECONDS, "operation")?,
            postgres_seconds: histograms("postgres_query_duration_seconds", "Transactions in PostgreSQL.", &REQUEST_SECONDS, "operation")?,
        })
    }

    /// Starts the stage's counters at zero, since Prometheus cannot see the rise to a series' first value.
    pub(crate) fn start(&self, stage: Stage, slots: usize) {
        self.slots.with_label_values(&[stage.name()]).set(slots as i64);
        self.busy_slots.with_label_values(&[stage.name()]);
        self.compute_seconds.with_label_values(&[stage.name()]);
        self.task_seconds.with_label_values(&[stage.name()]);
        self.batch_images.with_label_values(&[stage.name()]);
        Ending::VARIANTS.iter().for_each(|ending| drop(self.tasks.with_label_values(&[stage.name(), ending.into()])));
        if stage == Stage::Solver {
            Reason::VARIANTS.iter().copied().map(Some).chain([None]).for_each(|reason| drop(self.images_with(reason)));
            Path::VARIANTS.iter().for_each(|path| drop(self.solver_paths.with_label_values(&[<&str>::from(path)])));
        }
    }

    pub(crate) fn count_solution(&self, solution: &Solution) {
        self.solver_paths.with_label_values(&[<&str>::from(solution.path)]).inc();
    }

    pub(crate) fn count_stored(&self, record: &Record) {
        self.images_with(record.reason).inc_by(record.is_first_of_image().into());
        record.reading.confidence.into_iter().for_each(|confidence| self.confidence.observe(confidence));
    }

    fn images_with(&self, reason: Option<Reason>) -> IntCounter {
        self.images.with_label_values(&[
            reason.map_or(Status::Solved, Reason::status).into(),
            reason.map_or("none", Into::into),
        ])
    }
}

pub(crate) async fn in_s3<T>(operation: &'static str, request: impl Future<Output = T>) -> T {
    let _timer = METRICS.s3_seconds.with_label_values(&[operation]).start_timer();
    request.await
}

/// Times a query, and bounds it.
pub(crate) async fn in_postgres<T>(
    operation: &'static str,
    query: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    let _timer = METRICS.postgres_seconds.with_label_values(&[operation]).start_timer();
    StoreError::unless_answered(query).await
}
