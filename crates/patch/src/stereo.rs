//! Finds a `=>` that does not carry two channels, though it looks as if it did.

use crate::{Port, PortInfo, PortSignature, Side, Wire};

/// One end of a wire.
pub struct End<'a> {
    pub signature: &'a PortSignature,
    /// Whether the names of its ports are santoor's, and so say what the ports are for.
    pub is_built_in: bool,
}

impl End<'_> {
    fn signals(&self, side: Side) -> impl Iterator<Item = &PortInfo> {
        self.signature.side(side).iter().filter(|port| port.is_signal)
    }

    /// The name of its second signal port, if that is known to be no second channel.
    fn other_use(&self, side: Side) -> Option<&str> {
        let name = self.signals(side).nth(1)?.name.as_deref().filter(|_| self.is_built_in)?;
        let is_channel = match name {
            // The operands of [*~] and its kin are `left` and `right` too.
            "right" => self.signals(Side::Outlet).count() != 1,
            _ if side == Side::Outlet => !matches!(name, "lowpass" | "window" | "amplitude"),
            _ => matches!(name, "channel" | "input" | "imaginary"),
        };
        (!is_channel).then_some(name)
    }
}

/// What goes wrong at the target, and what to do.
pub fn mistake(wire: &Wire, source: &End, target: &End) -> Option<String> {
    let is_unstated = |port: &Port, end: &End, side| match port {
        Port::Between(name) => end.signature.find(side, name).is_none(),
        port => *port == Port::Unstated,
    };
    let from = &source.signature.label;
    let gives_two = is_unstated(&wire.outlet, source, Side::Outlet)
        && source.signals(Side::Outlet).nth(1).is_some();
    let takes_two = is_unstated(&wire.inlet, target, Side::Inlet)
        && target.signals(Side::Inlet).nth(1).is_some();
    let class = target.signature.label.split([' ', ']']).next().unwrap_or_default();
    let for_stereo = match class {
        "[*~" | "[/~" => "[gain~] sets the level of a stereo sound",
        "[+~" | "[-~" => "wires into one inlet add up, and [gain~] takes a stereo sound",
        "[lop~" | "[hip~" | "[bp~" | "[vcf~" | "[bob~" | "[lowpass~" | "[biquad~" => {
            "[eq~] filters a stereo sound"
        }
        "[clip~" => "[limiter~] limits a stereo sound",
        "[env~" => "[loudness~] measures a stereo sound",
        _ => "use one such box for each channel",
    };
    let inlet = target.other_use(Side::Inlet).filter(|_| takes_two);
    let outlet = source.other_use(Side::Outlet).filter(|_| gives_two);
    Some(match (inlet, outlet) {
        (Some(inlet), None) if gives_two => format!(
            "`=>` puts the second channel of {from} into its `{inlet}` inlet, which is no channel; {for_stereo}, or write `->>` if you mean it"
        ),
        (Some(inlet), _) => {
            format!(
                "`=>` also wires {from} to its `{inlet}` inlet, which is no channel; write `->`"
            )
        }
        (None, Some(outlet)) if takes_two => format!(
            "`=>` takes the `{outlet}` outlet of {from} for a second channel; name one outlet before the `=>`"
        ),
        (None, None) if gives_two && !takes_two => {
            format!("it takes one channel, so `=>` loses the second of {from}; {for_stereo}")
        }
        _ => return None,
    })
}
