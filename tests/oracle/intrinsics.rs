//! The embedded table against LLVM's own, for every intrinsic.

use std::collections::HashMap;

use irlens_llvm::{AttrKind, Intrinsic, ModRef};
use irlens_target::LlvmVersion;
use support::{command::run_command, llvm::find_mini_opt};

/// LLVM corrects the name of a declaration, and replaces its attributes, only if its type fits.
#[test]
fn names_signatures_and_attributes_agree() {
    [22, 23].into_iter().for_each(compare_release);
}

fn compare_release(major: u8) {
    let release = LlvmVersion::from_clamped_major(major.into()).into();
    let names = Intrinsic::find_names_with_prefix("", release);
    let all = names.map(|name| Intrinsic::find_in_releases(name, release).expect(name));
    let mut declared = HashMap::new();
    let mut text = String::new();
    // LLVM upgrades `arm.mve.vrint*` to generic intrinsics, which reject the integer example.
    let is_comparable = |intrinsic: &Intrinsic| {
        !intrinsic.is_proposed() && !intrinsic.name.starts_with("arm.mve.vrint")
    };
    for intrinsic in all.filter(is_comparable) {
        let (overloads, signature) = intrinsic.create_example().expect(intrinsic.name);
        assert_eq!(
            intrinsic.match_signature(&signature).as_ref(),
            Ok(&overloads),
            "{}",
            intrinsic.name
        );
        text += &(intrinsic.format_declaration(&overloads, &signature) + "\n");
        declared.insert(intrinsic.mangle_name(&overloads), intrinsic);
    }
    assert!(declared.len() > 16_000);

    let printed = run_command(find_mini_opt(major).args(["-S", "-"]), text).expect_success();
    let groups: HashMap<_, _> = (printed.lines())
        .filter_map(|line| line.strip_prefix("attributes #")?.split_once(" = "))
        .collect();
    let mut compared = 0;
    for line in printed.lines().filter(|line| line.starts_with("declare ")) {
        let name = line.split(['@', '(']).find(|piece| piece.starts_with("llvm.")).expect(line);
        let Some(Intrinsic { properties, .. }) = declared.get(name) else { continue };
        let group = line.rsplit_once(") #").map_or("", |(_, number)| groups[number]);
        for kind in [
            AttrKind::Speculatable,
            AttrKind::NoUnwind,
            AttrKind::WillReturn,
            AttrKind::NoFree,
            AttrKind::NoSync,
            AttrKind::Convergent,
        ] {
            assert_eq!(
                properties.has_attribute(kind),
                group.contains(kind.name()),
                "{kind}: {line} {group}"
            );
        }
        let llvm_effects = group.split_once("memory(").map_or("readwrite", |(_, effects)| effects);
        let irlens_effects = properties.memory.union_of_locations();
        assert_eq!(
            (irlens_effects.contains(ModRef::READ), irlens_effects.contains(ModRef::WRITE)),
            (llvm_effects.contains("read"), llvm_effects.contains("write")),
            "{line} {group}"
        );
        compared += 1;
    }
    // LLVM removes the few that it upgrades, such as `llvm.dbg.value`.
    assert!(declared.len() - compared < 50, "only {compared} of {} came back", declared.len());
}
