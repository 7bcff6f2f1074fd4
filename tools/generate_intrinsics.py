#!/usr/bin/env python3
"""Regenerates the intrinsic tables under analysis/llvm/src/intrinsics/data from LLVM's own.

Takes one RELEASE=PATH for each supported release. PATH is the include directory of that LLVM, or the
output of `llvm-tblgen --dump-json` on its Intrinsics.td, which may be compressed with xz. The format
of the tables is described in docs/intrinsics.md.
"""

import argparse
import itertools
import json
import lzma
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Records = dict[str, Any]

DATA_DIRECTORY = Path(__file__).resolve().parent.parent / "analysis/llvm/src/intrinsics/data"

# The keys are the names of TableGen's type codes, without `IIT_`.
FIXED_TYPES = {
    "F16": "half",
    "BF16": "bfloat",
    "F32": "float",
    "F64": "double",
    "F128": "fp128",
    "PPCF128": "ppc_fp128",
    "PTR": "p0",
    "MMX": "v1:i64",
    "AMX": "x86_amx",
    "TOKEN": "token",
    "METADATA": "metadata",
    "AARCH64_SVCOUNT": "svcount",
    "VARARG": "...",
}
OVERLOAD_KINDS = {0: "any", 1: "int", 2: "fp", 3: "vec", 4: "ptr", 7: "same"}
# Since LLVM 23 an overloaded type has a shape constraint (high nibble) and an element constraint.
CONSTRAINED_OVERLOAD_KINDS = {
    0x00: "any",
    0x01: "int",
    0x02: "fp",
    0x10: "vec",
    0x11: "intvec",
    0x12: "fpvec",
    0x13: "ptrvec",
    0x21: "intscalar",
    0x22: "fpscalar",
    0x23: "ptr",
}
DERIVED_TYPES = {
    "MATCH": "same",
    "EXTEND_ARG": "wide",
    "TRUNC_ARG": "narrow",
    "VEC_ELEMENT": "element",
    "SUBDIVIDE2_ARG": "halves",
    "SUBDIVIDE4_ARG": "quarters",
    "VEC_OF_BITCASTS_TO_INT": "bits",
}

# Before LLVM 17 a type is a record. These map its value type, or else its class, to a word.
VALUE_TYPES = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
    "ppcf128": "ppc_fp128",
    "x86mmx": "v1:i64",
    "x86amx": "x86_amx",
    "token": "token",
    "MetadataVT": "metadata",
    "externref": "p10",
    "funcref": "p20",
    "isVoid": "...",
    "OtherVT": "emptystruct",
}
OVERLOADED_VALUE_TYPES = {
    "Any": "any",
    "iAny": "int",
    "fAny": "fp",
    "vAny": "vec",
    "iPTRAny": "ptr",
}
DERIVED_CLASSES = {
    "LLVMMatchType": "same#{}",
    "LLVMExtendedType": "wide#{}",
    "LLVMTruncatedType": "narrow#{}",
    "LLVMVectorElementType": "element#{}",
    "LLVMSubdivide2VectorType": "halves#{}",
    "LLVMSubdivide4VectorType": "quarters#{}",
    "LLVMVectorOfBitcastsToInt": "bits#{}",
    "LLVMHalfElementsVectorType": "part#{}:2",
    "LLVMPointerTo": "p0",
    "LLVMPointerToElt": "p0",
}

FUNCTION_ATTRIBUTES = {
    "IntrCold": "cold",
    "IntrConvergent": "convergent",
    "IntrNoCallback": "nocallback",
    "IntrNoFree": "nofree",
    "IntrNoReturn": "noreturn",
    "IntrNoSync": "nosync",
    "IntrSpeculatable": "speculatable",
    "IntrWillReturn": "willreturn",
}
# Attributes of a parameter or the result, with the fields that contain their values.
VALUE_ATTRIBUTES = {
    "Align": ["Align"],
    "Dereferenceable": ["Bytes"],
    "ImmArg": [],
    "NoAlias": [],
    "NoCapture": [],
    "NonNull": [],
    "NoUndef": [],
    "Range": ["Lower", "Upper"],
    "ReadNone": [],
    "ReadOnly": [],
    "Returned": [],
    "WriteOnly": [],
}

# The proposed `llvm.psub`, which is in no LLVM: `iN (ptr, ptr)`, mangled with all three types.
PSUB = (
    "psub",
    "int#0 = ptr#1 ptr#2",
    "1:nocapture 2:nocapture nocallback nofree nosync nounwind speculatable willreturn",
)


class SignatureDecoder:
    """Turns the bytes of a `TypeSig` into the words of signatures.txt."""

    def __init__(self, release: int, type_codes: dict[int, str], signature: list[int]) -> None:
        self.release = release
        self.type_codes = type_codes
        self.remaining_bytes = signature[::-1]

    def decode(self) -> str:
        code = self.type_codes[self.remaining_bytes[-1]] if self.remaining_bytes else "Done"
        result_count = 1
        if code == "Done":
            self.remaining_bytes = self.remaining_bytes[:-1]
            result_count = 0
        elif code == "STRUCT":
            self.remaining_bytes.pop()
            result_count = self.remaining_bytes.pop() + 2
        elif code.startswith("STRUCT"):
            self.remaining_bytes.pop()
            result_count = int(code.removeprefix("STRUCT"))
        words = [self.decode_type() for _ in range(result_count)] + ["="]
        while self.remaining_bytes:
            words.append(self.decode_type())
        return " ".join(words)

    def read_overload_index(self) -> int:
        """Before LLVM 23, the low three bits of this byte are the kind of the overload."""
        return self.remaining_bytes.pop() >> (0 if self.release >= 23 else 3)

    def decode_type(self) -> str:
        pop_byte = self.remaining_bytes.pop
        code = self.type_codes[pop_byte()]
        if code in FIXED_TYPES:
            return FIXED_TYPES[code]
        if code in DERIVED_TYPES:
            return f"{DERIVED_TYPES[code]}#{self.read_overload_index()}"
        if code[0] == "I" and code[1:].isdigit():
            return code.lower()
        if code[0] == "V" and code[1:].isdigit():
            # Since LLVM 23, `SCALABLE_VEC` follows the element count instead of preceding it.
            element = self.decode_type()
            prefix = "nx" if element.startswith("nx") else ""
            return f"{prefix}{code.lower()}:{element.removeprefix('nx')}"
        match code:
            case "SCALABLE_VEC":
                return f"nx{self.decode_type()}"
            case "EXTERNREF":
                return "externref" if self.release >= 23 else "p10"
            case "FUNCREF":
                return "funcref" if self.release >= 23 else "p20"
            case "EMPTYSTRUCT":
                return "emptystruct"
            case "ANY":
                index = pop_byte()
                return f"{CONSTRAINED_OVERLOAD_KINDS[pop_byte()]}#{index}"
            case "HALF_VEC_ARG":
                return f"part#{self.read_overload_index()}:2"
            case "ANYPTR" | "PTR_AS":
                return f"p{pop_byte()}"
            case "ARG":
                index, kind = divmod(pop_byte(), 8)
                return f"{OVERLOAD_KINDS[kind]}#{index}"
            case "SAME_VEC_WIDTH_ARG":
                return f"lanes#{self.read_overload_index()}:{self.decode_type()}"
            case "ONE_NTH_ELTS_VEC_ARG":
                return f"part#{pop_byte()}:{pop_byte()}"
            case "VEC_OF_ANYPTRS_TO_ELT":
                return f"ptrs#{pop_byte()}:{pop_byte()}"
        raise ValueError(f"unknown type code IIT_{code}")


def describe_value_type(name: str) -> str:
    if vector := re.fullmatch(r"((?:nx)?v\d+)(\w+)", name):
        return f"{vector[1]}:{describe_value_type(vector[2])}"
    return name if re.fullmatch(r"i\d+", name) else VALUE_TYPES[name]


def describe_record_signature(records: Records, intrinsic: Record) -> str:
    """The signature in a release before 17, which has no `TypeSig`. Pointee types are dropped."""
    types = [
        records[reference["def"]] for reference in intrinsic["RetTypes"] + intrinsic["ParamTypes"]
    ]
    dependent_overloads = ("LLVMVectorOfAnyPointersToElt", "LLVMAnyPointerToElt")
    overloads = [
        record
        for record in types
        if record["isAny"] or record["!superclasses"][-1] in dependent_overloads
    ]
    # `Number` counts only the independent overloads.
    indices = [index for index, record in enumerate(overloads) if record["isAny"]]
    next_index = itertools.count()

    def describe_type(record: Record) -> str:
        kind, value_type = record["!superclasses"][-1], record["VT"]["def"]
        if value_type in OVERLOADED_VALUE_TYPES:
            return f"{OVERLOADED_VALUE_TYPES[value_type]}#{next(next_index)}"
        if value_type == "iPTR":
            return f"p{record['AddrSpace']}"
        if "Number" not in record:
            return describe_value_type(value_type)
        source = indices[record["Number"]]
        match kind:
            case "LLVMVectorOfAnyPointersToElt":
                return f"ptrs#{next(next_index)}:{source}"
            case "LLVMAnyPointerToElt":
                return f"ptr#{next(next_index)}"
            case "LLVMScalarOrSameVectorWidth":
                return f"lanes#{source}:{describe_value_type(record['ElTy']['def'])}"
        return DERIVED_CLASSES[kind].format(source)

    words = [describe_type(record) for record in types]
    words.insert(len(intrinsic["RetTypes"]), "=")
    return " ".join(words)


def describe_memory_effects(properties: set[str]) -> Iterator[str]:
    """The access kinds, then the memory locations. No `at-` word means any location."""
    if "IntrNoMem" in properties:
        if "IntrHasSideEffects" in properties:
            yield from ("reads", "writes")
        return
    if "IntrWriteMem" not in properties:
        yield "reads"
    if "IntrReadMem" not in properties:
        yield "writes"
    if properties & {"IntrArgMemOnly", "IntrInaccessibleMemOrArgMemOnly"}:
        yield "at-arguments"
    if properties & {"IntrInaccessibleMemOnly", "IntrInaccessibleMemOrArgMemOnly"}:
        yield "at-inaccessible"


def describe_locations(locations: dict[str, set[str]]) -> Iterator[str]:
    """The same words for `IntrRead` and `IntrWrite`. A target's own state is inaccessible memory."""
    accessed: set[str] = set()
    for kind, word in (("IntrRead", "reads"), ("IntrWrite", "writes")):
        names = locations.get(kind, {"Other"})
        accessed |= names
        if names:
            yield word
    if "Other" not in accessed:
        yield from {"at-arguments" if name == "ArgMem" else "at-inaccessible" for name in accessed}


def describe_properties(records: Records, intrinsic: Record, defaults: set[str]) -> str:
    property_names = set() if intrinsic["DisableDefaultAttributes"] else set(defaults)
    words: set[str] = set()
    locations: dict[str, set[str]] = {}
    for reference in intrinsic["IntrProperties"]:
        record = records[reference["def"]]
        kind = record["!superclasses"][-1]
        if kind in VALUE_ATTRIBUTES:
            values = [record[field] for field in VALUE_ATTRIBUTES[kind]]
            words.add(":".join(map(str, [record["ArgNo"], kind.lower(), *values])))
        elif kind in ("IntrRead", "IntrWrite"):
            locations[kind] = {location["def"] for location in record["MemLoc"]}
        else:
            property_names.add(record["!name"])
    if "IntrNoReturn" in property_names:
        property_names.discard("IntrWillReturn")
    if "Throws" not in property_names:
        words.add("nounwind")
    words.update(FUNCTION_ATTRIBUTES[name] for name in property_names & FUNCTION_ATTRIBUTES.keys())
    words.update(
        describe_locations(locations) if locations else describe_memory_effects(property_names)
    )
    return " ".join(sorted(words))


def read_rows(release: int, records: Records) -> Iterator[tuple[str, str, str]]:
    """Each intrinsic's name without `llvm.`, signature and properties."""
    instances = records["!instanceof"]
    codes = {
        records[name]["Number"]: name.removeprefix("IIT_") for name in instances.get("IIT_Base", [])
    }
    defaults = {name for name in instances["IntrinsicProperty"] if records[name]["IsDefault"]}
    for key in instances["Intrinsic"]:
        intrinsic = records[key]
        if "TypeInfo" in intrinsic:
            encoded = records[intrinsic["TypeInfo"]["def"]]["TypeSig"]
            if release < 20:
                # One list for each type. That of a `void` result is empty.
                prefix = [] if intrinsic["RetTypes"] or encoded[0] else [0]
                encoded = prefix + list(itertools.chain.from_iterable(encoded))
            signature = SignatureDecoder(release, codes, encoded).decode()
        else:
            signature = describe_record_signature(records, intrinsic)
        name = intrinsic["LLVMName"].removeprefix("llvm.")
        yield (
            name or key.removeprefix("int_").replace("_", "."),
            signature,
            describe_properties(records, intrinsic, defaults),
        )
    yield PSUB


def write_table(name: str, table: dict[str, str]) -> None:
    lines = (f"{key} {value}\n" for key, value in sorted(table.items()))
    (DATA_DIRECTORY / name).write_text("".join(lines), encoding="ascii", newline="\n")


def write_deduplicated_table(name: str, values: set[str]) -> dict[str, str]:
    """Stores each value once, and returns the key of each."""
    keys = {value: f"{index:x}" for index, value in enumerate(sorted(values))}
    write_table(name, {key: value for value, key in keys.items()})
    return keys


def load_records(tblgen: str, path: Path) -> Records:
    if path.is_dir():
        source = path / "llvm/IR/Intrinsics.td"
        dump = subprocess.check_output([tblgen, "--dump-json", "-I", path, source])
    elif path.suffix == ".xz":
        dump = lzma.decompress(path.read_bytes())
    else:
        dump = path.read_bytes()
    records: Records = json.loads(dump)
    return records


def parse_source(argument: str) -> tuple[int, Path]:
    release, path = argument.split("=", 1)
    return int(release), Path(path)


def format_variants(keys_by_release: dict[int, str]) -> str:
    """One `FIRST-LAST:KEYS` for each run of releases that have equal keys, newest first."""
    releases = range(max(keys_by_release), min(keys_by_release) - 1, -1)
    runs = [(keys, list(run)) for keys, run in itertools.groupby(releases, keys_by_release.get)]
    return " ".join(f"{run[-1]}-{run[0]}:{keys}" for keys, run in runs if keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=parse_source, metavar="RELEASE=PATH")
    parser.add_argument("--tblgen", default="llvm-tblgen-22", help="default: %(default)s")
    arguments = parser.parse_args()
    rows = [
        (release, *row)
        for release, path in arguments.sources
        for row in read_rows(release, load_records(arguments.tblgen, path))
    ]
    signatures = write_deduplicated_table("signatures.txt", {row[2] for row in rows})
    properties = write_deduplicated_table("properties.txt", {row[3] for row in rows})
    variants: dict[str, dict[int, str]] = {}
    for release, name, signature, attributes in rows:
        variants.setdefault(name, {})[release] = f"{signatures[signature]}:{properties[attributes]}"
    write_table("names.txt", {name: format_variants(keys) for name, keys in variants.items()})
    print(f"wrote {len(variants)} intrinsics to {DATA_DIRECTORY}")


if __name__ == "__main__":
    main()
