//! The layout that LLVM gives a module that has a triple and no `target datalayout`.

use super::{Arch, LlvmVersion, ObjectFormat, Target, triple::Endian};

/// The `__ptr32` and `__ptr64` spaces of Microsoft's compilers.
const MIXED_POINTERS: &str = "p270:32:32-p271:32:32-p272:64:64";
const GPU_VECTORS: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

impl Target {
    /// Returns the default layout string in `release`, which is empty for an unknown target.
    /// Releases before 22 use the string of 22, which they all accept.
    pub fn default_layout(&self, release: LlvmVersion) -> String {
        if !self.is_known() {
            return String::new();
        }
        let byte_order = if self.endian == Endian::Big { "E" } else { "e" };
        let specifiers = [vec![byte_order], self.list_specifiers(release)].concat();
        specifiers
            .into_iter()
            .filter(|specifier| !specifier.is_empty())
            .collect::<Vec<_>>()
            .join("-")
    }

    /// The specifiers after the byte order. The caller skips empty strings.
    fn list_specifiers(&self, release: LlvmVersion) -> Vec<&'static str> {
        let select_by_width =
            |for_32_bit, for_64_bit| if self.is_64_bit() { for_64_bit } else { for_32_bit };
        match self.arch {
            Arch::Unknown => Vec::new(),
            Arch::X86 => self.list_x86_specifiers(),
            Arch::AArch64 => self.list_aarch64_specifiers(),
            Arch::Arm => self.list_arm_specifiers(),
            Arch::PowerPC => self.list_powerpc_specifiers(),
            Arch::SpirV if self.is_logical_spirv() && release.major() >= 23 => {
                vec!["ve-i64:64-n8:16:32:64-G10"]
            }
            Arch::Spir | Arch::SpirV => self.list_spir_specifiers(),
            Arch::AmdGpu => vec![
                "m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32",
                "p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32",
                GPU_VECTORS,
                "v2048:2048-n32:64-S32-A5-G1-ni:7:8:9",
            ],
            Arch::R600 => vec!["m:e-p:32:32", GPU_VECTORS, "v2048:2048-n32:64-S32-A5-G1"],
            Arch::Nvptx => vec![
                select_by_width("p:32:32-p6:32:32-p7:32:32", "p6:32:32"),
                "i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
            ],
            Arch::Mips if self.is_64_bit() || self.is_mips_n32() => {
                vec![
                    "m:e",
                    self.get_pointer32_specifier(),
                    "i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
                ]
            }
            Arch::Mips => vec!["m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64"],
            Arch::RiscV | Arch::LoongArch => vec![
                self.get_mangling_specifier(),
                select_by_width("p:32:32-i64:64-n32-S128", "p:64:64-i64:64-i128:128-n32:64-S128"),
            ],
            Arch::Sparc => vec![select_by_width(
                "m:e-p:32:32-i64:64-i128:128-f128:64-n32-S64",
                "m:e-i64:64-i128:128-n32:64-S128",
            )],
            Arch::SystemZ => vec![
                include_specifier_if(release.major() >= 23, "S64"),
                self.get_mangling_specifier(),
                include_specifier_if(self.has_os("zos"), "p1:32:32"),
                "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
            ],
            Arch::WebAssembly => vec![
                select_by_width("m:e-p:32:32", "m:e-p:64:64"),
                "p10:8:8-p20:8:8-i64:64-i128:128",
                include_specifier_if(self.has_os("emscripten"), "f128:64"),
                "n32:64-S128-ni:1:10:20",
            ],
            Arch::Arc => vec![
                "m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i32:32:32-f32:32:32-i64:32-f64:32-a:0:32-n32",
            ],
            Arch::Avr => vec!["P1-p:16:8-i8:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"],
            Arch::Bpf => vec!["m:e-p:64:64-i64:64-i128:128-n32:64-S128"],
            Arch::Csky => vec![
                "m:e-S32-p:32:32-i32:32:32-i64:32:32-f32:32:32-f64:32:32",
                "v64:32:32-v128:32:32-a:0:32-Fi32-n32",
            ],
            Arch::DirectX if release.major() >= 23 => vec![
                "m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64",
            ],
            Arch::DirectX => vec![
                "m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64",
                "n8:16:32:64-v48:16:16-v96:32:32-v192:64:64",
            ],
            Arch::Hexagon => vec![
                "m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32",
                "f64:64:64-v32:32:32-v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048",
            ],
            Arch::Lanai => vec!["m:e-p:32:32-i64:64-a:0:32-n32-S64"],
            Arch::M68k => vec!["m:e-p:32:16:32-i8:8:8-i16:16:16-i32:16:32-n8:16:32-a:0:16-S16"],
            Arch::Msp430 => vec!["m:e-p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16-S16"],
            Arch::Tce => vec![
                select_by_width(
                    "p:32:32:32-i1:8:8-i8:8:32-i16:16:32-i32:32:32-i64:32:32-f16:16:16-f32:32:32-f64:32:32",
                    "p:64:64:64-i1:8:64-i8:8:64-i16:16:64-i32:32:64-i64:64:64-f16:16:64-f32:32:64-f64:64:64",
                ),
                "v64:64:64-i128:128-v128:128:128-v256:256:256-v512:512:512-v1024:1024:1024",
                "v2048:2048:2048-v4096:4096:4096",
                select_by_width("a0:0:32-n32", "a0:0:64-n64"),
            ],
            Arch::Ve => vec![
                "m:e-i64:64-n32:64-S128-v64:64:64-v128:64:64-v256:64:64-v512:64:64",
                "v1024:64:64-v2048:64:64-v4096:64:64-v8192:64:64-v16384:64:64",
            ],
            Arch::XCore => vec!["m:e-p:32:32-i1:8:32-i8:8:32-i16:16:32-i64:32-f64:32-a:0:32-n32"],
            Arch::Xtensa => vec!["m:e-p:32:32-i8:8:32-i16:16:32-i64:64-n32"],
        }
    }

    fn get_mangling_specifier(&self) -> &'static str {
        match self.object_format() {
            ObjectFormat::MachO => "m:o",
            ObjectFormat::Coff if self.arch == Arch::X86 && !self.is_64_bit() => "m:x",
            ObjectFormat::Coff => "m:w",
            ObjectFormat::Xcoff => "m:a",
            ObjectFormat::Goff => "m:l",
            ObjectFormat::Elf | ObjectFormat::Other => "m:e",
        }
    }

    fn get_pointer32_specifier(&self) -> &'static str {
        include_specifier_if(self.pointer_bits() == 32, "p:32:32")
    }

    fn list_x86_specifiers(&self) -> Vec<&'static str> {
        let remaining_specifiers = if self.is_64_bit() {
            "i64:64-i128:128-f80:128-n8:16:32:64-S128"
        } else if self.has_os("elfiamcu") {
            "i64:32-f64:32-f128:32-n8:16:32-a:0:32-S32"
        } else if self.is_windows() && ["gnu", "cygnus", "itanium"].contains(&&*self.environment) {
            "i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32"
        } else if self.is_windows() {
            "i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32"
        } else if self.is_apple() {
            "i128:128-f64:32:64-f80:128-n8:16:32-S128"
        } else {
            "i128:128-f64:32:64-f80:32-n8:16:32-S128"
        };
        vec![
            self.get_mangling_specifier(),
            self.get_pointer32_specifier(),
            MIXED_POINTERS,
            remaining_specifiers,
        ]
    }

    fn list_aarch64_specifiers(&self) -> Vec<&'static str> {
        let (pointer, small_integers) = match self.object_format() {
            ObjectFormat::MachO => (self.get_pointer32_specifier(), ""),
            ObjectFormat::Coff => ("", "p:64:64-i32:32"),
            _ => (self.get_pointer32_specifier(), "i8:8:32-i16:16:32"),
        };
        let remaining_specifiers = "i64:64-i128:128-n32:64-S128-Fn32";
        vec![
            self.get_mangling_specifier(),
            pointer,
            MIXED_POINTERS,
            small_integers,
            remaining_specifiers,
        ]
    }

    fn list_arm_specifiers(&self) -> Vec<&'static str> {
        const APCS: &str = "f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32";
        const AAPCS: &str = "i64:64-v128:64:128-a:0:32-n32-S64";
        const AAPCS16: &str = "i64:64-a:0:32-n32-S128";
        let is_m_profile =
            ["m", "m.base", "m.main"].iter().any(|suffix| self.arch_name.ends_with(suffix))
                && self.arch_name != "arm";
        let is_eabi = self.environment.contains("eabi") || (self.is_apple() && is_m_profile);
        let abi = match (self.is_apple(), self.has_os("netbsd")) {
            _ if is_eabi => AAPCS,
            (true, _) if self.arch_name.ends_with("v7k") => AAPCS16,
            (false, false) => AAPCS,
            _ => APCS,
        };
        vec![self.get_mangling_specifier(), "p:32:32-Fi8", abi]
    }

    fn list_powerpc_specifiers(&self) -> Vec<&'static str> {
        let (is_aix, is_64_bit) = (self.has_os("aix"), self.is_64_bit());
        let is_elf_v2 = self.endian == Endian::Little
            || self.has_environment("musl")
            || self.has_os("freebsd")
            || self.has_os("openbsd");
        // These ABIs call through function descriptors, which are data.
        let function_pointers = match (is_64_bit, is_aix) {
            (true, _) if is_aix || !is_elf_v2 => "Fi64",
            (false, true) => "Fi32",
            _ => "Fn32",
        };
        vec![
            self.get_mangling_specifier(),
            self.get_pointer32_specifier(),
            function_pointers,
            if is_64_bit { "i64:64-i128:128-n32:64" } else { "i64:64-n32" },
            include_specifier_if(is_aix, "f64:32:64"),
            include_specifier_if(
                is_64_bit && (is_aix || self.has_os("linux")),
                "S128-v256:256:256-v512:512:512",
            ),
        ]
    }

    fn list_spir_specifiers(&self) -> Vec<&'static str> {
        let remaining_specifiers = match &*self.vendor {
            _ if self.is_logical_spirv() => "n8:16:32:64-G10",
            "amd" if self.is_64_bit() && self.has_os("amdhsa") => "n32:64-S32-G1-P4-A0",
            "intel" if self.is_64_bit() => "n8:16:32:64-G1-P9-A0",
            _ => "n8:16:32:64-G1",
        };
        vec![self.get_pointer32_specifier(), GPU_VECTORS, remaining_specifiers]
    }
}

fn include_specifier_if(condition: bool, specifier: &'static str) -> &'static str {
    if condition { specifier } else { "" }
}
