//! A data set's `README.md`, which Hugging Face shows and takes the splits from.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use ninefold_record::{Reviewed, Settings};

/// It holds no text of the user's but the names of the splits, which are plain words.
pub(crate) fn card(manifest: &serde_json::Value, settings: &Settings, review: &Reviewed) -> anyhow::Result<String> {
    let mut engine = Environment::new();
    engine.set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?);
    let (model_id, finding) = (settings.model.to_string(), review.sample.as_ref().map(ToString::to_string));
    let facts = context! { model_id, finding, rules => settings.rules, ..Serde(manifest) };
    Ok(engine.render_str(include_str!("../templates/card.md"), facts)?)
}
