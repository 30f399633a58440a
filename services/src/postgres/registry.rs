//! The services' model registry. Its bundles are in work storage.

use ninefold_model::{Catalogue, CatalogueError};
use sqlx::types::Json;

use crate::postgres::{Store, StoreError};

impl Store {
    pub async fn catalogue(&self) -> Result<Catalogue, StoreError> {
        Ok(sqlx::query_scalar::<_, Json<Catalogue>>("SELECT catalogue FROM registry").fetch_one(&self.pool).await?.0)
    }

    pub async fn change_catalogue(
        &self,
        change: impl FnOnce(&mut Catalogue) -> Result<(), CatalogueError>,
    ) -> Result<Catalogue, StoreError> {
        let mut transaction = self.begin().await?;
        let Json(mut catalogue) =
            sqlx::query_scalar("SELECT catalogue FROM registry FOR UPDATE").fetch_one(&mut *transaction).await?;
        change(&mut catalogue).map_err(|refusal| StoreError::Refused(refusal.to_string()))?;
        sqlx::query("UPDATE registry SET catalogue = $1").bind(Json(&catalogue)).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(catalogue)
    }
}
