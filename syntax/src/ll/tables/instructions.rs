//! Opcodes, and their flags, predicates and orderings.

use crate::VersionSet;

keyword_enum! {
    /// An instruction or a debug record.
    Opcode {
        Ret = "ret",
        Br = "br",
        Switch = "switch",
        IndirectBr = "indirectbr",
        Invoke = "invoke",
        CallBr = "callbr",
        Resume = "resume",
        CatchSwitch = "catchswitch",
        CatchRet = "catchret",
        CleanupRet = "cleanupret",
        Unreachable = "unreachable",
        FNeg = "fneg",
        Add = "add",
        FAdd = "fadd",
        Sub = "sub",
        FSub = "fsub",
        Mul = "mul",
        FMul = "fmul",
        UDiv = "udiv",
        SDiv = "sdiv",
        FDiv = "fdiv",
        URem = "urem",
        SRem = "srem",
        FRem = "frem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        Alloca = "alloca",
        Load = "load",
        Store = "store",
        Fence = "fence",
        CmpXchg = "cmpxchg",
        AtomicRmw = "atomicrmw",
        GetElementPtr = "getelementptr",
        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FPTrunc = "fptrunc",
        FPExt = "fpext",
        FPToUI = "fptoui",
        FPToSI = "fptosi",
        UIToFP = "uitofp",
        SIToFP = "sitofp",
        PtrToInt = "ptrtoint",
        PtrToAddr = "ptrtoaddr" since(22),
        IntToPtr = "inttoptr",
        BitCast = "bitcast",
        AddrSpaceCast = "addrspacecast",
        ICmp = "icmp",
        FCmp = "fcmp",
        Phi = "phi",
        Select = "select",
        Freeze = "freeze",
        Call = "call",
        VaArg = "va_arg",
        LandingPad = "landingpad",
        CatchPad = "catchpad",
        CleanupPad = "cleanuppad",
        ExtractElement = "extractelement",
        InsertElement = "insertelement",
        ShuffleVector = "shufflevector",
        ExtractValue = "extractvalue",
        InsertValue = "insertvalue",
        DbgValue = "#dbg_value" since(19),
        DbgDeclare = "#dbg_declare" since(19),
        DbgAssign = "#dbg_assign" since(19),
        DbgLabel = "#dbg_label" since(19),
        DbgDeclareValue = "#dbg_declare_value" since(22),
    }
}

impl Opcode {
    pub fn is_terminator(self) -> bool {
        (Self::Ret..=Self::Unreachable).contains(&self)
    }

    pub fn is_binary(self) -> bool {
        (Self::Add..=Self::Xor).contains(&self)
    }

    pub fn is_cast(self) -> bool {
        (Self::Trunc..=Self::AddrSpaceCast).contains(&self)
    }

    /// Whether it begins a block that an exception unwinds to.
    pub fn is_pad(self) -> bool {
        matches!(self, Self::LandingPad | Self::CatchSwitch | Self::CatchPad | Self::CleanupPad)
    }

    pub fn is_debug_record(self) -> bool {
        (Self::DbgValue..=Self::DbgDeclareValue).contains(&self)
    }

    /// `call`, `invoke` or `callbr`.
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::Invoke | Self::CallBr)
    }

    /// The releases that have a constant expression of this name.
    pub fn constant_expression_versions(self) -> VersionSet {
        use Opcode::*;
        match self {
            Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast
            | GetElementPtr | ExtractElement | InsertElement | ShuffleVector => self.versions(),
            Mul => versions!(until 20),
            Shl | ICmp | FCmp => versions!(until 18),
            LShr | AShr | And | Or => versions!(until 17),
            _ if self.is_cast() => versions!(until 17),
            Select => versions!(until 16),
            FNeg => versions!(until 15),
            ExtractValue | InsertValue => versions!(until 14),
            _ if self.is_binary() => versions!(until 14),
            _ => VersionSet::EMPTY,
        }
    }

    /// Whether the newest release has a constant expression of this name.
    pub fn is_constant_expression(self) -> bool {
        self.constant_expression_versions().contains(crate::LlvmVersion::NEWEST)
    }

    /// The releases in which it takes `flag`, which is one of its [`flags`](Self::flags).
    #[inline]
    pub fn get_flag_versions(self, flag: Flag) -> VersionSet {
        use Opcode::*;
        match (self, flag) {
            (Trunc, _) | (GetElementPtr, Flag::Nuw) | (UIToFP, Flag::NNeg) => versions!(since 19),
            (FPTrunc | FPExt, _) => versions!(since 20),
            (UIToFP | SIToFP, _) => versions!(since 23),
            _ => flag.versions(),
        }
    }

    /// The flags that may follow the opcode.
    pub fn flags(self) -> &'static [Flag] {
        use Flag::*;
        use Opcode::*;
        match self {
            Add | Sub | Mul | Shl | Trunc => &[Nuw, Nsw],
            UDiv | SDiv | LShr | AShr => &[Exact],
            Or => &[Disjoint],
            ZExt => &[NNeg],
            UIToFP => &[Fast, NNan, NInf, Nsz, Arcp, Contract, Afn, Reassoc, NNeg],
            ICmp => &[SameSign],
            GetElementPtr => &[InBounds, Nusw, Nuw],
            Load | Store => &[Atomic, Volatile],
            CmpXchg => &[Weak, Volatile],
            AtomicRmw => &[Volatile, Elementwise],
            Alloca => &[InAlloca, SwiftError],
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FPTrunc | FPExt | SIToFP | FCmp | Phi
            | Select | Call => Flag::FAST_MATH,
            _ => &[],
        }
    }
}

keyword_enum! {
    /// A keyword that modifies an opcode.
    Flag {
        Nuw = "nuw",
        Nsw = "nsw",
        Nusw = "nusw" since(19),
        InBounds = "inbounds",
        Exact = "exact",
        Disjoint = "disjoint" since(18),
        NNeg = "nneg" since(18),
        SameSign = "samesign" since(20),
        Fast = "fast",
        NNan = "nnan",
        NInf = "ninf",
        Nsz = "nsz",
        Arcp = "arcp",
        Contract = "contract",
        Afn = "afn",
        Reassoc = "reassoc",
        Atomic = "atomic",
        Volatile = "volatile",
        Weak = "weak",
        Elementwise = "elementwise" since(23),
        InAlloca = "inalloca",
        SwiftError = "swifterror",
        Tail = "tail",
        MustTail = "musttail",
        NoTail = "notail",
        Cleanup = "cleanup",
    }
}

impl Flag {
    pub const FAST_MATH: &[Self] = &[
        Self::Fast,
        Self::NNan,
        Self::NInf,
        Self::Nsz,
        Self::Arcp,
        Self::Contract,
        Self::Afn,
        Self::Reassoc,
    ];
}

keyword_enum! {
    /// The condition of an `icmp` or `fcmp`. `ugt`, `uge`, `ult` and `ule` apply to both.
    Predicate {
        Eq = "eq",
        Ne = "ne",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Une = "une",
        True = "true",
    }
}

impl Predicate {
    pub fn is_integer(self) -> bool {
        self <= Self::Ule
    }

    pub fn is_float(self) -> bool {
        self >= Self::Ugt
    }
}

keyword_enum! {
    /// The operation of an `atomicrmw`.
    RmwOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax" since(15),
        FMin = "fmin" since(15),
        FMaximum = "fmaximum" since(21),
        FMinimum = "fminimum" since(21),
        FMaximumNum = "fmaximumnum" since(23),
        FMinimumNum = "fminimumnum" since(23),
        UIncWrap = "uinc_wrap" since(16),
        UDecWrap = "udec_wrap" since(16),
        USubCond = "usub_cond" since(20),
        USubSat = "usub_sat" since(20),
    }
}

impl RmwOp {
    pub fn is_float(self) -> bool {
        (Self::FAdd..=Self::FMinimumNum).contains(&self)
    }
}

keyword_enum! {
    /// Weakest first, though `acquire` and `release` are not comparable.
    AtomicOrdering {
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}
