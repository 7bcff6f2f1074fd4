//! Linear expressions with integer coefficients, generic over the variable type.

use smallvec::SmallVec;

/// The variable type of a [`LinearExpression`].
pub trait LinearVariable: Copy + Eq {
    /// The value of the variable if it is constant. Such a term is folded into the constant.
    fn as_constant(self) -> Option<i128> {
        None
    }
}

/// `constant + Σ index × scale`, modulo 2^128. [`LinearExpression::wrap`] reduces it to a bit width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LinearExpression<V> {
    pub constant: i128,
    /// At most one term for each variable, and none with a scale of zero.
    pub terms: SmallVec<LinearTerm<V>, 2>,
}

/// `index × scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinearTerm<V> {
    pub index: V,
    pub scale: i128,
}

impl<V> Default for LinearExpression<V> {
    fn default() -> Self {
        LinearExpression { constant: 0, terms: SmallVec::new() }
    }
}

impl<V: LinearVariable> LinearExpression<V> {
    pub fn from_constant(constant: i128) -> Self {
        LinearExpression { constant, ..Self::default() }
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Adds `other × factor`. A `factor` of -1 subtracts.
    pub fn add_scaled(&mut self, other: &Self, factor: i128) {
        self.add_constant(other.constant.wrapping_mul(factor));
        for term in &other.terms {
            self.add_term(term.index, term.scale.wrapping_mul(factor));
        }
    }

    pub fn add_constant(&mut self, addend: i128) {
        self.constant = self.constant.wrapping_add(addend);
    }

    /// Adds `index × scale`. The term of `index` becomes the last one.
    pub fn add_term(&mut self, index: V, scale: i128) {
        if let Some(constant) = index.as_constant() {
            return self.add_constant(constant.wrapping_mul(scale));
        }
        let position = self.terms.iter().position(|term| term.index == index);
        let old_scale = position.map_or(0, |position| self.terms.remove(position).scale);
        let scale = old_scale.wrapping_add(scale);
        if scale != 0 {
            self.terms.push(LinearTerm { index, scale });
        }
    }

    /// Reduces every coefficient to a signed integer of `bits` bits. Returns whether any changed.
    pub fn wrap(&mut self, bits: u32) -> bool {
        let mut is_changed = false;
        let scales = self.terms.iter_mut().map(|term| &mut term.scale);
        for coefficient in scales.chain([&mut self.constant]) {
            let wrapped = sign_extend(*coefficient, bits);
            is_changed |= std::mem::replace(coefficient, wrapped) != wrapped;
        }
        self.terms.retain(|term| term.scale != 0);
        is_changed
    }
}

/// Sign-extends the low `bits` bits of `number`.
pub fn sign_extend(number: i128, bits: u32) -> i128 {
    let unused_bits = i128::BITS.saturating_sub(bits.max(1));
    number << unused_bits >> unused_bits
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    const VARIABLE_COUNT: usize = 4;

    /// Variables below [`VARIABLE_COUNT`] are symbolic, and any other is the constant of that value.
    impl LinearVariable for usize {
        fn as_constant(self) -> Option<i128> {
            (self >= VARIABLE_COUNT).then_some(self as i128)
        }
    }

    /// The naive representation: the scale of each variable, then the constant.
    type Coefficients = [i128; VARIABLE_COUNT + 1];

    fn generate_coefficient(rng: &mut fastrand::Rng) -> i128 {
        if rng.u8(..8) == 0 { rng.i128(..) } else { rng.i128(-2..=2) << (4 * rng.u32(..3)) }
    }

    fn generate_expression(rng: &mut fastrand::Rng) -> (LinearExpression<usize>, Coefficients) {
        let (mut expression, mut expected) = (LinearExpression::default(), Coefficients::default());
        for _ in 0..rng.usize(..8) {
            let (index, scale) = (rng.usize(..VARIABLE_COUNT + 2), generate_coefficient(rng));
            expression.add_term(index, scale);
            let addend = scale.wrapping_mul(index.as_constant().unwrap_or(1));
            let coefficient = &mut expected[index.min(VARIABLE_COUNT)];
            *coefficient = coefficient.wrapping_add(addend);
        }
        (expression, expected)
    }

    /// Also checks that the terms are unique and nonzero.
    #[track_caller]
    fn assert_coefficients(expression: &LinearExpression<usize>, expected: Coefficients) {
        let terms = expression.terms.iter().map(|term| (term.index, term.scale)).sorted();
        let scales = expected.into_iter().take(VARIABLE_COUNT).enumerate();
        let expected_terms = scales.filter(|&(_, scale)| scale != 0).collect_vec();
        assert_eq!(terms.collect_vec(), expected_terms);
        assert_eq!(expression.constant, expected[VARIABLE_COUNT]);
        assert_eq!(expression.as_constant().is_some(), expected_terms.is_empty());
    }

    #[test]
    fn addition_matches_dense_coefficients() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (mut sum, left) = generate_expression(&mut rng);
            assert_coefficients(&sum, left);

            let (addend, right) = generate_expression(&mut rng);
            let factor = generate_coefficient(&mut rng);
            sum.add_scaled(&addend, factor);
            let add = |index: usize| left[index].wrapping_add(right[index].wrapping_mul(factor));
            assert_coefficients(&sum, std::array::from_fn(add));
        }
    }

    #[test]
    fn wrap_matches_integer_truncation() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let (mut expression, original) = generate_expression(&mut rng);
            let (bits, expected) = match rng.u8(..3) {
                0 => (8, original.map(|coefficient| (coefficient as i8).into())),
                1 => (64, original.map(|coefficient| (coefficient as i64).into())),
                _ => (128, original),
            };
            assert_eq!(expression.wrap(bits), expected != original);
            assert_coefficients(&expression, expected);
        }
    }
}
