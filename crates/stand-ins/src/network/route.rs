//! `[routeOSC]`.

use crate::console::post;
use santoor_messages::osc_pattern;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[RouteOsc::CLASS];

/// As a box's own address, it takes any first part.
const ANY_ADDRESS: &str = "/*";
const BAD_ADDRESS: &str = "each address must be a symbol that starts with `/`";

struct RouteOsc {
    addresses: Box<[Cell<Symbol>]>,
}

class! {
    /// Sorts messages by the start of their OSC address, which may have wildcards: `routeOSC /ADDRESS...`. `/*` takes any.
    RouteOsc as "routeOSC" | "osc/routeOSC" | "mrpeach/routeOSC" {
        new(addresses: &[Atom]);
        inlets {
            /// The messages.
            input {
                /// Sends it from each outlet whose address it starts with, less that part.
                anything(message: Message) => route,
                /// Changes the addresses, from the left.
                set(addresses: &[Atom]) => set,
                /// Shows the addresses on standard error.
                paths() => paths,
                /// Is not supported.
                verbosity(level: f32 = 0.0) => verbosity,
            }
        }
        outlets {
            /// One for each address.
            matched[address_count],
            /// What fits none.
            rest,
        }
        state { addresses }
    }
}

fn as_address(cx: &NodeContext, atom: &Atom) -> Option<Symbol> {
    atom.symbol().filter(|symbol| cx.text(*symbol).starts_with('/'))
}

/// What is left of `pattern` after the parts that `address` has, if they match.
fn remainder<'a>(pattern: &'a str, address: &str) -> Option<&'a str> {
    let parts = address.bytes().filter(|byte| *byte == b'/').count();
    let mut slashes = pattern.bytes().enumerate().filter(|(_, byte)| *byte == b'/');
    let (start, rest) = pattern.split_at(slashes.nth(parts).map_or(pattern.len(), |(at, _)| at));
    let fits = start == address
        || address == ANY_ADDRESS
        || osc_pattern::has_wildcards(start) && osc_pattern::matches(start, address);
    fits.then_some(rest)
}

impl RouteOsc {
    fn new(cx: &mut BuildContext, addresses: &[Atom]) -> Result<Self, String> {
        let addresses = addresses.iter().map(|atom| as_address(cx, atom).map(Cell::new));
        Ok(Self { addresses: addresses.collect::<Option<_>>().ok_or(BAD_ADDRESS)? })
    }

    fn address_count(&self) -> usize {
        self.addresses.len()
    }

    fn route(&self, cx: &mut MessageContext, message: Message) {
        let message = match message {
            Message::List(items) => Message::trimmed(items),
            _ => message,
        };
        let mut is_matched = false;
        if let Message::Other(selector, arguments) = message {
            let pattern = cx.text(selector);
            for (outlet, address) in self.addresses.iter().enumerate() {
                if !(pattern.starts_with('/') && cx.spend_on_moving(pattern.len())) {
                    break;
                }
                let rest = remainder(&pattern, cx.world.symbols.borrow().text(address.get()));
                match rest {
                    None => continue,
                    Some("") => cx.send(outlet, Message::from_words(arguments)),
                    Some(rest) => cx.send(outlet, Message::Other(cx.intern(rest), arguments)),
                }
                is_matched = true;
            }
        }
        if !is_matched {
            cx.send(self.addresses.len(), message);
        }
    }

    fn set(&self, cx: &mut MessageContext, addresses: &[Atom]) {
        if addresses.len() > self.addresses.len() {
            return cx.error("those are more addresses than it has outlets for");
        }
        if addresses.iter().any(|atom| as_address(cx, atom).is_none()) {
            return cx.error(BAD_ADDRESS);
        }
        let symbols = addresses.iter().filter_map(|atom| atom.symbol());
        self.addresses.iter().zip(symbols).for_each(|(address, symbol)| address.set(symbol));
    }

    fn paths(&self, cx: &mut MessageContext) {
        for (outlet, address) in self.addresses.iter().enumerate() {
            post(cx, format_args!("routeOSC: outlet {outlet} is for {}", *cx.text(address.get())));
        }
    }

    fn verbosity(&self, cx: &mut MessageContext, level: f32) {
        if level != 0.0 {
            cx.warn("this stand-in does not trace its matching; put a [print] at its outlets");
        }
    }
}
