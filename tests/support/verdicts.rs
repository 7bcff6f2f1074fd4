//! `tests/fixtures/verifier-versions.txt`: small modules, each with the verdict of every LLVM release.
//!
//! A module starts with `;--- NAME VERDICTS`. `VERDICTS` has one character for each release, from the
//! oldest: `.` if it accepts the module, `w` if it discards the debug info, `E` if it rejects it.

use irlens_target::{LlvmVersion, VersionSet};

use crate::get_repository_path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Accepted,
    DebugInfoDiscarded,
    Rejected,
}

pub struct VersionedModule {
    pub name: String,
    pub text: String,
    pub verdicts: Vec<(LlvmVersion, Verdict)>,
}

pub fn read_versioned_modules() -> Vec<VersionedModule> {
    let fixture =
        std::fs::read_to_string(get_repository_path("tests/fixtures/verifier-versions.txt"))
            .unwrap();
    let modules: Vec<_> = fixture.split(";--- ").skip(1).map(parse_module).collect();
    assert!(!modules.is_empty());
    modules
}

fn parse_module(section: &str) -> VersionedModule {
    let (header, text) = section.split_once('\n').unwrap();
    let (name, verdicts) = header.trim_end().split_once(' ').unwrap();
    assert_eq!(
        verdicts.len(),
        VersionSet::ALL.iter().count(),
        "{name}: expected one verdict for each release"
    );
    let verdicts = verdicts.chars().map(|character| match character {
        '.' => Verdict::Accepted,
        'w' => Verdict::DebugInfoDiscarded,
        'E' => Verdict::Rejected,
        _ => panic!("{name}: unknown verdict `{character}`"),
    });
    VersionedModule {
        name: name.to_owned(),
        text: text.to_owned(),
        verdicts: VersionSet::ALL.iter().zip(verdicts).collect(),
    }
}
