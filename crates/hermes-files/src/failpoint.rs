//! Lets a test break each durable step of an operation in turn.

use std::io;

#[cfg(any(test, feature = "fixtures"))]
pub use breaking::{Breakage, at_every_step};

/// Call it before each write that outlives the process. Outside tests it does nothing.
pub fn step() -> io::Result<()> {
    #[cfg(any(test, feature = "fixtures"))]
    breaking::count()?;
    Ok(())
}

#[cfg(any(test, feature = "fixtures"))]
mod breaking {
    use std::cell::Cell;
    use std::io;
    use std::ops::Range;

    thread_local! {
        /// The steps taken so far, and those that fail.
        static STEPS: Cell<(usize, Range<usize>)> = const { Cell::new((0, 0..0)) };
    }

    /// One way to break an operation.
    #[derive(Debug)]
    pub struct Breakage {
        failing: Range<usize>,
        reached: Cell<bool>,
    }

    impl Breakage {
        /// Runs the operation with its steps on this thread failing.
        pub fn during<T>(&self, operation: impl FnOnce() -> T) -> T {
            STEPS.set((0, self.failing.clone()));
            let outcome = operation();
            self.reached.set(STEPS.take().0 > self.failing.start);
            outcome
        }
    }

    /// Runs a trial twice for each step of the operation that it passes to [`Breakage::during`].
    /// First that step alone fails, as on a disk that is full for a moment. Then all later steps
    /// fail too, which leaves on disk what a kill would. The last trial breaks nothing.
    pub fn at_every_step(trial: impl Fn(&Breakage)) {
        for first in 0.. {
            for failing in [first..first + 1, first..usize::MAX] {
                let breakage = Breakage { failing, reached: Cell::new(false) };
                trial(&breakage);
                if !breakage.reached.get() {
                    assert!(first > 0, "the operation has no durable step");
                    return;
                }
            }
        }
    }

    pub fn count() -> io::Result<()> {
        let (step, failing) = STEPS.take();
        let fails = failing.contains(&step);
        STEPS.set((step + 1, failing));
        if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn each_step_fails_alone_and_then_with_all_later_ones() {
        let seen = RefCell::new(Vec::new());

        at_every_step(|breakage| {
            seen.borrow_mut().push(breakage.during(|| [step().is_ok(), step().is_ok()]))
        });

        let expected = [[false, true], [false, false], [true, false], [true, false], [true, true]];
        assert_eq!(seen.into_inner(), expected);
    }
}
