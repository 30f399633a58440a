//! The gauges that one coordinator reads from the database and serves.

use crate::postgres::{Store, StoreError, WorkerId};

/// One value of a gauge.
#[derive(Debug, sqlx::FromRow)]
pub struct Sample {
    pub gauge: String,
    pub labels: Vec<String>,
    pub value: f64,
}

impl Store {
    /// Nothing, while another coordinator lives that has been asked for longer, and lately.
    pub async fn samples(&self, coordinator: WorkerId) -> Result<Vec<Sample>, StoreError> {
        let query = sqlx::query_scalar(
            "UPDATE workers AS own SET scraped_at = now(),
                 scraped_since = CASE WHEN scraped_at > now() - interval '150 seconds' THEN scraped_since ELSE now() END
             WHERE id = $1
             RETURNING NOT EXISTS (
                 SELECT FROM workers WHERE id <> $1 AND (scraped_since, id) < (own.scraped_since, own.id)
                     AND scraped_at > now() - interval '150 seconds' AND seen_at > now() - interval '10 seconds')",
        );
        if query.bind(coordinator).fetch_optional(&self.pool).await? != Some(true) {
            return Ok(Vec::new());
        }
        Ok(sqlx::query_as(include_str!("gauges.sql")).fetch_all(&self.pool).await?)
    }
}
