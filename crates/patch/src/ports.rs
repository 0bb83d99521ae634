//! Ports as a file names them, and the one place where those names become numbers.

use crate::{Item, Wire, nearest};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Port {
    /// Port 0, or for `=>` the signal ports.
    Unstated,
    Number(usize),
    Name(String),
    /// A name in mid-chain. It applies to the side that has it, and leaves the other unstated.
    Between(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Inlet,
    Outlet,
}

/// A box as wires see it. Only building the box can tell.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PortSignature {
    pub label: String,
    pub inlets: Vec<PortInfo>,
    pub outlets: Vec<PortInfo>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PortInfo {
    pub name: Option<String>,
    pub is_signal: bool,
}

impl Side {
    pub fn opposite(self) -> Self {
        if self == Self::Inlet { Self::Outlet } else { Self::Inlet }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Inlet { "inlet" } else { "outlet" })
    }
}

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

impl crate::Canvas {
    /// The items that are its ports, in order: by x, and of two at the same x the newer first.
    pub fn ports(&self, side: Side) -> Vec<usize> {
        let items = (0..self.items.len()).rev();
        let mut ports =
            Vec::from_iter(items.filter(|&at| self.items[at].port_side() == Some(side)));
        ports.sort_by_key(|&index| self.items[index].position.x);
        ports
    }
}

impl PortSignature {
    pub fn side(&self, side: Side) -> &[PortInfo] {
        if side == Side::Inlet { &self.inlets } else { &self.outlets }
    }

    pub fn find(&self, side: Side, name: &str) -> Option<usize> {
        self.side(side).iter().position(|socket| socket.name.as_deref() == Some(name))
    }

    /// `None` for a port that is left unstated.
    fn number(&self, side: Side, port: &Port) -> Result<Option<usize>, String> {
        match port {
            Port::Unstated => Ok(None),
            Port::Number(number) => Ok(Some(*number)),
            Port::Name(name) => {
                self.find(side, name).map(Some).ok_or_else(|| self.lacks(name, &[side]))
            }
            Port::Between(name) => {
                match (self.find(side, name), self.find(side.opposite(), name)) {
                    (None, None) => Err(self.lacks(name, &[Side::Inlet, Side::Outlet])),
                    (Some(_), Some(_)) => Err(format!(
                        "`{name}` is both an inlet and an outlet of {}; end the chain there and start another",
                        self.label
                    )),
                    (number, _) => Ok(number),
                }
            }
        }
    }

    fn lacks(&self, name: &str, sides: &[Side]) -> String {
        let kind = if let [side] = sides { side.to_string() } else { "port".into() };
        let sockets = || sides.iter().flat_map(|&side| self.side(side).iter().enumerate());
        let listed =
            sockets().map(|(number, socket)| socket.name.clone().unwrap_or(number.to_string()));
        let advice = match nearest(name, sockets().filter_map(|(_, socket)| socket.name.as_deref()))
        {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if sockets().next().is_none() => format!("it has no {kind}s"),
            None => format!("its {kind}s are {}", Vec::from_iter(listed).join(", ")),
        };
        format!("{} has no {kind} `{name}`; {advice}", self.label)
    }

    fn signals(&self, side: Side) -> Result<Vec<usize>, String> {
        let sockets = self.side(side);
        let signals: Vec<_> = (0..sockets.len()).filter(|&port| sockets[port].is_signal).collect();
        if signals.is_empty() {
            return Err(format!(
                "`=>` joins signals, and {} has no signal {side}; write `->`",
                self.label
            ));
        }
        Ok(signals)
    }
}

impl Wire {
    /// The outlet and the inlet, if it takes no knowledge of the boxes to tell.
    pub fn numbers(&self) -> Option<(usize, usize)> {
        let number = |port: &Port| match port {
            Port::Unstated if !self.is_paired => Some(0),
            Port::Number(number) => Some(*number),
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
        let ports = |signature: &PortSignature, side, port| match signature.number(side, port)? {
            None if self.is_paired => signature.signals(side),
            number => Ok(vec![number.unwrap_or(0)]),
        };
        let mut outlets = ports(source, Side::Outlet, &self.outlet)?;
        if let [lone] = outlets[..] {
            outlets.push(lone);
        }
        Ok(outlets.into_iter().zip(ports(target, Side::Inlet, &self.inlet)?).collect())
    }
}
