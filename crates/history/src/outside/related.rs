//! Chats that share requests, because resuming or forking copied them into a new file.
//!
//! One that has all of another's requests takes its place. Two that went on differently are
//! branches of one chat. They hold the same words, so an exclusion of one covers the others.

use std::collections::BTreeSet;

use anyhow::Result;
use clew_conversation::Session;
use rusqlite::{Connection, Params};

use crate::Exclusions;

pub fn set_requests(
    db: &Connection,
    chat: i64,
    keys: &[u64],
    exclusions: &Exclusions,
) -> Result<()> {
    let mut affected = family(db, chat)?;
    db.prepare_cached("DELETE FROM requests WHERE chat = ?")?.execute([chat])?;
    let mut insert = db.prepare_cached("INSERT OR IGNORE INTO requests VALUES (?, ?)")?;
    keys.iter().try_for_each(|key| insert.execute((chat, key.cast_signed())).map(drop))?;
    affected.extend(family(db, chat)?);
    link(db, &affected)?;
    affected.into_iter().try_for_each(|chat| apply_exclusions_to(db, chat, exclusions))
}

/// Deletes the chats that meet the condition, and has any other file that holds one read again.
pub fn delete(db: &Connection, condition: &str, values: impl Params) -> Result<usize> {
    let chats = numbers(db, &format!("SELECT number FROM chats WHERE {condition}"), values)?;
    let mut affected = BTreeSet::new();
    for &chat in &chats {
        affected.extend(family(db, chat)?);
        let others = "UPDATE files SET stamp = NULL FROM chats \
            WHERE number = ? AND chat = chats.id AND files.id <> file";
        db.prepare_cached(others)?.execute([chat])?;
        db.prepare_cached("DELETE FROM chats WHERE number = ?")?.execute([chat])?;
    }
    link(db, &(&affected - &chats))?;
    Ok(chats.len())
}

/// Erases the messages of the excluded chats, and has the files of those let back in read again.
pub fn apply_exclusions(db: &Connection, exclusions: &Exclusions) -> Result<()> {
    let chats = numbers(db, "SELECT number FROM chats", [])?;
    chats.into_iter().try_for_each(|chat| apply_exclusions_to(db, chat, exclusions))
}

fn apply_exclusions_to(db: &Connection, chat: i64, exclusions: &Exclusions) -> Result<()> {
    let mut is_excluded = false;
    for member in family(db, chat)? {
        let mut query = db.prepare_cached("SELECT id, cwd FROM chats WHERE number = ?")?;
        let (id, cwd) = query.query_row([member], |row| row.try_into())?;
        let session = Session { id, cwd, ..Session::default() };
        is_excluded |=
            exclusions.sessions().contains(&session.id) || exclusions.covers_folder_of(&session);
    }
    if is_excluded {
        db.prepare_cached("UPDATE chats SET title = NULL WHERE number = ?")?.execute([chat])?;
    }
    let update = "UPDATE chats SET is_excluded = ?1, revision = NULL WHERE number = ?2 AND is_excluded <> ?1";
    if db.prepare_cached(update)?.execute((is_excluded, chat))? > 0 {
        let follow_up = match is_excluded {
            true => "DELETE FROM messages WHERE chat = ?",
            false => {
                "UPDATE files SET stamp = NULL WHERE id = (SELECT file FROM chats WHERE number = ?)"
            }
        };
        db.execute(follow_up, [chat])?;
    }
    Ok(())
}

/// The chat, and those that share a request with it.
fn family(db: &Connection, chat: i64) -> Result<BTreeSet<i64>> {
    let query = "SELECT other.chat FROM requests own JOIN requests other USING (key) \
        WHERE own.chat = ?1 UNION SELECT ?1";
    numbers(db, query, [chat])
}

/// Of two equal chats, and of two branches, the one that was stored first leads.
fn link(db: &Connection, chats: &BTreeSet<i64>) -> Result<()> {
    let supersede = "UPDATE chats SET superseded_by = ( \
          SELECT id FROM ( \
            SELECT other.chat, count(*) AS shared, \
              (SELECT count(*) FROM requests WHERE chat = other.chat) AS total \
            FROM requests own JOIN requests other USING (key) WHERE own.chat = ?1 GROUP BY other.chat \
          ) JOIN chats ON number = chat \
          WHERE shared = (SELECT count(*) FROM requests WHERE chat = ?1) AND (total > shared OR chat < ?1) \
          ORDER BY total DESC, chat LIMIT 1 \
        ) WHERE number = ?1";
    let branch = "UPDATE chats SET parent = ( \
          SELECT id FROM requests own JOIN requests other USING (key) JOIN chats ON number = other.chat \
          WHERE own.chat = ?1 AND number < ?1 AND superseded_by IS NULL ORDER BY number LIMIT 1 \
        ) WHERE number = ?1";
    for update in [supersede, branch] {
        let mut update = db.prepare_cached(update)?;
        chats.iter().try_for_each(|chat| update.execute([chat]).map(drop))?;
    }
    Ok(())
}

fn numbers(db: &Connection, query: &str, values: impl Params) -> Result<BTreeSet<i64>> {
    Ok(db.prepare_cached(query)?.query_map(values, |row| row.get(0))?.collect::<Result<_, _>>()?)
}
