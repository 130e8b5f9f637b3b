//! How full a chat is, and how full it may get.

use clew_hermes_files::config::Config;
use clew_runtime::Finding;
use serde_json::Value;

/// The default threshold, as a share of the point at which Hermes compacts.
const AHEAD_OF_COMPACTION: f64 = 0.9;
/// Below this window, Hermes does not compact before three quarters.
const LARGE_WINDOW: u64 = 512_000;

/// The size of a chat's latest request, in tokens.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub used: u64,
    pub window: Option<u64>,
    pub compacts_at: Option<u64>,
}

impl Usage {
    /// So many tokens as a share of the window, rounded as Hermes' own meter does.
    pub(super) fn percent(self, tokens: u64, config: &Config) -> Option<u64> {
        Some((100.0 * tokens as f64 / self.window(config)? as f64).round() as u64)
    }

    fn window(self, config: &Config) -> Option<u64> {
        self.window
            .or_else(|| config.get(&["model", "context_length"])?.as_u64())
            .filter(|window| *window > 0)
    }

    /// The tokens at which a relay is due. A `percent` of 0 means shortly before compaction.
    pub(super) fn threshold(self, percent: u32, config: &Config) -> Option<u64> {
        let window = self.window(config);
        if percent > 0 {
            return Some(window?.saturating_mul(percent.into()) / 100);
        }
        let estimate = |window: u64| window as f64 * compaction_share(window, config);
        let reported = self.compacts_at.filter(|tokens| *tokens > 0).map(|tokens| tokens as f64);
        Some((reported.or(window.map(estimate))? * AHEAD_OF_COMPACTION) as u64)
    }
}

/// The share of the window at which Hermes compacts.
fn compaction_share(window: u64, config: &Config) -> f64 {
    let nominal = config.get(&["compression", "threshold"]).and_then(Value::as_f64).unwrap_or(0.5);
    if window < LARGE_WINDOW { nominal.max(0.75) } else { nominal }
}

/// A warning if Hermes compacts a chat before it is so full.
pub(super) fn check_threshold(percent: u32, config: &Config) -> Option<Finding> {
    let compacts = config.get(&["compression", "enabled"]).is_none_or(|on| on != false);
    // A window that is not known counts as small, for which Hermes waits longest.
    let window = Usage::default().window(config).unwrap_or_default();
    let limit = (100.0 * compaction_share(window, config)).round();
    (compacts && f64::from(percent) >= limit).then(|| {
        Finding::warning(
            format!("handoff.threshold_percent is {percent}, but Hermes compacts a chat at about {limit}%, before any relay is due."),
            "Run `clew config handoff.threshold_percent --reset`, or raise `compression.threshold` in config.yaml.",
        )
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_default_threshold_is_nine_tenths_of_the_way_to_compaction() {
        let late = json!({"compression": {"threshold": 0.8}});
        let known = json!({"model": {"context_length": 128_000}});
        for (window, compacts_at, percent, config, expected) in [
            (Some(128_000), Some(90_000), 0, json!({}), Some(81_000)),
            (Some(128_000), None, 0, json!({}), Some(86_400)),
            (Some(1_000_000), None, 0, json!({}), Some(450_000)),
            (Some(100_000), None, 0, late, Some(72_000)),
            (None, Some(96_000), 45, known, Some(57_600)),
            (Some(0), None, 0, json!({}), None),
        ] {
            let usage = Usage { used: 0, window, compacts_at };
            assert_eq!(usage.threshold(percent, &Config::from(config)), expected);
        }
    }
}
