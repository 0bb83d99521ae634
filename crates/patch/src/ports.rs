//! Ports as a file names them, and the signature of a box, in which those names are looked up.

use crate::spelling::nearest;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Port {
    /// Port 0, or for `=>` the signal ports, or for `->>` all.
    Unstated,
    Number(usize),
    Name(String),
    /// A name in mid-chain. It applies to the side that has it, and leaves the other unstated.
    Between(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl From<(bool, Option<&str>)> for PortInfo {
    fn from((is_signal, name): (bool, Option<&str>)) -> Self {
        Self { name: name.map(String::from), is_signal }
    }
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

impl PortSignature {
    pub fn side(&self, side: Side) -> &[PortInfo] {
        if side == Side::Inlet { &self.inlets } else { &self.outlets }
    }

    pub fn find(&self, side: Side, name: &str) -> Option<usize> {
        self.side(side).iter().position(|info| info.name.as_deref() == Some(name))
    }

    /// `None` for a port that is left unstated.
    pub(crate) fn number(&self, side: Side, port: &Port) -> Result<Option<usize>, String> {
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
        let ports = || sides.iter().flat_map(|&side| self.side(side).iter().enumerate());
        let listed = ports().map(|(number, info)| info.name.clone().unwrap_or(number.to_string()));
        let advice = match nearest(name, ports().filter_map(|(_, info)| info.name.as_deref())) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if ports().next().is_none() => format!("it has no {kind}s"),
            None => format!("its {kind}s are {}", Vec::from_iter(listed).join(", ")),
        };
        format!("{} has no {kind} `{name}`; {advice}", self.label)
    }

    pub(crate) fn signals(&self, side: Side) -> Result<Vec<usize>, String> {
        let ports = self.side(side);
        let signals: Vec<_> = (0..ports.len()).filter(|&port| ports[port].is_signal).collect();
        if signals.is_empty() {
            return Err(format!(
                "`=>` joins signals, and {} has no signal {side}; write `->`, or `->>` for all outlets",
                self.label
            ));
        }
        Ok(signals)
    }
}
