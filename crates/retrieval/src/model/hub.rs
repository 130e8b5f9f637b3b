//! The `HF_*` and proxy variables, read as Hugging Face's own clients read them.

use std::path::PathBuf;
use std::time::Duration;

use ureq::Proxy;

use super::cache::Cache;
use super::{Repository, expand_home};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_TIMEOUT_SECONDS: u64 = 3600;

pub(super) struct Hub {
    pub endpoint: String,
    pub offline: bool,
    /// How long a silent connection is waited for.
    pub timeout: Duration,
    /// Or the name of a variable that holds no proxy's address.
    pub proxy: Result<Option<Proxy>, &'static str>,
    root: PathBuf,
    token: Option<String>,
    token_file: PathBuf,
    anonymous: bool,
}

impl Hub {
    pub fn from_environment() -> Self {
        Self::from_variables(|name| std::env::var(name).ok())
    }

    pub fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let variable = |name| lookup(name).filter(|value| !value.trim().is_empty());
        let path = |name| variable(name).map(|value| expand_home(&value));
        let switch = |name| {
            variable(name)
                .is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "on" | "yes" | "true"))
        };
        let home = path("HF_HOME").unwrap_or_else(|| {
            path("XDG_CACHE_HOME").unwrap_or_else(|| expand_home("~/.cache")).join("huggingface")
        });
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.to_owned());
        Self {
            proxy: proxy_for(&endpoint, variable),
            endpoint: endpoint.trim().trim_end_matches('/').to_owned(),
            offline: switch("HF_HUB_OFFLINE") || switch("TRANSFORMERS_OFFLINE"),
            timeout: variable("HF_HUB_DOWNLOAD_TIMEOUT")
                .and_then(|seconds| seconds.parse::<u64>().ok())
                .map(|seconds| Duration::from_secs(seconds.clamp(1, LONGEST_TIMEOUT_SECONDS)))
                .unwrap_or(DEFAULT_TIMEOUT),
            root: path("HF_HUB_CACHE")
                .or_else(|| path("HUGGINGFACE_HUB_CACHE"))
                .unwrap_or_else(|| home.join("hub")),
            token: variable("HF_TOKEN").or_else(|| variable("HUGGING_FACE_HUB_TOKEN")),
            token_file: path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token")),
            anonymous: switch("HF_HUB_DISABLE_IMPLICIT_TOKEN"),
        }
    }

    pub fn cache<'a>(&self, repository: &'a Repository) -> Cache<'a> {
        Cache::new(&self.root, repository)
    }

    pub fn token(&self) -> Option<String> {
        if self.anonymous {
            return None;
        }
        let token =
            self.token.clone().or_else(|| std::fs::read_to_string(&self.token_file).ok())?;
        Some(token.trim().to_owned()).filter(|token| !token.is_empty())
    }
}

/// The proxy for the endpoint's scheme comes before the one for all, unlike in `ureq`'s own reading.
fn proxy_for(
    endpoint: &str,
    variable: impl Fn(&'static str) -> Option<String>,
) -> Result<Option<Proxy>, &'static str> {
    let mut names =
        [["https_proxy", "HTTPS_PROXY"], ["all_proxy", "ALL_PROXY"], ["http_proxy", "HTTP_PROXY"]];
    if endpoint.trim().starts_with("http:") {
        names.reverse();
    }
    let set = names.into_iter().flatten().find_map(|name| Some((name, variable(name)?)));
    let Some((name, address)) = set else { return Ok(None) };
    let parsed = Proxy::new(address.trim()).map_err(|_| name)?;

    // Only the builder takes exceptions.
    let mut proxy = Proxy::builder(parsed.protocol()).host(parsed.host()).port(parsed.port());
    if let Some(username) = parsed.username() {
        proxy = proxy.username(username).password(parsed.password().unwrap_or_default());
    }
    let exceptions = variable("no_proxy").or_else(|| variable("NO_PROXY")).unwrap_or_default();
    let exceptions = exceptions.split(',').map(str::trim).filter(|host| !host.is_empty());
    exceptions.fold(proxy, |proxy, host| proxy.no_proxy(host)).build().map(Some).map_err(|_| name)
}
