//! The view of one module that checks and requests use.

use irlens_base::{
    Definition, DefinitionRef, DependencyKind, ItemTable, LoweredChunk, Name, Symbol,
    SymbolResolver, TextRange,
};
use irlens_syntax::ll::AttrKind;
use irlens_target::{Target, layout::DataLayout};
use itertools::Either;

use super::{
    AttrValue, Attribute, AttributeIndex, Call, Comdat, Global, GlobalFlags, Intrinsic, Items, Md,
    MdNode, MdValue, ModuleEnv, Struct, Type, TypeDef, Visibility, size::AggregateCache,
};

/// Resolves names across chunks, and records each read so that the database knows what to recheck.
///
/// A result may belong to another chunk. A check may then use the item's semantics, but not its
/// ranges, nor the instructions of another function unless it called [`Module::get_global_with_body`].
pub struct Module<'a> {
    pub env: &'a ModuleEnv,
    pub resolver: SymbolResolver<'a>,
    item_table: &'a ItemTable<Items>,
    pub(super) aggregates: AggregateCache,
}

impl<'a> Module<'a> {
    pub fn new(
        env: &'a ModuleEnv,
        resolver: SymbolResolver<'a>,
        item_table: &'a ItemTable<Items>,
    ) -> Self {
        Module { env, resolver, item_table, aggregates: AggregateCache::default() }
    }

    #[inline]
    pub fn get_items(&self, lowered: &LoweredChunk) -> &'a Items {
        &self.item_table[lowered]
    }

    #[inline]
    pub fn layout(&self) -> &'a DataLayout {
        &self.env.layout
    }

    #[inline]
    pub fn target(&self) -> &'a Target {
        &self.env.target
    }

    /// Whether `accepts` is true for a layout that LLVM may give the module. If the file has none,
    /// `opt` uses the triple's and `llvm-as` the empty one, and input that either accepts is valid.
    pub fn is_true_for_any_layout(&self, accepts: impl Fn(&DataLayout) -> bool) -> bool {
        let is_implied = self.env.has_implied_layout();
        accepts(self.layout()) || (is_implied && accepts(&DataLayout::default()))
    }

    /// The layout string that the predicted release gives this module's triple.
    pub fn default_layout(&self) -> String {
        self.target().default_layout(self.env.versions.predicted)
    }

    /// Why every release in the module's range rejects its layout string.
    pub fn find_layout_error(&self) -> Option<irlens_target::layout::LayoutError> {
        irlens_target::layout::find_fatal_error(
            self.env.layout_string.as_deref()?,
            self.env.versions.range,
        )
    }

    /// The range of the effective (last) layout string, if it is in `lowered`.
    pub fn find_effective_layout_range(&self, lowered: &LoweredChunk) -> Option<TextRange> {
        let string = *self.get_items(lowered).layout_strings.last()?;
        let last =
            self.resolver.resolve_all(Symbol::DataLayout, DependencyKind::Existence).last()?;
        (last.lowered.chunk == lowered.chunk).then_some(string)
    }

    #[inline]
    pub fn is_defined(&self, symbol: Symbol) -> bool {
        self.resolver.resolve(symbol, DependencyKind::Existence).is_some()
    }

    #[inline]
    pub fn get_global(&self, name: Name) -> Option<&'a Global> {
        self.resolver
            .resolve(Symbol::Global(name), DependencyKind::Interface)
            .map(|resolved| self.get_defined_global(resolved))
    }

    pub fn get_global_with_body(&self, name: Name) -> Option<&'a Global> {
        self.resolver
            .resolve(Symbol::Global(name), DependencyKind::Body)
            .map(|resolved| self.get_defined_global(resolved))
    }

    /// Every global, in source order. A check that calls this is rerun after every edit.
    pub fn iter_globals(&self) -> impl Iterator<Item = &'a Global> + use<'a> {
        let item_table = self.item_table;
        self.resolver.all_chunks().flat_map(move |chunk| &item_table[chunk].globals)
    }

    /// Every named type. A check that calls this is rerun after every edit.
    pub fn iter_type_names(&self) -> impl Iterator<Item = Name> + use<'a> {
        let definitions = self.resolver.all_chunks().flat_map(|chunk| &chunk.definitions);
        definitions.filter_map(|definition| match definition.symbol {
            Symbol::Type(name) => Some(name),
            _ => None,
        })
    }

    /// The direct callee of `call`, if their function types match.
    #[inline]
    pub fn get_callee(&self, call: Call) -> Option<&'a Global> {
        let callee = self.get_global(call.callee_name()?)?;
        (callee.is_function() && callee.value_type == call.function_type()).then_some(callee)
    }

    /// Whether another definition may replace `global`, at link time or, under the module flag
    /// `SemanticInterposition`, at load time.
    pub fn is_interposable(&self, global: &Global) -> bool {
        let enables_interposition = |flag: MdNode| {
            flag.get_operand(1)
                .and_then(Md::as_str)
                .is_some_and(|key| key == "SemanticInterposition")
                && flag.get_operand(2).and_then(Md::as_uint) != Some(0)
        };
        let flags =
            || self.iter_named_metadata("llvm.module.flags").filter_map(|md| self.get_node(md));
        let is_dso_local = global.flags.contains(GlobalFlags::DSO_LOCAL)
            || global.linkage.is_local()
            || global.visibility != Visibility::Default;
        global.linkage.is_interposable() || (!is_dso_local && flags().any(enables_interposition))
    }

    pub fn get_comdat(&self, name: Name) -> Option<&'a Comdat> {
        let resolved = self.resolver.resolve(Symbol::Comdat(name), DependencyKind::Interface)?;
        Some(&self.get_items(resolved.lowered).comdats[resolved.definition.item as usize])
    }

    #[inline]
    pub fn get_type_def(&self, name: Name) -> Option<&'a TypeDef> {
        self.resolver.record(Symbol::Type(name), DependencyKind::Interface);
        self.env.get_type_def(name)
    }

    /// The body of a literal or identified struct that has one.
    #[inline]
    pub fn get_struct_body(&self, ty: Type) -> Option<&'a Struct> {
        ty.get_struct_body(|name| self.get_type_def(name))
    }

    #[inline]
    pub fn get_numbered_node(&self, number: u32) -> Option<MdNode<'a>> {
        let resolved =
            self.resolver.resolve(Symbol::Metadata(number), DependencyKind::Interface)?;
        self.get_defined_node(resolved)
    }

    /// The node that `md` refers to, or contains inline.
    #[inline]
    pub fn get_node(&self, md: Md<'a>) -> Option<MdNode<'a>> {
        match md.get() {
            MdValue::Ref(number) => self.get_numbered_node(number),
            _ => md.as_inline(),
        }
    }

    /// The kind of [`Module::to_node`]. It records a weaker dependency, so edits to that node's fields
    /// do not recheck the caller.
    #[inline]
    pub fn get_node_kind(&self, md: Md<'a>) -> Option<irlens_syntax::ll::MdKind> {
        let MdValue::Ref(number) = md.get() else { return md.as_inline().map(MdNode::kind) };
        let resolved =
            self.resolver.resolve(Symbol::Metadata(number), DependencyKind::Existence)?;
        self.get_defined_node(resolved).map(MdNode::kind)
    }

    /// The operands of `!name`, from all the lines that define it.
    pub fn iter_named_metadata(&self, name: &str) -> impl Iterator<Item = Md<'a>> + use<'a> {
        let item_table = self.item_table;
        self.resolver
            .resolve_all(Symbol::NamedMetadata(Name::new(name)), DependencyKind::Interface)
            .flat_map(move |resolved| {
                let items = &item_table[resolved.lowered];
                items.named_metadata[resolved.definition.item as usize].iter_operands(items)
            })
    }

    /// The attributes of `#number`, from the last line that defines it, as in LLVM.
    pub fn resolve_attribute_group(
        &self,
        number: u32,
    ) -> impl Iterator<Item = &'a Attribute> + use<'a> {
        let last = self
            .resolver
            .resolve_all(Symbol::AttributeGroup(number), DependencyKind::Interface)
            .last();
        let group = last.map(|resolved| {
            &self.get_items(resolved.lowered).attribute_groups[resolved.definition.item as usize]
        });
        group.into_iter().flat_map(|group| &group.attributes)
    }

    /// The attributes of `list` at `index`, with groups expanded.
    pub fn iter_attributes(
        &self,
        list: &'a [Attribute],
        index: AttributeIndex,
    ) -> impl Iterator<Item = &'a Attribute> {
        Attribute::filter_by_index(list, index).iter().flat_map(|attribute| {
            match *attribute.value {
                AttrValue::Group(number) => Either::Left(self.resolve_attribute_group(number)),
                _ => Either::Right(std::iter::once(attribute)),
            }
        })
    }

    pub fn get_attribute(
        &self,
        global: &'a Global,
        index: AttributeIndex,
        kind: AttrKind,
    ) -> Option<&'a Attribute> {
        self.iter_attributes(global.attributes(), index)
            .find(|attribute| attribute.kind() == Some(kind))
    }

    /// The call-site attributes at `index`, then the callee's. An intrinsic's implicit attributes
    /// are in the intrinsic table.
    pub fn iter_call_attributes(
        &self,
        call: Call<'a>,
        index: AttributeIndex,
    ) -> impl Iterator<Item = &'a Attribute> {
        let declared = self.get_callee(call).map_or(&[][..], Global::attributes);
        self.iter_attributes(call.attributes(), index).chain(self.iter_attributes(declared, index))
    }

    /// Whether the call site or the callee has the function attribute `kind`, explicitly or as an
    /// intrinsic's implicit attribute.
    pub fn call_has_fn_attr(&self, call: Call<'a>, kind: AttrKind) -> bool {
        Intrinsic::from_call(call).is_some_and(|intrinsic| intrinsic.properties.has_attribute(kind))
            || self.find_call_attribute(call, AttributeIndex::Function, kind).is_some()
    }

    pub fn find_call_attribute(
        &self,
        call: Call<'a>,
        index: AttributeIndex,
        kind: AttrKind,
    ) -> Option<&'a Attribute> {
        self.iter_call_attributes(call, index).find(|attribute| attribute.kind() == Some(kind))
    }

    #[inline]
    fn get_defined_node(&self, resolved: DefinitionRef) -> Option<MdNode<'a>> {
        let Definition { class, item, .. } = *resolved.definition;
        (class != Items::NO_NODE)
            .then(|| self.get_items(resolved.lowered).metadata.get_md_node(item))
    }

    #[inline]
    fn get_defined_global(&self, resolved: DefinitionRef) -> &'a Global {
        &self.get_items(resolved.lowered).globals[resolved.definition.item as usize]
    }
}
