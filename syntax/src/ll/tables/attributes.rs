//! Attributes: their spelling, their arguments and their allowed positions.

use crate::VersionSet;

/// What follows an attribute's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttrArgs {
    None,
    /// `align 8` or `align(8)`; `align=8` in a group.
    Align,
    /// `alignstack(8)`; `alignstack=8` in a group.
    StackAlign,
    /// `dereferenceable(8)`
    Bytes,
    /// Nothing, or `(8)`.
    OptionalBytes,
    /// `byval(i32)`
    Type,
    /// `allockind("alloc,zeroed")`
    AllocKind,
    /// `allocsize(0)` or `allocsize(0, 1)`
    AllocSize,
    /// `vscale_range(1)` or `vscale_range(1, 16)`
    VScaleRange,
    /// Nothing, `(sync)` or `(async)`.
    UwTable,
    /// `memory(read, argmem: readwrite)`
    Memory,
    /// `captures(address, ret: provenance)`
    Captures,
    /// `nofpclass(nan inf)` or `nofpclass(3)`
    FpClass,
    /// `range(i8 0, 10)`
    Range,
    /// `initializes((0, 4), (8, 12))`
    RangeList,
    /// `denormal_fpenv(preservesign|ieee, float: ieee)`
    FpEnv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AttrPosition {
    Function,
    Param,
    Return,
}

macro_rules! attributes {
    ($($variant:ident = $text:literal, $args:ident, [$($position:ident),*] $($bound:ident($major:literal))?;)*) => {
        keyword_enum! {
            /// An attribute other than a string attribute, named as in LLVM's `Attributes.td`.
            AttrKind { $($variant = $text $($bound($major))?,)* }
        }

        impl AttrKind {
            pub fn args(self) -> AttrArgs {
                match self {
                    $(Self::$variant => AttrArgs::$args,)*
                }
            }

            pub fn positions(self) -> &'static [AttrPosition] {
                match self {
                    $(Self::$variant => &[$(AttrPosition::$position),*],)*
                }
            }
        }
    };
}

attributes! {
    Alignment = "align", Align, [Param, Return];
    StackAlignment = "alignstack", StackAlign, [Function, Param, Return];
    AllocAlign = "allocalign", None, [Param] since(15);
    AllocKind = "allockind", AllocKind, [Function] since(15);
    AllocatedPointer = "allocptr", None, [Param] since(15);
    AllocSize = "allocsize", AllocSize, [Function];
    AlwaysInline = "alwaysinline", None, [Function];
    Builtin = "builtin", None, [Function];
    ByRef = "byref", Type, [Param];
    ByVal = "byval", Type, [Param];
    Captures = "captures", Captures, [Param] since(20);
    Cold = "cold", None, [Function];
    Convergent = "convergent", None, [Function];
    CoroElideSafe = "coro_elide_safe", None, [Function] since(20);
    CoroDestroyOnlyWhenComplete = "coro_only_destroy_when_complete", None, [Function] since(18);
    DeadOnReturn = "dead_on_return", OptionalBytes, [Param] since(21);
    DeadOnUnwind = "dead_on_unwind", None, [Param] since(18);
    DenormalFPEnv = "denormal_fpenv", FpEnv, [Function] since(23);
    Dereferenceable = "dereferenceable", Bytes, [Param, Return];
    DereferenceableOrNull = "dereferenceable_or_null", Bytes, [Param, Return];
    DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", None, [Function];
    ElementType = "elementtype", Type, [Param, Return];
    Flatten = "flatten", None, [Function] since(23);
    FnRetThunkExtern = "fn_ret_thunk_extern", None, [Function] since(15);
    Hot = "hot", None, [Function];
    HybridPatchable = "hybrid_patchable", None, [Function] since(19);
    ImmArg = "immarg", None, [Param];
    InAlloca = "inalloca", Type, [Param];
    Initializes = "initializes", RangeList, [Param] since(19);
    InlineHint = "inlinehint", None, [Function];
    InReg = "inreg", None, [Param, Return];
    JumpTable = "jumptable", None, [Function];
    Memory = "memory", Memory, [Function] since(16);
    MinSize = "minsize", None, [Function];
    MustProgress = "mustprogress", None, [Function];
    Naked = "naked", None, [Function];
    Nest = "nest", None, [Param];
    NoAlias = "noalias", None, [Param, Return];
    NoBuiltin = "nobuiltin", None, [Function];
    NoCallback = "nocallback", None, [Function];
    NoCfCheck = "nocf_check", None, [Function];
    NoCreateUndefOrPoison = "nocreateundeforpoison", None, [Function] since(22);
    NoDivergenceSource = "nodivergencesource", None, [Function] since(20);
    NoDuplicate = "noduplicate", None, [Function];
    NoExt = "noext", None, [Param, Return] since(20);
    NoFPClass = "nofpclass", FpClass, [Param, Return] since(17);
    NoFree = "nofree", None, [Function, Param];
    NoImplicitFloat = "noimplicitfloat", None, [Function];
    NoInline = "noinline", None, [Function];
    NoIPA = "noipa", None, [Function] since(23);
    NoMerge = "nomerge", None, [Function];
    NonLazyBind = "nonlazybind", None, [Function];
    NonNull = "nonnull", None, [Param, Return];
    NoOutline = "nooutline", None, [Function] since(23);
    NoProfile = "noprofile", None, [Function];
    NoRecurse = "norecurse", None, [Function];
    NoRedZone = "noredzone", None, [Function];
    NoReturn = "noreturn", None, [Function];
    NoSanitizeBounds = "nosanitize_bounds", None, [Function] since(15);
    NoSanitizeCoverage = "nosanitize_coverage", None, [Function];
    NoSync = "nosync", None, [Function];
    NoUndef = "noundef", None, [Param, Return];
    NoUnwind = "nounwind", None, [Function];
    NullPointerIsValid = "null_pointer_is_valid", None, [Function];
    OptimizeForDebugging = "optdebug", None, [Function] since(18);
    OptForFuzzing = "optforfuzzing", None, [Function];
    OptimizeNone = "optnone", None, [Function];
    OptimizeForSize = "optsize", None, [Function];
    Preallocated = "preallocated", Type, [Function, Param];
    PresplitCoroutine = "presplitcoroutine", None, [Function] since(15);
    Range = "range", Range, [Param, Return] since(19);
    ReadNone = "readnone", None, [Function, Param];
    ReadOnly = "readonly", None, [Function, Param];
    Returned = "returned", None, [Param];
    ReturnsTwice = "returns_twice", None, [Function];
    SafeStack = "safestack", None, [Function];
    SanitizeAddress = "sanitize_address", None, [Function];
    SanitizeAllocToken = "sanitize_alloc_token", None, [Function] since(22);
    SanitizeHWAddress = "sanitize_hwaddress", None, [Function];
    SanitizeMemory = "sanitize_memory", None, [Function];
    SanitizeMemTag = "sanitize_memtag", None, [Function];
    SanitizeNumericalStability = "sanitize_numerical_stability", None, [Function] since(19);
    SanitizeRealtime = "sanitize_realtime", None, [Function] since(20);
    SanitizeRealtimeBlocking = "sanitize_realtime_blocking", None, [Function] since(20);
    SanitizeThread = "sanitize_thread", None, [Function];
    SanitizeType = "sanitize_type", None, [Function] since(20);
    ShadowCallStack = "shadowcallstack", None, [Function];
    SExt = "signext", None, [Param, Return];
    SkipProfile = "skipprofile", None, [Function] since(16);
    Speculatable = "speculatable", None, [Function];
    SpeculativeLoadHardening = "speculative_load_hardening", None, [Function];
    StructRet = "sret", Type, [Param];
    StackProtect = "ssp", None, [Function];
    StackProtectReq = "sspreq", None, [Function];
    StackProtectStrong = "sspstrong", None, [Function];
    StrictFP = "strictfp", None, [Function];
    SwiftAsync = "swiftasync", None, [Param];
    SwiftError = "swifterror", None, [Param];
    SwiftSelf = "swiftself", None, [Param];
    UWTable = "uwtable", UwTable, [Function];
    VScaleRange = "vscale_range", VScaleRange, [Function];
    WillReturn = "willreturn", None, [Function];
    Writable = "writable", None, [Param] since(18);
    WriteOnly = "writeonly", None, [Function, Param];
    ZExt = "zeroext", None, [Param, Return];
    // Legacy attributes that LLVM upgrades.
    NoCapture = "nocapture", None, [Param];
    ArgMemOnly = "argmemonly", None, [Function];
    InaccessibleMemOnly = "inaccessiblememonly", None, [Function];
    InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly", None, [Function];
}

impl AttrKind {
    pub fn is_allowed_at(self, position: AttrPosition) -> bool {
        self.positions().contains(&position)
    }

    /// The releases that accept it at `position`, if any does.
    #[inline]
    pub fn get_versions_for_position(self, position: AttrPosition) -> VersionSet {
        match (self, position) {
            (Self::StackAlignment, AttrPosition::Return) => versions!(since 21),
            (Self::ElementType, AttrPosition::Return) => versions!(since 23),
            _ => self.versions(),
        }
    }

    /// Whether LLVM upgrades it to `captures(none)` or `memory(...)`. On a function, LLVM also
    /// upgrades `readnone`, `readonly` and `writeonly`.
    pub fn is_legacy(self) -> bool {
        (Self::NoCapture..=Self::InaccessibleMemOrArgMemOnly).contains(&self)
    }
}
