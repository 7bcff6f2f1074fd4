//! The properties of each known `target(...)` type, and of the proposed `opaque(...)` types.

use std::ops::RangeInclusive;

use irlens_target::{LlvmVersion, VersionSet};

use super::{TargetType, Type, TypeKind};

/// The layout and the permitted uses of a target extension type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetProperties {
    /// The layout type, which gives its size and alignment. `None` if it is unsized.
    pub layout: Option<Type>,
    pub zeroable: bool,
    pub may_be_global: bool,
    pub may_be_local: bool,
    pub may_be_vector_element: bool,
    /// Like `token`, it cannot be used in a phi, or in the signature of a non-intrinsic function.
    pub token_like: bool,
}

/// One row of the table of known names.
pub struct KnownTargetType {
    /// A whole name, or a prefix that ends in a dot.
    pub name: &'static str,
    pub summary: &'static str,
    /// The releases that have this row. The others use the next row that matches.
    pub versions: VersionSet,
    /// The number of type parameters and of integer parameters that LLVM requires, if it checks
    /// them.
    pub arity: Option<(usize, RangeInclusive<usize>)>,
    layout: fn(&TargetType) -> Option<Type>,
    uses: AllowedUses,
    type_parameters: &'static [&'static str],
    integer_parameters: &'static [IntegerParameter],
}

/// A parameter's name, and the meanings of its values from 0 up.
type IntegerParameter = (&'static str, &'static [&'static str]);

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    struct AllowedUses: u8 {
        const ZERO = 1;
        const GLOBAL = 1 << 1;
        const LOCAL = 1 << 2;
        const VECTOR = 1 << 3;
        const TOKEN = 1 << 4;
    }
}

const STORABLE: AllowedUses = AllowedUses::GLOBAL.union(AllowedUses::LOCAL);
const ZERO_INITIALIZABLE: AllowedUses = STORABLE.union(AllowedUses::ZERO);
const REGISTER: AllowedUses = AllowedUses::ZERO.union(AllowedUses::LOCAL);
const RESOURCE: AllowedUses = STORABLE.union(AllowedUses::TOKEN);

const BOOLEAN_VALUES: &[&str] = &["no", "yes"];
const ACCESS: IntegerParameter = ("access", &["read only", "write only", "read and write"]);
#[rustfmt::skip]
const IMAGE: &[IntegerParameter] = &[
    ("dimensions", &["1D", "2D", "3D", "Cube", "Rect", "Buffer", "SubpassData"]),
    ("depth image", &["no", "yes", "not known"]),
    ("arrayed", BOOLEAN_VALUES),
    ("multisampled", BOOLEAN_VALUES),
    ("sampled", &["known only at run time", "used with a sampler", "storage image"]),
    ("format", &[
        "Unknown", "Rgba32f", "Rgba16f", "R32f", "Rgba8", "Rgba8Snorm", "Rg32f", "Rg16f",
        "R11fG11fB10f", "R16f", "Rgba16", "Rgb10A2", "Rg16", "Rg8", "R16", "R8", "Rgba16Snorm",
        "Rg16Snorm", "Rg8Snorm", "R16Snorm", "R8Snorm", "Rgba32i", "Rgba16i", "Rgba8i", "R32i",
        "Rg32i", "Rg16i", "Rg8i", "R16i", "R8i", "Rgba32ui", "Rgba16ui", "Rgba8ui", "R32ui",
        "Rgb10a2ui", "Rg32ui", "Rg16ui", "Rg8ui", "R16ui", "R8ui", "R64ui", "R64i",
    ]),
    ACCESS,
];
#[rustfmt::skip]
const STORAGE_CLASS: IntegerParameter = ("storage class", &[
    "UniformConstant", "Input", "Uniform", "Output", "Workgroup", "CrossWorkgroup", "Private",
    "Function", "Generic", "PushConstant", "AtomicCounter", "Image", "StorageBuffer",
]);
const MATRIX: &[IntegerParameter] = &[
    ("scope", &["CrossDevice", "Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily"]),
    ("rows", &[]),
    ("columns", &[]),
    ("use", &["matrix A", "matrix B", "accumulator"]),
];
const WRITEABLE: IntegerParameter = ("writeable", BOOLEAN_VALUES);
const RASTERIZER_ORDERED: IntegerParameter = ("rasterizer-ordered", BOOLEAN_VALUES);

const fn create_row(
    name: &'static str,
    uses: AllowedUses,
    summary: &'static str,
) -> KnownTargetType {
    KnownTargetType {
        name,
        summary,
        versions: VersionSet::ALL,
        arity: None,
        layout: |_| Some(Type::PTR),
        uses,
        type_parameters: &[],
        integer_parameters: &[],
    }
}

impl KnownTargetType {
    const fn with_layout(mut self, layout: fn(&TargetType) -> Option<Type>) -> Self {
        self.layout = layout;
        self
    }

    const fn with_parameters(
        mut self,
        types: &'static [&'static str],
        integers: &'static [IntegerParameter],
    ) -> Self {
        (self.type_parameters, self.integer_parameters) = (types, integers);
        self
    }

    /// Requires exactly the parameters that the row names.
    const fn with_exact_arity(mut self) -> Self {
        self.arity = Some((
            self.type_parameters.len(),
            self.integer_parameters.len()..=self.integer_parameters.len(),
        ));
        self
    }

    /// Like [`Self::with_exact_arity`], but the integer parameters are optional.
    const fn with_optional_integers(mut self) -> Self {
        self.arity = Some((self.type_parameters.len(), 0..=self.integer_parameters.len()));
        self
    }

    const fn with_first_version(mut self, first_version: u8) -> Self {
        self.versions = VersionSet::since(first_version);
        self
    }
}

/// The first matching row applies.
static KNOWN_TARGET_TYPES: &[KnownTargetType] = &[
    create_row("spirv.Image", STORABLE, "A SPIR-V image.")
        .with_parameters(&["sampled type"], IMAGE)
        .with_first_version(18),
    create_row("spirv.SignedImage", STORABLE, "A SPIR-V image of signed integers.")
        .with_parameters(&["sampled type"], IMAGE)
        .with_first_version(21),
    create_row("spirv.SampledImage", ZERO_INITIALIZABLE, "A SPIR-V image together with a sampler.")
        .with_parameters(&["sampled type"], IMAGE),
    create_row("spirv.Sampler", ZERO_INITIALIZABLE, "A SPIR-V sampler."),
    create_row("spirv.Event", ZERO_INITIALIZABLE, "An OpenCL event."),
    create_row("spirv.DeviceEvent", ZERO_INITIALIZABLE, "An OpenCL device-side event."),
    create_row("spirv.ReserveId", ZERO_INITIALIZABLE, "A reservation in an OpenCL pipe."),
    create_row("spirv.Queue", ZERO_INITIALIZABLE, "An OpenCL device-side queue."),
    create_row("spirv.Pipe", ZERO_INITIALIZABLE, "An OpenCL pipe.").with_parameters(&[], &[ACCESS]),
    create_row("spirv.VulkanBuffer", ZERO_INITIALIZABLE, "A handle to a Vulkan buffer.")
        .with_parameters(&["contents"], &[STORAGE_CLASS, WRITEABLE]),
    create_row(
        "spirv.CooperativeMatrixKHR",
        ZERO_INITIALIZABLE,
        "A matrix spread over several invocations.",
    )
    .with_parameters(&["component type"], MATRIX),
    create_row("spirv.Type", STORABLE, "A SPIR-V type that is spelled out by its opcode.")
        .with_parameters(&[], &[("opcode", &[]), ("size in bytes", &[]), ("alignment", &[])])
        .with_layout(compute_inline_spirv_layout)
        .with_first_version(21),
    create_row(
        "spirv.IntegralConstant",
        AllowedUses::empty(),
        "A constant operand of a `spirv.Type`.",
    )
    .with_parameters(&["integer type"], &[("value", &[])])
    .with_layout(|_| None)
    .with_first_version(21),
    create_row("spirv.Literal", AllowedUses::empty(), "A literal operand of a `spirv.Type`.")
        .with_parameters(&[], &[("value", &[])])
        .with_layout(|_| None)
        .with_first_version(21),
    create_row("spirv.Padding", AllowedUses::GLOBAL, "Padding in a buffer.")
        .with_parameters(&[], &[("bytes", &[])])
        .with_layout(compute_padding_layout)
        .with_first_version(22),
    create_row("spirv.", ZERO_INITIALIZABLE, "A SPIR-V type."),
    create_row("dx.Padding", AllowedUses::GLOBAL, "Padding in a constant buffer.")
        .with_parameters(&[], &[("bytes", &[])])
        .with_layout(compute_padding_layout)
        .with_first_version(22),
    create_row("dx.TypedBuffer", RESOURCE, "A DirectX typed buffer.").with_parameters(
        &["element type"],
        &[WRITEABLE, RASTERIZER_ORDERED, ("signed", BOOLEAN_VALUES)],
    ),
    create_row("dx.RawBuffer", RESOURCE, "A DirectX byte-address or structured buffer.")
        .with_parameters(&["element type"], &[WRITEABLE, RASTERIZER_ORDERED]),
    create_row("dx.CBuffer", RESOURCE, "A DirectX constant buffer.")
        .with_parameters(&["contents"], &[]),
    create_row("dx.", RESOURCE, "A DirectX resource."),
    create_row("aarch64.svcount", REGISTER, "An SVE predicate-as-counter register.")
        .with_layout(|_| Some(create_vector_type(16, true, Type::I1)))
        .with_exact_arity(),
    create_row("riscv.vector.tuple", REGISTER, "A group of RISC-V vector registers.")
        .with_parameters(&["bytes of each field"], &[("fields", &[])])
        .with_layout(compute_riscv_tuple_layout)
        .with_exact_arity(),
    create_row("amdgcn.named.barrier", AllowedUses::GLOBAL, "An AMDGPU named barrier.")
        .with_parameters(&[], &[("scope", &[])])
        .with_layout(|_| Some(create_vector_type(4, false, Type::I32)))
        .with_exact_arity(),
    create_row("amdgpu.stridemark", AllowedUses::TOKEN, "An AMDGPU stride marker.")
        .with_parameters(&[], &[("integer parameter", &[])])
        .with_layout(|_| None)
        .with_optional_integers()
        .with_first_version(23),
    create_row("wasm.externref", ZERO_INITIALIZABLE, "A WebAssembly reference to a host object.")
        .with_first_version(23),
    create_row("wasm.funcref", ZERO_INITIALIZABLE, "A WebAssembly reference to a function.")
        .with_first_version(23),
    create_row(
        "llvm.test.vectorelement",
        AllowedUses::LOCAL.union(AllowedUses::VECTOR),
        "A type for LLVM's own tests.",
    )
    .with_layout(|_| Some(Type::I32)),
];

impl TargetType {
    /// The table's row for this name, in either spelling.
    pub fn find_known_type(&self) -> Option<&'static KnownTargetType> {
        self.find_row(LlvmVersion::NEWEST)
    }

    fn find_row(&self, version: LlvmVersion) -> Option<&'static KnownTargetType> {
        KNOWN_TARGET_TYPES.iter().filter(|row| row.versions.contains(version)).find(|row| {
            self.name == row.name || (row.name.ends_with('.') && self.name.starts_with(row.name))
        })
    }

    /// The releases in which the properties of this type, as it is spelled, satisfy `predicate`.
    pub fn collect_versions_where(
        &self,
        predicate: impl Fn(TargetProperties) -> bool,
    ) -> VersionSet {
        if self.proposed || self.find_known_type().is_none_or(|row| row.versions == VersionSet::ALL)
        {
            return if predicate(self.properties()) { VersionSet::ALL } else { VersionSet::EMPTY };
        }
        VersionSet::ALL
            .iter()
            .filter(|&version| predicate(self.get_properties_for_version(version)))
            .collect()
    }

    /// The properties of this type, as it is spelled.
    pub fn properties(&self) -> TargetProperties {
        if self.proposed {
            return TargetProperties::new(Some(Type::PTR), ZERO_INITIALIZABLE);
        }
        self.upstream_properties()
    }

    /// The properties that it has when spelled `target(...)`.
    pub fn upstream_properties(&self) -> TargetProperties {
        self.get_properties_for_version(LlvmVersion::NEWEST)
    }

    fn get_properties_for_version(&self, version: LlvmVersion) -> TargetProperties {
        match self.find_row(version) {
            Some(row) => TargetProperties::new((row.layout)(self), row.uses),
            None => TargetProperties::new(None, AllowedUses::empty()),
        }
    }

    /// Each parameter whose role is known: the role, the value as written, and what that means.
    pub fn decode_parameters(&self) -> Vec<(&'static str, String, Option<&'static str>)> {
        let Some(row) = self.find_known_type() else { return Vec::new() };
        let types = (row.type_parameters.iter().zip(&self.types))
            .map(|(&role, ty)| (role, ty.to_string(), None));
        let integers =
            row.integer_parameters.iter().zip(&self.integers).map(|(&(role, meanings), &value)| {
                (role, value.to_string(), meanings.get(value as usize).copied())
            });
        types.chain(integers).collect()
    }
}

impl TargetProperties {
    fn new(layout: Option<Type>, uses: AllowedUses) -> Self {
        Self {
            layout,
            zeroable: uses.contains(AllowedUses::ZERO),
            may_be_global: uses.contains(AllowedUses::GLOBAL),
            may_be_local: uses.contains(AllowedUses::LOCAL),
            may_be_vector_element: uses.contains(AllowedUses::VECTOR),
            token_like: uses.contains(AllowedUses::TOKEN),
        }
    }
}

fn create_vector_type(count: u32, scalable: bool, element: Type) -> Type {
    Type::new(TypeKind::Vector { count, scalable, element })
}

fn compute_padding_layout(ty: &TargetType) -> Option<Type> {
    let bytes = ty.integers.first().copied().unwrap_or(0);
    Some(Type::new(TypeKind::Array(bytes.into(), Type::I8)))
}

fn compute_inline_spirv_layout(ty: &TargetType) -> Option<Type> {
    Some(match *ty.integers {
        [_, size, align, ..] if size > 0 && align > 0 => {
            Type::new(TypeKind::Array(u64::from(size) * 8 / u64::from(align), Type::new_int(align)))
        }
        _ => Type::I32,
    })
}

fn compute_riscv_tuple_layout(ty: &TargetType) -> Option<Type> {
    const REGISTER_BYTES: u32 = 8;
    let field_bytes =
        ty.types.first().and_then(|field| field.element_count()).map_or(0, |lanes| lanes.0);
    let fields = ty.integers.first().copied().unwrap_or(1);
    Some(create_vector_type(field_bytes.max(REGISTER_BYTES).saturating_mul(fields), true, Type::I8))
}
