//! The LLVM releases that a module's producer strings name.

use memchr::memmem;

use super::{LlvmVersion, VersionSet};

/// The first minor version of rustc 1.x that bundles each LLVM release.
const RUSTC_VERSIONS: [(u32, u32); 9] =
    [(65, 15), (70, 16), (73, 17), (78, 18), (82, 19), (87, 20), (91, 21), (95, 22), (100, 23)];

/// The major versions of Apple's clang that differ from those of the LLVM that it is based on.
const APPLE_CLANG_VERSIONS: [(u32, u32); 3] = [(15, 16), (16, 17), (17, 19)];

/// What precedes the opening quote of a producer string: in `!llvm.ident`, in a compile unit, and
/// in a FIR module's attributes.
const STRING_PREFIXES: [&str; 3] = ["!{!", "producer: ", "llvm.ident = "];

/// Finds the producer strings in `text` without parsing it, because lowering needs the result.
pub fn find_producers(text: &str) -> VersionSet {
    // Bounds the work per match on a long line.
    const MAX_STRING_PREFIX: usize = 256;
    const VERSION_KEYWORD: &str = " version ";
    let parse_match = |offset: usize| {
        let window =
            &text[text.ceil_char_boundary(offset.saturating_sub(MAX_STRING_PREFIX))..offset];
        let (before, compiler) = window.rsplit(['\n', '\r']).next()?.rsplit_once('"')?;
        let is_producer = STRING_PREFIXES.iter().any(|prefix| before.ends_with(prefix))
            && !before.trim_start().starts_with([';', '/']);
        is_producer.then(|| parse_version(compiler, &text[offset + VERSION_KEYWORD.len()..]))?
    };
    memmem::find_iter(text.as_bytes(), VERSION_KEYWORD).filter_map(parse_match).collect()
}

/// `compiler` is the text before the word `version`, and `version` the text after it.
fn parse_version(compiler: &str, version: &str) -> Option<LlvmVersion> {
    let parse_number = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let major = if compiler.ends_with("rustc") {
        let minor: u32 = parse_number(version.strip_prefix("1.")?)?;
        RUSTC_VERSIONS.iter().rfind(|(first, _)| *first <= minor).map_or(0, |row| row.1)
    } else if compiler.starts_with("Apple ") {
        let major = parse_number(version)?;
        APPLE_CLANG_VERSIONS.iter().find(|row| row.0 == major).map_or(major, |row| row.1)
    } else if ["clang", "flang", "flang-new", "LLVM"].iter().any(|name| compiler.ends_with(name)) {
        parse_number(version)?
    } else {
        return None;
    };
    Some(LlvmVersion::from_clamped_major(major))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_producers_maps_strings_to_releases() {
        for (text, expected) in [
            (r#"!5 = !{!"Debian clang version 16.0.6 (15~deb12u1)"}"#, "16"),
            (r#"!5 = !{!"clang version 3.5"}"#, "14"),
            (r#"!5 = !{!"clang version 25.0.0git"}"#, "23"),
            (r#"!5 = !{!"Apple clang version 15.0.0 (clang-1500.3.9.4)"}"#, "16"),
            (r#"!5 = !{!"rustc version 1.79.0 (129f3b996 2024-06-10)"}"#, "18"),
            (
                r#"!0 = distinct !DICompileUnit(producer: "clang LLVM (rustc version 1.100.1)")"#,
                "23",
            ),
            (r#"module attributes {llvm.ident = "flang version 22.1.0"} {"#, "22"),
            (r#"@banner = constant [16 x i8] c"clang version 15""#, ""),
            (r#"; CHECK: !5 = !{!"clang version 15.0.0"}"#, ""),
            (r#"!5 = !{!"my tool version 15"}"#, ""),
        ] {
            assert_eq!(find_producers(text).to_string(), expected, "{text}");
        }
    }
}
