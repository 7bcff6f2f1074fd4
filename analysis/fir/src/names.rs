//! Flang's unique names, such as `_QMgridFstepEdelta`.
//!
//! `_Q` is followed by a sequence of components. Each is an upper-case tag for the kind of entity,
//! followed by its lower-case Fortran name.

/// A Fortran entity and its enclosing scopes.
pub struct DemangledName<'a> {
    /// The entity's kind and name.
    pub entity: (&'static str, &'a str),
    /// Outermost first.
    pub scopes: Vec<(&'static str, &'a str)>,
}

impl DemangledName<'_> {
    /// Returns a phrase such as "variable x in procedure f in module m", with `quote` applied to
    /// each name.
    pub fn describe(&self, quote: impl Fn(&str) -> String) -> String {
        let describe_component = |&(kind, name): &(&str, &str)| {
            if name.is_empty() { kind.to_owned() } else { format!("{kind} {}", quote(name)) }
        };
        std::iter::once(&self.entity)
            .chain(self.scopes.iter().rev())
            .map(describe_component)
            .collect::<Vec<_>>()
            .join(" in ")
    }
}

/// Each tag precedes any shorter one that it extends.
const COMPONENT_TAGS: [(&str, &str); 13] = [
    ("M", "module"),
    ("S", "submodule"),
    ("F", "procedure"),
    ("B", "block"),
    ("P", "procedure"),
    ("EC", "constant"),
    ("E", "variable"),
    ("CT", "type descriptor"),
    ("C", "common block"),
    ("DT", "dispatch table"),
    ("T", "derived type"),
    ("N", "namelist group"),
    ("K", "kind"),
];

pub fn demangle_name(unique_name: &str) -> Option<DemangledName<'_>> {
    let mut rest = unique_name.strip_prefix("_Q")?;
    if let Some(name) = rest.strip_prefix('Q') {
        let entity =
            if name == "main" { ("the main program", "") } else { ("compiler-generated", name) };
        return Some(DemangledName { entity, scopes: Vec::new() });
    }
    let mut components = Vec::new();
    while !rest.is_empty() {
        let (kind, after) =
            COMPONENT_TAGS.iter().find_map(|&(tag, kind)| Some((kind, rest.strip_prefix(tag)?)))?;
        let after = if kind == "kind" { after.trim_prefix('N') } else { after };
        let name;
        (name, rest) = after.split_at(
            after.find(|c: char| c.is_ascii_uppercase() && c != 'X').unwrap_or(after.len()),
        );
        match (kind, name) {
            ("kind", _) => {}
            ("procedure", "") => components.push(("the main program", name)),
            ("common block", "") => components.push(("the blank common block", name)),
            _ => components.push((kind, name)),
        }
    }
    Some(DemangledName { entity: components.pop()?, scopes: components })
}

/// Returns the Fortran source name, or `unique_name` itself if it encodes none.
pub fn get_source_name(unique_name: &str) -> &str {
    demangle_name(unique_name)
        .map(|decoded| decoded.entity.1)
        .filter(|name| !name.is_empty())
        .unwrap_or(unique_name)
}
