//! Text for users that several features share: Markdown, diffs and explanations.

pub(crate) mod alias_reason;
pub(crate) mod byte_map;
pub(crate) mod demangle;
pub(crate) mod diff;
pub(crate) mod explanation;
pub(crate) mod fir;
pub mod markdown;
pub(crate) mod pointer;
pub(crate) mod source_position;
pub(crate) mod speculation;
pub(crate) mod type_layout;
