//! Which chat continues which after a hand-off.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Transaction;

use crate::Profile;

/// Also ends the walk if the links should ever form a loop.
const MAX_LENGTH: u32 = 1000;

#[derive(Clone, Copy)]
pub struct Chain<'a>(pub(crate) &'a Profile);

impl Chain<'_> {
    /// Records that `session` continues `previous`, as a part of a larger change.
    pub fn link(self, change: &Transaction, previous: &str, session: &str) -> Result<()> {
        let link = (session, previous, Timestamp::now().as_millisecond());
        change.execute("INSERT OR IGNORE INTO chain SELECT ?1, ?2, ?3 WHERE ?1 <> ?2", link)?;
        Ok(())
    }

    /// The chats that led to this one, nearest first.
    pub fn earlier(self, session: &str) -> Result<Vec<String>> {
        self.walk(session, "SELECT previous, step + 1 FROM chain JOIN walk ON session = id")
    }

    /// The chats that continue this one, nearest first.
    pub fn later(self, session: &str) -> Result<Vec<String>> {
        self.walk(session, "SELECT session, step + 1 FROM chain JOIN walk ON previous = id")
    }

    fn walk(self, session: &str, step: &str) -> Result<Vec<String>> {
        self.0.store().read(|connection| {
            let mut walk = connection.prepare_cached(&format!(
                "WITH RECURSIVE walk(id, step) AS (SELECT ?1, 0 UNION ALL {step} LIMIT ?2)
                 SELECT id FROM walk WHERE id <> ?1 GROUP BY id ORDER BY min(step)"
            ))?;
            Ok(walk
                .query_map((session, MAX_LENGTH), |row| row.get(0))?
                .collect::<Result<_, _>>()?)
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::Scratch;

    #[test]
    fn a_chain_is_walked_both_ways_even_if_it_loops() {
        let scratch = Scratch::new();
        let chain = scratch.profile.chain();
        for (previous, session) in [("a", "b"), ("b", "c"), ("c", "a")] {
            scratch.profile.store().write(|change| chain.link(change, previous, session)).unwrap();
        }

        assert_eq!(chain.earlier("c").unwrap(), ["b", "a"]);
        assert_eq!(chain.later("a").unwrap(), ["b", "c"]);
    }
}
