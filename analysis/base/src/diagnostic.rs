//! Diagnostics and their codes. All ranges are relative to the chunk being checked.

use irlens_syntax::{SyntaxError, VersionSet};
use itertools::Itertools;

use super::{Edit, Symbol, TextRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// Every release in the module's version range rejects the input.
    Error,
    /// The input is valid but hazardous. Ordinary compiler output has no warnings.
    Warning,
    Info,
    Hint,
}

/// A kind of diagnostic. Declare one beside its check with [`code!`].
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
    /// What the check detects and why that matters, in Markdown.
    pub doc: &'static str,
    /// `ll` or `fir`: the language of the example.
    pub language: &'static str,
    /// A complete file that triggers this code, as a test verifies.
    pub example: &'static str,
}

inventory::collect!(&'static Code);

impl Code {
    /// Returns every registered code, sorted by name.
    pub fn list_all() -> Vec<&'static Code> {
        let mut codes: Vec<_> = inventory::iter::<&Code>.into_iter().copied().collect();
        codes.sort_by_key(|code| code.name);
        codes
    }

    /// The doc comment, without its indentation.
    pub fn description(&self) -> String {
        self.doc.lines().map(|line| line.trim_prefix(' ')).join("\n")
    }

    /// The first sentence of the description.
    pub fn summary(&self) -> String {
        let text = self.doc.split_whitespace().join(" ");
        text.split_inclusive(". ").next().unwrap_or_default().trim_end().to_owned()
    }

    pub fn find_by_name(name: &str) -> Option<&'static Code> {
        inventory::iter::<&Code>.into_iter().copied().find(|code| code.name == name)
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Code) -> bool {
        self.name == other.name
    }
}

impl Eq for Code {}

impl std::fmt::Debug for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Declares a [`InstTemplate`]. Its doc comment and example become `irlens explain CODE` and the reference
/// page, so write them for users.
#[macro_export]
macro_rules! code {
    ($($(#[doc = $doc:literal])+
       $id:ident = $name:literal, $severity:ident, $language:ident: $example:expr;)+) => {$(
        $(#[doc = $doc])+
        pub static $id: $crate::Code = $crate::Code {
            name: $name,
            severity: $crate::Severity::$severity,
            doc: concat!($($doc, "\n"),+),
            language: stringify!($language),
            example: $example,
        };
        $crate::inventory::submit!(&$id);
    )+};
}

code! {
    /// The text does not follow the grammar. The parser recovers at the next instruction or item,
    /// so each mistake is reported once.
    SYNTAX = "syntax", Error, ll: "define i32 @f(i32 %n) {\n  %a = add i32 %n, , 1\n  ret i32 %a\n}";
}

/// The location that a related note refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelatedLocation {
    /// In the chunk being checked.
    Range(TextRange),
    /// The name in the symbol's first definition, which may be in any chunk.
    Definition(Symbol),
}

impl From<TextRange> for RelatedLocation {
    fn from(range: TextRange) -> RelatedLocation {
        RelatedLocation::Range(range)
    }
}

impl From<Symbol> for RelatedLocation {
    fn from(symbol: Symbol) -> RelatedLocation {
        RelatedLocation::Definition(symbol)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    /// The fix adds no assumption about the program and involves no guess, so `check --fix` applies
    /// it.
    pub is_safe: bool,
}

impl Fix {
    pub fn new_safe(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Fix {
        Fix { is_safe: true, ..Fix::new_suggestion(title, edits) }
    }

    /// Creates a fix that is applied only when the user selects it.
    pub fn new_suggestion(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Fix {
        Fix { title: title.into(), edits: edits.into_iter().collect(), is_safe: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: &'static Code,
    pub range: TextRange,
    pub message: String,
    pub related: Vec<(RelatedLocation, String)>,
    /// Fixes within this chunk. Expensive and cross-chunk fixes are computed on request, as code
    /// actions.
    pub fixes: Vec<Fix>,
    /// The releases that reject the input. `ModuleVersions::resolve_diagnostics` applies the
    /// module's version range, and resets this to `VersionSet::ALL`.
    pub rejected_by: VersionSet,
    /// For `newer-syntax` and `removed-syntax`, the code under a release that rejects the text.
    pub replaced_code: Option<&'static Code>,
}

impl Diagnostic {
    pub fn new(code: &'static Code, range: TextRange, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            code,
            range,
            message: message.into(),
            related: vec![],
            fixes: vec![],
            rejected_by: VersionSet::ALL,
            replaced_code: None,
        }
    }

    /// Restricts this diagnostic to the releases in `versions`.
    pub fn restrict_to_versions(&mut self, versions: VersionSet) -> &mut Self {
        self.rejected_by = self.rejected_by & versions;
        self
    }

    pub fn add_related(
        &mut self,
        location: impl Into<RelatedLocation>,
        note: impl Into<String>,
    ) -> &mut Self {
        self.related.push((location.into(), note.into()));
        self
    }

    pub fn add_fix(&mut self, fix: Fix) -> &mut Self {
        self.fixes.push(fix);
        self
    }
}

/// The sink to which checks report diagnostics.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    #[cold]
    pub fn report(
        &mut self,
        code: &'static Code,
        range: TextRange,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.0.push_mut(Diagnostic::new(code, range, message))
    }

    pub fn report_syntax(&mut self, errors: &[SyntaxError]) {
        for error in errors {
            let diagnostic = self.report(&SYNTAX, error.range, &error.message);
            if let Some(fix) = &error.fix {
                let edits = fix.edits.iter().map(|(range, text)| Edit::replace(*range, text));
                diagnostic.add_fix(Fix {
                    is_safe: !fix.is_heuristic,
                    ..Fix::new_suggestion(&fix.title, edits)
                });
            }
        }
    }
}
