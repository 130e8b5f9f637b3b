//! A figure keeps the chat of each of its samples, so that it can be given for any set of chats.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64;

use crate::measure::{Rate, share};

/// About half of the chats each.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// The chats to fit on
    Fit,
    /// The chats to check on
    Check,
}

impl Part {
    /// Depends on the id alone, so more data moves no chat.
    pub fn of(chat: &str) -> Self {
        if xxh3_64(chat.as_bytes()).is_multiple_of(2) { Self::Fit } else { Self::Check }
    }
}

pub struct Figure {
    pub name: String,
    kind: Kind,
    /// Each sample's chat, group and value.
    samples: Vec<(String, String, usize)>,
}

enum Kind {
    Share,
    Mean,
    /// Each group counts the same, however many samples it has. Holds what the groups are called.
    MeanShare(&'static str),
}

impl Figure {
    /// From each try's chat, and whether it succeeded.
    pub fn share<'a>(name: &str, tries: impl IntoIterator<Item = (&'a str, bool)>) -> Self {
        Self::new(name, Kind::Share, tries.into_iter().map(|(chat, hit)| (chat, "", hit.into())))
    }

    pub fn mean<'a>(name: &str, values: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        Self::new(name, Kind::Mean, values.into_iter().map(|(chat, value)| (chat, "", value)))
    }

    /// The mean of the groups' shares, from each try's chat, group and success.
    pub fn mean_share<'a>(
        name: &str,
        groups: &'static str,
        tries: impl IntoIterator<Item = (&'a str, &'a str, bool)>,
    ) -> Self {
        let samples = tries.into_iter().map(|(chat, group, hit)| (chat, group, hit.into()));
        Self::new(name, Kind::MeanShare(groups), samples)
    }

    fn new<'a>(
        name: &str,
        kind: Kind,
        samples: impl Iterator<Item = (&'a str, &'a str, usize)>,
    ) -> Self {
        let samples = samples.map(|(chat, group, value)| (chat.into(), group.into(), value));
        Self { name: name.into(), kind, samples: samples.collect() }
    }

    pub fn chats(&self) -> BTreeSet<&str> {
        self.samples.iter().map(|(chat, ..)| &**chat).collect()
    }

    /// The figure over the chosen chats, with its count.
    pub fn over(&self, is_chosen: impl Fn(&str) -> bool) -> String {
        let Some(value) = self.value(&is_chosen) else { return "- (0)".into() };
        let groups = self.groups(&is_chosen);
        let count = match self.kind {
            Kind::Share => format!("{}/{}", groups[""].hits, groups[""].tries),
            Kind::Mean => groups[""].tries.to_string(),
            Kind::MeanShare(called) => format!("{} {called}", groups.len()),
        };
        format!("{} ({count})", self.format(value))
    }

    /// The figure for one chat, in few characters.
    pub fn in_chat(&self, chat: &str) -> String {
        let is_chosen = |other: &str| other == chat;
        match (&self.kind, self.groups(&is_chosen).get("")) {
            (Kind::Share, Some(Rate { hits, tries })) => format!("{hits}/{tries}"),
            _ => self.value(&is_chosen).map_or("-".into(), |value| self.format(value)),
        }
    }

    /// The least and the most that the figure is with one chat left out.
    pub fn spread(&self) -> String {
        let without = |left_out| self.value(&|chat| chat != left_out);
        let mut values: Vec<_> = self.chats().into_iter().filter_map(without).collect();
        values.sort_by(f64::total_cmp);
        match (values.first(), values.last()) {
            (Some(&least), Some(&most)) => format!("{}–{}", self.format(least), self.format(most)),
            _ => "-".into(),
        }
    }

    fn value(&self, is_chosen: &dyn Fn(&str) -> bool) -> Option<f64> {
        let groups = self.groups(is_chosen);
        let sum: f64 = groups.values().map(|group| group.hits as f64 / group.tries as f64).sum();
        (!groups.is_empty()).then(|| sum / groups.len() as f64)
    }

    fn groups(&self, is_chosen: &dyn Fn(&str) -> bool) -> BTreeMap<&str, Rate> {
        let mut groups = BTreeMap::<_, Rate>::new();
        for (_, group, value) in self.samples.iter().filter(|(chat, ..)| is_chosen(chat)) {
            let group = groups.entry(&**group).or_default();
            group.hits += value;
            group.tries += 1;
        }
        groups
    }

    fn format(&self, value: f64) -> String {
        match self.kind {
            Kind::Mean => format!("{value:.0}"),
            Kind::Share | Kind::MeanShare(_) => share(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_given_for_any_chats() {
        let figure = Figure::share("", [("a", true), ("a", true), ("b", false), ("c", true)]);
        assert_eq!(figure.over(|_| true), ".750 (3/4)");
        assert_eq!(figure.over(|chat| chat != "a"), ".500 (1/2)");
        assert_eq!(figure.over(|_| false), "- (0)");
        assert_eq!([figure.in_chat("a"), figure.in_chat("d")], ["2/2", "-"]);
        assert_eq!(figure.spread(), ".500–1.000");
    }

    #[test]
    fn a_mean_counts_its_samples() {
        let figure = Figure::mean("", [("a", 100), ("a", 0), ("b", 500)]);
        assert_eq!([figure.over(|_| true), figure.in_chat("a")], ["200 (3)", "50"]);
    }

    #[test]
    fn a_large_group_counts_no_more_than_a_small_one() {
        let tries =
            [("a", "big", true), ("b", "big", true), ("c", "big", true), ("a", "small", false)];
        assert_eq!(Figure::mean_share("", "groups", tries).over(|_| true), ".500 (2 groups)");
    }

    #[test]
    fn the_parts_are_about_equal() {
        let fit = (0..1000).filter(|id| Part::of(&format!("chat-{id}")) == Part::Fit);
        assert!((450..550).contains(&fit.count()));
    }
}
