//! Fetches a model from the hub, through the system's proxy and trust store.
//!
//! `hf-hub` would do this at the cost of an async runtime and a hundred more crates.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::cache::Cache;
use super::hub::Hub;
use super::pinned::{Pinned, PinnedFile};
use super::{
    ARCHITECTURE, CARD, ModelFiles, POOLING, PROMPTS, Repository, TOKENIZER, WEIGHTS, is_plain_name,
};
use crate::{Error, Result};

const MOST_RENAMES: usize = 4;

/// How far the download of one file has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub file: &'static str,
    pub bytes: u64,
    pub total: Option<u64>,
}

/// A file on the hub.
struct Remote {
    file: &'static str,
    commit: String,
    /// Its name among the cache's blobs.
    blob: Option<String>,
    sha256: Option<String>,
}

struct Download<'a> {
    hub: &'a Hub,
    repository: &'a Repository,
    cache: Cache<'a>,
    agent: Agent,
}

pub(super) fn download(
    hub: &Hub,
    repository: &Repository,
    progress: &mut dyn FnMut(Progress),
) -> Result<ModelFiles> {
    let download = Download { hub, repository, cache: hub.cache(repository), agent: agent(hub) };
    let wanted = match (repository.pinned(), download.cache.locate()) {
        (Some(pinned), _) => pinned_files(pinned),
        (_, Some(files)) if matches_its_blob_name(&files.weights) => return Ok(files),
        _ => download.list()?,
    };
    for remote in &wanted {
        if !download.is_sound(remote) {
            download.fetch(remote, progress)?;
        }
    }
    let commit = &wanted[0].commit;
    download.cache.remember(commit).map_err(Error::file(&download.cache.folder))?;
    download.cache.locate_at(commit).ok_or_else(|| download.failed("its files left the cache"))
}

fn pinned_files(model: &Pinned) -> Vec<Remote> {
    let remote = |file: &PinnedFile| Remote {
        file: file.path,
        commit: model.revision.to_owned(),
        blob: file.blob.map(str::to_owned),
        sha256: Some(file.sha256.to_owned()),
    };
    model.files.iter().map(remote).collect()
}

fn agent(hub: &Hub) -> Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    Agent::config_builder()
        .tls_config(tls.build())
        .proxy(hub.proxy.clone().unwrap_or_default())
        .http_status_as_error(false)
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_resolve(Some(hub.timeout))
        .timeout_connect(Some(hub.timeout))
        .timeout_per_read(Some(hub.timeout))
        .user_agent(concat!("clew/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

impl Download<'_> {
    /// The files to fetch, with the weights last: their presence means that a model is complete.
    fn list(&self) -> Result<Vec<Remote>> {
        let tokenizer = self.describe(&self.repository.revision, TOKENIZER)?.ok_or_else(|| {
            self.failed(format!("the hub has no {TOKENIZER} under that name; check its spelling"))
        })?;
        let describe = |file| self.describe(&tokenizer.commit, file).transpose();
        let weights = WEIGHTS.into_iter().find_map(describe).ok_or_else(|| {
            self.failed(format!(
                "it has no weights; pick a model with {} or {}",
                WEIGHTS[2], WEIGHTS[4]
            ))
        })??;
        let notes = [ARCHITECTURE, POOLING, PROMPTS, CARD].into_iter().filter_map(describe);
        let mut wanted = notes.collect::<Result<Vec<_>>>()?;
        wanted.extend([tokenizer, weights]);
        Ok(wanted)
    }

    /// Asks about a file without following the hub to its storage, which knows no commits.
    fn describe(&self, revision: &str, file: &'static str) -> Result<Option<Remote>> {
        let mut url = self.url(revision, file);
        for _ in 0..MOST_RENAMES {
            let response = self.send(self.agent.head(&url).config().max_redirects(0).build())?;
            if response.status() == StatusCode::NOT_FOUND {
                return Ok(None);
            }
            let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
            let name = |text: &str| {
                let bare = text.trim_start_matches("W/").trim_matches('"');
                is_plain_name(bare).then(|| bare.to_owned())
            };
            if let Some(commit) = header("x-repo-commit").and_then(name) {
                let blob = header("x-linked-etag").or(header("etag")).and_then(name);
                let sha256 = blob.clone().filter(|blob| is_sha256(blob));
                return Ok(Some(Remote { file, commit, blob, sha256 }));
            }
            match header("location").filter(|location| location.starts_with('/')) {
                Some(renamed) => url = format!("{}{renamed}", self.hub.endpoint),
                None => break,
            }
        }
        Err(self
            .failed(format!("{} does not answer like a hub; check HF_ENDPOINT", self.hub.endpoint)))
    }

    fn is_sound(&self, remote: &Remote) -> bool {
        let path = self.cache.snapshot(&remote.commit).join(remote.file);
        remote.sha256.as_ref().map_or(path.is_file(), |sha256| has_checksum(&path, sha256))
    }

    fn fetch(&self, remote: &Remote, progress: &mut dyn FnMut(Progress)) -> Result<()> {
        let file = remote.file;
        let response = self.send(self.agent.get(self.url(&remote.commit, file)))?;
        if !response.status().is_success() {
            return Err(self.failed(format!("{} has no {file}", self.hub.endpoint)));
        }
        let total = response.body().content_length();
        let mut draft = self.cache.draft().map_err(Error::file(&self.cache.folder))?;
        let mut bytes = 0;
        let sha256 = checksum(response.into_body().into_reader(), |chunk| {
            bytes += chunk.len() as u64;
            progress(Progress { file, bytes, total });
            draft.write_all(chunk)
        })
        .map_err(|error| self.failed(format!("{file} broke off ({error}); try again")))?;
        if remote.sha256.as_ref().is_some_and(|expected| *expected != sha256) {
            return Err(self.failed(format!(
                "{file} arrived with the wrong checksum; try again, and check any proxy or mirror"
            )));
        }
        self.cache
            .keep(draft, remote.blob.as_ref().unwrap_or(&sha256), &remote.commit, file)
            .map_err(Error::file(&self.cache.folder))
    }

    /// Turns every refusal but "not found" into an error.
    fn send(&self, mut request: RequestBuilder<WithoutBody>) -> Result<Response<Body>> {
        let endpoint = &self.hub.endpoint;
        if self.hub.offline {
            return Err(self.failed(format!(
                "HF_HUB_OFFLINE is set, and there is no sound copy in {}",
                self.cache.folder.display()
            )));
        }
        if let Err(variable) = self.hub.proxy {
            return Err(self.failed(format!(
                "{variable} is no proxy's address; set it like http://host:port or socks5://host:port"
            )));
        }
        // A pinned model is public, and an expired token would get it refused.
        if let Some(token) = self.hub.token().filter(|_| self.repository.pinned().is_none()) {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = request.call().map_err(|error| {
            self.failed(format!(
                "no answer from {endpoint} ({error}); check the connection, \
                 or set HTTPS_PROXY, HF_ENDPOINT or SSL_CERT_FILE"
            ))
        })?;
        match response.status().as_u16() {
            ..=399 | 404 => Ok(response),
            status @ (401 | 403) => Err(self.failed(format!(
                "{endpoint} refused (HTTP {status}); check the name, and set HF_TOKEN if it is private"
            ))),
            status => Err(self.failed(format!("{endpoint} answered HTTP {status}; try again later"))),
        }
    }

    fn url(&self, revision: &str, file: &str) -> String {
        format!("{}/{}/resolve/{revision}/{file}", self.hub.endpoint, self.repository.name)
    }

    fn failed(&self, reason: impl Into<String>) -> Error {
        Error::Download { model: self.repository.name.clone(), reason: reason.into() }
    }
}

/// The cache names large files after their checksum.
fn matches_its_blob_name(path: &Path) -> bool {
    let blob = path.read_link().unwrap_or_default();
    let name = blob.file_name().and_then(|name| name.to_str()).filter(|name| is_sha256(name));
    name.is_none_or(|sha256| has_checksum(path, sha256))
}

fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn has_checksum(path: &Path, sha256: &str) -> bool {
    File::open(path).and_then(|file| checksum(file, |_| Ok(()))).is_ok_and(|found| found == sha256)
}

pub(super) fn checksum(
    mut source: impl Read,
    mut each_chunk: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        let length = source.read(&mut buffer)?;
        if length == 0 {
            return Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect());
        }
        hasher.update(&buffer[..length]);
        each_chunk(&buffer[..length])?;
    }
}
