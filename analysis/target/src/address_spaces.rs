//! Each target's named address spaces, and the semantics of `addrspacecast` between them.

use super::{Arch, Target};

/// An address space that the target defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressSpace {
    pub number: u32,
    pub name: &'static str,
    pub description: &'static str,
}

/// What an `addrspacecast` does on a target. The direction matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastKind {
    /// Preserves the bits and the underlying object. Analyses look through it if an `as:` group
    /// declares it.
    NoOp,
    /// Changes the bits but preserves the underlying object, so analyses look through it without a
    /// group.
    PreservesObject,
    /// Preserves the bits, but the result may address different memory. A group is an unchecked
    /// assertion.
    NoOpInBits,
    /// Known not to be a no-op: the result is valid for some pointers only.
    Converts,
    /// The target has no such cast.
    Unsupported,
    /// The triple is absent, or does not specify this cast. A group is an unchecked assertion.
    Unknown,
}

impl CastKind {
    /// Whether an `as:` group that contains both address spaces is consistent with the target.
    pub fn allows_group(self) -> bool {
        matches!(self, Self::NoOp | Self::NoOpInBits | Self::Unknown)
    }
}

/// The classification of a cast, and its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cast {
    pub kind: CastKind,
    /// A clause that can follow "because" or a colon.
    pub reason: &'static str,
}

const fn define_space(number: u32, name: &'static str, description: &'static str) -> AddressSpace {
    AddressSpace { number, name, description }
}

const AMDGPU: &[AddressSpace] = &[
    define_space(0, "flat", "Can point to global, local or private memory."),
    define_space(1, "global", "Device memory, shared by all work-items."),
    define_space(2, "region", "The global data share (GDS). Null is -1."),
    define_space(3, "local", "The local data share (LDS) of one work-group. Null is -1."),
    define_space(4, "constant", "Global memory that does not change while the kernel runs."),
    define_space(5, "private", "The scratch memory of one work-item. Null is -1."),
    define_space(
        6,
        "constant-32bit",
        "Constant memory, addressed by the low 32 bits of a pointer.",
    ),
    define_space(7, "buffer fat pointer", "A buffer descriptor and a 32-bit offset."),
    define_space(8, "buffer resource", "A 128-bit buffer descriptor."),
    define_space(9, "buffer strided pointer", "A buffer descriptor, an index and an offset."),
];

const NVPTX: &[AddressSpace] = &[
    define_space(0, "generic", "Can point to global, shared, constant or local memory."),
    define_space(1, "global", "Device memory, shared by all threads."),
    define_space(3, "shared", "The memory of one thread block."),
    define_space(4, "const", "Read-only memory."),
    define_space(5, "local", "The memory of one thread."),
    define_space(6, "tensor", "The memory of the tensor cores."),
    define_space(7, "shared-cluster", "The shared memory of all blocks in a cluster."),
    define_space(101, "param", "Kernel parameters."),
];

const SPIRV: &[AddressSpace] = &[
    define_space(0, "Function", "The private memory of one invocation of a function."),
    define_space(1, "CrossWorkgroup", "Global memory, shared by all work-items."),
    define_space(2, "UniformConstant", "Read-only memory."),
    define_space(3, "Workgroup", "The local memory of one work-group."),
    define_space(4, "Generic", "Can point to Function, Workgroup or CrossWorkgroup memory."),
    define_space(5, "DeviceOnlyINTEL", "Global memory allocated on the device."),
    define_space(6, "HostOnlyINTEL", "Global memory allocated on the host."),
    define_space(7, "Input", "Read-only input from the pipeline."),
    define_space(8, "Output", "Output to the pipeline."),
    define_space(9, "CodeSectionINTEL", "Functions whose address is taken."),
    define_space(10, "Private", "Global variables of which each invocation has its own copy."),
    define_space(11, "StorageBuffer", "Buffers that shaders read and write."),
    define_space(12, "Uniform", "Uniform buffers."),
    define_space(13, "PushConstant", "Small read-only values set by the host."),
];

/// The last three are shared with AArch64.
const X86: &[AddressSpace] = &[
    define_space(256, "gs", "Addresses relative to the GS segment."),
    define_space(257, "fs", "Addresses relative to the FS segment."),
    define_space(258, "ss", "Addresses relative to the SS segment."),
    define_space(270, "ptr32_sptr", "32-bit pointers that are sign-extended."),
    define_space(271, "ptr32_uptr", "32-bit pointers that are zero-extended."),
    define_space(272, "ptr64", "64-bit pointers."),
];

const AVR: &[AddressSpace] = &[
    define_space(0, "data", "Data memory."),
    define_space(1, "program", "Program memory (flash), read with `lpm`."),
    define_space(2, "program bank 1", "The second 64 KiB of program memory."),
    define_space(3, "program bank 2", "The third 64 KiB of program memory."),
    define_space(4, "program bank 3", "The fourth 64 KiB of program memory."),
    define_space(5, "program bank 4", "The fifth 64 KiB of program memory."),
    define_space(6, "program bank 5", "The sixth 64 KiB of program memory."),
];

const WEBASSEMBLY: &[AddressSpace] = &[
    define_space(0, "linear memory", "The module's byte-addressed memory."),
    define_space(1, "variable", "WebAssembly globals and locals, which have no address."),
    define_space(10, "externref", "References to objects of the host."),
    define_space(20, "funcref", "References to functions."),
];

const DIRECTX: &[AddressSpace] = &[
    define_space(2, "cbuffer", "Constant buffers."),
    define_space(3, "groupshared", "The memory of one thread group."),
];

const BPF: &[AddressSpace] = &[define_space(1, "arena", "Memory shared with user space.")];
const ZOS: &[AddressSpace] = &[define_space(1, "ptr32", "32-bit pointers.")];

const fn define_cast(kind: CastKind, reason: &'static str) -> Cast {
    Cast { kind, reason }
}

const SAME_MEMORY: Cast = define_cast(CastKind::NoOp, "both spaces address the same memory");
const TO_GENERIC: Cast =
    define_cast(CastKind::PreservesObject, "a generic pointer can address the same object");
const FROM_GENERIC: Cast = define_cast(
    CastKind::Converts,
    "the result is valid only if the generic pointer points into that memory",
);
const WIDENING: Cast =
    define_cast(CastKind::PreservesObject, "widening a pointer preserves its address");
const NARROWING: Cast =
    define_cast(CastKind::Converts, "narrowing a pointer truncates its high bits");
const NOT_A_NO_OP: Cast =
    define_cast(CastKind::Converts, "the target does not treat the cast as a no-op");
const DISJOINT_MEMORIES: Cast =
    define_cast(CastKind::Unsupported, "the two spaces are separate memories");

impl Target {
    /// The address spaces that this target defines.
    pub fn address_spaces(&self) -> &'static [AddressSpace] {
        match self.arch {
            Arch::AmdGpu => AMDGPU,
            Arch::R600 => &AMDGPU[..6],
            Arch::Nvptx => NVPTX,
            Arch::Spir | Arch::SpirV => SPIRV,
            Arch::X86 => X86,
            Arch::AArch64 => &X86[3..],
            Arch::Avr => AVR,
            Arch::WebAssembly => WEBASSEMBLY,
            Arch::DirectX => DIRECTX,
            Arch::Bpf => BPF,
            Arch::SystemZ if self.has_os("zos") => ZOS,
            _ => &[],
        }
    }

    pub fn find_space(&self, number: u32) -> Option<&'static AddressSpace> {
        self.address_spaces().iter().find(|space| space.number == number)
    }

    /// Formats address space `number` for a message: `3 (shared)`, or the number alone if it has no
    /// name.
    pub fn format_space(&self, number: u32) -> String {
        self.find_space(number)
            .map_or(number.to_string(), |space| format!("{number} ({})", space.name))
    }

    /// Classifies a cast from address space `from` to `to` on this target, regardless of the data
    /// layout's `as:` groups.
    pub fn classify_cast(&self, from: u32, to: u32) -> Cast {
        match self.arch {
            _ if from == to => SAME_MEMORY,
            Arch::AmdGpu => classify_amdgpu_cast(from, to),
            Arch::Nvptx => classify_nvptx_cast(from, to),
            Arch::Spir | Arch::SpirV => classify_spirv_cast(from, to),
            Arch::X86 | Arch::Mips if from < 256 && to < 256 => SAME_MEMORY,
            Arch::X86 | Arch::AArch64 => self.classify_mixed_width_cast(from, to),
            Arch::Arm | Arch::RiscV | Arch::PowerPC | Arch::LoongArch | Arch::Hexagon => {
                SAME_MEMORY
            }
            Arch::Avr => define_cast(CastKind::NoOpInBits, "the same bits address another memory"),
            Arch::SystemZ if self.has_os("zos") && from == 1 => WIDENING,
            Arch::SystemZ if self.has_os("zos") && to == 1 => NARROWING,
            Arch::Mips | Arch::WebAssembly | Arch::Bpf | Arch::SystemZ => NOT_A_NO_OP,
            Arch::Unknown => define_cast(CastKind::Unknown, "the file names no known target"),
            _ => define_cast(CastKind::Unknown, "the target does not specify the cast's semantics"),
        }
    }

    /// Classifies a cast on a target that has Microsoft's `__ptr32` and `__ptr64`.
    fn classify_mixed_width_cast(&self, from: u32, to: u32) -> Cast {
        let get_pointer_bits = |space| match space {
            270 | 271 => 32,
            272 => 64,
            _ => self.pointer_bits(),
        };
        let is_x86 = self.arch == Arch::X86;
        if is_x86 && [from, to].iter().any(|space| (256..=258).contains(space)) {
            return define_cast(
                CastKind::Converts,
                "the same bits are an offset into another segment",
            );
        }
        if get_pointer_bits(from) != get_pointer_bits(to) {
            return if get_pointer_bits(from) < get_pointer_bits(to) {
                WIDENING
            } else {
                NARROWING
            };
        }
        if get_pointer_bits(from) < self.pointer_bits() {
            let kind = if is_x86 { CastKind::Converts } else { CastKind::NoOpInBits };
            return define_cast(kind, "one pointer is sign-extended and the other zero-extended");
        }
        if is_x86 {
            return define_cast(
                CastKind::PreservesObject,
                "both pointers are wide enough for the address",
            );
        }
        SAME_MEMORY
    }
}

fn classify_amdgpu_cast(from: u32, to: u32) -> Cast {
    match (from, to) {
        (1 | 4 | 10.., 0 | 1 | 4 | 10..) => {
            define_cast(CastKind::NoOp, "global memory has the same address in both spaces")
        }
        (0, 1 | 4 | 10..) => define_cast(
            CastKind::NoOpInBits,
            "a flat pointer into local or private memory is not a global address",
        ),
        (3 | 5, 0) => {
            define_cast(CastKind::PreservesObject, "a flat pointer can address the same object")
        }
        (0, 3 | 5) => define_cast(
            CastKind::Converts,
            "the result is valid only if the flat pointer points into that memory",
        ),
        (6, 0 | 1 | 4 | 10..) => WIDENING,
        (_, 6) => NARROWING,
        (7..=9, _) | (_, 7..=9) => NOT_A_NO_OP,
        _ => DISJOINT_MEMORIES,
    }
}

fn classify_nvptx_cast(from: u32, to: u32) -> Cast {
    match (from, to) {
        (1 | 3 | 4 | 5 | 7 | 101, 0) => TO_GENERIC,
        (3, 7) => define_cast(
            CastKind::PreservesObject,
            "a block's shared memory is part of its cluster's",
        ),
        (7, 3) => {
            define_cast(CastKind::Converts, "the memory may belong to another block of the cluster")
        }
        (0, _) => FROM_GENERIC,
        (_, 0) => NOT_A_NO_OP,
        _ => DISJOINT_MEMORIES,
    }
}

fn classify_spirv_cast(from: u32, to: u32) -> Cast {
    match (from, to) {
        (0 | 1 | 3, 4) => TO_GENERIC,
        (2, 4) => {
            define_cast(CastKind::Unsupported, "a generic pointer cannot address constant memory")
        }
        (4, _) => FROM_GENERIC,
        _ => NOT_A_NO_OP,
    }
}
