//! How often a turn gets a pointer to an earlier chat. Whether one is useful takes a reader.

use anyhow::Result;

use super::chat::Chats;
use super::figure::Figure;
use super::replay::Replays;
use super::report::{Miss, Report, Split};
use super::{CODING, EVERYDAY};
use crate::engine::Clew;

/// Every pointer counts as a miss, so that `--misses` prints them all.
pub fn measure(chats: &Chats, clew: &Clew) -> Result<Report> {
    clew.run(&["config", "search.recall", "true"])?;
    let (mut figures, mut misses) = (Vec::new(), Vec::new());
    for (set, chats) in [(CODING, &chats.coding), (EVERYDAY, &chats.everyday)] {
        let Replays { turns, .. } = Replays::of(set, chats, clew)?;
        let each_turn = turns.iter().map(|turn| (turn.chat, !turn.pointers.is_empty()));
        let each_chat = turns.chunk_by(|a, b| a.chat == b.chat);
        let each_chat =
            each_chat.map(|chat| (chat[0].chat, chat.iter().any(|it| !it.pointers.is_empty())));
        figures.push(Figure::share(&format!("{set}: turns with a pointer"), each_turn));
        figures.push(Figure::share(&format!("{set}: chats with one"), each_chat));
        for turn in turns.iter().filter(|turn| !turn.pointers.is_empty()) {
            let miss = Miss::at(turn.chat, turn.number, "a pointer").with("request", turn.request);
            misses.push(miss.with_whole("given", &turn.pointers.join("\n")));
        }
    }
    clew.run(&["config", "search.recall", "--reset"])?;
    Ok(Report { title: "Unasked recall, by replay".into(), split: Split::Parts, figures, misses })
}
