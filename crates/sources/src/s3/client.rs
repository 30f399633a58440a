//! The client, and reading, listing and deleting through it.

use std::ops::Range;
use std::time::Duration;

use aws_config::environment::EnvironmentVariableRegionProvider;
use aws_config::meta::region::RegionProviderChain;
use aws_config::profile::{ProfileFileCredentialsProvider, ProfileFileRegionProvider};
use aws_config::provider_config::ProviderConfig;
use aws_config::timeout::TimeoutConfig;
use aws_sdk_s3::config::{
    Region, RequestChecksumCalculation, ResponseChecksumValidation, StalledStreamProtectionConfig,
};
use aws_sdk_s3::primitives::ByteStream;
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use crate::s3::{S3Error, S3Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// For a reply to start, and then for each piece of it.
const READ_TIMEOUT: Duration = Duration::from_secs(60);
/// Bytes a second for each request.
const SLOWEST_UPLOAD: u64 = 20_000;
const DELETES_AT_ONCE: usize = 16;

/// How a source is reached, where that differs from the `AWS_*` variables. It holds names, never credentials.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub profile: Option<String>,
    pub region: Option<String>,
    pub endpoint: Option<String>,
}

impl Access {
    /// The endpoint is stored with the run, so it must not hold a secret.
    pub fn validate(&self) -> Result<(), &'static str> {
        let is_plain = |url: url::Url| {
            ["http", "https"].contains(&url.scheme())
                && url.username().is_empty()
                && url.password().is_none()
                && url.query().is_none()
        };
        match &self.endpoint {
            Some(endpoint) if !url::Url::parse(endpoint).is_ok_and(is_plain) => {
                Err("an S3 endpoint looks like https://host:port, without credentials")
            }
            _ => Ok(()),
        }
    }
}

/// One version of an object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    pub url: S3Url,
    pub etag: String,
    pub size: u64,
}

#[derive(Clone)]
pub struct S3(pub(crate) aws_sdk_s3::Client);

impl S3 {
    /// Reaches no server yet.
    pub async fn new(access: &Access) -> Self {
        let http =
            aws_smithy_http_client::Builder::new().tls_provider(Provider::Rustls(CryptoMode::Ring)).build_https();
        let mut regions = RegionProviderChain::first_try(access.region.clone().map(Region::new));
        if let Some(profile) = &access.profile {
            regions = regions.or_else(ProfileFileRegionProvider::builder().profile_name(profile).build());
        }
        let providers = ProviderConfig::without_region().with_http_client(http.clone());
        // The SDK's own chain would end at the cloud's metadata service, and wait for it everywhere else.
        let regions =
            regions.or_else(EnvironmentVariableRegionProvider::new()).or_else(ProfileFileRegionProvider::new());
        let region = regions.or_else("us-east-1").region().await;
        let timeouts = timeouts(READ_TIMEOUT);
        let mut loader = aws_config::from_env().http_client(http).region(region.clone()).timeout_config(timeouts);
        if let Some(profile) = &access.profile {
            // Left to the default chain, keys in the environment would win over the profile.
            let credentials = ProfileFileCredentialsProvider::builder()
                .configure(&providers.with_region(region))
                .profile_name(profile);
            loader = loader.profile_name(profile).credentials_provider(credentials.build());
        }
        let shared = loader.load().await;
        let mut config = aws_sdk_s3::config::Builder::from(&shared)
            .force_path_style(
                access.endpoint.is_some()
                    || shared.endpoint_url().is_some()
                    || std::env::var_os("AWS_ENDPOINT_URL_S3").is_some(),
            )
            // By itself, the SDK gives up on a download after five seconds of silence.
            .stalled_stream_protection(StalledStreamProtectionConfig::enabled().grace_period(READ_TIMEOUT).build())
            .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
            .response_checksum_validation(ResponseChecksumValidation::WhenRequired);
        if let Some(endpoint) = &access.endpoint {
            config = config.endpoint_url(endpoint);
        }
        Self(aws_sdk_s3::Client::from_conf(config.build()))
    }

    pub async fn head(&self, url: &S3Url) -> Result<Object, S3Error> {
        let reply = self
            .0
            .head_object()
            .bucket(&url.bucket)
            .key(&url.key)
            .send()
            .await
            .map_err(|error| S3Error::from_sdk(url, &error))?;
        Ok(object(url.clone(), reply.e_tag(), reply.content_length()))
    }

    /// Every object in a folder, however deep.
    pub async fn list(&self, folder: &S3Url) -> Result<Vec<Object>, S3Error> {
        self.pages(folder).try_concat().await
    }

    /// The same, as the server hands them out: up to a thousand at a time.
    pub fn pages(&self, folder: &S3Url) -> impl Stream<Item = Result<Vec<Object>, S3Error>> + Unpin + use<> {
        let mut pages = self.0.list_objects_v2().bucket(&folder.bucket).prefix(folder.folder()).into_paginator().send();
        let folder = folder.clone();
        stream::poll_fn(move |context| pages.poll_next(context)).map(move |page| {
            let page = page.map_err(|error| S3Error::from_sdk(&folder, &error))?;
            let url = |key: Option<&str>| S3Url { bucket: folder.bucket.clone(), key: key.unwrap_or_default().into() };
            Ok(page.contents().iter().map(|listed| object(url(listed.key()), listed.e_tag(), listed.size())).collect())
        })
    }

    pub async fn read(&self, object: &Object) -> Result<Vec<u8>, S3Error> {
        self.read_range(object, 0..object.size).await
    }

    pub async fn read_range(&self, object: &Object, range: Range<u64>) -> Result<Vec<u8>, S3Error> {
        let length = (range.end - range.start) as usize;
        let mut bytes = Vec::with_capacity(length);
        if length > 0 {
            let mut body = self.open(object, range).await?;
            while bytes.len() < length {
                bytes.extend_from_slice(&next_piece(&object.url, &mut body).await?);
            }
        }
        Ok(bytes)
    }

    pub(crate) async fn open(&self, object: &Object, range: Range<u64>) -> Result<ByteStream, S3Error> {
        let Object { url, etag, .. } = object;
        let request = self.0.get_object().bucket(&url.bucket).key(&url.key).range(format!(
            "bytes={}-{}",
            range.start,
            range.end - 1
        ));
        let reply =
            request.if_match(format!("\"{etag}\"")).send().await.map_err(|error| S3Error::from_sdk(url, &error))?;
        // Not every server honours `If-Match`.
        let is_same = reply.e_tag().is_none_or(|served| served.trim_matches('"') == etag);
        if !is_same || reply.content_length().is_some_and(|length| length as u64 != range.end - range.start) {
            return Err(S3Error::Replaced(url.clone()));
        }
        Ok(reply.body)
    }

    /// Deleting what is not there succeeds.
    pub async fn delete(&self, url: &S3Url) -> Result<(), S3Error> {
        match self
            .0
            .delete_object()
            .bucket(&url.bucket)
            .key(&url.key)
            .send()
            .await
            .map_err(|error| S3Error::from_sdk(url, &error))
        {
            Ok(_) | Err(S3Error::Missing(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// One request for each object, since servers disagree on the checksum that deleting in bulk needs.
    pub async fn delete_folder(&self, folder: &S3Url) -> Result<(), S3Error> {
        for objects in self.list(folder).await?.chunks(DELETES_AT_ONCE) {
            futures_util::future::try_join_all(objects.iter().map(|object| self.delete(&object.url))).await?;
        }
        Ok(())
    }
}

fn timeouts(read: Duration) -> TimeoutConfig {
    TimeoutConfig::builder().connect_timeout(CONNECT_TIMEOUT).read_timeout(read).build()
}

/// The wait for a reply includes sending the request, so one with a body gets longer.
pub(crate) fn for_sending(bytes: usize) -> aws_sdk_s3::config::Builder {
    aws_sdk_s3::config::Builder::new()
        .timeout_config(timeouts(READ_TIMEOUT + Duration::from_secs(bytes as u64 / SLOWEST_UPLOAD)))
}

/// The next piece of a body that is known to have more.
pub(crate) async fn next_piece(url: &S3Url, body: &mut ByteStream) -> Result<Bytes, S3Error> {
    match tokio::time::timeout(READ_TIMEOUT, body.try_next()).await {
        Ok(Ok(Some(piece))) => Ok(piece),
        Ok(Err(error)) => Err(S3Error::unavailable(url, &error)),
        Ok(Ok(None)) | Err(_) => {
            Err(S3Error::Unavailable { url: url.clone(), cause: "the reply broke off".to_owned() })
        }
    }
}

pub(crate) fn object(url: S3Url, etag: Option<&str>, size: Option<i64>) -> Object {
    Object { url, etag: etag.unwrap_or_default().trim_matches('"').to_owned(), size: size.unwrap_or_default() as u64 }
}
