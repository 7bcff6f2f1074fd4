//! Target triples: the architecture, byte order, pointer width and object format.

/// An architecture, without its byte order and width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display)]
pub enum Arch {
    #[default]
    #[strum(to_string = "an unknown target")]
    Unknown,
    AArch64,
    #[strum(to_string = "AMDGPU")]
    AmdGpu,
    #[strum(to_string = "ARC")]
    Arc,
    #[strum(to_string = "ARM")]
    Arm,
    #[strum(to_string = "AVR")]
    Avr,
    #[strum(to_string = "BPF")]
    Bpf,
    #[strum(to_string = "C-SKY")]
    Csky,
    DirectX,
    Hexagon,
    Lanai,
    LoongArch,
    M68k,
    #[strum(to_string = "MIPS")]
    Mips,
    #[strum(to_string = "MSP430")]
    Msp430,
    #[strum(to_string = "NVPTX")]
    Nvptx,
    PowerPC,
    R600,
    #[strum(to_string = "RISC-V")]
    RiscV,
    #[strum(to_string = "SPARC")]
    Sparc,
    #[strum(to_string = "SPIR")]
    Spir,
    #[strum(to_string = "SPIR-V")]
    SpirV,
    SystemZ,
    #[strum(to_string = "TCE")]
    Tce,
    #[strum(to_string = "VE")]
    Ve,
    WebAssembly,
    #[strum(to_string = "x86")]
    X86,
    XCore,
    Xtensa,
}

/// The object file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectFormat {
    Elf,
    MachO,
    Coff,
    Xcoff,
    Goff,
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Endian {
    #[default]
    Little,
    Big,
}

/// The patterns for the first component of a triple (`*` matches any text), each with its
/// architecture, default pointer width and byte order. The first matching row applies.
const ARCHITECTURES: &[(&[&str], Arch, u32, Endian)] = {
    use Endian::{Big, Little};
    &[
        (&["x86_64", "x86_64h", "x86_64_lfi", "amd64"], Arch::X86, 64, Little),
        (&["i386", "i486", "i586", "i686", "i786", "i886", "i986"], Arch::X86, 32, Little),
        (&["aarch64", "aarch64_lfi", "arm64", "arm64e", "arm64ec"], Arch::AArch64, 64, Little),
        (&["aarch64_be"], Arch::AArch64, 64, Big),
        (&["aarch64_32", "arm64_32"], Arch::AArch64, 32, Little),
        (&["armeb*", "thumbeb*", "armv*eb", "thumbv*eb", "xscaleeb"], Arch::Arm, 32, Big),
        (&["arm", "armv*", "thumb", "thumbv*", "xscale"], Arch::Arm, 32, Little),
        (&["amdgcn", "amdgpu*"], Arch::AmdGpu, 64, Little),
        (&["r600"], Arch::R600, 32, Little),
        (&["nvptx"], Arch::Nvptx, 32, Little),
        (&["nvptx64"], Arch::Nvptx, 64, Little),
        (&["spir"], Arch::Spir, 32, Little),
        (&["spir64"], Arch::Spir, 64, Little),
        (&["spirv32*"], Arch::SpirV, 32, Little),
        (&["spirv*"], Arch::SpirV, 64, Little),
        (&["dxil*"], Arch::DirectX, 32, Little),
        (&["riscv32"], Arch::RiscV, 32, Little),
        (&["riscv64"], Arch::RiscV, 64, Little),
        (&["riscv32be"], Arch::RiscV, 32, Big),
        (&["riscv64be"], Arch::RiscV, 64, Big),
        (&["powerpc", "powerpcspe", "ppc", "ppc32"], Arch::PowerPC, 32, Big),
        (&["powerpcle", "ppcle", "ppc32le"], Arch::PowerPC, 32, Little),
        (&["powerpc64", "ppc64", "ppu"], Arch::PowerPC, 64, Big),
        (&["powerpc64le", "ppc64le"], Arch::PowerPC, 64, Little),
        (&["mips64*el", "mipsn32*el", "mipsisa64r6el"], Arch::Mips, 64, Little),
        (&["mips64*", "mipsn32*", "mipsisa64r6"], Arch::Mips, 64, Big),
        (&["mips*el"], Arch::Mips, 32, Little),
        (&["mips*"], Arch::Mips, 32, Big),
        (&["wasm32"], Arch::WebAssembly, 32, Little),
        (&["wasm64"], Arch::WebAssembly, 64, Little),
        (&["loongarch32"], Arch::LoongArch, 32, Little),
        (&["loongarch64"], Arch::LoongArch, 64, Little),
        (&["sparc"], Arch::Sparc, 32, Big),
        (&["sparcel"], Arch::Sparc, 32, Little),
        (&["sparcv9", "sparc64"], Arch::Sparc, 64, Big),
        (&["s390x", "systemz"], Arch::SystemZ, 64, Big),
        (&["bpf", "bpfel", "bpf_le"], Arch::Bpf, 64, Little),
        (&["bpfeb", "bpf_be"], Arch::Bpf, 64, Big),
        (&["arc"], Arch::Arc, 32, Little),
        (&["avr"], Arch::Avr, 16, Little),
        (&["csky"], Arch::Csky, 32, Little),
        (&["hexagon"], Arch::Hexagon, 32, Little),
        (&["lanai"], Arch::Lanai, 32, Big),
        (&["m68k"], Arch::M68k, 32, Big),
        (&["msp430"], Arch::Msp430, 16, Little),
        (&["tce"], Arch::Tce, 32, Big),
        (&["tcele"], Arch::Tce, 32, Little),
        (&["tcele64"], Arch::Tce, 64, Little),
        (&["ve"], Arch::Ve, 64, Little),
        (&["xcore"], Arch::XCore, 32, Little),
        (&["xtensa"], Arch::Xtensa, 32, Little),
    ]
};

const APPLE_SYSTEMS: &[&str] =
    &["darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "bridgeos", "driverkit"];

/// A parsed `target triple`. The default value represents an absent or unknown triple.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub(crate) arch: Arch,
    bits: u32,
    pub(crate) endian: Endian,
    pub(crate) arch_name: String,
    pub(crate) vendor: String,
    os: String,
    pub(crate) environment: String,
}

impl Target {
    /// Parses `arch-vendor-os-environment` by position, without normalization, as LLVM does for a
    /// module's triple.
    pub fn from_triple(triple: &str) -> Self {
        let mut components = triple.splitn(4, '-').map(str::to_owned);
        let [arch_name, vendor, os, environment] =
            std::array::from_fn(|_| components.next().unwrap_or_default());
        let row = (ARCHITECTURES.iter()).find(|(patterns, ..)| {
            patterns.iter().any(|pattern| matches_glob(pattern, &arch_name))
        });
        row.map_or_else(Self::default, |&(_, arch, bits, endian)| Self {
            arch,
            bits,
            endian,
            arch_name,
            vendor,
            os,
            environment,
        })
    }

    pub fn arch(&self) -> Arch {
        self.arch
    }

    pub fn is_known(&self) -> bool {
        self.arch != Arch::Unknown
    }

    /// Whether the architecture is a 64-bit one, even under an ABI with narrower pointers.
    pub(crate) fn is_64_bit(&self) -> bool {
        self.bits == 64
    }

    /// `None` if the triple does not determine the byte order.
    pub fn is_big_endian(&self) -> Option<bool> {
        // Plain `bpf` takes the byte order of the compiler's host.
        (self.is_known() && self.arch_name != "bpf").then_some(self.endian == Endian::Big)
    }

    /// Whether some ABI of this triple has pointers of `bits` bits in address space 0.
    pub fn allows_pointer_bits(&self, bits: u32) -> bool {
        let is_selected_by_abi_flag = match self.arch {
            Arch::Unknown => return true,
            Arch::Mips => true,
            Arch::SpirV => self.is_logical_spirv(),
            _ => self.has_os("nacl"),
        };
        bits == self.pointer_bits() || (is_selected_by_abi_flag && matches!(bits, 32 | 64))
    }

    /// The default width of pointers in address space 0.
    pub fn pointer_bits(&self) -> u32 {
        let is_ilp32 = match self.arch {
            Arch::Unknown => return 64,
            Arch::X86 => self.has_environment("gnux32") || self.has_environment("muslx32"),
            Arch::AArch64 => self.has_environment("gnu_ilp32"),
            Arch::Mips => self.is_mips_n32(),
            Arch::PowerPC => self.has_os("lv2"),
            _ => false,
        };
        if is_ilp32 { 32 } else { self.bits }
    }

    pub(crate) fn is_windows(&self) -> bool {
        self.has_os("windows") || self.has_os("win32")
    }

    pub(crate) fn is_apple(&self) -> bool {
        APPLE_SYSTEMS.iter().any(|os| self.has_os(os))
            || (self.vendor == "apple" && self.has_os("firmware"))
    }

    pub fn object_format(&self) -> ObjectFormat {
        const SUFFIXES: [(&str, ObjectFormat); 5] = [
            ("xcoff", ObjectFormat::Xcoff),
            ("coff", ObjectFormat::Coff),
            ("elf", ObjectFormat::Elf),
            ("goff", ObjectFormat::Goff),
            ("macho", ObjectFormat::MachO),
        ];
        if let Some(&(_, format)) =
            SUFFIXES.iter().find(|(suffix, _)| self.environment.ends_with(suffix))
        {
            return format;
        }
        let supports_coff_and_macho = matches!(self.arch, Arch::X86 | Arch::AArch64 | Arch::Arm);
        match self.arch {
            _ if supports_coff_and_macho && (self.is_windows() || self.has_os("uefi")) => {
                ObjectFormat::Coff
            }
            _ if supports_coff_and_macho && self.is_apple() => ObjectFormat::MachO,
            Arch::PowerPC if self.is_apple() => ObjectFormat::MachO,
            Arch::PowerPC if self.has_os("aix") => ObjectFormat::Xcoff,
            Arch::SystemZ if self.has_os("zos") => ObjectFormat::Goff,
            Arch::WebAssembly | Arch::SpirV | Arch::DirectX => ObjectFormat::Other,
            _ => ObjectFormat::Elf,
        }
    }

    /// Matches by prefix, because a version may follow `name`.
    pub(crate) fn has_os(&self, name: &str) -> bool {
        self.os.starts_with(name)
    }

    pub(crate) fn has_environment(&self, name: &str) -> bool {
        self.environment.starts_with(name)
    }

    pub(crate) fn is_mips_n32(&self) -> bool {
        self.environment.ends_with("abin32")
            || (self.arch_name.starts_with("mipsn32") && self.vendor.is_empty())
    }

    pub(crate) fn is_logical_spirv(&self) -> bool {
        self.arch == Arch::SpirV && self.is_64_bit() && !self.arch_name.starts_with("spirv64")
    }
}

fn matches_glob(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((prefix, suffix)) => {
            name.strip_prefix(prefix).is_some_and(|rest| rest.ends_with(suffix))
        }
        None => pattern == name,
    }
}
