//! The gauges that come from the database, read at each scrape. Only one coordinator at a time serves them, so that
//! adding them up over coordinators counts nothing twice.

use std::time::Duration;

use prometheus::proto::MetricFamily;
use prometheus::{GaugeVec, Registry};

use crate::postgres::{Sample, Store, WorkerId};
use crate::workers::metrics::{in_postgres, options};

/// Less than Prometheus waits by default, so that the worker's own metrics get through.
const TIMEOUT: Duration = Duration::from_secs(5);

/// The values are worked out in `services/src/postgres/gauges.sql`.
#[rustfmt::skip]
const GAUGES: [(&str, &str, &[&str]); 15] = [
    ("backlog_tasks", "Tasks of running runs that wait for a stage or are in it.", &["stage"]),
    ("backlog_images", "The images in those tasks.", &["stage"]),
    ("working_tasks", "Tasks that workers hold.", &["stage"]),
    ("oldest_task_age_seconds", "How long the oldest task has been at its stage.", &["stage"]),
    ("dead_letters", "Malformed messages ever sent to the dead-letter queue.", &["stage"]),
    ("runs", "Runs by state.", &["state"]),
    ("run_idle_seconds", "The longest that any running run has gone without progress.", &[]),
    ("run_drift_ratio", "The most that the share solved of any run's latest arrivals differs from its earlier ones'.", &[]),
    ("failing_watches", "Watched runs whose last listing failed.", &[]),
    ("model_accuracy_ratio", "The share of labelled grids read in a model's latest evaluated run.", &["model"]),
    ("model_calibration_error_ratio", "The expected calibration error of confidence in that run.", &["model"]),
    ("model_gate_passed", "Whether a model passed its latest gate.", &["model", "verdict"]),
    ("nightly_passed", "Whether a nightly job's latest verdict is a pass.", &["name"]),
    ("nightly_judged_timestamp_seconds", "When that verdict was reached.", &["name"]),
    ("nightly_overdue_seconds", "How long the oldest night has been due without a verdict.", &[]),
];

pub(crate) struct Gauges {
    pub store: Store,
    pub coordinator: WorkerId,
}

impl Gauges {
    pub(crate) async fn gather(&self) -> anyhow::Result<Vec<MetricFamily>> {
        let read = in_postgres("gauges", self.store.samples(self.coordinator));
        let (samples, registry) = (tokio::time::timeout(TIMEOUT, read).await??, Registry::new());
        for (name, help, labels) in GAUGES {
            let gauges = GaugeVec::new(options(name, help), labels)?;
            for Sample { labels, value, .. } in samples.iter().filter(|sample| sample.gauge == name) {
                gauges.get_metric_with_label_values(labels)?.set(*value);
            }
            registry.register(Box::new(gauges))?;
        }
        Ok(registry.gather())
    }
}
