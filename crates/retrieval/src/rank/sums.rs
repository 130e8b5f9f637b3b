//! Sums for a few of many slots, which are read without a look at the others.

const WORD_BITS: usize = u64::BITS as usize;

pub(super) struct Sums<T> {
    sums: Vec<T>,
    /// A bit for each slot that has been added to.
    used: Vec<u64>,
}

impl<T: Copy + Default> Sums<T> {
    pub fn new(slots: usize) -> Self {
        Self { sums: vec![T::default(); slots], used: vec![0; slots.div_ceil(WORD_BITS)] }
    }

    #[inline(always)]
    pub fn at(&mut self, slot: usize) -> &mut T {
        self.used[slot / WORD_BITS] |= 1 << (slot % WORD_BITS);
        &mut self.sums[slot]
    }

    /// How many slots have been added to.
    pub fn count(&self) -> usize {
        self.used.iter().map(|bits| bits.count_ones() as usize).sum()
    }

    /// Visits those slots in order, and empties them.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(usize, T)) {
        for (start, bits) in (0..).step_by(WORD_BITS).zip(&mut self.used) {
            let mut bits = std::mem::take(bits);
            while bits != 0 {
                let slot = start + bits.trailing_zeros() as usize;
                visit(slot, std::mem::take(&mut self.sums[slot]));
                bits &= bits - 1;
            }
        }
    }
}
