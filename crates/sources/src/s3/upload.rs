//! Writing objects: small ones at once, and large ones in parts.

use std::io::{self, Read};

use aws_sdk_s3::types::{CompletedMultipartUpload, CompletedPart};

use crate::s3::client::{for_sending, object};
use crate::s3::{Object, S3, S3Error, S3Url};

const LEAST_PART: u64 = 16 << 20;
const MAX_PARTS: u64 = 10_000;

impl S3 {
    pub async fn put(&self, url: &S3Url, bytes: Vec<u8>) -> Result<Object, S3Error> {
        let size = bytes.len() as i64;
        let request = self
            .0
            .put_object()
            .bucket(&url.bucket)
            .key(&url.key)
            .body(bytes.into())
            .customize()
            .config_override(for_sending(size as usize));
        let reply = request.send().await.map_err(|error| S3Error::from_sdk(url, &error))?;
        Ok(object(url.clone(), reply.e_tag(), Some(size)))
    }

    /// Uploads a file of about `size` bytes. Reading it blocks, so this is for commands, not for workers.
    pub async fn upload(&self, url: &S3Url, mut file: impl Read, size: u64) -> io::Result<Object> {
        let mut next_part = || {
            let mut part = Vec::new();
            file.by_ref().take(LEAST_PART.max(size.div_ceil(MAX_PARTS - 1))).read_to_end(&mut part).map(|_| part)
        };
        if size < LEAST_PART {
            return Ok(self.put(url, next_part()?).await?);
        }
        let (bucket, key) = (&url.bucket, &url.key);
        let started = self
            .0
            .create_multipart_upload()
            .bucket(bucket)
            .key(key)
            .send()
            .await
            .map_err(|error| S3Error::from_sdk(url, &error))?;
        let id = started.upload_id().unwrap_or_default();
        let upload = async {
            let mut parts = CompletedMultipartUpload::builder();
            for number in 1.. {
                let part = next_part()?;
                let config = for_sending(part.len());
                if part.is_empty() {
                    break;
                }
                let request = self
                    .0
                    .upload_part()
                    .bucket(bucket)
                    .key(key)
                    .upload_id(id)
                    .part_number(number)
                    .body(part.into())
                    .customize()
                    .config_override(config);
                let reply = request.send().await.map_err(|error| S3Error::from_sdk(url, &error))?;
                parts = parts.parts(CompletedPart::builder().part_number(number).set_e_tag(reply.e_tag).build());
            }
            let request = self
                .0
                .complete_multipart_upload()
                .bucket(bucket)
                .key(key)
                .upload_id(id)
                .multipart_upload(parts.build());
            request.send().await.map_err(|error| S3Error::from_sdk(url, &error))?;
            Ok(self.head(url).await?)
        };
        let uploaded = upload.await;
        if uploaded.is_err() {
            // The first error is the one to report.
            self.0.abort_multipart_upload().bucket(bucket).key(key).upload_id(id).send().await.ok();
        }
        uploaded
    }
}
