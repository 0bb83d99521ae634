//! The ports of boxes, which are learned once by building them.

use santoor_inspect::resolve_ports::resolve_ports;
use santoor_patch::wire::Control;
use santoor_patch::{Canvas, Document, Item, PortInfo, PortSignature, Side};
use std::collections::HashMap;
use std::path::Path;

/// What edits type into object boxes. Pd has them all.
pub const OBJECTS: [&str; 22] = [
    "osc~ 440",
    "*~ 0.5",
    "*~",
    "lop~ 300",
    "dac~",
    "adc~",
    "f",
    "t b f",
    "pack f f f",
    "unpack f f f",
    "notein",
    "route a b",
    "expr max($f1, 1); $f2",
    "print [x] {y} #z",
    "inlet",
    "inlet~",
    "outlet",
    "outlet~",
    "hsl",
    "vsl",
    "tgl",
    "bng",
];

#[derive(Clone, Default)]
pub struct Classes(HashMap<String, PortSignature>);

/// The settings of a control have no bearing on its ports.
fn key(item: &Item) -> String {
    match item.class().filter(|_| Control::like(item).is_some()) {
        Some(class) => class.into(),
        None => item.label(),
    }
}

impl Classes {
    pub fn usual() -> Result<Self, String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let (file, mut classes) = (folder.path().join("main.wire"), Self::default());
        std::fs::write(&file, OBJECTS.map(|text| format!("[{text}]\n")).concat())
            .map_err(|error| error.to_string())?;
        classes.learn(&file)?;
        Ok(classes)
    }

    /// Gives the patch with its ports as numbers.
    pub fn learn(&mut self, file: &Path) -> Result<Document, String> {
        let document = resolve_ports(file, &santoor_testkit::offline())
            .map_err(|error| error.to_string())?
            .document;
        self.add(&document.root);
        Ok(document)
    }

    fn add(&mut self, canvas: &Canvas) {
        for item in &canvas.items {
            self.0.extend(item.resolved.as_ref().map(|it| (key(item), it.signature.clone())));
            item.inside().inspect(|inside| self.add(inside));
        }
    }

    pub fn ports(&self, item: &Item) -> Option<PortSignature> {
        let side = |side: Side, name: &str| match (item.inside(), Control::of(item)) {
            (Some(inside), _) => {
                let ports = inside.ports(side).into_iter().map(|at| &inside.items[at]);
                ports.map(|it| (it.label().contains("let~"), it.name.as_deref()).into()).collect()
            }
            (None, Some(atom)) if atom.text(name).is_some() => Vec::new(),
            _ => Vec::from_iter(
                (item.is_atom_box() || item.label().starts_with('{')).then(PortInfo::default),
            ),
        };
        if item.kind != santoor_patch::ItemKind::Object {
            return Some(PortSignature::of(
                item,
                side(Side::Inlet, "@receive"),
                side(Side::Outlet, "@send"),
            ));
        }
        self.0
            .get(&key(item))
            .map(|it| PortSignature::of(item, it.inlets.clone(), it.outlets.clone()))
    }
}
