//! Adds a chunk's [`SyntheticSymbol`]s to its definitions.

use irlens_base::{Definition, TextRange};

use crate::{DebugFormat, Items, MdValue, SyntheticSymbol};

pub(super) fn add_definitions(items: &Items, definitions: &mut Vec<Definition>) {
    let original_count = definitions.len();
    let mut add_symbol = |symbol: SyntheticSymbol, item: usize, class: u32, range: TextRange| {
        let (symbol, item, interface_end) = (symbol.into(), item as u32, range.end());
        definitions.push(Definition {
            symbol,
            item,
            class,
            range,
            name_range: range,
            interface_end,
        });
    };
    for (index, list) in items.named_metadata.iter().enumerate() {
        let end = list.iter_operands(items).last().map_or(list.name_range, |last| last.range());
        add_symbol(SyntheticSymbol::NamedMetadata, index, 0, list.name_range.cover(end));
    }
    let functions = items.globals.iter().enumerate().filter(|(_, global)| global.has_body());
    for (index, function) in functions.clone() {
        if let Some(md) = function.get_attachment("dbg")
            && let MdValue::Ref(number) = md.get()
        {
            add_symbol(SyntheticSymbol::Subprogram(number), index, 0, md.range());
        }
    }
    let first_use = functions.into_iter().find_map(|(index, function)| {
        function
            .body
            .insts()
            .find_map(|inst| Some((index, DebugFormat::from_inst(inst)?, inst.range())))
    });
    if let Some((index, format, range)) = first_use {
        add_symbol(SyntheticSymbol::DebugFormat, index, format as u32, range);
    }
    let mut globals = items.globals.iter().enumerate().rev();
    if let Some((index, number)) =
        globals.find_map(|(index, global)| Some((index, global.name.number()?)))
    {
        add_symbol(
            SyntheticSymbol::NumberedGlobals,
            index,
            number,
            items.globals[index].name_range,
        );
    }
    if let Some(index) = items.globals.iter().position(|global| global.name == "\"\"") {
        add_symbol(SyntheticSymbol::UnnamedGlobal, index, 0, items.globals[index].name_range);
    }
    for (index, global) in items.globals.iter().enumerate() {
        if global.name.starts_with(SyntheticSymbol::DEOPTIMIZE_PREFIX) {
            add_symbol(
                SyntheticSymbol::Deoptimize,
                index,
                global.calling_convention,
                global.name_range,
            );
        }
    }
    if definitions.len() > original_count {
        definitions.sort_by_key(|definition| definition.range.start());
    }
}
