//! The ways in which a run ends early.

use irlens_llvm::{Global, Inst};

/// An index into the machine's table of translated instructions, plus one. Zero means none.
pub(crate) type Site = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// Undefined behavior, with the name of the violated rule.
    Undefined(&'static str),
    /// The limit on steps, memory or call depth was reached.
    Limit,
    /// The program needs something that is not implemented.
    Unsupported,
}

#[derive(Clone, Copy)]
pub struct Location<'a> {
    pub function: &'a Global,
    pub inst: Inst<'a>,
}

pub struct Failure<'a> {
    pub kind: FailureKind,
    pub message: String,
    /// The failing instruction, then each call that led to it. Empty before execution starts.
    pub stack: Vec<Location<'a>>,
    /// Related instructions, such as the allocation of the accessed object, with their labels.
    pub notes: Vec<(Location<'a>, &'static str)>,
}

pub(crate) enum Stop {
    Exit { status: i32, runs_handlers: bool },
    Failure { kind: FailureKind, message: String, notes: Vec<(Site, &'static str)> },
}

pub(crate) type Result<T> = std::result::Result<T, Box<Stop>>;

impl Stop {
    #[cold]
    fn new(kind: FailureKind, message: String) -> Box<Stop> {
        Box::new(Stop::Failure { kind, message, notes: Vec::new() })
    }

    pub(crate) fn undefined(rule: &'static str, message: impl Into<String>) -> Box<Stop> {
        Stop::new(FailureKind::Undefined(rule), message.into())
    }

    pub(crate) fn limit(message: impl Into<String>) -> Box<Stop> {
        Stop::new(FailureKind::Limit, message.into())
    }

    pub(crate) fn cannot_run(message: impl Into<String>) -> Box<Stop> {
        Stop::new(FailureKind::Unsupported, message.into())
    }

    pub(crate) fn unsupported(feature: impl std::fmt::Display) -> Box<Stop> {
        Stop::cannot_run(format!("{feature} is not supported"))
    }

    pub(crate) fn with_note(mut self: Box<Self>, site: Site, label: &'static str) -> Box<Stop> {
        if let Stop::Failure { notes, .. } = &mut *self {
            notes.push((site, label));
        }
        self
    }
}
