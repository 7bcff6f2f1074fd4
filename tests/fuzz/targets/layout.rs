//! A layout's errors lie inside its string, and editing the groups of a valid one keeps it valid.
#![no_main]

use irlens_target::layout::{DataLayout, add_group, remove_groups};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (layout, errors) = DataLayout::parse(text);
    for error in &errors {
        assert!(text.get(error.range.clone()).is_some(), "{error:?}");
    }
    assert!(layout.index_bits(1) <= layout.get_pointer_bits(1));
    assert!(layout.get_integer_align(24).abi.is_power_of_two());
    if errors.is_empty() {
        let (grouped, errors) = DataLayout::parse(&add_group(text, 1, 2).text);
        assert!(errors.is_empty() && grouped.is_noop_cast(2, 1), "{errors:?}");
        let (plain, errors) = DataLayout::parse(&remove_groups(text));
        assert!(errors.is_empty() && plain.cast_groups().is_empty(), "{errors:?}");
    }
});
