//! The reference for diagnostic codes.

use irlens_base::Code;

use crate::render::markdown;

/// Returns the description and the example of `code`, in Markdown.
pub fn describe_code(code: &Code) -> String {
    let severity: &str = code.severity.into();
    let mut text = format!("## {}\n\nSeverity: {severity}.\n\n{}\n", code.name, code.description());
    if !code.example.is_empty() {
        let language = if code.language == "fir" { "mlir" } else { "llvm" };
        text += &format!(
            "\n{}\n",
            markdown::format_code_block(language, code.example.trim_start_matches('\n'))
        );
    }
    text
}
