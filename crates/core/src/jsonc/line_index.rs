use std::sync::OnceLock;

use super::formatting;

/// Converts byte offsets to 1-based line and column numbers, excluding a BOM.
#[derive(Debug, Clone, Default)]
pub struct LineIndex(OnceLock<Vec<usize>>);

impl LineIndex {
    pub fn get_line_number(&self, text: &str, offset: usize) -> usize {
        self.get_line_starts(text).partition_point(|&start| start <= offset).max(1)
    }

    pub fn get_line_and_column(&self, text: &str, offset: usize) -> (usize, usize) {
        let line = self.get_line_number(text, offset);
        let start = self.get_line_starts(text)[line - 1].min(offset);
        (line, text[start..offset].chars().count() + 1)
    }

    fn get_line_starts(&self, text: &str) -> &[usize] {
        self.0.get_or_init(|| {
            let first = formatting::get_bom_length(text);
            std::iter::once(first)
                .chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|index| index + 1))
                .collect()
        })
    }
}
