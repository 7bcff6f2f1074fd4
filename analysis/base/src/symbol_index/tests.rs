use fastrand::Rng;
use itertools::Itertools;

use super::*;

struct NeverCanceled;

impl CancellationCheck for NeverCanceled {
    fn unwind_if_cancelled(&self) {}
}

/// Few enough that redefinitions are common. The paged keys cross a page boundary.
const SYMBOLS: [Symbol; 7] = [
    Symbol::Metadata(0),
    Symbol::Metadata(PAGE_SIZE as u32 - 1),
    Symbol::Metadata(PAGE_SIZE as u32),
    Symbol::Metadata(u32::MAX),
    Symbol::Synthetic(0, 0),
    Symbol::Synthetic(0, 1),
    Symbol::Synthetic(1, 0),
];

fn generate_chunk(rng: &mut Rng, chunk: ChunkId) -> Arc<LoweredChunk> {
    let definitions = (0..rng.u32(..4)).map(|item| {
        let range = TextRange::at(item.into(), 1.into());
        let symbol = rng.choice(SYMBOLS).unwrap();
        Definition { symbol, item, class: 0, range, name_range: range, interface_end: range.end() }
    });
    Arc::new(LoweredChunk {
        chunk,
        text: SharedText::default(),
        definitions: definitions.collect(),
        diagnostics: Diagnostics::default(),
        dependencies: DependencySet::default(),
    })
}

/// Asserts that `changes` lists the `chunks` that are not in `other_chunks`.
fn assert_changes(
    changes: &[ChunkChange],
    chunks: &[Arc<LoweredChunk>],
    other_chunks: &[Arc<LoweredChunk>],
) {
    let is_retained =
        |lowered: &&Arc<_>| other_chunks.iter().any(|other| Arc::ptr_eq(lowered, other));
    let changed = chunks.iter().enumerate().filter(|(_, lowered)| !is_retained(lowered));
    let expected = changed.map(|(index, lowered)| {
        (lowered.chunk, chunks[..index].iter().filter(is_retained).count())
    });
    let actual = changes.iter().map(|change| (change.lowered.chunk, change.retained_chunks_before));
    assert_eq!(actual.collect_vec(), expected.collect_vec());
}

fn assert_matches_linear_scan(index: &SymbolIndex, chunks: &[Arc<LoweredChunk>], seed: u64) {
    let resolver = SymbolResolver::new(index, &NeverCanceled);
    assert!(resolver.chunk_order().eq(chunks.iter().map(|lowered| lowered.chunk)), "seed {seed}");
    for symbol in SYMBOLS {
        // Each definition as (chunk position, offset).
        let mut expected = Vec::new();
        for (position, lowered) in chunks.iter().enumerate() {
            let definitions =
                lowered.definitions.iter().filter(|definition| definition.symbol == symbol);
            expected.extend(definitions.map(|definition| (position, definition.range.start())));
        }
        let actual = resolver.resolve_all(symbol, DependencyKind::Body).map(|resolved| {
            let position =
                chunks.iter().position(|lowered| std::ptr::eq(&**lowered, resolved.lowered));
            (position.unwrap(), resolved.definition.range.start())
        });
        assert_eq!(actual.collect_vec(), expected, "seed {seed}, {symbol}");

        let offset = TextSize::new(1);
        for (position, lowered) in chunks.iter().enumerate() {
            let is_after = expected.first().is_some_and(|&first| first > (position, offset));
            assert_eq!(resolver.is_defined_after(symbol, lowered, offset), is_after, "seed {seed}");
        }
    }
}

#[test]
fn incremental_updates_match_linear_scan() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let (mut index, mut chunks, mut next_id) = (SymbolIndex::default(), Vec::new(), 0);
        for _ in 0..25 {
            let previous_chunks = chunks.clone();
            chunks.retain(|_| rng.u8(..5) > 0);
            for _ in 0..rng.usize(..3) {
                next_id += 1;
                chunks
                    .insert(rng.usize(..=chunks.len()), generate_chunk(&mut rng, ChunkId(next_id)));
            }
            // An edited chunk keeps its id.
            if let Some(position) = rng.choice(0..chunks.len()) {
                chunks[position] = generate_chunk(&mut rng, chunks[position].chunk);
            }

            let (removed, added) = index.update(&chunks);
            assert_changes(&removed, &previous_chunks, &chunks);
            assert_changes(&added, &chunks, &previous_chunks);
            assert_matches_linear_scan(&index, &chunks, seed);
        }
        index.update(&[]);
        assert!(index.first_definitions.is_empty() && index.duplicates.is_empty(), "seed {seed}");
    }
}

#[test]
fn dependency_overlap_matches_set_intersection() {
    const KINDS: [DependencyKind; 3] =
        [DependencyKind::Existence, DependencyKind::Interface, DependencyKind::Body];
    let index = SymbolIndex::default();
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let [(left_pairs, left), (right_pairs, right)] = std::array::from_fn(|_| {
            let resolver = SymbolResolver::new(&index, &NeverCanceled);
            let pairs = (0..rng.usize(..7))
                .map(|_| (rng.choice(SYMBOLS).unwrap(), rng.choice(KINDS).unwrap()))
                .collect_vec();
            // A failed query is a dependency too: a later edit may define the symbol.
            assert!(pairs.iter().all(|&(symbol, kind)| resolver.resolve(symbol, kind).is_none()));
            (pairs, resolver.into_dependencies())
        });
        let expected = left_pairs.iter().any(|pair| right_pairs.contains(pair));
        assert_eq!(left.overlaps(&right), expected, "seed {seed}");
    }
}

#[test]
fn all_chunks_records_whole_module_dependency() {
    let mut invalidated = DependencySet::default();
    invalidated.record_whole_module();
    let index = SymbolIndex::default();

    let resolver = SymbolResolver::new(&index, &NeverCanceled);
    assert_eq!(resolver.chunk_order().count(), 0);
    assert!(!resolver.into_dependencies().overlaps(&invalidated));

    let resolver = SymbolResolver::new(&index, &NeverCanceled);
    assert_eq!(resolver.all_chunks().count(), 0);
    assert!(resolver.into_dependencies().overlaps(&invalidated));
}
