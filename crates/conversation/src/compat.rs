//! Public items of earlier releases, on top of what has replaced them. Topics go by words alone.

use std::sync::Arc;

use crate::Turn;
use crate::topics::{Outline, Topic};

#[deprecated(note = "use `Outline::topics`")]
pub fn topics(turns: &[Turn], _: impl FnMut(&Turn) -> Option<Arc<[f32]>>) -> Vec<Topic> {
    Outline::default().topics(turns).to_vec()
}

impl Outline {
    #[deprecated(note = "use `topics`")]
    pub fn update(
        &mut self,
        turns: &[Turn],
        _: impl FnMut(&Turn) -> Option<Arc<[f32]>>,
    ) -> &[Topic] {
        self.topics(turns)
    }

    #[deprecated(note = "reading a turn again gives the same topics")]
    pub fn forget_from(&mut self, _index: usize) {}
}

#[deprecated(note = "use `Origin::LOCAL`, which also has editors and one-shot chats")]
pub const LOCAL_PLATFORMS: [&str; 4] = ["cli", "tui", "desktop", "dashboard"];
