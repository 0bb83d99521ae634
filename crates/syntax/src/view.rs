//! One canvas of a file, with what is known of the ports of its boxes.

use crate::file::File;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::wire::Control;
use santoor_patch::{
    Arrow, Canvas, Format, Item, ItemKind, Port, PortInfo, PortSignature, Side, Wire,
};
use std::borrow::Cow;

/// Source, outlet, target and inlet.
pub type Ends = [usize; 4];
/// Those of each item, where they are known.
pub type Ports<'a> = Vec<Option<Cow<'a, PortSignature>>>;
/// By the path of the canvas.
pub type KnownPorts = FxHashMap<Vec<usize>, Vec<Option<PortSignature>>>;

pub struct View<'a> {
    pub file: &'a File,
    pub path: &'a [usize],
    pub canvas: &'a Canvas,
    pub ports: Ports<'a>,
    others: Option<&'a KnownPorts>,
}

impl<'a> View<'a> {
    pub fn new(
        file: &'a File,
        path: &'a [usize],
        given: &'a [Option<PortSignature>],
        others: Option<&'a KnownPorts>,
    ) -> Result<Self, String> {
        let canvas = file.canvas(path).ok_or("the file has no such subpatch")?;
        let ports = canvas.items.iter().enumerate().map(|(index, item)| {
            let given =
                given.get(index).and_then(Option::as_ref).filter(|_| item.inside().is_none());
            given.map(Cow::Borrowed).or_else(|| evident_ports(item).map(Cow::Owned))
        });
        Ok(Self { file, path, canvas, ports: ports.collect(), others })
    }

    /// A canvas of a file that an edit has made on its way.
    pub fn plain(file: &'a File, path: &'a [usize]) -> Result<Self, String> {
        Self::new(file, path, &[], None)
    }

    /// Another canvas of the same file.
    pub fn other<'b>(&'b self, path: &'b [usize]) -> Result<View<'b>, String> {
        let given = self.others.and_then(|others| others.get(path));
        View::new(self.file, path, given.map_or(&[], Vec::as_slice), self.others)
    }

    /// The same boxes, as the top canvas of their excerpt.
    pub fn in_excerpt<'b>(&'b self, file: &'b File) -> Result<View<'b>, String> {
        let ports = self.ports.iter().map(|it| it.as_deref().map(Cow::Borrowed)).collect();
        Ok(View { ports, ..View::plain(file, &[])? })
    }

    pub fn format(&self) -> Format {
        self.file.format()
    }

    pub fn item(&self, index: usize) -> Result<&'a Item, String> {
        self.canvas.items.get(index).ok_or_else(|| format!("the canvas has no box {index}"))
    }

    /// For each item, whether it is among these.
    pub fn selection(&self, items: &[usize]) -> Result<Vec<bool>, String> {
        let mut is_selected = vec![false; self.canvas.items.len()];
        for &index in items {
            self.item(index)?;
            is_selected[index] = true;
        }
        Ok(is_selected)
    }

    /// A damaged `.pd` file may have wires to boxes that it lacks.
    pub fn has_both_boxes(&self, wire: &Wire) -> bool {
        wire.from.max(wire.to) < self.canvas.items.len()
    }

    pub fn resolve(&self, wire: &Wire) -> Option<Vec<Ends>> {
        resolve(wire, &self.ports).filter(|_| self.has_both_boxes(wire))
    }

    /// Oldest first, and without those whose ports are not known.
    pub fn wires(&self) -> impl Iterator<Item = Ends> {
        self.canvas.wires.iter().filter_map(|wire| self.resolve(wire)).flatten()
    }

    /// The names that boxes on the canvas have.
    pub fn names(&self) -> FxHashSet<String> {
        self.canvas.items.iter().filter_map(|item| item.name.clone()).collect()
    }

    pub fn is_graph(&self) -> bool {
        let subpatch = self
            .path
            .split_last()
            .and_then(|(&last, outer)| self.file.canvas(outer)?.items.get(last));
        subpatch.is_some_and(is_graph)
    }
}

pub fn is_graph(item: &Item) -> bool {
    item.inside().is_some() && matches!(&item.words[..], [word] if word.symbol() == Some("graph"))
}

/// The wires that a written one stands for. `None` if that takes ports which are not known, or are not there.
pub fn resolve(wire: &Wire, ports: &Ports) -> Option<Vec<Ends>> {
    if let Some(ends) = wire.ends() {
        return Some(vec![ends]);
    }
    let unknown = PortSignature::default();
    let signature = |item: usize, port: &Port| {
        let is_number = matches!(
            (port, wire.arrow),
            (Port::Unstated, Arrow::Single) | (Port::Number(_), Arrow::Single | Arrow::Signals)
        );
        ports.get(item)?.as_deref().or(is_number.then_some(&unknown))
    };
    let pairs =
        wire.resolve(signature(wire.from, &wire.outlet)?, signature(wire.to, &wire.inlet)?).ok()?;
    Some(pairs.into_iter().map(|(outlet, inlet)| [wire.from, outlet, wire.to, inlet]).collect())
}

/// The ports that the file alone decides.
pub fn evident_ports(item: &Item) -> Option<PortSignature> {
    let [inlets, outlets] = match &item.kind {
        ItemKind::Subpatch(inside) => return Some(subpatch_ports(item, inside)),
        ItemKind::Object => return None,
        ItemKind::Comment | ItemKind::Array | ItemKind::Scalar => Default::default(),
        // An atom box that receives or sends by a name has no port for that.
        _ => ["@receive", "@send"].map(|name| {
            let has_name = Control::of(item).is_some_and(|control| control.text(name).is_some());
            Vec::from_iter((!has_name).then(PortInfo::default))
        }),
    };
    Some(PortSignature { label: item.label(), inlets, outlets })
}

pub fn subpatch_ports(item: &Item, inside: &Canvas) -> PortSignature {
    let info = |index: usize| {
        let port = &inside.items[index];
        PortInfo { name: port.name.clone(), is_signal: has_tilde(port) }
    };
    let [inlets, outlets] =
        [Side::Inlet, Side::Outlet].map(|side| inside.ports(side).into_iter().map(info).collect());
    PortSignature { label: item.label(), inlets, outlets }
}

pub fn has_tilde(item: &Item) -> bool {
    item.class().is_some_and(|class| class.ends_with('~'))
}

/// Whether `test` holds for the item, or for one at any depth inside it.
pub fn holds(item: &Item, test: &impl Fn(&Item) -> bool) -> bool {
    test(item) || item.inside().is_some_and(|inside| inside.items.iter().any(|it| holds(it, test)))
}

/// The item itself, or all that its graph holds.
pub fn array_of(item: &Item) -> Option<&Item> {
    let array = match item.inside().map(|inside| &inside.items[..]) {
        Some([array]) if is_graph(item) => array,
        _ => item,
    };
    (array.kind == ItemKind::Array).then_some(array)
}
