//! Random patches over Pd's classes: a graph of messages that prints, and a graph of signals that sounds.
//!
//! A wire leads only to a later box, so there is feedback only through buses, arrays and delay lines.
//! Filters get sensible settings, since an unstable one would magnify any rounding.

use fastrand::Rng;
use std::fmt::Write;

/// Each is a text, a letter for each inlet, and a count of outlets. `s` takes any signal.
/// A capital letter in a text or among the inlets stands for a value of that kind: see [`Generator::value`].
type Kind = (&'static str, &'static str, usize);

#[rustfmt::skip]
const SOURCES: &[Kind] = &[
    ("osc~ H", "HG", 1), ("phasor~ H", "HG", 1), ("noise~", "", 1), ("sig~ G", "G", 1), ("line~", "R", 1),
    ("vline~", "R", 1), ("tabosc4~ wave", "H", 1), ("tabplay~ wave", "I", 1), ("r~ busB", "", 1),
    ("delread~ lineB T", "T", 1), ("tabreceive~ blockB", "", 1),
];

#[rustfmt::skip]
const PROCESSORS: &[Kind] = &[
    ("+~", "ss", 1), ("-~", "ss", 1), ("*~", "ss", 1), ("max~", "ss", 1), ("min~", "ss", 1), ("+~ G", "sG", 1),
    ("-~ G", "sG", 1), ("*~ G", "sG", 1), ("*~ 0", "sG", 1), ("/~ Q", "sQ", 1), ("max~ G", "sG", 1), ("abs~", "s", 1),
    ("clip~ -0.3 G", "s", 1), ("cos~", "s", 1), ("lop~ H", "sH", 1), ("hip~ H", "sH", 1), ("bp~ H Q", "sHQ", 1),
    ("vcf~ Q", "sHQ", 2), ("rpole~ P", "sP", 1), ("rzero~ P", "sP", 1), ("rzero_rev~ P", "sP", 1),
    ("cpole~ 0.5 0.4", "ss", 2), ("czero~ P P", "ssPP", 2), ("biquad~ P -0.3 G G G", "s", 1), ("slop~ H", "sH", 1),
    ("tabread4~ wave", "s", 1), ("vd~ lineB", "T", 1), ("expr~ $v1 * G + sin($v2)", "ss", 1),
    ("fexpr~ $x1 - $x1[-1] * G + $y1 * 0.5", "s", 1), ("lrshift~ I", "s", 1), ("throw~ sumB", "s", 0),
    ("tabwrite~ take", "s", 0),
];

#[rustfmt::skip]
const CONTROLS: &[(&str, usize, usize)] = &[
    ("+ N", 2, 1), ("- N", 2, 1), ("* N", 2, 1), ("/ N", 2, 1), ("max N", 2, 1), ("min N", 2, 1), ("mod I", 2, 1),
    ("div I", 2, 1), ("% I", 2, 1), ("== N", 2, 1), ("< N", 2, 1), ("&& N", 2, 1), ("& I", 2, 1), (">> 1", 1, 1),
    ("abs", 1, 1), ("sqrt", 1, 1), ("wrap", 1, 1), ("int", 2, 1), ("f N", 2, 1), ("clip N N", 3, 1), ("b", 1, 1),
    ("mtof", 1, 1), ("ftom", 1, 1), ("dbtorms", 1, 1), ("atan2", 2, 1), ("random I", 2, 1), ("symbol", 2, 1),
    ("sel N I", 1, 3), ("sel W", 2, 2), ("route I I", 1, 3), ("route W W", 1, 3), ("route float symbol list bang", 1, 5),
    ("moses N", 2, 2), ("spigot 1", 2, 1), ("change", 1, 1), ("swap N", 2, 2), ("t b f", 1, 2), ("t a l", 1, 2),
    ("t s b", 1, 2), ("pack f s N", 3, 1), ("unpack f s f", 1, 3), ("list append N W", 2, 1), ("list prepend W", 2, 1),
    ("list split I", 2, 3), ("list trim", 1, 1), ("list length", 1, 1), ("list store N W", 2, 2), ("value vB", 1, 1),
    ("makefilename x%d", 1, 1), ("del T", 1, 1), ("pipe T", 1, 1), ("line", 1, 1), ("timer", 2, 1), ("bag", 2, 1),
    ("makenote I T", 2, 2), ("stripnote", 2, 2), ("poly 2 1", 2, 3), ("tabread steps", 1, 1), ("tabwrite steps", 2, 0),
    ("array sum steps", 2, 1), ("array get steps", 2, 1), ("text get notes", 3, 2), ("text size notes", 1, 1),
    ("text set notes", 3, 0), ("text search notes", 1, 1), ("expr $f1 * N + if($f2 > I, 1, $f1)", 2, 1),
];

const MESSAGES: &[&str] = &[
    "N", "N", "I", "I", "bang", "N N", "I W N", "W N", "symbol W", "list W I", "list N", "$1 I",
    "N, I", "set N", "stop", "clear",
];
const BLOCKS: &[&str] = &[
    "",
    "",
    "block~ 16",
    "block~ 1",
    "block~ 256 2",
    "block~ 64 1 2",
    "switch~",
    "switch~",
    "switch~ 128",
];

struct Generator {
    random: Rng,
}

#[derive(Default)]
struct Canvas {
    boxes: Vec<String>,
    wires: Vec<[usize; 4]>,
}

impl Canvas {
    fn add(&mut self, kind: &str, text: &str) -> usize {
        let text = text.replace('$', "\\$").replace(',', " \\,").replace(';', " \\;");
        self.boxes.push(format!("#X {kind} {} 0 {text};", self.boxes.len()));
        self.boxes.len() - 1
    }

    fn chain(&mut self, (mut from, mut outlet): (usize, usize), texts: &[&str]) -> usize {
        for text in texts {
            let to = self.add("obj", text);
            self.wires.push([from, outlet, to, 0]);
            (from, outlet) = (to, 0);
        }
        from
    }

    fn text(mut self) -> String {
        let mut seen = std::collections::HashSet::new();
        self.wires.retain(|wire| seen.insert(*wire));
        let mut text = format!("#N canvas 0 0 400 300 part 0;\n{}\n", self.boxes.join("\n"));
        for [from, outlet, to, inlet] in self.wires {
            let _ = writeln!(text, "#X connect {from} {outlet} {to} {inlet};");
        }
        text
    }
}

impl Generator {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())]
    }

    fn value(&mut self, kind: char) -> String {
        match kind {
            'H' => self.random.u32(60..4000).to_string(),
            'G' => (f64::from(self.random.i32(-4..10).max(0)) / 8.0).to_string(),
            'P' => (f64::from(self.random.i32(-7..8)) / 8.0).to_string(),
            'Q' => self.random.u32(1..9).to_string(),
            'T' => (f64::from(self.random.u32(0..120)) / 4.0).to_string(),
            'R' => format!("{} {}", self.value('G'), self.value('T')),
            'N' => (f64::from(self.random.i32(-12..40)) / 4.0).to_string(),
            'I' => self.random.u32(0..6).to_string(),
            'B' => self.random.u32(0..2).to_string(),
            'W' => self.pick(&["up", "down", "x"]).into(),
            other => other.into(),
        }
    }

    fn fill(&mut self, text: &str) -> String {
        text.chars().map(|letter| self.value(letter)).collect()
    }

    /// Has an inlet get a value at load, and perhaps others later.
    fn send_values(&mut self, canvas: &mut Canvas, to: (usize, usize), kind: char) {
        let start = canvas.add("obj", "loadbang");
        for turn in 0..self.random.usize(1..4) {
            let wait = format!("del {}", f64::from(self.random.u32(..3600)) / 4.0);
            let from = if turn == 0 { start } else { canvas.chain((start, 0), &[&wait]) };
            let message = canvas.add("msg", &self.value(kind));
            canvas.wires.extend([[from, 0, message, 0], [message, 0, to.0, to.1]]);
        }
    }

    fn place(
        &mut self,
        canvas: &mut Canvas,
        (text, inlets, outlets): Kind,
        signals: &mut Vec<(usize, usize)>,
    ) {
        let to = canvas.add("obj", &self.fill(text));
        for (inlet, kind) in inlets.chars().enumerate() {
            for _ in 0..if kind == 's' { self.pick(&[1, 1, 1, 2]) } else { 0 } {
                let (from, outlet) = self.pick(signals);
                canvas.wires.push([from, outlet, to, inlet]);
            }
            if kind != 's' && (self.random.bool() || !text.contains(kind)) {
                self.send_values(canvas, (to, inlet), kind);
            }
        }
        signals.extend((0..outlets).map(|outlet| (to, outlet)));
    }

    /// Only at 64 frames may it use what the whole patch shares.
    fn signals(
        &mut self,
        canvas: &mut Canvas,
        mut signals: Vec<(usize, usize)>,
        is_shared: bool,
        count: usize,
    ) -> Vec<(usize, usize)> {
        for index in 0..count {
            let kind =
                self.pick(if signals.is_empty() || index % 4 == 1 { SOURCES } else { PROCESSORS });
            let copies = self.pick(&[1, 1, 1, 1, 3, 10]);
            for _ in (0..copies).filter(|_| is_shared || !kind.0.contains('B')) {
                self.place(canvas, kind, &mut signals);
            }
        }
        signals
    }

    fn part(&mut self, block: &str) -> String {
        let mut canvas = Canvas::default();
        let input = canvas.add("obj", "inlet~");
        let count = self.random.usize(1..6);
        let signals = self.signals(&mut canvas, vec![(input, 0)], !block.contains(' '), count);
        canvas.chain(signals[signals.len() - 1], &["outlet~"]);
        let switch = canvas.add("obj", block);
        if block.starts_with("switch~") {
            self.send_values(&mut canvas, (switch, 0), 'B');
        }
        canvas.text()
    }

    fn sound(&mut self, canvas: &mut Canvas) {
        let mut signals =
            Vec::from_iter(["catch~ sum0", "osc~ 311"].map(|text| (canvas.add("obj", text), 0)));
        signals[0].0 = canvas.chain(signals[0], &["*~ 0.001"]);
        for _ in 0..self.random.usize(1..4) {
            let count = self.random.usize(2..8);
            signals = self.signals(canvas, signals, true, count);
            let (from, block) = (self.pick(&signals), self.pick(BLOCKS));
            let copies = format!("clone voice {}", self.pick(&[1, 4, 19]));
            let part = canvas.chain(from, &[&copies]);
            if self.random.bool() {
                canvas.boxes[part] = format!("{}#X restore 0 0 pd part;", self.part(block));
            }
            signals.push((canvas.chain((part, 0), &["clip~ -1 1"]), 0));
        }
        // A loop through one of these dies away, so that it does not magnify roundings.
        for sink in [
            "s~ bus0",
            "s~ bus1",
            "delwrite~ line0 40",
            "delwrite~ line1 9",
            "tabsend~ block0",
            "tabsend~ block1",
        ] {
            canvas.chain(self.pick(&signals), &["*~ 0.004", sink]);
        }
        signals.push((canvas.add("obj", "catch~ sum1"), 0));
        for (index, signal) in signals.iter().rev().take(6).enumerate() {
            canvas.chain(*signal, &["clip~ -4 4", &format!("dac~ {}", 1 + index % 2)]);
        }
    }

    fn messages(&mut self, canvas: &mut Canvas) {
        let start = canvas.add("obj", "loadbang");
        let mut outlets =
            vec![(start, 0), (canvas.chain((start, 0), &["metro 170", "random 12"]), 0)];
        for index in 0..self.random.usize(8..30) {
            let (to, inlets, count) = match (self.pick(CONTROLS), self.pick(MESSAGES)) {
                (_, text) if index % 3 == 0 => (canvas.add("msg", &self.fill(text)), 1, 1),
                ((text, inlets, count), _) => (canvas.add("obj", &self.fill(text)), inlets, count),
            };
            for inlet in [0, self.random.usize(..inlets)] {
                let (from, outlet) = self.pick(&outlets);
                canvas.wires.push([from, outlet, to, inlet]);
            }
            for outlet in 0..count {
                canvas.chain((to, outlet), &[&format!("print {to}.{outlet}")]);
                outlets.push((to, outlet));
            }
        }
    }
}

/// The texts of `main.pd` and `voice.pd`.
pub fn patches(seed: u64) -> (String, String) {
    let (mut generator, mut canvas) =
        (Generator { random: Rng::with_seed(seed) }, Canvas::default());
    for text in [
        "table wave 67",
        "table take 99",
        "table block0 64",
        "table block1 64",
        "table steps 8",
        "text define notes",
    ] {
        canvas.add("obj", text);
    }
    let [start, fill] =
        [("obj", "loadbang"), ("msg", "; wave sinesum 64 0.5 0.3; steps 0 3 1 4 1 5")]
            .map(|(kind, text)| canvas.add(kind, text));
    canvas.wires.push([start, 0, fill, 0]);
    generator.sound(&mut canvas);
    generator.messages(&mut canvas);
    let block = generator.pick(BLOCKS);
    let as_file = |text: String| text.replacen("part 0;", "12;", 1);
    (as_file(canvas.text()), as_file(generator.part(block)))
}
