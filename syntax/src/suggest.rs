//! Spelling suggestions by edit distance.

/// The candidate with the smallest edit distance to `word`. Ties are broken by the longest common
/// prefix, then by lexicographic order.
pub fn find_closest_word<'c>(
    word: &str,
    candidates: impl IntoIterator<Item = &'c str>,
) -> Option<&'c str> {
    /// The edit distance takes quadratic time, and longer names are generated, not typed.
    const MAX_WORD_LENGTH: usize = 128;
    if !(2..=MAX_WORD_LENGTH).contains(&word.len()) {
        return None;
    }
    let max_distance = (word.len() / 3).clamp(1, 3);
    let candidates = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= max_distance);
    // One edit changes at most two bits of the mask, which cheaply rejects most candidates.
    let word_mask = compute_character_mask(word);
    let candidates = candidates.filter(|candidate| {
        (compute_character_mask(candidate) ^ word_mask).count_ones() as usize <= 2 * max_distance
    });
    let distances = candidates.map(|candidate| (strsim::osa_distance(word, candidate), candidate));
    let measure_common_prefix =
        |candidate: &str| word.bytes().zip(candidate.bytes()).take_while(|(a, b)| a == b).count();
    (distances.filter(|&(distance, _)| (1..=max_distance).contains(&distance)))
        .min_by_key(|&(distance, candidate)| {
            (distance, std::cmp::Reverse(measure_common_prefix(candidate)), candidate)
        })
        .map(|(_, candidate)| candidate)
}

/// The set of characters in a word, folded into 64 bits.
fn compute_character_mask(word: &str) -> u64 {
    word.chars().fold(0, |mask, character| mask | 1 << (u32::from(character) % 64))
}
