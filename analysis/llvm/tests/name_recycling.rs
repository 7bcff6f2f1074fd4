//! Recycling of names, and of the types that contain them. The interner is global, so this test has
//! its own process.

use irlens_base::{
    Name, NameLease, collect_unused_names, enable_name_recycling, get_interner_statistics,
};
use irlens_llvm::{Type, TypeKind};
use rustc_hash::FxHashSet;

const NAME_COUNT: usize = 500;

fn create_array_type(element_name: &str) -> Type {
    Type::new(TypeKind::Array(2, Type::new(TypeKind::Named(Name::new(element_name)))))
}

#[test]
fn recycled_slots_reuse_types_and_preserve_live_names() {
    enable_name_recycling();
    let permanent = Name::new("permanent").into_permanent();
    let mut value_counts = Vec::new();
    let mut iteration_orders = Vec::new();
    for generation in 0..10 {
        let lease = NameLease::default();
        let texts = Vec::from_iter((0..NAME_COUNT).map(|index| format!("t{generation}.{index}")));
        let types = Vec::from_iter(texts.iter().map(|text| create_array_type(text)));
        let names = FxHashSet::from_iter(["a", "b", "c", "d", "e"].map(Name::new));
        iteration_orders.push(Vec::from_iter(names.iter().map(Name::to_string)));

        // A live lease protects its names.
        collect_unused_names();
        for (text, &ty) in texts.iter().zip(&types) {
            assert_eq!(ty.to_string(), format!("[2 x %{text}]"));
            assert_eq!(ty, create_array_type(text));
        }

        drop(lease);
        collect_unused_names();
        let statistics = get_interner_statistics();
        assert_eq!(statistics.recyclable_name_bytes, 0);
        value_counts.push(statistics.value_count);
    }
    assert!(value_counts[1..].iter().all(|&count| count == value_counts[1]), "{value_counts:?}");
    assert!(iteration_orders.iter().all(|order| *order == iteration_orders[0]));
    assert_eq!((permanent, permanent.as_str()), (Name::new("permanent"), "permanent"));
}
