//! Reports for people and for CI. Each is a template over the JSON that `--json` prints, so both say the same.

mod listed;
mod page;
mod pictures;

use std::fs;
use std::path::Path;

use anyhow::Context;
use indicatif::HumanCount;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Value};
use serde::Serialize;

pub(crate) use self::listed::{List, listed};
pub(crate) use self::page::{Contender, Page};
use crate::cli::exit::printable;
use crate::cli::stdout;

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../templates/", $name)))),*] };
}

/// HTML and XML are escaped by the engine, and Markdown by the `md` filter.
pub(crate) fn render(template: &str, data: &impl Serialize) -> anyhow::Result<String> {
    let mut engine = Environment::new();
    engine.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    let text = templates!(
        "audit.txt",
        "calibrate.txt",
        "compare.txt",
        "eval.txt",
        "export.txt",
        "models.txt",
        "review.txt",
        "schedules.txt"
    );
    let others = templates!(
        "figures.jinja",
        "compare.md",
        "junit.xml",
        "report.html",
        "charts.html",
        "galleries.html",
        "labelled.html",
        "trend.html",
        "report.css"
    );
    text.into_iter().chain(others).try_for_each(|(name, source)| engine.add_template(name, source))?;
    engine.add_filter("fixed", |value: Option<f64>, places: usize| {
        value.map_or("-".to_owned(), |value| format!("{value:.places$}"))
    });
    engine.add_filter("percent", |share: Option<f64>| {
        share.map_or("-".to_owned(), |share| format!("{:.2}%", 100.0 * share))
    });
    engine.add_filter("points", |change: f64| format!("{:+.2}", 100.0 * change));
    engine.add_filter("grouped", |count: u64| HumanCount(count).to_string());
    engine.add_filter("left", |value: Value, width: usize| format!("{:<width$}", value.to_string()));
    engine.add_filter("right", |value: Value, width: usize| format!("{:>width$}", value.to_string()));
    engine.add_filter("sqrt", f64::sqrt);
    engine.add_filter("md", |text: &str| {
        let escaped = |letter: char| match letter {
            _ if letter.is_ascii_punctuation() && !" .,=-/".contains(letter) || letter == '\n' => {
                format!("&#{};", u32::from(letter))
            }
            _ => letter.to_string(),
        };
        text.chars().map(escaped).collect::<String>()
    });
    Ok(printable(engine.get_template(template)?.render(Serde(data))?.trim_end()))
}

pub(crate) fn print(template: &str, data: &impl Serialize, json: bool) -> anyhow::Result<()> {
    Ok(if json { stdout::print_json(data) } else { stdout::print(render(template, data)? + "\n") }?)
}

pub(crate) fn save(path: &Path, template: &str, data: &impl Serialize) -> anyhow::Result<()> {
    let text = render(template, data)? + "\n";
    let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}
