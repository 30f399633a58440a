//! A run's figures against its labels, overall and in slices.

use std::collections::BTreeMap;

use ninefold_labels::{Labels, MAX_VALUES};
use ninefold_model::ModelId;
use ninefold_record::StoredRun;
use serde::{Deserialize, Serialize};

use crate::case::{Collector, STORED};
use crate::metrics::Sums;
use crate::walk::{Scored, walk};
use crate::{Cases, Examples, Metrics, Profile};

/// The slice of the sources that there is no room for.
const OTHER_SOURCES: &str = "(all others)";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evaluation {
    pub run: String,
    pub model: ModelId,
    pub finished: bool,
    /// Images a second, for one thread.
    pub speed: Option<f64>,
    #[serde(flatten)]
    pub overall: Metrics,
    pub slices: Vec<Slice>,
    pub unlabelled: Examples,
    pub unmatched: Examples,
    /// What was left out of the labels, or of the slices.
    pub notes: Vec<String>,
    pub profile: Profile,
    #[serde(flatten)]
    pub cases: Cases,
}

impl Evaluation {
    /// Cuts its lists to what a database can store. The counts stay.
    pub fn shorten(&mut self) {
        self.cases.wrongly_solved.truncate(STORED);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slice {
    pub column: String,
    pub value: String,
    #[serde(flatten)]
    pub metrics: Metrics,
}

/// Numbers the run's sources, which the labels' own columns come after.
#[derive(Default)]
pub(crate) struct Sources(Vec<String>);

impl Sources {
    pub(crate) fn number(&mut self, source: &str) -> u8 {
        let source = if self.0.len() < MAX_VALUES || self.0.iter().any(|known| known == source) {
            source
        } else {
            OTHER_SOURCES
        };
        let known = self.0.iter().rposition(|known| known == source);
        known.unwrap_or_else(|| {
            self.0.push(source.to_owned());
            self.0.len() - 1
        }) as u8
    }

    /// The column and value of each slice that a label is in.
    pub(crate) fn slices<'a>(
        &'a self,
        source: u8,
        labels: &'a Labels,
        label: usize,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        let own = labels.columns.iter().filter_map(move |column| Some((column.name.as_str(), column.value(label)?)));
        [("source", self.0[usize::from(source)].as_str())].into_iter().chain(own)
    }
}

#[derive(Default)]
struct Totals<S> {
    overall: Sums,
    slices: BTreeMap<String, BTreeMap<String, Sums>>,
    cases: Collector,
    sources: Sources,
    more: S,
}

pub fn evaluate(run: &dyn StoredRun, labels: &Labels) -> anyhow::Result<Evaluation> {
    evaluate_with(run, labels, |(): &mut (), _, _| {}).map(|(evaluation, ..)| evaluation)
}

/// Also returns what `add` makes of each grid and the number of its source.
pub(crate) fn evaluate_with<S: Default>(
    run: &dyn StoredRun,
    labels: &Labels,
    add: impl Fn(&mut S, &Scored, u8),
) -> anyhow::Result<(Evaluation, Sources, S)> {
    let (totals, walked) =
        walk(run, labels, |Totals { overall, slices, cases, sources, more }: &mut Totals<S>, scored| {
            let source = sources.number(&scored.record.image.source);
            overall.add(scored);
            for (column, value) in sources.slices(source, labels, scored.label) {
                slices.entry(column.to_owned()).or_default().entry(value.to_owned()).or_default().add(scored);
            }
            cases.offer(scored);
            add(more, scored, source);
        })?;
    let Totals { overall, slices, cases, sources, more } = totals;
    let slices = slices.iter().flat_map(|(column, values)| {
        values.iter().map(|(value, sums)| Slice {
            column: column.clone(),
            value: value.clone(),
            metrics: sums.report(),
        })
    });
    let mut notes: Vec<String> =
        labels.ignored.iter().take(10).map(|what| format!("Not used as labels: {what}.")).collect();
    notes.extend(labels.ignored.len().checked_sub(11).map(|more| format!("Nor were {} more files.", more + 1)));
    let unsliced = labels.columns.iter().filter(|column| column.value(0).is_none());
    notes
        .extend(unsliced.map(|column| {
            format!("The column {:?} has over {MAX_VALUES} values, so it gives no slices.", column.name)
        }));
    let evaluation = Evaluation {
        run: run.name(),
        model: run.settings().model,
        finished: run.is_finished(),
        speed: run.effort()?.speed(),
        overall: overall.report(),
        slices: slices.collect(),
        unlabelled: walked.unlabelled,
        unmatched: walked.unmatched,
        notes,
        profile: walked.profile,
        cases: cases.report(),
    };
    Ok((evaluation, sources, more))
}
