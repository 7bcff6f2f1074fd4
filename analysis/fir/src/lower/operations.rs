//! Lowers regions and operations, and resolves the names of values and blocks.

use cranelift_entity::EntityRef;
use irlens_base::{Name, TextRange, TextSize};
use irlens_syntax::fir::{Cursor, SyntaxKind as K, ensure_sufficient_stack, forms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{
    LoweringContext, get_operation_name, parse_number, parse_symbol_name, payload,
    scope::{Scope, Shadowing},
};
use crate::{
    AttributeSlot, Block, BlockId, Body, Def, DefId, Op, OpId, OpKind, OpPayload, Region, RegionId,
    Successor, Type, TypeKind, Use, Value, ValueSource,
    codes::{REDEFINITION, UNDEFINED},
};

/// A value that an operation's custom syntax defines for the following region.
struct RegionArgument<'a> {
    name: Cursor<'a>,
    ty: Option<Type>,
}

type BlockLabels<'a> = FxHashMap<&'a str, BlockId>;
type OpElements<'a> = SmallVec<Cursor<'a>, 16>;

struct BodyLowering<'a, 'c> {
    context: &'c mut LoweringContext<'a>,
    body: Body,
    scope: Scope<'a>,
}

pub(super) fn lower_body<'a>(
    context: &mut LoweringContext<'a>,
    ops: &[Cursor<'a>],
    range: TextRange,
) -> Body {
    let mut lowering = BodyLowering { context, body: Body::default(), scope: Scope::default() };
    lowering.lower_region(None, range, ops.iter().copied(), Vec::new(), &mut Vec::new());
    lowering.body
}

impl<'a> BodyLowering<'a, '_> {
    /// `earlier_arguments` contains the arguments of the earlier regions of `op` if its dialect is
    /// unknown, because they may be visible in this region too.
    fn lower_region(
        &mut self,
        op: Option<OpId>,
        range: TextRange,
        children: impl Iterator<Item = Cursor<'a>> + Clone,
        arguments: Vec<RegionArgument<'a>>,
        earlier_arguments: &mut Vec<(&'a str, DefId)>,
    ) -> RegionId {
        let children = children.filter(|child| matches!(child.kind(), K::Op | K::Label));
        let region = self.body.regions.push(Region { op, range, blocks: Vec::new() });
        let is_known_dialect = op.is_none_or(|op| self.body[op].is_known_dialect());
        self.scope.enter_region(if is_known_dialect {
            Shadowing::Forbidden
        } else {
            Shadowing::Allowed
        });

        // Declare every name first, because a use may precede its definition.
        let mut block = self.create_block(region, TextRange::empty(range.start()));
        for RegionArgument { name, ty } in arguments {
            let def = self.define_value(name, 1, ValueSource::Argument { block, ty });
            self.scope.mark_visited(name.text());
            if !is_known_dialect {
                earlier_arguments.push((name.text(), def));
            }
        }
        let mut next_def = self.body.defs.next_key();
        let labels = self.declare_blocks_and_values(region, children.clone());
        for &(name, def) in earlier_arguments.iter().rev() {
            if self.scope.find_definition(name).is_none() {
                self.scope.declare_value(name, def);
            }
        }

        // Lower the children. Their definitions have consecutive ids, starting at `next_def`.
        for (index, child) in children.enumerate() {
            let names = list_defined_names(child);
            let defs = names.clone().map(|_| {
                let def = next_def;
                next_def = DefId::new(def.index() + 1);
                def
            });
            let defs: SmallVec<_, _> = defs.collect();
            if child.kind() == K::Op {
                self.lower_operation(child, block, defs, &labels);
            } else if index > 0 {
                block = BlockId::new(block.index() + 1);
            }
            let block_range = &mut self.body.blocks[block].range;
            *block_range =
                if index == 0 { child.range() } else { block_range.cover(child.range()) };
            names.for_each(|name| self.scope.mark_visited(name.text()));
        }
        self.scope.exit_region();
        region
    }

    fn create_block(&mut self, region: RegionId, range: TextRange) -> BlockId {
        let block = self.body.blocks.push(Block { region, label: None, range, ops: Vec::new() });
        self.body.regions[region].blocks.push(block);
        block
    }

    /// Creates the blocks and values of `region`, in source order.
    fn declare_blocks_and_values(
        &mut self,
        region: RegionId,
        children: impl Iterator<Item = Cursor<'a>>,
    ) -> BlockLabels<'a> {
        let mut labels = BlockLabels::default();
        let mut block = self.body.regions[region].blocks[0];
        for (index, child) in children.enumerate() {
            if child.kind() == K::Op {
                self.declare_results(child);
                continue;
            }
            if index > 0 {
                block = self.create_block(region, child.range());
            }
            if let Some(label) = child.find_child(K::BlockDef) {
                self.body.blocks[block].label = Some(label.range());
                let first = *labels.entry(label.text()).or_insert(block);
                if first != block
                    && let Some(first) = self.body.blocks[first].label
                {
                    self.report_redefinition(label, first);
                }
            }
            for parameter in child.children().filter(|element| element.kind() == K::Parameter) {
                if let Some(RegionArgument { name, ty }) = self.lower_parameter(parameter) {
                    self.define_value(name, 1, ValueSource::Argument { block, ty });
                }
            }
        }
        labels
    }

    fn declare_results(&mut self, op: Cursor<'a>) {
        let Some(results) = find_complete_results(op) else { return };
        let mut elements = results.children();
        let mut first = 0u32;
        while let Some(name) = elements.find(|element| element.kind() == K::ValueDef) {
            let count = elements
                .clone()
                .nth(1)
                .filter(|element| element.kind() == K::Int)
                .and_then(parse_number)
                .unwrap_or(1);
            // The operation's id is filled in when it is lowered.
            self.define_value(name, count, ValueSource::Results { op: OpId::new(0), first });
            first = first.saturating_add(count);
        }
    }

    fn lower_parameter(&mut self, node: Cursor<'a>) -> Option<RegionArgument<'a>> {
        let ty = node
            .children()
            .find(|element| element.kind().is_type())
            .map(|ty| self.context.lower_type(ty));
        Some(RegionArgument { name: node.find_child(K::ValueDef)?, ty })
    }

    fn define_value(&mut self, name: Cursor<'a>, count: u32, source: ValueSource) -> DefId {
        let def = self.body.defs.push(Def { range: name.range(), count, source });
        if let Some(first) = self.scope.declare_value(name.text(), def) {
            self.report_redefinition(name, self.body.defs[first].range);
        }
        def
    }

    fn report_redefinition(&mut self, name: Cursor, first: TextRange) {
        let message = format!("`{}` is already defined", name.text());
        self.context
            .diagnostics
            .report(&REDEFINITION, name.range(), message)
            .add_related(first, "first defined here");
    }

    fn lower_operation(
        &mut self,
        node: Cursor<'a>,
        block: BlockId,
        results: SmallVec<DefId, 2>,
        labels: &BlockLabels,
    ) {
        let id = self.body.ops.next_key();
        self.body.blocks[block].ops.push(id);
        for &def in &results {
            if let ValueSource::Results { op, .. } = &mut self.body.defs[def].source {
                *op = id;
            }
        }
        let (name, token) = (get_operation_name(node), node.find_child(K::OpName));
        let generic = token.is_some_and(|token| token.text().starts_with('"'));
        let first_use = self.body.uses.len() as u32;
        let mut op = Op {
            kind: OpKind::from_name(name),
            name: Name::new(name),
            is_generic: generic,
            lists_all_types: generic
                || forms::has_full_signature(name)
                || name == "hlfir.elemental",
            has_syntax_error: false,
            range: node.range(),
            name_range: token.map_or(node.range(), Cursor::range),
            block,
            results,
            operands: first_use..first_use,
            regions: SmallVec::new(),
            successors: Vec::new(),
            symbol: None,
            attributes: Vec::new(),
            attribute_slot: AttributeSlot::Missing(node.range().end()),
            types: SmallVec::new(),
            payload: OpPayload::None,
        };
        self.lower_types_and_attributes(node, &mut op);
        let regions = self.resolve_names(node, &mut op, labels);
        op.operands.end = self.body.uses.len() as u32;
        op.payload =
            payload::lower_payload(self.context, node, &op, &self.body.uses[first_use as usize..]);
        self.body.ops.push(op);

        let mut earlier_arguments = Vec::new();
        for (node, arguments) in regions {
            let region = ensure_sufficient_stack(|| {
                self.lower_region(
                    Some(id),
                    node.range(),
                    node.children(),
                    arguments,
                    &mut earlier_arguments,
                )
            });
            self.body.ops[id].regions.push(region);
        }
    }

    fn lower_types_and_attributes(&mut self, node: Cursor<'a>, op: &mut Op) {
        let mut previous = node;
        let mut seen_colon = false;
        for child in node.children() {
            match child.kind() {
                K::Type | K::FunctionType => op.types.push(self.context.lower_type(child)),
                K::TypeList => op.types.extend(self.context.lower_child_types(child)),
                K::Dictionary if op.attributes.is_empty() => {
                    op.attributes = self.context.lower_dictionary(child)
                }
                K::Dictionary => op.attributes.extend(self.context.lower_dictionary(child)),
                K::Colon if !std::mem::replace(&mut seen_colon, true) => {
                    op.attribute_slot = find_attribute_slot(previous)
                }
                _ => {}
            }
            previous = child;
        }
    }

    /// Resolves the values, blocks and symbol that `node` references outside its regions. Returns
    /// its regions, each with its arguments.
    fn resolve_names(
        &mut self,
        node: Cursor<'a>,
        op: &mut Op,
        labels: &BlockLabels,
    ) -> Vec<(Cursor<'a>, Vec<RegionArgument<'a>>)> {
        let mut elements = OpElements::new();
        flatten_elements(node, &mut elements);
        let last_region =
            elements.iter().rposition(|element| element.kind() == K::Region).unwrap_or(0);
        let (mut regions, mut arguments) = (Vec::new(), Vec::new());
        for (index, &element) in elements.iter().enumerate() {
            let next = elements.get(index + 1).copied();
            match element.kind() {
                K::Region => regions.push((element, std::mem::take(&mut arguments))),
                K::Parameter => arguments.extend(self.lower_parameter(element)),
                K::ValueDef => arguments
                    .push(RegionArgument { name: element, ty: Some(Type::new(TypeKind::Index)) }),
                K::ValueUse
                    if index < last_region && self.is_region_argument(op, &elements, index) =>
                {
                    let is_typed = next.is_some_and(|next| next.kind() == K::Colon)
                        && elements[index - 1].kind() == K::LParen;
                    let ty = elements.get(index + 2).filter(|ty| is_typed && ty.kind().is_type());
                    arguments.push(RegionArgument {
                        name: element,
                        ty: ty.map(|&ty| self.context.lower_type(ty)),
                    });
                }
                // An incomplete function header, with no region for its parameters.
                K::ValueUse if op.kind == OpKind::Function => {}
                K::ValueUse
                    if op.results.is_empty() && is_declared_parameter(op, &elements, index) => {}
                K::ValueUse => self.lower_value_use(element, next),
                K::BlockUse => {
                    let block = labels.get(element.text()).copied();
                    if block.is_none() {
                        let message = format!("this region has no block `{}`", element.text());
                        self.context.diagnostics.report(&UNDEFINED, element.range(), message);
                    }
                    op.successors.push(Successor { range: element.range(), block });
                }
                K::SymbolUse | K::SymbolDef if op.symbol.is_none() => {
                    op.symbol = Some((parse_symbol_name(element.text()), element.range()))
                }
                K::Dictionary if op.is_generic && op.symbol.is_none() => {
                    let symbol =
                        element.children().find_map(|entry| entry.find_child(K::SymbolUse));
                    op.symbol =
                        symbol.map(|symbol| (parse_symbol_name(symbol.text()), symbol.range()));
                }
                _ => {}
            }
        }
        regions
    }

    /// Whether the value at `index`, which precedes a region, defines an argument of that region.
    /// Custom syntax can do that in any form, so an undefined name counts as a definition.
    fn is_region_argument(&self, op: &Op, elements: &[Cursor], index: usize) -> bool {
        const OPS_BINDING_BY_EQUALS: [&str; 5] =
            ["fir.do_loop", "fir.iterate_while", "fir.if", "hlfir.elemental", "scf.for"];
        let get_preceding_kind =
            |distance: usize| index.checked_sub(distance).map(|index| elements[index].kind());
        let is_assigned = elements.get(index + 1).is_some_and(|next| next.kind() == K::Equals);
        if op.is_generic || get_preceding_kind(1).is_none() {
            return false;
        }
        if OPS_BINDING_BY_EQUALS.contains(&&*op.name) {
            return is_assigned;
        }
        // `%outer -> %inner`
        let is_mapped = get_preceding_kind(1) == Some(K::Arrow)
            && matches!(get_preceding_kind(2), Some(K::ValueUse | K::ResultIndex));
        is_mapped
            || ((is_assigned || has_type_annotation(elements, index)) && !op.is_known_dialect())
            || !self.scope.is_visited(elements[index].text())
    }

    fn lower_value_use(&mut self, name: Cursor, next: Option<Cursor>) {
        let suffix = next.filter(|next| next.kind() == K::ResultIndex);
        let index = suffix.map_or(0, |suffix| suffix.text()[1..].parse().unwrap_or(u32::MAX));
        let value = self.scope.find_definition(name.text()).map(|def| Value { def, index });
        if let (Some(value), Some(suffix)) = (value, suffix)
            && let Def { count, range, .. } = self.body.defs[value.def]
            && index >= count
        {
            let message = format!(
                "`{}` has no result `{}`; its last is `#{}`",
                name.text(),
                suffix.text(),
                count.saturating_sub(1)
            );
            let use_range = name.range().cover(suffix.range());
            self.context
                .diagnostics
                .report(&UNDEFINED, use_range, message)
                .add_related(range, "defined here");
        }
        self.body.uses.push(Use { range: name.range(), value });
    }
}

/// Whether the value at `index` is in a list and written `%name: type`, as MLIR prints a region's
/// argument. An operand is printed with a space before its colon.
fn has_type_annotation(elements: &[Cursor], index: usize) -> bool {
    let [previous, name, next, ..] = elements[index.saturating_sub(1)..] else { return false };
    matches!(previous.kind(), K::LParen | K::Comma)
        && next.kind() == K::Colon
        && next.range().start() == name.range().end()
}

/// Whether the value at `index` names a parameter of a function-like operation with no region, as in
/// `llvm.func @f(%a: i32)`.
fn is_declared_parameter(op: &Op, elements: &[Cursor], index: usize) -> bool {
    let has_type = elements.get(index + 1).is_some_and(|next| next.kind() == K::Colon);
    let may_be_function = || {
        op.name.ends_with(".func")
            || (!op.is_known_dialect() && has_type_annotation(elements, index))
    };
    has_type && op.symbol.is_some() && may_be_function()
}

/// The result list of `op`; `None` if it lacks its `=`, as on an incomplete line.
fn find_complete_results(op: Cursor<'_>) -> Option<Cursor<'_>> {
    op.children().next().filter(|first| first.kind() == K::Results && first.text().ends_with('='))
}

/// The values that an operation or a label defines in its region.
fn list_defined_names(node: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> + Clone {
    let list = if node.kind() == K::Op { find_complete_results(node) } else { Some(node) };
    list.into_iter().flat_map(Cursor::children).filter_map(|element| match element.kind() {
        K::ValueDef => Some(element),
        K::Parameter => element.find_child(K::ValueDef),
        _ => None,
    })
}

/// Appends the children of `node` to `elements`, expanding groups and clauses.
fn flatten_elements<'a>(node: Cursor<'a>, elements: &mut OpElements<'a>) {
    for child in node.children() {
        match child.kind() {
            K::Group
            | K::ShapeClause
            | K::TypeParamsClause
            | K::DummyScopeClause
            | K::StorageClause => {
                flatten_elements(child, elements);
            }
            K::Results | K::Location => {}
            _ => elements.push(child),
        }
    }
}

/// Returns the insertion point for an attribute, given the `last` element before the operation's
/// colon.
fn find_attribute_slot(last: Cursor) -> AttributeSlot {
    if last.kind() != K::Dictionary {
        return AttributeSlot::Missing(last.range().end());
    }
    match last.children().filter(|child| child.kind() == K::Entry).last() {
        Some(entry) => AttributeSlot::AfterEntry(entry.range().end()),
        None => AttributeSlot::EmptyDictionary(last.range().start() + TextSize::of('{')),
    }
}
