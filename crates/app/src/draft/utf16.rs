/// Converts UTF-8 byte offsets to UTF-16 offsets. For each non-ASCII character, stores its end offset and the
/// cumulative difference between the two encodings.
pub struct Utf16Index(Vec<(usize, usize)>);

impl Utf16Index {
    pub fn new(text: &str) -> Self {
        let text = if text.is_ascii() { "" } else { text };
        let non_ascii = text.char_indices().filter(|(_, character)| !character.is_ascii());
        let ends = non_ascii.scan(0, |length_difference, (start, character)| {
            *length_difference += character.len_utf8() - character.len_utf16();
            Some((start + character.len_utf8(), *length_difference))
        });
        Self(ends.collect())
    }

    pub fn to_utf16_offset(&self, byte: usize) -> usize {
        byte - self.0[..self.0.partition_point(|(end, _)| *end <= byte)]
            .last()
            .map_or(0, |(_, length_difference)| *length_difference)
    }
}
