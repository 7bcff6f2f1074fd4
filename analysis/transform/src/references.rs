//! References to a function's locals from outside it: `blockaddress` and `uselistorder`.

use irlens_base::{Edit, Name, TextRange};
use irlens_db::ModuleSection;
use irlens_llvm::{BlockId, Global, OutOfLineValue, Value};
use irlens_syntax::ll::{self, Cursor, SyntaxKind};
use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lines;

const USE_LIST_ORDER: &str = "uselistorder";

/// For each function, the blocks whose address is taken.
pub(super) type AddressTakenBlocks = FxHashMap<Name, FxHashSet<Name>>;

fn contains_keyword(text: &str, keyword: &str) -> bool {
    memmem::find(text.as_bytes(), keyword.as_bytes()).is_some()
}

pub(super) fn count_block_addresses(text: &str) -> usize {
    memmem::find_iter(text.as_bytes(), "blockaddress").count()
}

pub(super) fn collect_address_taken_blocks(section: ModuleSection) -> AddressTakenBlocks {
    let mut address_taken = AddressTakenBlocks::default();
    let chunks = section.chunks().filter(|chunk| contains_keyword(chunk.text(), "blockaddress"));
    for items in chunks.filter_map(|chunk| chunk.items()) {
        for value in items.bodies().flat_map(|body| body.values().filter_map(Value::as_out_of_line))
        {
            if let OutOfLineValue::BlockAddress { function, block, .. } = *value {
                address_taken.entry(function).or_default().insert(block);
            }
        }
    }
    address_taken
}

/// The blocks of one function whose address is taken, in order.
pub(super) fn iter_address_taken_blocks(
    address_taken: &AddressTakenBlocks,
    global: &Global,
) -> impl Iterator<Item = (Name, BlockId)> {
    address_taken.get(&global.name).into_iter().flat_map(|names| {
        global.body.blocks().filter_map(|block| {
            let name = Name::new(&global.body.get_label(block).name()?);
            names.contains(&name).then_some((name, block))
        })
    })
}

/// The changes to a module's functions that require updating references in its other items.
#[derive(Default)]
pub(super) struct ReferenceChanges {
    /// The new name of each block, keyed by function and old name.
    pub renamed_blocks: FxHashMap<(Name, Name), Name>,
    pub uses_changed: bool,
}

impl ReferenceChanges {
    pub(crate) fn merge(&mut self, other: ReferenceChanges) {
        self.renamed_blocks.extend(other.renamed_blocks);
        self.uses_changed |= other.uses_changed;
    }
}

/// Whether any section needs [`update_references`]. `text` is searched once, not once per section.
pub(super) fn has_stale_references(section_changes: &[ReferenceChanges], text: &str) -> bool {
    section_changes.iter().any(|changes| !changes.renamed_blocks.is_empty())
        || section_changes.iter().any(|changes| changes.uses_changed)
            && contains_keyword(text, USE_LIST_ORDER)
}

/// Updates each `blockaddress` of a renamed block. Use-list orders depend on use counts and do not
/// affect semantics, so they are removed once uses change.
pub(super) fn update_references(section: ModuleSection, changes: &ReferenceChanges) -> Vec<Edit> {
    let mut edits = Vec::new();
    for chunk in section.chunks() {
        let text = chunk.text();
        let removed_directives =
            if changes.uses_changed { find_use_list_orders(text) } else { Vec::new() };
        edits.extend(
            removed_directives
                .iter()
                .map(|&range| lines::remove_tokens(text, range).shift_by(chunk.start())),
        );
        if changes.renamed_blocks.is_empty() || !contains_keyword(text, "blockaddress") {
            continue;
        }
        let rename_block_address = |node: Cursor| {
            let (function, block) =
                (node.find_child(SyntaxKind::GlobalName)?, node.find_child(SyntaxKind::LocalName)?);
            let key = (Name::from_token(function.text()), Name::from_token(block.text()));
            let new_name = changes.renamed_blocks.get(&key)?;
            let is_kept = !super::driver::is_contained_in(&removed_directives, node.range());
            is_kept.then(|| Edit::replace(block.range() + chunk.start(), format!("%{new_name}")))
        };
        let parse = ll::parse(text);
        let addresses =
            parse.root().descendants().filter(|node| node.kind() == SyntaxKind::BlockAddress);
        edits.extend(addresses.filter_map(rename_block_address));
    }
    edits
}

/// The ranges of the `uselistorder` directives in `text`, which must consist of whole items.
pub(super) fn find_use_list_orders(text: &str) -> Vec<TextRange> {
    if !contains_keyword(text, USE_LIST_ORDER) {
        return Vec::new();
    }
    let parse = ll::parse(text);
    let directives =
        parse.root().descendants().filter(|node| node.kind() == SyntaxKind::UseListOrder);
    directives.map(Cursor::range).collect()
}
