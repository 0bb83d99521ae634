//! Patches of many like voices, for the tests of voice groups and of sleep.

use santoor_engine::Settings;
use santoor_testkit::{Player, patch};

pub fn player(main: &str, voice: &str, settings: &Settings) -> Player {
    Player::with_files(&[("main.pd", main.as_bytes()), ("voice.pd", voice.as_bytes())], settings)
}

pub fn cloned(count: usize) -> String {
    let clone = format!("clone -s 1 voice {count}");
    patch(&["r to", &clone, "catch~ a", "catch~ b", "dac~"], "0>1 2>4 3>4.1")
}

pub fn tell(player: &mut Player, voice: usize, words: &[santoor_patch::atom::value::Value]) {
    player.controller.send("to", &[&[(voice as f64).into()], words].concat()).unwrap();
}

/// `script` is called before each block, with its number.
pub fn perform(mut player: Player, blocks: usize, script: impl Fn(usize, &mut Player)) -> Vec<f32> {
    let play_block = |block| {
        script(block, &mut player);
        player.play(1).concat()
    };
    (0..blocks).flat_map(play_block).collect()
}

/// Each takes the signal before it. One with no number takes an earlier one too.
const BOXES: &[&str] = &[
    "*~",
    "+~",
    "-~",
    "max~",
    "*~ 0.5",
    "+~ 0.1",
    "clip~ -0.3 0.3",
    "cos~ 0",
    "abs~ 0",
    "lop~ 900",
    "hip~ 200",
    "bp~ 700 2",
    "biquad~ 0.5 -0.3 0.2 0.1 0.4",
    "rzero~ 0.5",
    "osc~ 0",
    "vcf~ 2",
];

/// Its message goes to an envelope, which is the first signal.
fn random_voice(random: &mut fastrand::Rng) -> String {
    let mut boxes = vec!["inlet", "vline~", "noise~", "phasor~ $1", "osc~ 441", "r~ shared"];
    boxes.extend(["lop~ 3000", "*~"]);
    let (mut wires, mut signals) = (String::from("0>1 2>6 6>7 1>7.1"), vec![1, 2, 3, 4, 5, 6, 7]);
    for _ in 0..random.usize(1..9) {
        let (text, last) = (BOXES[random.usize(..BOXES.len())], boxes.len() - 1);
        let other = signals[random.usize(..signals.len())];
        let mut scale = |source: usize, inlet: usize| {
            let first = boxes.len();
            boxes.extend(["*~ 300", "+~ 2000"]);
            format!(" {source}>{first} {first}>{0} {0}>{1}.{inlet}", first + 1, first + 2)
        };
        wires += &match text {
            "osc~ 0" => scale(last, 0),
            "vcf~ 2" => scale(other, 1) + &format!(" {last}>{}", last + 3),
            _ if text.contains(' ') => format!(" {last}>{}", last + 1),
            _ => format!(" {last}>{0} {other}>{0}.1", last + 1),
        };
        signals.push(boxes.len());
        boxes.push(text);
    }
    let (last, other) = (boxes.len() - 1, signals[random.usize(..signals.len())]);
    let gain = ["*~ 0.5", "*~"][random.usize(..2)];
    boxes.extend([gain, "throw~ a", ["throw~ b", "outlet~"][random.usize(..2)]]);
    wires += &format!(" {last}>{0} {0}>{1} {other}>{2}", last + 1, last + 2, last + 3);
    if gain == "*~" {
        wires += &format!(" 1>{}.1", last + 1);
    }
    patch(&boxes, &wires)
}

/// A main patch, its voice, and a script in which voices come and go.
pub fn random_voices(seed: u64) -> (String, String, impl Fn(usize, &mut Player)) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (voice, count) = (random_voice(&mut random), random.usize(5..20));
    let clone = format!("clone -s 1 voice {count}");
    let main = ["r to", &clone, "catch~ a", "catch~ b", "dac~", "osc~ 50", "s~ shared"];
    let outlet = if voice.contains("outlet~") { "1>4.1" } else { "" };
    let main = patch(&main, &format!("0>1 2>4 3>4.1 5>6 {outlet}"));
    let script = move |block: usize, player: &mut Player| {
        let mut random = fastrand::Rng::with_seed(seed << 8 | block as u64);
        let share = [0.0, 0.1, 0.9][random.usize(..3)];
        for voice in 1..=count {
            let (target, ms) = (random.u8(..2), [0.0, 2.0, 9.0][random.usize(..3)]);
            if random.f32() < share {
                tell(player, voice, &[f64::from(target).into(), ms.into()]);
            }
        }
    };
    (main, voice, script)
}
