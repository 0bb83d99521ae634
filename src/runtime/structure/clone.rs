//! `[clone]`: many instances of one abstraction behind one box.

use crate::runtime::canvas::CanvasId;
use crate::runtime::prelude::*;
use crate::runtime::table::Shape;

const MAX_INSTANCES: usize = 1 << 16;

pub struct Cloner {
    pub instances: Box<[CanvasId]>,
    kinds: [Vec<PortKind>; 2],
    first_number: i32,
    /// The instance that `this` means.
    current: Cell<usize>,
}

class! {
    /// Makes copies of an abstraction: `[clone NAME COUNT ARGUMENTS...]`. Each gets its number as `$1`,
    /// unless `-x` comes first; `-s N` numbers them from N. Signals go to all copies and come back summed.
    Cloner as "clone" {
        new(arguments: &[Atom]);
        inlets {
            /// One for each inlet of the abstraction.
            inlet[inlet_count] {
                /// Sends the rest to the copy with the first number.
                list(atoms: &[Atom], nth: Nth) => numbered,
                /// Moves on to the next copy and sends it the rest.
                next(message: &[Atom], nth: Nth) => next,
                /// Sends the rest to the current copy.
                this(message: &[Atom], nth: Nth) => this,
                /// Chooses the current copy, counted from 0.
                set(index: f32) => set,
                /// Sends the rest to every copy.
                all(message: &[Atom], nth: Nth) => all,
                /// Does nothing: there is no window to show.
                vis() => ignore,
            }
            /// The outlets of the copies.
            inside: Hidden[inner_outlet_count] {
                /// Leaves with the copy's number in front.
                anything(message: Message, nth: Nth) => tag,
            }
        }
        outlets {
            /// One for each outlet of the abstraction.
            outlet[outlet_count],
        }
        state { current }
        hooks { kinds: kinds }
    }
}

impl Cloner {
    fn new(creation: &mut Creation, mut arguments: &[Atom]) -> Result<Self, String> {
        let (mut first_number, mut passes_number) = (0, true);
        loop {
            arguments = match arguments {
                [flag, Atom::Float(first), rest @ ..] if *flag == Symbol::of("-s").into() => {
                    first_number = *first as i32;
                    rest
                }
                [flag, rest @ ..] if *flag == Symbol::of("-x").into() => {
                    passes_number = false;
                    rest
                }
                _ => break,
            };
        }
        let ([Atom::Symbol(name), Atom::Float(count), extra @ ..]
        | [Atom::Float(count), Atom::Symbol(name), extra @ ..]) = arguments
        else {
            return Err(
                "bad arguments; write `clone [-s FIRST] [-x] NAME COUNT [ARGUMENTS...]`".into()
            );
        };
        if !(1..=MAX_INSTANCES).contains(&(*count as usize)) {
            return Err(format!(
                "the number of copies must be from 1 to the limit of {MAX_INSTANCES}"
            ));
        }
        let file = creation.find_abstraction(&creation.text(*name))?;
        let mut instances = Vec::new();
        for index in 0..*count as i32 {
            let number =
                passes_number.then(|| Atom::Float(first_number.saturating_add(index).into()));
            let arguments: Vec<_> = number.into_iter().chain(extra.iter().copied()).collect();
            instances.push(creation.instantiate(&file, &arguments)?);
        }
        let world = creation.world;
        let kinds = instances[0].port_kinds(world);
        if instances.iter().any(|instance| instance.port_kinds(world) != kinds) {
            return Err("its copies do not all have the same inlets and outlets".into());
        }
        let inner_outlets = instances.iter().flat_map(|instance| instance.outlets.borrow().clone());
        for (nth, outlet) in inner_outlets.filter_map(|outlet| world.node(outlet)).enumerate() {
            world.add_wire(outlet, 0, creation.node.id, kinds[0].len().max(1) + nth);
        }
        let current = Cell::new(instances.len() - 1);
        Ok(Self {
            instances: instances.iter().map(|canvas| canvas.id).collect(),
            kinds,
            first_number,
            current,
        })
    }

    fn inlet_count(&self) -> usize {
        self.kinds[0].len().max(1)
    }

    fn outlet_count(&self) -> usize {
        self.kinds[1].len()
    }

    fn inner_outlet_count(&self) -> usize {
        self.instances.len() * self.outlet_count()
    }

    fn kinds(&self, shape: &mut Shape) {
        shape.set_kinds(&self.kinds[0], &self.kinds[1]);
    }

    fn deliver(&self, cx: &mut Context, index: usize, Nth(inlet): Nth, words: &[Atom]) {
        let port = cx.world.canvas(self.instances[index]).inlets.borrow().get(inlet).copied();
        if let Some(port) = port.and_then(|port| cx.world.node(port)) {
            port.receive(cx.world, 0, Message::trimmed(words));
        }
    }

    fn numbered(&self, cx: &mut Context, atoms: &[Atom], nth: Nth) {
        let Some(number) = atoms.first().and_then(|number| number.float()) else {
            return cx.error("a list must start with the number of a copy");
        };
        match usize::try_from(i64::from(number as i32) - i64::from(self.first_number)) {
            Ok(index) if index < self.instances.len() => self.deliver(cx, index, nth, &atoms[1..]),
            _ => cx.error(format_args!(
                "there is no copy {number}; there are {} from {}",
                self.instances.len(),
                self.first_number
            )),
        }
    }

    fn next(&self, cx: &mut Context, words: &[Atom], nth: Nth) {
        self.current.set((self.current.get() + 1) % self.instances.len());
        self.this(cx, words, nth);
    }

    fn this(&self, cx: &mut Context, words: &[Atom], nth: Nth) {
        if !words.is_empty() {
            self.deliver(cx, self.current.get(), nth, words);
        }
    }

    fn set(&self, _: &mut Context, index: f32) {
        self.current
            .set(Some(index as usize).filter(|&index| index < self.instances.len()).unwrap_or(0));
    }

    fn all(&self, cx: &mut Context, words: &[Atom], nth: Nth) {
        if !words.is_empty() {
            (0..self.instances.len()).for_each(|index| self.deliver(cx, index, nth, words));
        }
    }

    fn ignore(&self, _: &mut Context) {}

    fn tag(&self, cx: &mut Context, message: Message, Nth(nth): Nth) {
        let mut tagged = cx.list();
        tagged.push(Atom::Float(f64::from(self.first_number) + (nth / self.outlet_count()) as f64));
        message.append_to(&mut tagged);
        cx.send_list(nth % self.outlet_count(), &tagged);
    }
}
