//! The properties of functions and global variables.

keyword_enum! {
    /// The linkage type of a symbol.
    Linkage {
        External = "external",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Appending = "appending",
        Internal = "internal",
        Private = "private",
        ExternWeak = "extern_weak",
        Common = "common",
    }
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether the linker may replace the definition with one that behaves differently.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::ExternWeak | Self::Common)
    }

    /// Whether a declaration may have it. A global variable that specifies it has no initializer.
    pub fn is_for_declaration(self) -> bool {
        matches!(self, Self::External | Self::ExternWeak)
    }
}

keyword_enum! {
    /// The visibility style of a symbol.
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keyword_enum! {
    /// How the linker chooses among comdats of one name.
    ComdatKind {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

/// A calling convention, by LLVM's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallingConv(pub u32);

macro_rules! conventions {
    ($($constant:ident = $text:literal, $number:literal $($bound:ident($major:literal))?;)*) => {
        impl CallingConv {
            $(pub const $constant: Self = Self($number);)*

            /// The conventions that have a keyword.
            pub const NAMED: &[(&str, Self)] = &[$(($text, Self::$constant),)*];

            /// The releases that have its keyword.
            pub fn versions(self) -> crate::VersionSet {
                match self {
                    $(Self::$constant => versions!($($bound $major)?),)*
                    _ => versions!(),
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$constant),)*
                    _ => None,
                }
            }
        }
    };
}

conventions! {
    C = "ccc", 0;
    FAST = "fastcc", 8;
    COLD = "coldcc", 9;
    GHC = "ghccc", 10;
    WEBKIT_JS = "webkit_jscc", 12 until(17);
    ANYREG = "anyregcc", 13;
    PRESERVE_MOST = "preserve_mostcc", 14;
    PRESERVE_ALL = "preserve_allcc", 15;
    SWIFT = "swiftcc", 16;
    CXX_FAST_TLS = "cxx_fast_tlscc", 17;
    TAIL = "tailcc", 18;
    CFGUARD_CHECK = "cfguard_checkcc", 19;
    SWIFTTAIL = "swifttailcc", 20;
    PRESERVE_NONE = "preserve_nonecc", 21 since(19);
    X86_STDCALL = "x86_stdcallcc", 64;
    X86_FASTCALL = "x86_fastcallcc", 65;
    ARM_APCS = "arm_apcscc", 66;
    ARM_AAPCS = "arm_aapcscc", 67;
    ARM_AAPCS_VFP = "arm_aapcs_vfpcc", 68;
    MSP430_INTR = "msp430_intrcc", 69;
    X86_THISCALL = "x86_thiscallcc", 70;
    PTX_KERNEL = "ptx_kernel", 71;
    PTX_DEVICE = "ptx_device", 72;
    SPIR_FUNC = "spir_func", 75;
    SPIR_KERNEL = "spir_kernel", 76;
    INTEL_OCL_BI = "intel_ocl_bicc", 77;
    X86_64_SYSV = "x86_64_sysvcc", 78;
    WIN64 = "win64cc", 79;
    X86_VECTORCALL = "x86_vectorcallcc", 80;
    HHVM = "hhvmcc", 81;
    HHVM_C = "hhvm_ccc", 82;
    X86_INTR = "x86_intrcc", 83;
    AVR_INTR = "avr_intrcc", 84;
    AVR_SIGNAL = "avr_signalcc", 85;
    AMDGPU_VS = "amdgpu_vs", 87;
    AMDGPU_GS = "amdgpu_gs", 88;
    AMDGPU_PS = "amdgpu_ps", 89;
    AMDGPU_CS = "amdgpu_cs", 90;
    AMDGPU_KERNEL = "amdgpu_kernel", 91;
    X86_REGCALL = "x86_regcallcc", 92;
    AMDGPU_HS = "amdgpu_hs", 93;
    AMDGPU_LS = "amdgpu_ls", 95;
    AMDGPU_ES = "amdgpu_es", 96;
    AARCH64_VECTOR_PCS = "aarch64_vector_pcs", 97;
    AARCH64_SVE_VECTOR_PCS = "aarch64_sve_vector_pcs", 98;
    AMDGPU_GFX = "amdgpu_gfx", 100;
    AARCH64_SME_PRESERVEMOST_FROM_X0 = "aarch64_sme_preservemost_from_x0", 102 since(16);
    AARCH64_SME_PRESERVEMOST_FROM_X2 = "aarch64_sme_preservemost_from_x2", 103 since(16);
    AMDGPU_CS_CHAIN = "amdgpu_cs_chain", 104 since(17);
    AMDGPU_CS_CHAIN_PRESERVE = "amdgpu_cs_chain_preserve", 105 since(17);
    M68K_RTD = "m68k_rtdcc", 106 since(18);
    GRAAL = "graalcc", 107 since(18);
    RISCV_VECTOR = "riscv_vector_cc", 110 since(19);
    AARCH64_SME_PRESERVEMOST_FROM_X1 = "aarch64_sme_preservemost_from_x1", 111 since(19);
    RISCV_VLS = "riscv_vls_cc", 114 since(21);
    AMDGPU_GFX_WHOLE_WAVE = "amdgpu_gfx_whole_wave", 124 since(22);
    CHERIOT_COMPARTMENTCALL = "cheriot_compartmentcallcc", 125 since(22);
    CHERIOT_COMPARTMENTCALLEE = "cheriot_compartmentcalleecc", 126 since(22);
    CHERIOT_LIBRARYCALL = "cheriot_librarycallcc", 127 since(22);
}

impl CallingConv {
    pub fn iter() -> impl Iterator<Item = Self> + Clone {
        Self::NAMED.iter().map(|&(_, convention)| convention)
    }

    pub fn name(self) -> Option<&'static str> {
        Self::NAMED.iter().find(|&&(_, convention)| convention == self).map(|&(name, _)| name)
    }

    /// `riscv_vls_cc(vlen)`, for the powers of two from 32 to 65536.
    pub fn from_riscv_vlen(vlen: u64) -> Option<Self> {
        if !vlen.is_power_of_two() || !(32..=65536).contains(&vlen) {
            return None;
        }
        Some(Self(Self::RISCV_VLS.0 + vlen.ilog2() - 128u32.ilog2()))
    }
}

impl std::fmt::Display for CallingConv {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write!(f, "cc {}", self.0),
        }
    }
}
