//! Keywords that LLVM has removed, and their replacements.

/// The keyword, the advice for the error message, and the replacement text if the fix is
/// mechanical.
const OBSOLETE_KEYWORDS: &[(&str, &str, Option<&str>)] = &[
    ("linker_private", "LLVM 3.5 replaced it by `private`", Some("private")),
    ("linker_private_weak", "LLVM 3.5 replaced it by `private`", Some("private")),
    ("linkonce_odr_auto_hide", "write `linkonce_odr` and `unnamed_addr`", None),
    ("noduplicates", "LLVM 13 renamed it `nodeduplicate`", Some("nodeduplicate")),
    ("singlethread", "LLVM 5 replaced it by a scope", Some("syncscope(\"singlethread\")")),
    ("x86_64_win64cc", "LLVM 5 renamed it `win64cc`", Some("win64cc")),
    ("deplibs", "list libraries in `!llvm.dependent-libraries`", None),
    ("malloc", "call `@malloc`", None),
    ("free", "call `@free`", None),
    ("getresult", "LLVM 2.4 replaced it by `extractvalue`", Some("extractvalue")),
    ("terminatepad", "use a `cleanuppad` that calls the terminate function", None),
];

/// The advice and the replacement text for `word`, if it is a removed keyword.
pub(super) fn find_replacement(word: &str) -> Option<(&'static str, Option<&'static str>)> {
    let row = OBSOLETE_KEYWORDS.iter().find(|&&(obsolete, ..)| obsolete == word);
    row.map(|&(_, advice, replacement)| (advice, replacement))
}
