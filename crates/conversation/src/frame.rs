//! The tags around text that Clew adds to a chat.

/// What a piece of Clew's own text is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Frame {
    Skills,
    Guidelines,
    Handoff,
    Notice,
}

/// Clew's own text, as found in a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Injection {
    pub frame: Frame,
    pub body: String,
}

impl Frame {
    pub const ALL: [Self; 4] = [Self::Skills, Self::Guidelines, Self::Handoff, Self::Notice];

    /// How every opening tag begins.
    pub const PREFIX: &str = "<clew-";

    pub const fn open(self) -> &'static str {
        match self {
            Self::Skills => "<clew-skills>",
            Self::Guidelines => "<clew-guidelines>",
            Self::Handoff => "<clew-handoff>",
            Self::Notice => "<clew-notice>",
        }
    }

    pub const fn close(self) -> &'static str {
        match self {
            Self::Skills => "</clew-skills>",
            Self::Guidelines => "</clew-guidelines>",
            Self::Handoff => "</clew-handoff>",
            Self::Notice => "</clew-notice>",
        }
    }

    /// The characters that [`Frame::wrap`] adds to a body.
    pub const fn overhead(self) -> usize {
        self.open().len() + self.close().len() + 2
    }

    /// Frames a body. Users' text in it must already be inert.
    pub fn wrap(self, body: &str) -> String {
        format!("{}\n{}\n{}", self.open(), body.trim(), self.close())
    }
}

impl Injection {
    /// Separates Clew's frames from the text around them. A frame opens at the start of a line,
    /// so a tag that someone mentions in a sentence stays their text.
    pub fn split(text: &str) -> (String, Vec<Self>) {
        let (mut rest, mut found, mut done) = (String::new(), Vec::new(), 0);
        let mut closable = Frame::ALL.to_vec();
        for (at, _) in text.match_indices(Frame::PREFIX) {
            if at < done || (at > done && !text[..at].ends_with('\n')) {
                continue;
            }
            let Some(&frame) = closable.iter().find(|frame| text[at..].starts_with(frame.open()))
            else {
                continue;
            };
            let start = at + frame.open().len();
            let Some(length) = text[start..].find(frame.close()) else {
                closable.retain(|other| *other != frame);
                continue;
            };
            rest.push_str(&text[done..at]);
            found.push(Self { frame, body: text[start..start + length].trim().to_owned() });
            done = start + length + frame.close().len();
        }
        rest.push_str(&text[done..]);
        (rest, found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_come_apart_from_the_users_words() {
        let text = format!("go on\n\n{}\n{}", Frame::Skills.wrap("pdf"), Frame::Handoff.wrap("a"));
        let (rest, found) = Injection::split(&text);

        assert_eq!(rest.trim(), "go on");
        let found: Vec<_> = found.iter().map(|found| (found.frame, &*found.body)).collect();
        assert_eq!(found, [(Frame::Skills, "pdf"), (Frame::Handoff, "a")]);
    }

    #[test]
    fn a_mentioned_or_unclosed_tag_stays_text() {
        for text in ["what is <clew-skills>x</clew-skills>?", "<clew-handoff> never closed"] {
            assert_eq!(Injection::split(text), (text.to_owned(), vec![]));
        }
    }
}
