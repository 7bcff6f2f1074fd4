//! The state of a run.

use std::rc::Rc;

use irlens_base::Name;
use irlens_llvm::{Global, Module, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    Location, Options, Streams,
    code::{CONSTANT_BIT, Code, Register},
    failure::{Result, Site},
    library::LibraryState,
    memory::{Allocation, Memory, ObjectKind},
    scalar::Scalar,
    shape::{Leaf, LeafKind, Shape},
};

pub(crate) type Scalars = SmallVec<Scalar, 4>;

pub(crate) struct Function<'a> {
    pub global: &'a Global,
    pub name: &'static str,
    pub code: Option<Rc<Code>>,
}

pub(crate) struct Frame {
    pub code: Rc<Code>,
    /// The index of the next operation. It is current only while a callee runs.
    pub next_index: usize,
    pub register_base: usize,
    /// The length of `Machine::stack_objects` on entry.
    pub stack_base: usize,
    pub call_site: Site,
    /// Distinguishes this frame from every other frame of the run.
    pub serial_number: u64,
    pub variadic_arguments: Option<Scalar>,
}

pub(crate) struct Machine<'a, 'r> {
    pub module: &'r Module<'a>,
    pub options: Options,
    pub streams: Streams<'r>,
    pub memory: Memory,
    pub library: LibraryState,
    pub random: fastrand::Rng,

    pub shapes: FxHashMap<Type, Rc<Shape>>,
    pub globals: FxHashMap<Name, Scalar>,
    /// By address.
    pub functions: FxHashMap<u64, Function<'a>>,
    pub block_addresses: FxHashMap<(Name, String), u128>,
    pub constants: Vec<Scalar>,
    pub locations: Vec<Location<'a>>,

    pub frames: Vec<Frame>,
    pub registers: Vec<Scalar>,
    /// The `register_base` of the innermost frame.
    pub register_base: usize,
    /// The provenance of each stack object, in order of allocation.
    pub stack_objects: Vec<u64>,
    /// The number of frames below the innermost call from the library or the host.
    pub entry_depth: usize,
    pub entry_count: usize,
    pub frame_count: u64,
    pub step_count: u64,
    /// The instruction being executed.
    pub site: Site,
    /// A pointer in address space 0.
    pub pointer_leaf: Leaf,
}

impl<'a, 'r> Machine<'a, 'r> {
    pub(crate) fn new(module: &'r Module<'a>, options: Options, streams: Streams<'r>) -> Self {
        let mut memory = Memory::default();
        memory.is_big_endian = module.layout().is_big_endian();
        Machine {
            module,
            options,
            streams,
            memory,
            library: LibraryState::default(),
            random: fastrand::Rng::with_seed(options.seed),
            shapes: FxHashMap::default(),
            globals: FxHashMap::default(),
            functions: FxHashMap::default(),
            block_addresses: FxHashMap::default(),
            constants: Vec::new(),
            locations: Vec::new(),
            frames: Vec::new(),
            registers: Vec::new(),
            register_base: 0,
            stack_objects: Vec::new(),
            entry_depth: 0,
            entry_count: 0,
            frame_count: 0,
            step_count: 0,
            site: 0,
            pointer_leaf: Leaf {
                kind: LeafKind::Pointer(0),
                width: module.layout().get_pointer_bits(0),
                offset: 0,
            },
        }
    }

    #[inline]
    pub(crate) fn read(&self, register: Register) -> Scalar {
        if register & CONSTANT_BIT == 0 {
            self.registers[self.register_base + register as usize]
        } else {
            self.constants[(register ^ CONSTANT_BIT) as usize]
        }
    }

    pub(crate) fn read_all(&self, first: Register, count: u32) -> Scalars {
        (first..first + count).map(|register| self.read(register)).collect()
    }

    /// Sets `register`, and records the current site as the origin of poison that has none.
    #[inline]
    pub(crate) fn write(&mut self, register: Register, mut value: Scalar) {
        if value.is_poison() && value.provenance == 0 {
            value.provenance = self.site.into();
        }
        self.registers[self.register_base + register as usize] = value;
    }

    pub(crate) fn write_all(&mut self, first: Register, values: &[Scalar]) {
        (first..).zip(values).for_each(|(register, &value)| self.write(register, value));
    }

    pub(crate) fn find_location(&self, site: Site) -> Option<Location<'a>> {
        self.locations.get(site.checked_sub(1)? as usize).copied()
    }

    pub(crate) fn get_pointer_size(&self) -> u64 {
        self.pointer_leaf.width.div_ceil(8).into()
    }

    pub(crate) fn allocate(
        &mut self,
        kind: ObjectKind,
        size: u64,
        align: u64,
        address_space: u32,
    ) -> Result<Scalar> {
        let pointer_width = self.module.layout().get_pointer_bits(address_space);
        let pointer = self.memory.allocate(Allocation {
            kind,
            size,
            align,
            address_space,
            pointer_width,
            site: self.site,
        })?;
        if kind == ObjectKind::Stack {
            self.stack_objects.push(pointer.provenance);
        }
        Ok(pointer)
    }

    /// Frees the stack objects from index `length` on.
    pub(crate) fn truncate_stack(&mut self, length: usize) {
        for provenance in self.stack_objects.drain(length.min(self.stack_objects.len())..) {
            self.memory.free(provenance, self.site);
        }
    }
}
