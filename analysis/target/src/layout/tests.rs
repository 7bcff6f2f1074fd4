use fastrand::Rng;
use itertools::Itertools;

use super::*;
use crate::{LlvmVersion, Target};

fn parse_valid_layout(text: &str) -> DataLayout {
    let (layout, errors) = DataLayout::parse(text);
    assert_eq!(errors, [], "{text}");
    layout
}

/// Returns a valid alignment and its `ABI[:PREFERRED]` spelling.
fn generate_alignment(rng: &mut Rng) -> (Alignment, String) {
    let abi = 1 << rng.u32(..5);
    if rng.bool() {
        return (Alignment::from_abi(abi), (abi * 8).to_string());
    }
    let preferred = abi << rng.u32(..3);
    (Alignment { abi, preferred }, format!("{}:{}", abi * 8, preferred * 8))
}

/// The smallest power-of-two number of bytes that contains `bits`.
fn compute_natural_alignment(bits: u32) -> Alignment {
    let mut sizes = (0..).map(|exponent| 1 << exponent);
    Alignment::from_abi(sizes.find(|bytes| bytes * 8 >= u64::from(bits)).unwrap())
}

#[test]
fn primitive_alignments_match_linear_search() {
    const WIDTHS: [u32; 9] = [1, 16, 24, 32, 48, 64, 80, 128, 256];
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        // The integer defaults of the LangRef, followed by the specifiers in source order.
        let mut entries =
            Vec::from([8, 16, 32].map(|bits| ('i', bits, compute_natural_alignment(bits))));
        entries.push(('i', 64, Alignment { abi: 4, preferred: 8 }));
        let mut specifiers = Vec::new();
        for _ in 0..rng.usize(..10) {
            let (kind, bits) = (rng.choice(['i', 'f', 'v']).unwrap(), rng.choice(WIDTHS).unwrap());
            let (alignment, spelling) = generate_alignment(&mut rng);
            entries.push((kind, bits, alignment));
            specifiers.push(format!("{kind}{bits}:{spelling}"));
        }
        let has_element_aligned_vectors = rng.bool();
        if has_element_aligned_vectors {
            specifiers.insert(rng.usize(..=specifiers.len()), "ve".to_owned());
        }
        let text = specifiers.join("-");
        let layout = parse_valid_layout(&text);

        let find_entry = |kind, bits| {
            entries.iter().rfind(|entry| (entry.0, entry.1) == (kind, bits)).map(|entry| entry.2)
        };
        for bits in WIDTHS.into_iter().flat_map(|bits| [bits, bits + 1]) {
            let mut search_order = (bits..=256).chain((1..bits).rev());
            let integer = search_order.find_map(|width| find_entry('i', width));
            assert_eq!(Some(layout.get_integer_align(bits)), integer, "i{bits} in {text}");

            let (natural, element) = (compute_natural_alignment(bits), Alignment::from_abi(2));
            let float = find_entry('f', bits).unwrap_or(natural);
            assert_eq!(layout.get_float_align(bits), float, "f{bits} in {text}");

            let fallback = if has_element_aligned_vectors { element } else { natural };
            let vector = find_entry('v', bits).unwrap_or(fallback);
            assert_eq!(layout.get_vector_align(bits.into(), element), vector, "v{bits} in {text}");
        }
    }
}

#[test]
fn pointer_layouts_match_last_specifier() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut entries = vec![(0, 64, 64, Alignment::from_abi(8))];
        let mut specifiers = Vec::new();
        for _ in 0..rng.usize(..6) {
            let (space, bits) = (rng.u32(..4), rng.u32(1..=160));
            let (alignment, mut spelling) = generate_alignment(&mut rng);
            let mut index_bits = bits;
            if spelling.contains(':') && rng.bool() {
                index_bits = rng.u32(1..=bits);
                spelling += &format!(":{index_bits}");
            }
            entries.push((space, bits, index_bits, alignment));
            specifiers.push(format!("p{space}:{bits}:{spelling}"));
        }
        let non_integral_space = rng.u32(1..5);
        specifiers.insert(rng.usize(..=specifiers.len()), format!("ni:{non_integral_space}"));
        let text = specifiers.join("-");
        let layout = parse_valid_layout(&text);

        let find_entry = |space| entries.iter().rfind(|entry| entry.0 == space);
        for space in 0..5 {
            let &(_, bits, index_bits, alignment) = find_entry(space).or(find_entry(0)).unwrap();
            let actual = layout.get_pointer_layout(space);
            assert_eq!(
                (actual.bits, actual.index_bits, actual.align),
                (bits, index_bits, alignment),
                "{text}"
            );
            assert_eq!(layout.is_non_integral(space), space == non_integral_space, "{text}");
        }
    }
}

#[test]
fn errors_cover_the_invalid_field() {
    for (text, field, message) in [
        ("e-i32:24", "24", "power of two"),
        ("i32:64:16", "16", "cannot be less than the ABI alignment"),
        ("p:0:8", "0", "pointer size cannot be 0"),
        ("p16777216:8:8", "16777216", "must be below 16777216"),
        ("ni:1:0", "0", "cannot be non-integral"),
        ("e--m:e", "-", "specifier is missing"),
        ("as:1", "as:1", "at least two"),
        ("as:1:2:1", "1", "twice"),
        ("as:1:2-as:3:2", "2", "already in another"),
    ] {
        let errors = find_errors(text);
        assert_eq!(errors.len(), 1, "{text}");
        assert_eq!(&text[errors[0].range.clone()], field, "{text}");
        assert!(errors[0].message.contains(message), "{text}: {}", errors[0].message);
    }
}

#[test]
fn arbitrary_input_gives_valid_ranges_and_ignores_invalid_specifiers() {
    let tokens = "- - - : : : 0 8 16 64 99999999999 e E p i f v a S Fi Fn P m n ni as u o ( ) é";
    let tokens = tokens.split(' ').collect_vec();
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let text: String = (0..rng.usize(..12)).map(|_| *rng.choice(&tokens).unwrap()).collect();
        for error in find_errors(&text) {
            assert!(text.get(error.range).is_some_and(|field| !field.is_empty()), "{text}");
        }
        let specifiers = parse_specifiers(&text).0.into_iter();
        let valid_text = specifiers.map(|specifier| &text[specifier.range]).join("-");
        assert_eq!(DataLayout::parse(&text).0, parse_valid_layout(&valid_text), "{text}");
    }
}

#[test]
fn default_layouts_agree_with_their_triples() {
    let triples = "x86_64-pc-linux-gnu x86_64-pc-linux-gnux32 i686-pc-windows-msvc arm64-apple-macosx \
        aarch64_be-unknown-linux armv7-none-none-eabi amdgcn-amd-amdhsa nvptx64 spirv32 riscv32 \
        powerpc64-ibm-aix mips64el s390x-ibm-zos wasm32 avr m68k msp430 sparcv9";
    for triple in triples.split(' ') {
        let target = Target::from_triple(triple);
        let layout = parse_valid_layout(&target.default_layout(LlvmVersion::NEWEST));
        assert_eq!(layout.get_pointer_bits(0), target.pointer_bits(), "{triple}");
        assert_eq!(Some(layout.is_big_endian()), target.is_big_endian(), "{triple}");
    }
}

#[test]
fn add_group_matches_union_find() {
    const SPACE_COUNT: u32 = 7;
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let mut text = String::new();
        let mut other_specifiers = Vec::new();
        let mut classes = (0..SPACE_COUNT).collect_vec();
        let list_noop_pairs = |classes: &[u32]| -> BTreeSet<(u32, u32)> {
            let pairs = (0..SPACE_COUNT).cartesian_product(0..SPACE_COUNT);
            pairs
                .filter(|&(from, to)| from < to && classes[from as usize] == classes[to as usize])
                .collect()
        };
        for _ in 0..6 {
            // Interleave other specifiers, so that groups occur first, last and in between.
            if rng.bool() {
                let specifier = rng.choice(["e", "a:8", "ni:1", "p1:32:32"]).unwrap();
                text = if text.is_empty() {
                    specifier.to_owned()
                } else {
                    format!("{text}-{specifier}")
                };
                other_specifiers.push(specifier);
            }
            let first = rng.u32(..SPACE_COUNT);
            let second = (first + rng.u32(1..SPACE_COUNT)) % SPACE_COUNT;
            let previous_pairs = list_noop_pairs(&classes);
            let (source, destination) = (classes[first as usize], classes[second as usize]);
            classes
                .iter_mut()
                .filter(|class| **class == source)
                .for_each(|class| *class = destination);

            let edit = add_group(&text, first, second);
            let mut additional_pairs = &list_noop_pairs(&classes) - &previous_pairs;
            additional_pairs.remove(&(first.min(second), first.max(second)));
            assert_eq!(edit.additional_noop_pairs, Vec::from_iter(additional_pairs), "{text}");
            text = edit.text;
            assert!(text.split('-').contains(edit.specifier.as_str()), "{text}");
            assert_eq!(remove_groups(&text), other_specifiers.join("-"));
            let layout = parse_valid_layout(&text);
            for (from, to) in (0..SPACE_COUNT).cartesian_product(0..SPACE_COUNT) {
                let expected = classes[from as usize] == classes[to as usize];
                assert_eq!(layout.is_noop_cast(from, to), expected, "{from} to {to} in {text}");
            }
        }
    }
}
