//! Older names and signatures that LLVM rewrites as it reads a file. None of them is an error.

use std::borrow::Cow;

use irlens_base::Name;
use irlens_target::LlvmVersion;

use super::{Intrinsic, PREFIX, Resolution};
use crate::Signature;

/// Old name prefixes, and the intrinsics of the same type that replace them. The first match
/// applies.
const RENAMED: &[(&str, &str)] = &[
    ("experimental.stepvector", "stepvector"),
    ("experimental.vector.deinterleave2", "vector.deinterleave2"),
    ("experimental.vector.extract.last.active", "experimental.vector.extract.last.active"),
    ("experimental.vector.extract", "vector.extract"),
    ("experimental.vector.insert", "vector.insert"),
    ("experimental.vector.interleave2", "vector.interleave2"),
    ("experimental.vector.partial.reduce.add", "vector.partial.reduce.add"),
    ("experimental.vector.reduce.v2", "vector.reduce"),
    ("experimental.vector.reduce.fadd", "experimental.vector.reduce.fadd"),
    ("experimental.vector.reduce.fmul", "experimental.vector.reduce.fmul"),
    ("experimental.vector.reduce", "vector.reduce"),
    ("experimental.vector.reverse", "vector.reverse"),
    ("flt.rounds", "get.rounding"),
    ("invariant.group.barrier", "launder.invariant.group"),
    ("aarch64.neon.frintn", "roundeven"),
    ("aarch64.neon.rbit", "bitreverse"),
    ("aarch64.rbit", "bitreverse"),
    ("aarch64.thread.pointer", "thread.pointer"),
    ("amdgcn.alignbit", "fshr"),
    ("amdgcn.ldexp", "ldexp"),
    ("arm.rbit", "bitreverse"),
    ("arm.thread.pointer", "thread.pointer"),
    ("x86.seh.recoverfp", "eh.recoverfp"),
];

/// Intrinsics that once had another number of parameters, with that number. A release that still
/// has the old signature matches it against the table instead.
const OLD_ARITIES: &[(&str, usize)] = &[
    ("amdgcn.swmmac.i32.16x16x128.iu8", 8),
    ("amdgcn.wmma.bf16.16x16x32.bf16", 8),
    ("amdgcn.wmma.bf16f32.16x16x32.bf16", 8),
    ("amdgcn.wmma.f16.16x16x32.f16", 8),
    ("amdgcn.wmma.f32.16x16x32.bf16", 8),
    ("amdgcn.wmma.f32.16x16x32.f16", 8),
    ("amdgcn.wmma.f32.16x16x4.f32", 8),
    ("amdgcn.wmma.i32.16x16x64.iu8", 7),
    ("coro.end", 2),
    ("ctlz", 1),
    ("cttz", 1),
    ("dbg.value", 4),
    ("lifetime.end", 2),
    ("lifetime.start", 2),
    ("masked.gather", 4),
    ("masked.load", 4),
    ("masked.scatter", 4),
    ("masked.store", 4),
    ("memcpy", 5),
    ("memmove", 5),
    ("memset", 5),
    ("objectsize", 2),
    ("objectsize", 3),
    ("ptr.annotation", 4),
    ("var.annotation", 4),
    ("x86.rdtscp", 1),
    ("x86.xop.vfrcz.sd", 2),
    ("x86.xop.vfrcz.ss", 2),
];

/// The prefixes of names that are still in the table, but whose types have changed.
#[rustfmt::skip]
const RETYPED: &[&str] = &[
    "aarch64.neon.addp.v2f", "aarch64.neon.addp.v4f", "aarch64.neon.addp.v8f",
    "aarch64.neon.bfdot", "aarch64.neon.bfmlal", "aarch64.neon.bfmmla", "aarch64.sve.addqv",
    "aarch64.sve.bfdot.lane", "aarch64.sve.bfmlalb.lane", "aarch64.sve.bfmlalt.lane",
    "arm.cde.vcx", "arm.mve.mull.int.predicated", "arm.mve.vctp64", "arm.mve.vldr.gather",
    "arm.mve.vqdmull.predicated", "arm.mve.vstr.scatter", "arm.neon.bfdot", "arm.neon.bfmlal",
    "arm.neon.bfmmla", "nvvm.cp.async.bulk.global.to.shared.cluster",
    "nvvm.cp.async.bulk.shared.cta.to.cluster", "nvvm.cp.async.bulk.tensor.g2s",
    "nvvm.fma.rn.bf16", "nvvm.fma.rn.relu.bf16", "nvvm.fmax.bf16", "nvvm.fmax.ftz",
    "nvvm.fmax.nan", "nvvm.fmax.xorsign", "nvvm.fmin.bf16", "nvvm.fmin.ftz", "nvvm.fmin.nan",
    "nvvm.fmin.xorsign", "nvvm.mapa.shared.cluster", "nvvm.neg.bf16", "riscv.aes32",
    "riscv.sha256", "riscv.sm3p", "riscv.sm4", "x86.avx.dp.ps.256", "x86.avx2.mpsadbw",
    "x86.avx2.vpdp", "x86.avx10.vpdpb", "x86.avx10.vpdpw", "x86.avx512.mask.cmp.p",
    "x86.avx512.vpdp", "x86.avx512bf16", "x86.sse41.dpp", "x86.sse41.insertps",
    "x86.sse41.mpsadbw", "x86.sse41.ptest", "x86.xop.vpermil2",
    "x86.avx512.mask.compress.b", "x86.avx512.mask.compress.d", "x86.avx512.mask.compress.p",
    "x86.avx512.mask.compress.q", "x86.avx512.mask.compress.store", "x86.avx512.mask.compress.w",
    "x86.avx512.mask.expand.b", "x86.avx512.mask.expand.d", "x86.avx512.mask.expand.load",
    "x86.avx512.mask.expand.p", "x86.avx512.mask.expand.q", "x86.avx512.mask.expand.w",
];

/// The prefixes of removed intrinsics, which LLVM upgrades to instructions or other calls. A
/// release that still has such a name finds it in the table instead.
#[rustfmt::skip]
const REMOVED: &[&str] = &[
    "aarch64.neon.bfcvt", "aarch64.sve.bfdot.lane", "aarch64.sve.bfmlal",
    "aarch64.sve.fcvt.bf16f32", "aarch64.sve.fcvtnt.bf16f32", "aarch64.sve.ld2", "aarch64.sve.ld3",
    "aarch64.sve.ld4", "aarch64.sve.rev", "aarch64.sve.tuple", "amdgcn.atomic", "amdgcn.ds.fadd",
    "amdgcn.ds.fmax", "amdgcn.ds.fmin", "amdgcn.flat.atomic.f", "amdgcn.global.atomic",
    "arm.neon.vclz", "arm.neon.vcnt", "arm.neon.vqadd", "arm.neon.vqsub", "arm.neon.vrint",
    "convert.from.fp16.", "convert.to.fp16.", "dbg.addr", "experimental.vector.splice", "nvvm.abs",
    "nvvm.atomic.load", "nvvm.bar", "nvvm.bitcast", "nvvm.brev", "nvvm.clz", "nvvm.ex2.approx",
    "nvvm.fabs", "nvvm.h2f", "nvvm.ldg.global", "nvvm.max", "nvvm.min", "nvvm.popc", "nvvm.ptr",
    "nvvm.rotate", "nvvm.swap.lo.hi", "stackprotectorcheck", "vector.splice", "wasm.dot.i8x16",
    "wasm.fma", "wasm.fms", "wasm.laneselect", "x86.addcarry", "x86.avx", "x86.fma", "x86.sse",
    "x86.ssse3", "x86.subborrow", "x86.vcvtph2ps", "x86.xop",
    "aarch64.neon.vcvtfp2hf", "aarch64.neon.vcvthf2fp", "aarch64.sve.bfmmla", "nvvm.atomic.add.gen",
    "nvvm.atomic.and.gen", "nvvm.atomic.cas.gen", "nvvm.atomic.dec.gen", "nvvm.atomic.exch.gen",
    "nvvm.atomic.inc.gen", "nvvm.atomic.max.gen", "nvvm.atomic.min.gen", "nvvm.atomic.or.gen",
    "nvvm.atomic.xor.gen", "riscv.aes32", "riscv.clmul.i", "riscv.sha256", "riscv.sm3p", "riscv.sm4",
    "x86.bmi.pdep", "x86.bmi.pext",
];

/// How an outdated name and type differ from the current ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpgradeKind {
    /// The intrinsic's signature has changed, so the current rules do not apply.
    OldSignature,
    /// There is no such intrinsic any more.
    Removed,
}

/// Whether the newest release upgrades a function with this name and type, which do not match the
/// table.
pub fn find_newest_upgrade(name: Name, signature: &Signature) -> Option<UpgradeKind> {
    let (intrinsic, _) = Resolution::resolve_name(name)?.find_in_release(LlvmVersion::NEWEST);
    find_upgrade(name, signature, intrinsic)
}

/// Like [`find_newest_upgrade`], for a release in which `name` denotes `intrinsic`.
pub fn find_upgrade(
    name: Name,
    signature: &Signature,
    intrinsic: Option<&Intrinsic>,
) -> Option<UpgradeKind> {
    let Some(intrinsic) = intrinsic else {
        return starts_with_any(name, REMOVED).then_some(UpgradeKind::Removed);
    };
    let parameter_count = signature.parameters.len();
    let has_old_arity = parameter_count != intrinsic.parameter_count()
        && OLD_ARITIES.contains(&(intrinsic.name, parameter_count));
    (has_old_arity || starts_with_any(name, RETYPED)).then_some(UpgradeKind::OldSignature)
}

/// Whether some release lets a call name it with no declaration: it is in the table, or LLVM
/// upgrades it. The verifier's check of the call reports the releases that do not.
pub fn may_be_undeclared(name: Name) -> bool {
    Intrinsic::find_for_global(name).is_some() || starts_with_any(name, REMOVED)
}

/// Whether the intrinsic has been renamed.
pub fn is_renamed(name: Name) -> bool {
    name.text()
        .strip_prefix(PREFIX)
        .is_some_and(|unprefixed| upgrade_name(unprefixed) != unprefixed)
}

fn starts_with_any(name: Name, prefixes: &[&str]) -> bool {
    name.text()
        .strip_prefix(PREFIX)
        .is_some_and(|unprefixed| prefixes.iter().any(|prefix| unprefixed.starts_with(prefix)))
}

/// Returns the current spelling of `name`, which has no `llvm.` prefix.
pub(super) fn upgrade_name(name: &str) -> Cow<'_, str> {
    let renamed = RENAMED.iter().find_map(|(old, new)| {
        let suffixes = name.strip_prefix(old)?;
        (suffixes.is_empty() || suffixes.starts_with('.')).then(|| format!("{new}{suffixes}"))
    });
    renamed.map_or(name.into(), Cow::Owned)
}
