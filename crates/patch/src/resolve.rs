//! The ports of items and canvases, and the one place where the port names of a wire become
//! numbers.

use crate::document::{Arrow, Canvas, Item, Wire};
use crate::ports::{Port, PortInfo, PortSignature, Side};
use crate::wire::syntax::is_name;

impl Item {
    /// Which side of its canvas this box is a port on, if it is one.
    pub fn port_side(&self) -> Option<Side> {
        match self.class()? {
            "inlet" | "inlet~" => Some(Side::Inlet),
            "outlet" | "outlet~" => Some(Side::Outlet),
            _ => None,
        }
    }

    pub fn names_outlets_by_arguments(&self) -> bool {
        matches!(self.class(), Some("route" | "select" | "sel"))
    }

    /// Its ports, if they are the same wherever the patch is used.
    pub fn fixed_signature(&self) -> Option<&PortSignature> {
        self.resolved
            .as_ref()
            .filter(|resolved| resolved.is_fixed)
            .map(|resolved| &resolved.signature)
    }
}

impl PortSignature {
    /// Adds the names that the item's text gives to the ports of its class.
    pub fn of(item: &Item, mut inlets: Vec<PortInfo>, mut outlets: Vec<PortInfo>) -> Self {
        if item.names_outlets_by_arguments() {
            for (outlet, key) in outlets.iter_mut().zip(&item.words[1..]) {
                outlet.name =
                    key.symbol().filter(|key| is_name(key) && *key != "rest").map(String::from);
            }
        }
        if let Some(side) = item.side_of_fields() {
            let ports = if side == Side::Inlet { &mut inlets } else { &mut outlets };
            for (index, port) in ports.iter_mut().enumerate().filter(|_| !item.fields.is_empty()) {
                port.name = item.fields.get(index).map(|field| field.name.clone());
            }
        }
        Self { label: item.label(), inlets, outlets }
    }
}

impl Canvas {
    /// The items that are its ports, in order: by x, and of two at the same x the newer first.
    pub fn ports(&self, side: Side) -> Vec<usize> {
        let items = (0..self.items.len()).rev();
        let mut ports =
            Vec::from_iter(items.filter(|&at| self.items[at].port_side() == Some(side)));
        ports.sort_by_key(|&index| self.items[index].position.x);
        ports
    }
}

impl Wire {
    /// The outlet and the inlet, if it takes no knowledge of the boxes to tell.
    pub fn numbers(&self) -> Option<(usize, usize)> {
        let number = |port: &Port| match port {
            Port::Unstated if self.arrow == Arrow::Single => Some(0),
            Port::Number(number) if self.arrow != Arrow::All => Some(*number),
            _ => None,
        };
        number(&self.outlet).zip(number(&self.inlet))
    }

    /// Source, outlet, target and inlet, as in a `connect` record.
    pub fn ends(&self) -> Option<[usize; 4]> {
        self.numbers().map(|(outlet, inlet)| [self.from, outlet, self.to, inlet])
    }

    /// The outlets and inlets that this joins, in order.
    pub fn resolve(
        &self,
        source: &PortSignature,
        target: &PortSignature,
    ) -> Result<Vec<(usize, usize)>, String> {
        if self.arrow == Arrow::All {
            // The first pair is there even if its ports are not, so that making it says which is missing.
            let onward = |signature: &PortSignature, side, port| {
                let first = signature.number(side, port)?.unwrap_or(0);
                Ok::<_, String>(first..=first.max(signature.side(side).len().saturating_sub(1)))
            };
            let outlets = onward(source, Side::Outlet, &self.outlet)?;
            return Ok(outlets.zip(onward(target, Side::Inlet, &self.inlet)?).collect());
        }
        let ports = |signature: &PortSignature, side, port| match signature.number(side, port)? {
            None if self.arrow == Arrow::Signals => signature.signals(side),
            number => Ok(vec![number.unwrap_or(0)]),
        };
        let mut outlets = ports(source, Side::Outlet, &self.outlet)?;
        if let [lone] = outlets[..] {
            outlets.push(lone);
        }
        Ok(outlets.into_iter().zip(ports(target, Side::Inlet, &self.inlet)?).collect())
    }
}
