//! The list of a model registry: which bundles it has, which is promoted, and which is the anchor.

use serde::{Deserialize, Serialize};

use crate::ModelId;

/// The name under which every registry has the bundle that the binary carries.
pub const BUILT_IN: &str = "built-in";
const MAX_NAME: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum CatalogueError {
    #[error("there is no model named {0:?}; `ninefold model list` shows those that there are")]
    Unknown(String),
    #[error("the name {0:?} belongs to a different model; choose another")]
    Taken(String),
    #[error(
        "a model's name has 1 to {MAX_NAME} letters, digits, dots, dashes or underscores, starts with a letter or digit, and is not `latest`"
    )]
    BadName,
    #[error("no model has been promoted, so there is nothing to roll back")]
    NothingPromoted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listed {
    pub name: String,
    pub model: ModelId,
    /// Its folder, in the registry's own storage.
    pub location: String,
    pub added_at: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalogue {
    /// Oldest first.
    pub models: Vec<Listed>,
    /// The promoted model is last, after those that it can be rolled back to.
    promotions: Vec<String>,
    anchor: Option<String>,
}

impl Catalogue {
    /// `None` for the built-in bundle. `latest` stands for the model that was added last.
    pub fn find(&self, name: &str) -> Result<Option<&Listed>, CatalogueError> {
        let listed = self.models.iter().rfind(|listed| listed.name == name || name == "latest");
        if listed.is_some() || name == BUILT_IN { Ok(listed) } else { Err(CatalogueError::Unknown(name.to_owned())) }
    }

    /// The name that a model is listed under.
    pub fn resolve(&self, name: &str) -> Result<&str, CatalogueError> {
        Ok(self.find(name)?.map_or(BUILT_IN, |listed| &listed.name))
    }

    pub fn promoted(&self) -> &str {
        self.promotions.last().map_or(BUILT_IN, String::as_str)
    }

    /// The pinned model, or else the first that was promoted.
    pub fn anchor(&self) -> Option<&str> {
        self.anchor.as_ref().or(self.promotions.first()).map(String::as_str)
    }

    /// Adding the same model again changes nothing.
    pub fn add(&mut self, listed: Listed) -> Result<(), CatalogueError> {
        let name = &listed.name;
        let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
        if !is_plain || !name.starts_with(char::is_alphanumeric) || name.len() > MAX_NAME || name == "latest" {
            return Err(CatalogueError::BadName);
        }
        match self.find(name) {
            Ok(Some(known)) if known.model == listed.model => {}
            Ok(_) => return Err(CatalogueError::Taken(listed.name)),
            Err(_) => self.models.push(listed),
        }
        Ok(())
    }

    pub fn promote(&mut self, name: &str) -> Result<(), CatalogueError> {
        let name = self.resolve(name)?.to_owned();
        if name != self.promoted() {
            self.promotions.push(name);
        }
        Ok(())
    }

    pub fn roll_back(&mut self) -> Result<(), CatalogueError> {
        self.promotions.pop().map(drop).ok_or(CatalogueError::NothingPromoted)
    }

    pub fn pin(&mut self, name: &str) -> Result<(), CatalogueError> {
        self.anchor = Some(self.resolve(name)?.to_owned());
        Ok(())
    }
}
