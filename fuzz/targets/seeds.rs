//! Derives fuzz inputs from seeds with high code coverage, so that targets need no corpus.

/// The first byte of `bytes` selects one of `seeds` or an empty string. The remainder encodes edits separated
/// by 0xff: a two-byte offset, a one-byte deletion length and the replacement text.
pub fn mutate_seed(seeds: &[&str], bytes: &[u8]) -> Option<String> {
    let (&choice, edits) = bytes.split_first()?;
    let mut text = seeds.get(usize::from(choice) % (seeds.len() + 1)).copied().unwrap_or_default().to_owned();
    for edit in edits.split(|&byte| byte == 0xff) {
        let Some((&[high, low, length], new)) = edit.split_first_chunk() else { continue };
        let start = text.floor_char_boundary(usize::from(u16::from_be_bytes([high, low])) % (text.len() + 1));
        let end = text.floor_char_boundary(start + usize::from(length % 32));
        text.replace_range(start..end, &String::from_utf8_lossy(new));
    }
    Some(text)
}
