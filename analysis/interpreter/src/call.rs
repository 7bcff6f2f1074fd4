//! Calls and returns.

use std::rc::Rc;

use crate::{
    code::{CallSite, Callee, Code, OperationKind},
    failure::{Result, Stop},
    machine::{Frame, Machine, Scalars},
    memory::ObjectKind,
    scalar::Scalar,
    translate::Translator,
};

const MAX_CALL_DEPTH: usize = 100_000;
const MAX_REGISTER_COUNT: usize = 1 << 24;
/// The maximum nesting of calls from the library, each of which uses the host's stack.
const MAX_ENTRY_COUNT: usize = 64;

impl Machine<'_, '_> {
    /// Returns the address of the function that `pointer` points to.
    fn resolve_function(&self, pointer: Scalar) -> Result<u64> {
        let address = pointer.require_defined("the callee")? as u64;
        if !self.functions.contains_key(&address) {
            return Err(Stop::undefined(
                "invalid-callee",
                format!("the callee {address:#x} is not a function"),
            ));
        }
        Ok(address)
    }

    fn get_code(&mut self, address: u64) -> Result<Rc<Code>> {
        let function = &self.functions[&address];
        if let Some(code) = &function.code {
            return Ok(code.clone());
        }
        let global = function.global;
        if !global.has_body() {
            return Err(Stop::unsupported(format_args!(
                "a callback to the declaration `@{}`",
                global.name
            )));
        }
        let code = Rc::new(Translator::new(self, Some(global)).translate_function()?);
        self.functions.entry(address).and_modify(|function| function.code = Some(code.clone()));
        Ok(code)
    }

    /// Calls `function` from the host or the library, and runs it until it returns.
    pub(crate) fn call_function(
        &mut self,
        function: Scalar,
        arguments: &[Scalar],
    ) -> Result<Scalars> {
        if self.entry_count == MAX_ENTRY_COUNT {
            return Err(Stop::limit(format!(
                "the limit of {MAX_ENTRY_COUNT} nested callbacks was reached"
            )));
        }
        let code = self.get_code(self.resolve_function(function)?)?;
        if code.parameters.iter().map(|parameter| parameter.shape.leaves.len()).sum::<usize>()
            > arguments.len()
        {
            return Err(Stop::unsupported("a callback with more parameters than arguments"));
        }
        let outer_depth = std::mem::replace(&mut self.entry_depth, self.frames.len());
        self.entry_count += 1;
        self.enter_frame(code, arguments, self.stack_objects.len(), None)?;
        let values = self.execute_frames()?;
        self.entry_count -= 1;
        self.entry_depth = outer_depth;
        Ok(values)
    }

    pub(crate) fn execute_call(&mut self, call: &CallSite) -> Result<()> {
        let mut values = Scalars::new();
        for argument in &call.arguments {
            for register in (argument.register..).take(argument.shape.leaves.len()) {
                values.push(self.constrain(
                    &argument.constraints,
                    self.read(register),
                    "a `noundef` argument",
                )?);
            }
        }
        let address = match call.callee {
            Callee::Intrinsic(name) => {
                let results = self.call_intrinsic(name, call, &values)?;
                return self.complete_call(&results);
            }
            Callee::Pointer(register) => self.resolve_function(self.read(register))?,
        };
        let (global, name) = (self.functions[&address].global, self.functions[&address].name);
        if !global.has_body() {
            let result = self.call_library(name, call, &values)?;
            return self.complete_call(&[result]);
        }
        let signature = global.signature().expect("a function has a signature");
        if global.value_type != call.function_type {
            // A call without a prototype in C has a variadic type.
            let argument_types = call.arguments.iter().map(|argument| &argument.shape.ty);
            if !argument_types.eq(&signature.parameters) || call.result_shape.ty != signature.result
            {
                let (actual, expected) = (call.function_type, global.value_type);
                return Err(Stop::unsupported(format_args!(
                    "calling `@{name}` of type `{expected}` as `{actual}`"
                )));
            }
        }
        let (code, stack_base) = (self.get_code(address)?, self.stack_objects.len());
        let variadic_arguments = if signature.variadic {
            Some(self.store_variadic_arguments(call, signature.parameters.len())?)
        } else {
            None
        };
        self.enter_frame(code, &values, stack_base, variadic_arguments)
    }

    fn enter_frame(
        &mut self,
        code: Rc<Code>,
        arguments: &[Scalar],
        stack_base: usize,
        variadic_arguments: Option<Scalar>,
    ) -> Result<()> {
        let register_base = self.registers.len();
        if self.frames.len() == MAX_CALL_DEPTH
            || register_base + code.register_count > MAX_REGISTER_COUNT
        {
            return Err(Stop::limit(format!(
                "the stack limit was reached at a depth of {} calls",
                self.frames.len()
            )));
        }
        self.registers.resize(register_base + code.register_count, Scalar::ZERO);
        self.register_base = register_base;
        let mut arguments = arguments.iter();
        for parameter in &code.parameters {
            for (register, &argument) in
                (parameter.register..).zip(arguments.by_ref().take(parameter.shape.leaves.len()))
            {
                let mut value =
                    self.constrain(&parameter.constraints, argument, "a `noundef` argument")?;
                if let Some((size, align)) = parameter.constraints.byval {
                    value = self.allocate(
                        ObjectKind::Stack,
                        size,
                        align,
                        parameter.shape.ty.address_space().unwrap_or(0),
                    )?;
                    self.memory.copy(value, argument, size, false)?;
                }
                self.write(register, value);
            }
        }
        self.frame_count += 1;
        let (call_site, serial_number) = (self.site, self.frame_count);
        self.frames.push(Frame {
            code,
            next_index: 0,
            register_base,
            stack_base,
            call_site,
            serial_number,
            variadic_arguments,
        });
        Ok(())
    }

    /// Checks the returned `values` against the function's attributes, and pops its frame.
    pub(crate) fn leave_frame(&mut self, mut values: Scalars) -> Result<Scalars> {
        let frame = self.frames.last().expect("a frame is active");
        if frame.code.is_noreturn {
            return Err(Stop::undefined("noreturn", "a `noreturn` function returns"));
        }
        for value in &mut values {
            *value =
                self.constrain(&frame.code.result_constraints, *value, "the `noundef` result")?;
        }
        let call_site = frame.call_site;
        self.truncate_frames(self.frames.len() - 1);
        self.site = call_site;
        Ok(values)
    }

    /// Pops the frames from index `depth` on, and frees their stack objects.
    pub(crate) fn truncate_frames(&mut self, depth: usize) {
        let Some(frame) = self.frames.get(depth) else { return };
        self.registers.truncate(frame.register_base);
        self.truncate_stack(frame.stack_base);
        self.frames.truncate(depth);
        self.register_base = self.frames.last().map_or(0, |frame| frame.register_base);
    }

    /// Sets the result of the call that the innermost frame is executing.
    pub(crate) fn complete_call(&mut self, values: &[Scalar]) -> Result<()> {
        let frame = self.frames.last().expect("a frame is active");
        let code = frame.code.clone();
        let operation = &code.operations[frame.next_index - 1];
        let OperationKind::Call(call) = &operation.kind else {
            unreachable!("the frame is not in a call")
        };
        if values.len() < operation.count as usize {
            return Err(Stop::unsupported(format_args!(
                "this callee with the result type `{}`",
                call.result_shape.ty
            )));
        }
        self.site = operation.site;
        for (register, &value) in (operation.result..operation.result + operation.count).zip(values)
        {
            self.write(
                register,
                self.constrain(&call.result_constraints, value, "the `noundef` result")?,
            );
        }
        if self.options.is_tracing {
            self.trace_result(operation.result, operation.count)?;
        }
        Ok(())
    }
}
