//! The classes that read and change the fields of a scalar. In each, the template `-` stands for any.

use super::record::{Field, Target};
use santoor_runtime::prelude::*;

/// A template, some of its fields with a value for each, and a pointer.
pub struct Values {
    pub template: Cell<Symbol>,
    pub fields: Box<[(Cell<Symbol>, Cell<Atom>)]>,
    pub pointer: Cell<Pointer>,
}

impl Values {
    /// It has at least one field.
    pub fn new(arguments: &[Atom], first_value: Atom) -> Self {
        let name = |index: usize| {
            Cell::new(arguments.get(index).and_then(|it| it.symbol()).unwrap_or_default())
        };
        let fields = (1..arguments.len().max(2)).map(|index| (name(index), Cell::new(first_value)));
        Self { template: name(0), fields: fields.collect(), pointer: Cell::default() }
    }

    pub fn rename(&self, template: Symbol, field: Option<Symbol>) {
        self.template.set(template);
        if let ([(only, _)], Some(field)) = (&*self.fields, field) {
            only.set(field);
        }
    }

    pub fn store(&self, Nth(further): Nth, value: Atom) {
        self.fields[further + 1].1.set(value);
    }

    pub fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.fields.iter().for_each(|(_, value)| value.get().visit_symbols(visit));
    }

    pub fn write(&self, target: &Target) {
        let named = self.fields.iter().filter(|(name, _)| name.get() != Symbol::EMPTY);
        named.for_each(|(name, value)| target.set(name.get(), value.get()));
    }
}

pub struct Get {
    values: Values,
}

class! {
    /// Gives numbers and symbols of a scalar: `get TEMPLATE FIELDS...`.
    Get as "get" {
        new(template_and_fields: &[Atom]);
        inlets {
            /// The scalar.
            scalar {
                /// Gives its fields, from right to left.
                pointer(pointer: Pointer) => get,
                /// Changes the template, and the field if there is only one.
                set(template: Symbol, field: Option<Symbol>) => values.rename,
            }
        }
        outlets {
            /// One for each field.
            field[count],
        }
    }
}

impl Get {
    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Self {
        Self { values: Values::new(arguments, 0.0.into()) }
    }

    fn count(&self) -> usize {
        self.values.fields.len()
    }

    fn get(&self, cx: &mut MessageContext, pointer: Pointer) {
        for (outlet, (name, _)) in self.values.fields.iter().enumerate().rev() {
            // Found afresh for each, since what an outlet sets off may delete the scalar.
            let Some(target) = Target::expect(cx, pointer, self.values.template.get()) else {
                return;
            };
            if let Some(atom) = target.get(name.get()) {
                cx.send(outlet, Message::from_atom(atom));
            }
        }
    }
}

pub struct Set {
    values: Values,
}

class! {
    /// Changes numbers of a scalar, or symbols: `set [-symbol] TEMPLATE FIELDS...`.
    Set as "set" {
        new(template_and_fields: &[Atom]);
        inlets {
            /// The first field.
            first {
                /// Writes all fields.
                bang() => write,
                /// Stores it, and writes all fields.
                float(value: Atom) => set,
                /// Stores it, and writes all fields.
                symbol(value: Atom) => set,
                /// Changes the template, and the field if there is only one.
                set(template: Symbol, field: Option<Symbol>) => values.rename,
            }
            /// One for each further field.
            field[further_fields] {
                /// Stores it.
                float(inlet: Nth, value: Atom) => values.store,
                /// Stores it.
                symbol(inlet: Nth, value: Atom) => values.store,
            }
            /// Which scalar to change.
            scalar {
                /// Stores it.
                pointer(pointer: Pointer) => values.pointer.set,
            }
        }
        hooks { symbols: visit_symbols }
    }
}

impl Set {
    fn visit_symbols(&self, _: &NodeContext, visit: &mut dyn FnMut(Symbol)) {
        self.values.visit_symbols(visit);
    }

    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Self {
        let values = match arguments.strip_prefix(&[Symbol::of("-symbol").into()]) {
            Some(arguments) => Values::new(arguments, Symbol::EMPTY.into()),
            None => Values::new(arguments, 0.0.into()),
        };
        Self { values }
    }

    fn further_fields(&self) -> usize {
        self.values.fields.len() - 1
    }

    fn set(&self, cx: &mut MessageContext, first: Atom) {
        self.values.fields[0].1.set(first);
        self.write(cx);
    }

    fn write(&self, cx: &mut MessageContext) {
        let Values { template, pointer, .. } = &self.values;
        Target::expect(cx, pointer.get(), template.get())
            .inspect(|target| self.values.write(target));
    }
}

macro_rules! array_user {
    ($($type:ident),+) => {$(
        pub struct $type {
            array: Field,
        }

        impl $type {
            fn new(_: &mut BuildContext, template: Symbol, field: Symbol) -> Self {
                Self { array: Field::new(template, field) }
            }
        }
    )+};
}

array_user!(Element, GetSize, SetSize);

class! {
    /// Gives a pointer to an element of an array in a scalar.
    Element as "element" {
        new(template: Symbol = Symbol::EMPTY, field: Symbol = Symbol::EMPTY);
        inlets {
            /// Which element.
            index {
                /// Gives it, or the nearest that there is.
                float(index: f32) => give,
                /// Changes the template and the field.
                set(template: Symbol, field: Symbol) => array.rename,
            }
            /// The scalar.
            scalar {
                /// Stores it.
                pointer(pointer: Pointer) => array.pointer.set,
            }
        }
        outlets {
            /// The element.
            pointer,
        }
    }
}

impl Element {
    fn give(&self, cx: &mut MessageContext, index: f32) {
        let target = self.array.target(cx);
        if let Some(element) =
            target.and_then(|it| it.element(self.array.name.get(), index as usize))
        {
            cx.send(0, Message::Pointer(element));
        }
    }
}

class! {
    /// Gives the size of an array in a scalar.
    GetSize as "getsize" {
        new(template: Symbol = Symbol::EMPTY, field: Symbol = Symbol::EMPTY);
        inlets {
            /// The scalar.
            scalar {
                /// Gives the size.
                pointer(pointer: Pointer) => give,
                /// Changes the template and the field.
                set(template: Symbol, field: Symbol) => array.rename,
            }
        }
        outlets {
            /// The number of elements.
            size,
        }
    }
}

impl GetSize {
    fn give(&self, cx: &mut MessageContext, pointer: Pointer) {
        self.array.pointer.set(pointer);
        if let Some(size) = self.array.target(cx).and_then(|it| it.size(self.array.name.get())) {
            cx.send_float(0, size as f32);
        }
    }
}

class! {
    /// Resizes an array in a scalar. Pointers to its elements are then out of date.
    SetSize as "setsize" {
        new(template: Symbol = Symbol::EMPTY, field: Symbol = Symbol::EMPTY);
        inlets {
            /// The number of elements.
            size {
                /// Resizes the array, to at least 1.
                float(size: f32) => resize,
                /// Changes the template and the field.
                set(template: Symbol, field: Symbol) => array.rename,
            }
            /// The scalar.
            scalar {
                /// Stores it.
                pointer(pointer: Pointer) => array.pointer.set,
            }
        }
    }
}

impl SetSize {
    fn resize(&self, cx: &mut MessageContext, size: f32) {
        self.array.target(cx).inspect(|target| target.resize(self.array.name.get(), size as usize));
    }
}
