//! The tensors of a safetensors file, by name.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};
use tokenizers::Result;

use crate::files;

pub(super) struct Weights {
    file: Mmap,
    /// Where the tensors' bytes begin.
    start: usize,
    metadata: Metadata,
}

/// A matrix that is read a row at a time.
pub(super) struct Table {
    bytes: Range<usize>,
    row_bytes: usize,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let file = files::map(&File::open(path)?)?;
        let (header, metadata) = SafeTensors::read_metadata(&file)?;
        Ok(Self { file, start: size_of::<u64>() + header, metadata })
    }

    pub fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        Ok(floats(&self.file[self.bytes(name, |found| found == shape)?]).collect())
    }

    pub fn table(&self, name: &str, width: usize) -> Result<Table> {
        let bytes = self.bytes(name, |shape| matches!(shape, [_, found] if *found == width))?;
        Ok(Table { bytes, row_bytes: width * size_of::<f32>() })
    }

    pub fn row(&self, table: &Table, row: usize) -> Option<impl Iterator<Item = f32>> {
        self.file[table.bytes.clone()].chunks_exact(table.row_bytes).nth(row).map(floats)
    }

    /// A model saved with a head keeps its encoder under `bert.`.
    fn bytes(&self, name: &str, fits: impl Fn(&[usize]) -> bool) -> Result<Range<usize>> {
        let found = self.metadata.info(name).or(self.metadata.info(&format!("bert.{name}")));
        let found = found.filter(|it| it.dtype == Dtype::F32 && fits(&it.shape));
        let missing = || format!("it has no {name} of 32-bit floats in the declared shape");
        let (start, end) = found.ok_or_else(missing)?.data_offsets;
        Ok(self.start + start..self.start + end)
    }
}

/// The file need not align them.
fn floats(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes)
}
