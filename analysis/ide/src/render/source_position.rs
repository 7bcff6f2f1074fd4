//! Where in the compiled program's source the debug information points.

use std::{fmt, path::PathBuf};

use irlens_llvm::{MdField, MdKind, MdNode, Module};

/// Displays as `main.c:3:7`.
pub struct SourcePosition {
    pub path: PathBuf,
    pub line: u32,
    pub column: u32,
}

impl SourcePosition {
    /// Returns the position of a debug location, subprogram, variable, type or file `node`.
    pub fn from_node<'a>(module: &Module<'a>, node: MdNode<'a>) -> Option<SourcePosition> {
        let follow = |node: MdNode<'a>, field| module.get_node(node.get_field(field)?);
        let node = follow(node, MdField::Var).unwrap_or(node);
        let file = match node.kind() {
            MdKind::DIFile => node,
            MdKind::DILocation => follow(follow(node, MdField::Scope)?, MdField::File)?,
            _ => follow(node, MdField::File)?,
        };
        let text = |field| file.get_field(field)?.as_str();
        let number = |field| u32::try_from(node.get_field(field)?.as_number()?).ok();
        let directory = PathBuf::from(&*text(MdField::Directory).unwrap_or_default());
        Some(SourcePosition {
            path: directory.join(&*text(MdField::Filename).filter(|name| !name.is_empty())?),
            line: number(MdField::Line).unwrap_or(0),
            column: number(MdField::Column).unwrap_or(0),
        })
    }
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.path.file_name().unwrap_or_default().display())?;
        let mut known = [self.line, self.column].into_iter().take_while(|&number| number > 0);
        known.try_for_each(|number| write!(f, ":{number}"))
    }
}
