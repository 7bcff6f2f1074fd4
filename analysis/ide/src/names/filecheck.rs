//! Definition, references and rename for FileCheck's variables.

use irlens_base::{Edit, TextRange, TextSize};
use irlens_db::{
    Document, lit,
    lit::{LitScript, VariableOccurrence},
};

use super::{Entity, EntityKey, Occurrence, OccurrenceRole};

/// The occurrences of a FileCheck variable that share the captured text of the one at the cursor.
pub(crate) struct FileCheckCapture<'a> {
    /// The range of the occurrence at the cursor.
    pub range: TextRange,
    occurrences: Vec<VariableOccurrence<'a>>,
    /// In some FileCheck run a use precedes every definition, so the value comes from `-D`.
    is_defined_externally: bool,
    all_variables: Vec<VariableOccurrence<'a>>,
}

pub(crate) fn find_capture_at(
    document: &Document,
    offset: TextSize,
) -> Option<FileCheckCapture<'_>> {
    let line = document.get_line_range_at(offset)?;
    let chunk = document.get_chunk_at(line.start());
    chunk.text()[line - chunk.start()].find("[[")?;
    let script = Some(document.lit_script()).filter(|script| !script.is_empty())?;
    let in_chunks = document.chunks().flat_map(|chunk| {
        let variables = lit::find_variables(chunk.text(), &script).into_iter();
        variables.map(move |variable| VariableOccurrence {
            range: variable.range + chunk.start(),
            ..variable
        })
    });
    let all_variables: Vec<VariableOccurrence> = in_chunks.collect();
    let &VariableOccurrence { name, range, .. } =
        all_variables.iter().find(|variable| variable.range.contains_inclusive(offset))?;
    let same_name: Vec<VariableOccurrence> =
        all_variables.iter().copied().filter(|variable| variable.name == name).collect();
    let groups = group_occurrences(&same_name, &script);
    let cursor_group = groups[same_name.iter().position(|variable| variable.range == range)?];
    let is_defined_externally = script.prefix_sets.iter().any(|prefixes| {
        let first = same_name.iter().position(|variable| variable.is_enabled_by(prefixes));
        first.is_some_and(|first| !same_name[first].is_definition && groups[first] == cursor_group)
    });
    let occurrences = same_name.into_iter().zip(groups).filter(|&(_, group)| group == cursor_group);
    Some(FileCheckCapture {
        range,
        occurrences: occurrences.map(|(variable, _)| variable).collect(),
        is_defined_externally,
        all_variables,
    })
}

/// Returns a group number for each of the `occurrences` of one name. Each FileCheck run binds a use
/// to the last definition among its prefixes, so a shared line can merge several definitions.
fn group_occurrences(occurrences: &[VariableOccurrence], script: &LitScript) -> Vec<usize> {
    fn find_root(parents: &[usize], mut cursor: usize) -> usize {
        while parents[cursor] != cursor {
            cursor = parents[cursor];
        }
        cursor
    }
    let mut parents: Vec<usize> = (0..occurrences.len()).collect();
    for prefixes in &script.prefix_sets {
        let mut definition = None;
        let seen =
            occurrences.iter().enumerate().filter(|(_, variable)| variable.is_enabled_by(prefixes));
        for (cursor, occurrence) in seen {
            match definition {
                Some(definition) if !occurrence.is_definition => {
                    let (use_root, definition_root) =
                        (find_root(&parents, cursor), find_root(&parents, definition));
                    parents[use_root.max(definition_root)] = use_root.min(definition_root);
                }
                _ => definition = Some(cursor),
            }
        }
    }
    (0..occurrences.len()).map(|cursor| find_root(&parents, cursor)).collect()
}

impl FileCheckCapture<'_> {
    pub(crate) fn definitions(&self) -> impl Iterator<Item = TextRange> {
        self.occurrences
            .iter()
            .filter(|variable| variable.is_definition)
            .map(|variable| variable.range)
    }

    pub(crate) fn to_occurrences(&self) -> Vec<Occurrence> {
        let occurrence = |variable: &VariableOccurrence| Occurrence {
            entity: Entity {
                key: EntityKey::Local(variable.name.to_owned()),
                scope: self.covering_range(),
            },
            range: variable.range,
            role: if variable.is_definition {
                OccurrenceRole::Definition
            } else {
                OccurrenceRole::Use
            },
        };
        self.occurrences.iter().map(occurrence).collect()
    }

    fn covering_range(&self) -> TextRange {
        self.occurrences.iter().map(|variable| variable.range).fold(self.range, TextRange::cover)
    }

    pub(crate) fn rename(&self, name: &str) -> Result<Vec<Edit>, String> {
        let body = name.trim_prefix('$');
        let well_formed = body.starts_with(|c: char| !c.is_ascii_digit())
            && body.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !well_formed {
            return Err(
                "a FileCheck variable has only letters, digits and `_`, and no digit first".into(),
            );
        }
        let span = self.covering_range();
        if self.is_defined_externally || self.definitions().next().is_none() {
            return Err("this variable is defined outside the file's directives, as by `-D`".into());
        }
        // Valid only if the other variable is redefined after the last occurrence of this one.
        let next = self
            .all_variables
            .iter()
            .find(|variable| variable.name == name && variable.range.start() >= span.start());
        if next
            .is_some_and(|variable| variable.range.start() < span.end() || !variable.is_definition)
            && self.occurrences[0].name != name
        {
            return Err(format!("the FileCheck variable `{name}` is already in use here"));
        }
        Ok(self.occurrences.iter().map(|variable| Edit::replace(variable.range, name)).collect())
    }
}
