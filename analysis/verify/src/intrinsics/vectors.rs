//! Vector and matrix intrinsics.

use irlens_llvm::{AttrArg, AttrKind, AttributeIndex, Type};

use super::call_site::CallSite;
use crate::error::{VerifierResult, bail, ensure};

pub(super) fn check_call(site: &CallSite) -> VerifierResult {
    let result = site.result_type();
    match site.name {
        "get.active.lane.mask" => {
            ensure!(
                result.scalar_type() == Type::I1,
                "invalid result type `{result}`: expected a vector of `i1`"
            );
        }
        "experimental.get.vector.length" => {
            ensure!(site.get_signed_argument(1) > 0, at site.get_argument_range(1), "invalid vectorization factor {}: expected a positive integer", site.get_signed_argument(1));
        }
        "vector.reduce.fadd" | "vector.reduce.fmul" | "vector.reduce.fmax"
        | "vector.reduce.fmin" => {
            ensure!(
                result.is_float(),
                "`llvm.{}` requires floating-point elements, not `{result}`",
                site.name
            );
        }
        name if name.starts_with("vector.reduce.") && !name.starts_with("vector.reduce.f") => {
            ensure!(result.is_int(), "`llvm.{name}` requires integer elements, not `{result}`");
        }
        "stepvector" => ensure!(
            result.scalar_type().int_bits() >= Some(8),
            "invalid result type `{result}`: expected a vector of integers with at least 8 bits"
        ),
        "experimental.vector.match" => return check_vector_match(site),
        "vector.insert" => {
            return check_subvector(site, site.get_argument_type(0), site.get_argument_type(1), 2);
        }
        "vector.extract" => return check_subvector(site, site.get_argument_type(0), result, 1),
        "vector.splice.left" if !site.is_since(23) => {
            return site.check_argument_max(2, get_min_element_count(site) - 1, "offset");
        }
        "vector.splice.right" if !site.is_since(23) => {
            return site.check_argument_max(2, get_min_element_count(site), "offset");
        }
        // Here LLVM scales the length of a fixed vector too.
        "experimental.vp.splice" if site.is_since(22) => {
            return check_signed_offset(site, get_element_count(result) * get_min_vscale(site));
        }
        "vector.partial.reduce.add" | "vector.partial.reduce.fadd" => {
            let (accumulator_count, input_count) = (
                get_element_count(site.get_argument_type(0)),
                get_element_count(site.get_argument_type(1)),
            );
            ensure!(
                input_count.is_multiple_of(accumulator_count),
                at site.get_argument_range(1),
                "the number of elements, {input_count}, must be a multiple of the accumulator's, {accumulator_count}"
            );
        }
        "matrix.multiply" => {
            let [rows, inner, columns] = [2, 3, 4].map(|index| site.get_unsigned_argument(index));
            if site.is_since(17) {
                check_matrix_shape(site, site.get_argument_type(0), rows, inner)?;
                check_matrix_shape(site, site.get_argument_type(1), inner, columns)?;
            }
            return check_matrix_shape(site, result, rows, columns);
        }
        "matrix.transpose" => {
            return check_matrix_shape(
                site,
                result,
                site.get_unsigned_argument(1),
                site.get_unsigned_argument(2),
            );
        }
        "matrix.column.major.load" => return check_strided_access(site, result, 1),
        "matrix.column.major.store" => {
            return check_strided_access(site, site.get_argument_type(0), 2);
        }
        _ => {}
    }
    Ok(())
}

/// Returns the element count of `vector`; for a scalable vector, the known minimum.
fn get_element_count(vector: Type) -> u64 {
    vector.element_count().map_or(1, |(count, _)| count.max(1).into())
}

fn is_scalable(vector: Type) -> bool {
    vector.element_count().is_some_and(|(_, scalable)| scalable)
}

/// Returns the minimum of the function's `vscale_range`, or 1.
fn get_min_vscale(site: &CallSite) -> u64 {
    let range = site.module().get_attribute(
        site.function.global,
        AttributeIndex::Function,
        AttrKind::VScaleRange,
    );
    match range.map(|range| range.argument()) {
        Some(&AttrArg::Pair(min_vscale, _)) => min_vscale.max(1).into(),
        _ => 1,
    }
}

/// Returns the minimum element count of the result at run time.
pub(super) fn get_min_element_count(site: &CallSite) -> u64 {
    get_element_count(site.result_type())
        * if is_scalable(site.result_type()) { get_min_vscale(site) } else { 1 }
}

/// Checks that the splice offset is in `-length..length`. A negative offset counts from the end.
pub(super) fn check_signed_offset(site: &CallSite, length: u64) -> VerifierResult {
    let length = length.min(i64::MAX as u64) as i64;
    ensure!(
        (-length..length).contains(&site.get_signed_argument(2)),
        at site.get_argument_range(2),
        "invalid offset `{}`: expected a constant from -{length} to {}", site.get_argument(2),
        length - 1
    );
    Ok(())
}

fn check_vector_match(site: &CallSite) -> VerifierResult {
    let (haystack, needles) = (site.get_argument_type(0), site.get_argument_type(1));
    ensure!(haystack.scalar_type().is_int(), at site.get_argument_range(0), "invalid argument type `{haystack}`: expected a vector of integers");
    ensure!(
        !is_scalable(needles) && needles.scalar_type() == haystack.scalar_type(),
        at site.get_argument_range(1),
        "invalid argument type `{needles}`: expected a fixed-length vector of `{}`",
        haystack.scalar_type()
    );
    Ok(())
}

/// Checks the insertion or extraction of `subvector` in `vector`, at the position in argument
/// `index`.
fn check_subvector(site: &CallSite, vector: Type, subvector: Type, index: usize) -> VerifierResult {
    ensure!(
        vector.scalar_type() == subvector.scalar_type(),
        "`{subvector}` and `{vector}` must have the same element type"
    );
    let (start, length) = (site.get_unsigned_argument(index), get_element_count(subvector));
    ensure!(
        start.is_multiple_of(length),
        at site.get_argument_range(index),
        "invalid index {start}: expected a multiple of {length}, the element count of `{subvector}`"
    );
    ensure!(
        is_scalable(vector) != is_scalable(subvector) || start.saturating_add(length) <= get_element_count(vector),
        at site.get_argument_range(index),
        "at index {start}, the subvector `{subvector}` overruns `{vector}`"
    );
    Ok(())
}

fn check_matrix_shape(site: &CallSite, matrix: Type, rows: u64, columns: u64) -> VerifierResult {
    let element = matrix.scalar_type();
    if !element.is_int() && !element.is_float() {
        bail!(
            "invalid matrix element type `{element}`: expected an integer or floating-point type"
        );
    }
    ensure!(
        site.result_type() == Type::VOID || element == site.result_type().scalar_type(),
        "`{matrix}` must have the element type of the result, `{}`",
        site.result_type().scalar_type()
    );
    ensure!(
        rows.checked_mul(columns) == Some(get_element_count(matrix)),
        "a matrix of {rows} rows and {columns} columns does not have the {} elements of `{matrix}`",
        get_element_count(matrix)
    );
    Ok(())
}

/// The stride is argument `stride`; the volatile flag, the rows and the columns follow it.
fn check_strided_access(site: &CallSite, matrix: Type, stride: usize) -> VerifierResult {
    let rows = site.get_unsigned_argument(stride + 2);
    check_matrix_shape(site, matrix, rows, site.get_unsigned_argument(stride + 3))?;
    let range = site.get_argument_range(stride);
    ensure!(site.get_argument_type(stride).int_bits() <= Some(64) || !site.is_since(22), at range, "invalid stride type `{}`: expected at most 64 bits", site.get_argument_type(stride));
    ensure!(
        site.get_argument(stride).as_uint().is_none_or(|stride| stride >= rows),
        at range,
        "invalid stride `{}`: expected at least the row count, {rows}", site.get_argument(stride)
    );
    Ok(())
}
