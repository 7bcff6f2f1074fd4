//! Renders a speculation verdict for the hover, the code actions and `analyze speculation`.

pub(crate) mod cast_groups;
mod lifetime;
pub(crate) mod proof;
pub(crate) mod size;
pub(crate) mod unproved;
