//! What each stand-in stands in for.

use santoor_runtime::Class;

/// The external behind one stand-in.
pub struct Original {
    /// The first name of the stand-in's class.
    pub name: &'static str,
    /// As [`libraries`](crate::libraries) spells it.
    pub library: &'static str,
    /// How a patch that works with both plays otherwise with the stand-in, as a clause that starts with "it".
    /// `santoor check` warns of each box that has one.
    pub difference: Option<&'static str>,
}

const fn same(name: &'static str, library: &'static str) -> Original {
    Original { name, library, difference: None }
}

const fn differs(name: &'static str, library: &'static str, difference: &'static str) -> Original {
    Original { name, library, difference: Some(difference) }
}

const SIGNALS_AND_NETWORK: &[Original] = &[
    same("freeverb~", "freeverb~"),
    same("moog~", "ggee"),
    same("tanh~", "cyclone"),
    same("z~", "zexy"),
    same("pink~", "cyclone"),
    same(">~", "zexy"),
    same("<~", "zexy"),
    same("==~", "zexy"),
    same("&&~", "zexy"),
    same("||~", "zexy"),
    differs(
        "abl_link~",
        "abl_link~",
        "it joins a session only in a build with the `link` feature, counts no peers and does not share `play` with them",
    ),
    same("routeOSC", "osc"),
    same("packOSC", "osc"),
    same("unpackOSC", "osc"),
    same("pipelist", "osc"),
    same("udpsend", "mrpeach"),
    same("udpreceive", "mrpeach"),
];

// Those of the module `messages`.
const MESSAGES: &[Original] = &[
    same("coll", "cyclone"),
    same("counter", "cyclone"),
    same("gate", "cyclone"),
    same("prepend", "cyclone"),
    same("scale", "cyclone"),
    same("seq", "cyclone"),
    same("speedlim", "cyclone"),
    same("switch", "cyclone"),
    same("demultiplex", "zexy"),
    same("drip", "zexy"),
    same("list2symbol", "zexy"),
    same("symbol2list", "zexy"),
    same("iemlib/gate", "iemlib"),
    same("iemlib/prepend", "iemlib"),
    same("markex/counter", "markex"),
    same("folder_list", "hcs"),
    same("getdir", "ggee"),
    same("import", "import"),
    same("initbang", "iemguts"),
    same("knob", "ELSE"),
];

pub fn all() -> impl Iterator<Item = &'static Original> {
    SIGNALS_AND_NETWORK.iter().chain(MESSAGES)
}

/// `None` if the class is no stand-in.
pub fn of(class: &Class) -> Option<&'static Original> {
    let is_stand_in = class.module.starts_with(env!("CARGO_CRATE_NAME"));
    all().find(|original| is_stand_in && original.name == class.names[0])
}
