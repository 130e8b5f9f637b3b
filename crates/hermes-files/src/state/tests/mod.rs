mod changes;
mod faults;
mod reading;
mod scopes;

use tempfile::TempDir;

use super::fixture::{Fixture, Layout};

fn sample(layout: Layout) -> (TempDir, Fixture) {
    let home = tempfile::tempdir().unwrap();
    let fixture = Fixture::create(home.path().join("state.db"), layout).unwrap();
    (home, fixture)
}

fn in_both_layouts(test: impl Fn(&Fixture)) {
    for layout in Layout::ALL {
        let (_home, fixture) = sample(layout);
        test(&fixture);
    }
}
