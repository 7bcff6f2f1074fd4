//! Random Fortran routines that read and write members of COMMON blocks and equivalences.

use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypeSelection {
    AllTypes,
    /// Any bytes are a valid integer, so these programs have one right output.
    Integers,
}

/// Whether different routines name the same COMMON blocks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CommonBlockSharing {
    Private,
    Shared,
}

/// A type's declaration, and how to read a variable `_` of it as a number.
type FortranType = (&'static str, &'static str);

const INTEGERS: [FortranType; 4] =
    [("integer(1)", "_"), ("integer(2)", "_"), ("integer(4)", "_"), ("integer(8)", "_")];
const NON_INTEGERS: [FortranType; 10] = [
    ("real(4)", "_"),
    ("real(8)", "_"),
    (if cfg!(target_arch = "x86_64") { "real(10)" } else { "real(8)" }, "_"),
    ("complex(4)", "_"),
    ("complex(8)", "_"),
    ("logical(1)", "merge(1, 0, .not. _)"),
    ("logical(4)", "merge(1, 0, .not. _)"),
    ("character(len=3)", "ichar(_(1:1))"),
    ("character(len=2, kind=4)", "ichar(_(1:1))"),
    ("type(padded)", "_%b"),
];
const PADDED: &str = "type padded\nsequence\ninteger(1) a\nreal(8) b\ninteger(2) c\nend type\n";

struct Variable {
    name: String,
    kind: FortranType,
    extents: Vec<usize>,
    is_target: bool,
}

impl Variable {
    fn format_reference(&self, subscript: impl FnMut(&usize) -> String) -> String {
        let subscripts: Vec<_> = self.extents.iter().map(subscript).collect();
        if subscripts.is_empty() {
            self.name.clone()
        } else {
            format!("{}({})", self.name, subscripts.join(", "))
        }
    }
}

pub(super) struct Program {
    pub routines: String,
    /// Calls each routine several times, and prints what it returns.
    pub main: String,
}

impl Program {
    pub(super) fn new(
        seed: u64,
        count: usize,
        type_selection: TypeSelection,
        sharing: CommonBlockSharing,
    ) -> Program {
        let mut rng = Rng::with_seed(seed);
        let mut routine = |number| {
            Routine {
                rng: &mut rng,
                type_selection,
                variables: Vec::new(),
                associations: String::new(),
            }
            .generate_source(number, sharing)
        };
        let routines = (0..count).map(&mut routine).collect();
        let calls: String = (0..count)
            .map(|number| format!("call r{number}(k, total)\nprint *, total\n"))
            .collect();
        Program {
            routines,
            main: format!("program main\ninteger(8) total\ndo k = 0, 5\n{calls}end do\nend\n"),
        }
    }
}

struct Routine<'r> {
    rng: &'r mut Rng,
    type_selection: TypeSelection,
    variables: Vec<Variable>,
    associations: String,
}

impl Routine<'_> {
    fn add_variable(&mut self, prefix: &str, kinds: usize) -> usize {
        let kinds =
            if self.type_selection == TypeSelection::Integers { INTEGERS.len() } else { kinds };
        let kind = *INTEGERS.iter().chain(&NON_INTEGERS).nth(self.rng.usize(..kinds)).unwrap();
        let extents = (0..self.rng.usize(..3)).map(|_| self.rng.usize(1..5)).collect();
        self.variables.push(Variable {
            name: format!("{prefix}{}", self.variables.len()),
            kind,
            extents,
            is_target: false,
        });
        self.variables.len() - 1
    }

    /// Starts a new variable at some element of `anchor`. A derived type takes no part.
    fn add_overlay(&mut self, prefix: &str, anchor: usize) -> usize {
        let new = self.add_variable(prefix, INTEGERS.len() + NON_INTEGERS.len() - 1);
        let element = self.variables[anchor]
            .format_reference(|&extent| self.rng.usize(1..=extent).to_string());
        writeln!(self.associations, "equivalence ({element}, {})", self.variables[new].name)
            .unwrap();
        new
    }

    fn add_common_block(&mut self, name: &str) {
        let members: Vec<_> = (0..self.rng.usize(1..7))
            .map(|_| self.add_variable("m", INTEGERS.len() + NON_INTEGERS.len()))
            .collect();
        let names: Vec<_> = members.iter().map(|&member| &*self.variables[member].name).collect();
        writeln!(self.associations, "common /{name}/ {}", names.join(", ")).unwrap();
        let mut anchors = members.clone();
        anchors
            .retain(|&member| self.variables[member].kind != NON_INTEGERS[NON_INTEGERS.len() - 1]);
        let overlays = self.rng.usize(..4).min(anchors.len());
        for _ in 0..overlays {
            let anchor = anchors[self.rng.usize(..anchors.len())];
            anchors.push(self.add_overlay("e", anchor));
        }
        // Fortran keeps a TARGET from sharing bytes with anything else.
        if overlays == 0 {
            self.variables[members[self.rng.usize(..members.len())]].is_target = true;
        }
    }

    fn add_equivalence(&mut self, prefix: &str) {
        let mut anchor = self.add_variable(prefix, INTEGERS.len());
        for _ in 0..self.rng.usize(1..3) {
            anchor = self.add_overlay(prefix, anchor);
        }
    }

    /// An element whose subscripts the optimizer cannot know.
    fn generate_element(&mut self, variable: usize) -> String {
        self.variables[variable]
            .format_reference(|extent| format!("mod(k + {}, {extent}) + 1", self.rng.usize(..4)))
    }

    fn generate_read(&mut self, variable: usize) -> String {
        let value = self.variables[variable].kind.1.replace('_', &self.generate_element(variable));
        format!("sum = ieor(ishftc(sum, 7), int({value}, 8))\n")
    }

    fn generate_statement(&mut self) -> String {
        let variable = self.rng.usize(..self.variables.len());
        let (element, value) = (self.generate_element(variable), self.rng.usize(..100));
        let Variable { kind, is_target, .. } = self.variables[variable];
        match INTEGERS.iter().position(|&integer| integer == kind).filter(|_| self.rng.bool()) {
            Some(pointer) if is_target => format!(
                "p{pointer} => {element}\n{element} = 1\np{pointer} = {value}\nsum = sum + {element}\n"
            ),
            Some(_) => format!("{element} = k + {value}\n"),
            None => self.generate_read(variable),
        }
    }

    fn generate_source(mut self, number: usize, sharing: CommonBlockSharing) -> String {
        for block in 0..self.rng.usize(1..3) {
            self.add_common_block(&if sharing == CommonBlockSharing::Shared {
                format!("b{block}")
            } else {
                format!("b{block}r{number}")
            });
        }
        self.add_equivalence("local");
        self.add_equivalence("saved");
        writeln!(self.associations, "save {}", self.variables[self.variables.len() - 1].name)
            .unwrap();

        let mut text = format!("subroutine r{number}(k, total)\n{PADDED}integer(8) total, sum\n");
        for (pointer, (kind, _)) in INTEGERS.iter().enumerate() {
            writeln!(text, "{kind}, pointer :: p{pointer}").unwrap();
        }
        for variable in &self.variables {
            let target = if variable.is_target { ", target" } else { "" };
            writeln!(
                text,
                "{}{target} :: {}",
                variable.kind.0,
                variable.format_reference(usize::to_string)
            )
            .unwrap();
        }
        text += &self.associations;
        text += "sum = 1\n";
        let uninitialized = self
            .variables
            .iter()
            .filter(|it| it.name.starts_with("local") && INTEGERS.contains(&it.kind));
        text.extend(uninitialized.map(|variable| format!("{} = k\n", variable.name)));
        // One access to each variable is enough to learn its tag.
        let statements = if self.type_selection == TypeSelection::Integers {
            3 * self.variables.len()
        } else {
            0
        };
        text.extend((0..statements).map(|_| self.generate_statement()));
        text.extend((0..self.variables.len()).map(|variable| self.generate_read(variable)));
        text + "total = sum\nend\n"
    }
}
