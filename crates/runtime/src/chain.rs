//! Which chat continues which after a hand-off.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Transaction;

use crate::Profile;

const MAX_LENGTH: usize = 1000;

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
        self.walk(session, "SELECT previous FROM chain WHERE session = ? ORDER BY previous")
    }

    /// The chats that continue this one, nearest first.
    pub fn later(self, session: &str) -> Result<Vec<String>> {
        self.walk(session, "SELECT session FROM chain WHERE previous = ? ORDER BY session")
    }

    fn walk(self, session: &str, step: &str) -> Result<Vec<String>> {
        self.0.store().read(|connection| {
            let mut step = connection.prepare_cached(step)?;
            let (mut reached, mut followed) = (vec![session.to_owned()], 0);
            while let Some(from) = reached.get(followed).filter(|_| reached.len() < MAX_LENGTH) {
                for next in step.query_map([from], |row| row.get(0))? {
                    reached.extend(Some(next?).filter(|next| !reached.contains(next)));
                }
                followed += 1;
            }
            Ok(reached.split_off(1))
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
