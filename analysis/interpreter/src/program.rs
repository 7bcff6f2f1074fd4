//! Runs a module from its constructors to its exit handlers.

use std::io::{BufRead, Write};

use irlens_base::Name;
use irlens_llvm::{Global, Module, Type, Value};

use crate::{
    Failure,
    failure::{Result, Stop},
    machine::{Machine, Scalars},
    memory::ObjectKind,
    scalar::Scalar,
};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub max_steps: Option<u64>,
    /// Determines the results of `freeze`.
    pub seed: u64,
    /// Whether each instruction's value is written to [`Streams::error`].
    pub is_tracing: bool,
}

/// The program's standard streams, which are its only access to the host.
pub struct Streams<'r> {
    pub input: &'r mut dyn BufRead,
    pub output: &'r mut dyn Write,
    pub error: &'r mut dyn Write,
}

pub enum Entry<'a> {
    /// Calls `function` as C's `main`, with `arguments` as `argv`.
    Main { function: &'a Global, arguments: Vec<Vec<u8>> },
    /// Calls `function` with the constants `arguments`.
    Function { function: &'a Global, arguments: Vec<Value<'a>> },
}

pub enum Completion {
    Exited(i32),
    /// The result of an [`Entry::Function`] with its type, unless that is `void`.
    Returned(Option<String>),
}

/// Runs `entry` in `module`, which must have no errors.
pub fn run<'a, 'r>(
    module: &'r Module<'a>,
    entry: &Entry<'a>,
    options: Options,
    streams: Streams<'r>,
) -> std::result::Result<Completion, Failure<'a>> {
    let mut machine = Machine::new(module, options, streams);
    let mut result = machine.run_entry(entry);
    // An exit handler may call `exit` again, which replaces the status.
    loop {
        let completion = match result.map_err(|stop| *stop) {
            Ok(completion) => completion,
            Err(Stop::Exit { status, runs_handlers: true }) => Completion::Exited(status),
            Err(Stop::Exit { status, .. }) => return Ok(Completion::Exited(status)),
            Err(Stop::Failure { kind, message, notes }) => {
                let call_sites = machine.frames.iter().rev().map(|frame| frame.call_site);
                let sites = [machine.site].into_iter().chain(call_sites);
                let notes = notes
                    .into_iter()
                    .filter_map(|(site, label)| Some((machine.find_location(site)?, label)));
                let stack = sites.filter_map(|site| machine.find_location(site)).collect();
                return Err(Failure { kind, message, stack, notes: notes.collect() });
            }
        };
        let Some((function, argument)) = machine.library.exit_handlers.pop() else {
            return Ok(completion);
        };
        result = machine.call_function(function, &[argument]).map(|_| completion);
    }
}

impl<'a> Machine<'a, '_> {
    fn run_entry(&mut self, entry: &Entry<'a>) -> Result<Completion> {
        if self.module.layout().has_nonzero_null() || self.pointer_leaf.width > 64 {
            return Err(Stop::unsupported(
                "a data layout with a nonzero null or pointers of over 64 bits",
            ));
        }
        let (Entry::Main { function, .. } | Entry::Function { function, .. }) = entry;
        let (name, signature) =
            (function.name, function.signature().expect("a function has a signature"));
        self.initialize_globals()?;
        let arguments = match entry {
            Entry::Main { arguments, .. } => {
                let has_main_parameters =
                    [Type::I32, Type::PTR, Type::PTR].starts_with(&signature.parameters);
                if !has_main_parameters
                    || !(signature.result.is_int() || signature.result == Type::VOID)
                {
                    return Err(Stop::cannot_run(format!(
                        "`@{name}` does not have the type of C's `main`; use `--function`"
                    )));
                }
                self.create_main_arguments(arguments)?
            }
            Entry::Function { arguments, .. } => {
                if !arguments
                    .iter()
                    .map(|argument| argument.ty())
                    .eq(signature.parameters.iter().copied())
                {
                    let ty = function.value_type;
                    return Err(Stop::cannot_run(format!(
                        "`@{name}` has type `{ty}`; give one `--arg` of each parameter's type"
                    )));
                }
                let mut scalars = Scalars::new();
                for &argument in arguments {
                    scalars.extend(self.evaluate_constant(argument)?);
                }
                scalars
            }
        };
        for destructor in self.list_structors("llvm.global_dtors")? {
            self.library.exit_handlers.push((destructor, Scalar::ZERO));
        }
        for constructor in self.list_structors("llvm.global_ctors")? {
            self.call_function(constructor, &[])?;
        }
        let pointer = self.get_global_pointer(name)?;
        let values = self.call_function(pointer, &arguments)?;
        Ok(match (entry, values.first()) {
            (Entry::Main { .. }, None) => Completion::Exited(0),
            (Entry::Main { .. }, Some(status)) => {
                Completion::Exited(status.require_defined("the exit status")? as i32)
            }
            (_, None) => Completion::Returned(None),
            _ => {
                Completion::Returned(Some(self.get_shape(signature.result)?.format_value(&values)))
            }
        })
    }

    /// Returns `argc`, `argv` and an empty `envp`.
    fn create_main_arguments(&mut self, arguments: &[Vec<u8>]) -> Result<Scalars> {
        let (count, pointer_size) = (arguments.len() as u64, self.get_pointer_size());
        let vector = self.allocate(ObjectKind::Library, (count + 1) * pointer_size, 16, 0)?;
        self.memory.fill(vector, (count + 1) * pointer_size, Scalar::ZERO)?;
        for (index, argument) in (0..).zip(arguments) {
            let string = self.create_string(ObjectKind::Library, argument)?;
            self.memory.store(
                vector.add_offset(index * pointer_size),
                self.pointer_leaf,
                string,
            )?;
        }
        Ok([Scalar::new(count.into()), vector, vector.add_offset(count * pointer_size)]
            .into_iter()
            .collect())
    }

    /// Returns the functions in the constructor or destructor array `name`, by ascending priority.
    fn list_structors(&mut self, name: &str) -> Result<Vec<Scalar>> {
        let Some(array) = self.module.get_global(Name::new(name)).and_then(Global::initial_value)
        else {
            return Ok(Vec::new());
        };
        let mut entries = self.evaluate_constant(array)?.as_chunks::<3>().0.to_vec();
        entries.sort_by_key(|[priority, ..]| priority.bits);
        Ok(entries
            .into_iter()
            .map(|[_, function, _]| function)
            .filter(|function| function.bits != 0)
            .collect())
    }
}
