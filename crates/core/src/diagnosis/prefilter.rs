//! Rules patterns out by their keywords, so that only a few are compiled. Costs no set-up per pattern.

const TRIGRAM_HASH_BITS: u32 = 16;

/// A text in lowercase, with a Bloom filter of its trigrams.
pub struct KeywordIndex {
    text: String,
    trigram_bits: Vec<u64>,
}

impl KeywordIndex {
    pub fn new(text: &str) -> Self {
        let (text, mut trigram_bits) = (text.to_ascii_lowercase(), vec![0; (1 << TRIGRAM_HASH_BITS) / 64]);
        for hash in iter_trigram_hashes(&text) {
            trigram_bits[hash / 64] |= 1 << (hash % 64);
        }
        Self { text, trigram_bits }
    }

    /// Whether the text contains, for each of `clauses`, one of its keywords.
    pub fn satisfies_clauses(&self, clauses: &[&[&str]]) -> bool {
        clauses.iter().all(|clause| clause.iter().any(|keyword| self.contains_keyword(keyword)))
    }

    fn contains_keyword(&self, keyword: &str) -> bool {
        iter_trigram_hashes(keyword).all(|hash| self.trigram_bits[hash / 64] & (1 << (hash % 64)) != 0)
            && self.text.contains(keyword)
    }
}

/// Uses Fibonacci hashing.
fn iter_trigram_hashes(text: &str) -> impl Iterator<Item = usize> {
    let trigrams = text.as_bytes().windows(3).map(|it| u32::from_le_bytes([it[0], it[1], it[2], 0]));
    trigrams.map(|trigram| (trigram.wrapping_mul(0x9e37_79b9) >> (u32::BITS - TRIGRAM_HASH_BITS)) as usize)
}
