//! The result of an alias query on two memory locations.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum AliasResult {
    No,
    May,
    /// The locations overlap, and may start at different addresses.
    Partial,
    /// The locations start at the same address. Their sizes may differ.
    Must,
}
