//! Explains an object that santoor does not have: a library's, or a misspelling.

use crate::reference;
use santoor_patch::nearest;
use std::collections::BTreeSet;
use strsim::osa_distance;

const MAX_GUESSES: usize = 3;

const OWN_ABSTRACTION: &str = "an abstraction of that name beside the patch can stand in for it";

/// Libraries of compiled externals, with the best-known objects of each.
const LIBRARIES: &[(&str, &str)] = &[
    (
        "cyclone",
        "accum allpass~ average~ avg~ bangbang bondo buddy capture cartopol~ coll comb~ count~ \
         counter cycle cycle~ decide delay~ delta~ drunk edge~ flush fromsymbol funbuff funnel gate \
         gate~ groove~ histo iter linedrive lores~ match matrix~ maximum mean midiformat midiparse \
         minimum onebang onepole~ overdrive~ past peak peakamp~ peek~ phasewrap~ pink~ play~ poke~ \
         poltocar~ pong~ prepend prob rampsmooth~ rand~ record~ reson~ sah~ scale scale~ scope~ \
         selector~ seq slide~ speedlim spell split spray sprintf substitute svf~ switch tanh~ \
         thresh togedge tosymbol train~ triangle~ urn uzi wave~ zl",
    ),
    (
        "zexy",
        "<~ >~ ==~ &&~ ||~ a2l any2list atoi date demultiplex demux dirac~ drip envrms~ glue index \
         length lifop limiter~ lister list2symbol makesymbol msgfile multiplex mux niagara noish~ \
         noisi~ packel pack~ quantize~ repack repeat sgn~ sigzero~ sort step~ sum symbol2list \
         tabdump tabset time unpack~ z~",
    ),
    (
        "ELSE",
        "adsr~ asr~ bandpass~ bl.saw~ bl.square~ brown~ decay~ dust~ envgen~ free.rev~ glide~ \
         highpass~ impulse~ keyboard knob lag~ loadmess lowpass~ out~ pan2~ plate.rev~ player~ \
         pluck~ pulse~ rescale rescale~ resonant~ saw~ sine~ square~ tri~ white~ xfade~",
    ),
    (
        "iemlib",
        "ap1~ ap2~ bpq2~ bpw2~ dollarg fade~ filter~ for++ hp1~ hp2~ hp2_butt~ init lp1~ lp2~ \
         lp2_butt~ lp4_butt~ para_bp2~ peakenv~ prvu~ sin_phase~ soundfile_info splitfilename \
         vcf_bp2~ vcf_hp2~ vcf_lp2~ vcf_lp4~",
    ),
    ("iemguts", "canvasargs canvasname closebang initbang receivecanvas sendcanvas"),
    ("mrpeach", "midifile packOSC pipelist routeOSC unpackOSC"),
    ("iemnet", "tcpclient tcpreceive tcpsend tcpserver udpclient udpreceive udpsend udpserver"),
    ("OSCx", "dumpOSC OSCroute sendOSC"),
    ("ggee", "getdir moog~ shell"),
    ("freeverb~", "freeverb~"),
    ("comport", "comport"),
    ("Gem", "gemhead gemwin pix_film pix_image pix_texture rotateXYZ scaleXYZ translateXYZ"),
];

fn library_of(name: &str) -> Option<&'static str> {
    let has_it = |(library, names): &&(&str, &str)| match name.split_once('/') {
        Some((prefix, _)) => prefix.eq_ignore_ascii_case(library),
        None => names.split(' ').any(|known| known == name),
    };
    LIBRARIES.iter().find(has_it).map(|row| row.0)
}

/// What is wrong, and what to do if that is known. `abstractions` are those within the box's reach.
pub fn explain(name: &str, abstractions: &[String]) -> (String, Option<String>) {
    if let Some(library) = library_of(name) {
        let message =
            format!("`{name}` is from the library {library}, and santoor loads no externals");
        return (message, Some(OWN_ABSTRACTION.into()));
    }
    if name.starts_with("list-") {
        let fix = "if it is from the library list-abs, add that folder with --path";
        return (format!("there is no object `{name}`"), Some(fix.into()));
    }
    (format!("there is no object `{name}`"), guess(name, abstractions))
}

fn guess(name: &str, abstractions: &[String]) -> Option<String> {
    let entries = reference::entries();
    let own = entries.iter().flat_map(|entry| entry.names.iter().copied());
    let known = Vec::from_iter(abstractions.iter().map(String::as_str).chain(own));
    let find = |wanted: &str| known.iter().copied().find(|known| *known == wanted);
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    // `[*~0.5]` lacks a space, and `[osc]` a tilde.
    if find(stem).is_some() && stem != name {
        return Some(format!("did you mean `{stem} {}`?", &name[stem.len()..]));
    }
    let plain = find(&format!("{name}~"))
        .or_else(|| find(&name.to_lowercase()))
        .or_else(|| find(name.strip_suffix('~')?));
    if let Some(meant) = plain {
        return Some(format!("did you mean `{meant}`?"));
    }
    // `ocs~` is as near to `cos~` as to `osc~`.
    let best = nearest(name, known.iter().copied())?;
    let is_as_near = |other: &&str| osa_distance(name, other) == osa_distance(name, best);
    let tied: BTreeSet<_> = known.iter().copied().filter(is_as_near).collect();
    let shown = Vec::from_iter(tied.iter().take(MAX_GUESSES).map(|meant| format!("`{meant}`")));
    Some(format!("did you mean {}?", shown.join(" or ")))
}
