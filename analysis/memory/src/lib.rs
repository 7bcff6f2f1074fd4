//! Memory analyses on one LLVM function. Every result carries its reasons as data, and anything
//! that is not proved is reported as unknown.
//!
//! | Subject | Entry points |
//! |---|---|
//! | Pointers | [`pointer_decomposition`], [`underlying_object`], [`provenance`], [`capture_tracking`] |
//! | Integers | [`range`], [`linear_expression`], [`declared_facts`] |
//! | Instructions | [`effects`], [`library`], [`casts`], [`psub`], [`out_of_bounds`] |
//! | Aliasing | [`alias::AliasAnalysis`], [`tbaa`], [`memory_ssa`] |
//! | Control flow | [`dominance_frontiers`], [`reachability`] |
//! | Code motion | [`speculation::SpeculationAnalysis`], [`hoist::HoistAnalysis`] |
//! | Predictions of LLVM's results | [`upstream`] |

pub mod alias;
pub mod capture_tracking;
pub mod casts;
pub mod declared_facts;
pub mod dominance_frontiers;
pub mod effects;
mod expanded_offset;
pub mod hoist;
pub mod library;
pub mod linear_expression;
pub mod memory_ssa;
pub mod out_of_bounds;
pub mod pointer_decomposition;
pub mod provenance;
pub mod psub;
pub mod range;
pub mod reachability;
pub mod scopes;
pub mod speculation;
mod stack;
pub mod tbaa;
#[cfg(test)]
mod test_support;
pub mod underlying_object;
pub mod upstream;
