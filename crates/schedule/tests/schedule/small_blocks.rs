//! Canvases with small blocks sound as they do block by block, whichever form computes them.

use fastrand::Rng;
use santoor_schedule::plan::Action;
use santoor_schedule::{Snapshot, compile};
use santoor_testkit::measure::peak;
use santoor_testkit::{Player, assert_same_sound, offline, patch, simd_levels};

/// A voice's delay in milliseconds is `$1`, and the signal at its second inlet wavers around that.
fn main_patch(delays_ms: &[f32]) -> String {
    let mut boxes =
        Vec::from(["noise~", "dac~", "r do", "table shape 67", "loadbang"].map(String::from));
    boxes.push("msg ; shape sinesum 64 0.5".into());
    let mut wires = String::from("4>5 ");
    for (index, ms) in delays_ms.iter().enumerate() {
        let first = boxes.len();
        boxes.push(format!("osc~ {}", 90 + 7 * index));
        boxes.extend([format!("*~ {}", ms / 3.0), format!("+~ {ms}"), format!("voice {ms}")]);
        boxes.push(format!("route {index}"));
        let [wave, depth, delay, voice, route] = std::array::from_fn(|offset| first + offset);
        wires += &format!("{wave}>{depth} {depth}>{delay} {delay}>{voice}.1 0>{voice} ");
        wires += &format!("2>{route} {route}>{voice}.2 {voice}>1.{} ", index % 2);
    }
    patch(&Vec::from_iter(boxes.iter().map(String::as_str)), &wires)
}

fn player(main: &str, files: &[(&str, String)], joins: bool, simd: fearless_simd::Level) -> Player {
    let mut all = vec![("main.pd", main.as_bytes())];
    all.extend(files.iter().map(|(name, text)| (*name, text.as_bytes())));
    let settings = offline().with(|it| {
        it.internal.optimisations.joins_small_blocks = joins;
        it.internal.optimisations.simd = simd;
    });
    Player::with_files(&all, &settings)
}

#[track_caller]
fn assert_sounds_as_block_by_block(delays_ms: &[f32], files: &[(&str, String)], score: &str) {
    let main = main_patch(delays_ms);
    let play = |joins, simd| {
        let mut player = player(&main, files, joins, simd);
        let sound = player.perform(score, 0.024).concat();
        assert_eq!(player.diagnostics(), [""; 0]);
        sound
    };
    let (expected, what) = (play(false, simd_levels()[0]), format!("{delays_ms:?} {files:#?}"));
    assert!(peak(&expected) > 1e-3, "{what}");
    simd_levels()
        .into_iter()
        .for_each(|simd| assert_same_sound(&play(true, simd), &expected, &what));
}

/// What writes the feedback, what reads it, and whether that takes the wavering delay.
const FEEDBACK: &[(&str, &str, bool)] = &[
    ("delwrite~ $0-a 4", "delread~ $0-a $1", false),
    ("delwrite~ $0-a 4", "delread4~ $0-a", true),
    ("delwrite~ $0-a 0.1", "delread4~ $0-a", true),
    ("s~ $0-a", "r~ $0-a", false),
    ("throw~ $0-a", "catch~ $0-a", false),
    ("tabsend~ $0-t", "tabreceive~ $0-t", false),
];

/// None has a gain over 1, so that no loop magnifies its rounding.
const IN_LOOP: &[&[&str]] = &[
    &["lop~ 3000"],
    &["hip~ 200"],
    &["*~ 0.3", "bp~ 900 1"],
    &["biquad~ 0.4 0 -0.4 1 0"],
    &["rzero~ 0.3", "*~ 0.7"],
    &["*~ 0.5", "rpole~ 0.5"],
    &["*~ 0.5", "cpole~ 0.3 0.3"],
    &["slop~ 9000 1 500 1 500"],
    &["clip~ -0.4 0.3"],
    &["abs~"],
    &["/~ 7", "cos~"],
    &["*~ 300", "osc~", "*~ 0.2"],
    &["*~ 300", "tabosc4~ shape"],
    &["*~ 9", "+~ 30", "tabread4~ shape"],
    &["expr~ tanh($v1)"],
    &["expr~ if($v1 > 0, sin($v1), $v1 / 2)"],
    &["fexpr~ ($x1 + $y1) / 2"],
    &["*~ 0.2", "exp~", "-~ 1"],
    &["nested"],
];

/// Inlets 0 to 2 are the sound, the delay and the switch. Boxes that come later are sorted earlier.
fn voice(random: &mut Rng, block: &str) -> String {
    let (writer, reader, wavers) = FEEDBACK[random.usize(..FEEDBACK.len())];
    let mut boxes =
        vec!["inlet~", "inlet~", "inlet", block, "outlet~", "+~", writer, reader, "table $0-t 32"];
    let (mut wires, mut last) = (String::from("0>5 5>6 2>3 "), 7);
    if wavers {
        wires += "1>7 ";
    }
    for &text in (0..random.usize(..4))
        .flat_map(|_| IN_LOOP[random.usize(..IN_LOOP.len())])
        .chain(&["*~ 0.7"])
    {
        wires += &format!("{last}>{} ", boxes.len());
        last = boxes.len();
        boxes.push(text);
    }
    // Without feedback the reader may be sorted after its writer.
    if random.usize(..5) > 0 {
        wires += &format!("{last}>5.1 ");
    }
    patch(&boxes, &format!("{wires} {last}>4"))
}

#[test]
fn random_loops_sound_as_they_do_block_by_block() {
    let mut random = Rng::with_seed(1);
    for _ in 0..120 {
        let size = [1, 1, 1, 2, 4, 8, 16, 32][random.usize(..8)];
        let block =
            format!("switch~ {size} 1 {}", [1.0, 1.0, 1.0, 1.0, 2.0, 0.5][random.usize(..6)]);
        let inner = ["block~ 1", "block~", "block~ 64"][random.usize(..3)];
        let nested = patch(&["inlet~", "lop~ 5000", "outlet~", inner], "0>1 1>2");
        let files = [("voice.pd", voice(&mut random, &block)), ("nested.pd", nested)];
        let voices = [1, 2, 5, 17][random.usize(..4)];
        let delay = |_| [0.0, 0.03, 0.07, 0.2, 0.5, 1.1, 2.5, 9.0][random.usize(..8)];
        let delays = Vec::from_iter((0..voices).map(delay));
        let score = String::from_iter((0..voices).map(|voice| format!("do {voice} 1;\n")));
        assert_sounds_as_block_by_block(&delays, &files, &format!("{score}8 do 0 0;\n4 do 0 1;"));
    }
}

#[test]
fn boxes_outside_a_loop_keep_the_timing_of_their_small_block() {
    let sources = ["line~", "vline~", "osc~", "phasor~", "tabosc4~ shape", "sig~"];
    for (size, source) in [1, 4, 16].into_iter().flat_map(|size| sources.map(|it| (size, it))) {
        let voice = patch(
            &["inlet~", "inlet~", "inlet", source, "outlet~", &format!("block~ {size}")],
            "2>3 3>4",
        );
        let score = if source.contains("line") {
            "1.1 do 0 1 3.3;\n7 do 0 0 0.2;"
        } else {
            "1.1 do 0 333;"
        };
        assert_sounds_as_block_by_block(&[1.0], &[("voice.pd", voice)], score);
    }
}

#[test]
fn a_line_may_be_written_in_another_canvas_or_behind_a_switch() {
    for (size, inner) in [(1, "switch~"), (4, "switch~"), (4, "switch~ 1"), (1, "switch~ 4")] {
        for reader in ["delread~ $0-a $1", "delread4~ $0-a"] {
            let writer = patch(&["inlet~", "inlet", "delwrite~ $1-a 4", inner], "0>2 1>3");
            let block = format!("block~ {size}");
            let boxes =
                ["inlet~", "inlet~", "inlet", "writer $0", reader, "outlet~", "*~ 0.5", &block];
            let wires =
                format!("0>3 2>3.1 4>5 4>6 6>3 {}", if reader.contains('4') { "1>4" } else { "" });
            let files = [("voice.pd", patch(&boxes, &wires)), ("writer.pd", writer)];
            assert_sounds_as_block_by_block(
                &[0.3, 2.0],
                &files,
                "do 0 1; do 1 1;\n9 do 0 0;\n4 do 0 1;",
            );
        }
    }
}

#[test]
fn a_loop_of_one_sample_is_a_one_pole_filter() {
    for (writer, reader, _) in FEEDBACK.iter().filter(|(.., wavers)| !wavers) {
        let boxes = [
            "inlet~",
            "inlet~",
            "inlet",
            "block~ 1",
            "outlet~",
            "+~",
            writer,
            reader,
            "*~ 0.9",
            "table $0-t 1",
        ];
        let files = [("voice.pd", patch(&boxes, "0>5 5>6 7>8 8>5.1 5>4"))];
        let [sound, _] = player(&main_patch(&[0.0]), &files, true, simd_levels()[0]).play(4);
        let [expected, _] = Player::new(&["noise~", "rpole~ 0.9", "dac~"], "0>1 1>2").play(4);
        assert_same_sound(&sound, &expected, writer);
    }
}

#[test]
fn only_the_feedback_is_left_in_a_loop_and_like_loops_share_a_step() {
    let boxes = [
        "inlet~", "inlet~", "inlet", "block~ 1", "outlet~", "+~", "s~ $0-a", "r~ $0-a", "hip~ 5",
        "lop~ 900",
    ];
    let files = [("voice.pd", patch(&boxes, "0>8 8>5 5>6 7>5.1 5>9 9>4"))];
    let player = player(&main_patch(&[1.0; 7]), &files, true, simd_levels()[0]);
    let steps = compile(Snapshot::of(player.engine.world())).program.steps;
    let inner_steps = steps.iter().filter_map(|step| match &step.action {
        Action::Loops(loops) => Some(loops.in_parts.steps.iter().map(|step| step.nodes.len())),
        _ => None,
    });
    assert_eq!(Vec::from_iter(inner_steps.flatten()), [7; 3]);
}

#[test]
fn a_bang_to_a_switch_computes_just_one_small_block() {
    let boxes = [
        "inlet~",
        "inlet~",
        "inlet",
        "switch~ 2",
        "outlet~",
        "sig~ 1",
        "rpole~ 1",
        "snapshot~",
        "print",
        "t b b",
    ];
    let files = [("voice.pd", patch(&boxes, "2>9 9.1>3 9>7 5>6 6>7 7>8"))];
    let mut player = player(&main_patch(&[1.0]), &files, true, simd_levels()[0]);
    player.perform("2 do 0 bang; do 0 bang;\n2 do 0 bang;", 0.01);
    assert_eq!(player.printed(), ["print: 2", "print: 4", "print: 6"]);
}

#[test]
fn the_first_bang_finds_the_inlets_filled_and_computes_one_block() {
    for (switch, sum) in [("switch~ 16", 8), ("switch~ 16 1 2", 8), ("switch~ 64 1 4", 32)] {
        let voice = patch(
            &["inlet~", switch, "r do", "t b b", "rpole~ 1", "snapshot~", "print"],
            "0>4 4>5 5>6 2>3 3.1>1 3>5",
        );
        let main = patch(&["sig~ 0.5", "voice"], "0>1");
        let mut player = player(&main, &[("voice.pd", voice)], true, simd_levels()[0]);
        player.perform("3 do bang;", 0.01);
        assert_eq!(player.printed(), [format!("print: {sum}")], "{switch}");
    }
}

#[test]
fn a_bang_computes_one_block_within_an_oversampled_canvas() {
    let inner = patch(&["r do", "switch~", "phasor~ 1500", "outlet~"], "0>1 2>3");
    let voice = patch(&["inlet~", "inlet~", "inlet", "block~ 64 1 4", "inner", "outlet~"], "4>5");
    assert_sounds_as_block_by_block(
        &[1.0],
        &[("voice.pd", voice), ("inner.pd", inner)],
        "3 do bang;\n3 do 1;",
    );
}

#[test]
fn a_bang_to_one_voice_readies_its_copies_and_no_other_canvas() {
    let voice = |name: &str| patch(&["switch~ 4", &format!("r {name}-$1"), "noise~"], "1>0");
    let files = [("one.pd", voice("one")), ("other.pd", voice("other"))];
    let mut player =
        player(&patch(&["clone one 5", "clone other 3"], ""), &files, true, simd_levels()[0]);
    player.perform("2 one-0 bang;", 0.01);
    let steps = compile(Snapshot::of(player.engine.world())).program.steps;
    let reblocked = steps.iter().filter(|step| matches!(step.action, Action::Reblocked(_)));
    assert_eq!(reblocked.map(|step| step.nodes.len()).sum::<usize>(), 5);
}

#[test]
fn like_oversampled_canvases_share_their_steps_and_keep_their_sound() {
    let boxes = [
        "inlet~ lin",
        "inlet~",
        "inlet",
        "switch~ 64 1 4",
        "outlet~",
        "*~ $1",
        "clip~ -1 1",
        "vcf~ 0",
    ];
    let files = [("voice.pd", patch(&boxes, "0>5 5>6 6>7 7>4 2>3 1>7.1"))];
    let main = main_patch(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let score = String::from_iter((0..6).map(|voice| format!("2 do {voice} 1;\n"))) + "3 do 2 0;";
    let play = |batch_size| {
        let settings = offline().with(|it| it.internal.optimisations.batch_size = batch_size);
        let files = [("main.pd", main.as_bytes()), ("voice.pd", files[0].1.as_bytes())];
        let mut player = Player::with_files(&files, &settings);
        let steps = compile(Snapshot::of(player.engine.world())).program.steps;
        let canvases = steps.iter().filter(|step| matches!(step.action, Action::Reblocked(_)));
        (canvases.count(), player.perform(&score, 0.024).concat())
    };
    let [(one, together), (six, apart)] = [16, 1].map(play);
    assert_eq!((one, six), (1, 6));
    assert_same_sound(&together, &apart, "oversampled");
}

#[test]
fn an_oversampled_canvas_runs_in_one_call_unless_a_filter_in_it_is_modulated() {
    let plain = IN_LOOP[..7].iter().copied().chain([&["*~ 900", "osc~"][..]]);
    for (chain, block) in
        plain.flat_map(|it| ["64 1 8", "1 1 2", "64 1 32"].map(|block| (it, block)))
    {
        for is_modulated in [false, true] {
            let switch = format!("switch~ {block}");
            let mut boxes = vec!["inlet~", "inlet~", "inlet", &switch, "outlet~", "rpole~ 0.1"];
            let mut wires = String::from(if is_modulated { "1>5.1 0>5 2>3" } else { "0>5 2>3" });
            for &text in chain {
                wires += &format!(" {}>{}", boxes.len() - 1, boxes.len());
                boxes.push(text);
            }
            let files = [("voice.pd", patch(&boxes, &format!("{wires} {}>4", boxes.len() - 1)))];
            assert_sounds_as_block_by_block(
                &[0.2, 0.3],
                &files,
                "do 0 1; do 1 1;\n8 do 0 0;\n4 do 0 1;",
            );
            let player = player(&main_patch(&[0.2]), &files, true, simd_levels()[0]);
            let steps = compile(Snapshot::of(player.engine.world())).program.steps;
            let frames = steps.iter().find_map(|step| match &step.action {
                Action::Reblocked(canvas) => Some(canvas.inside.format.frames),
                _ => None,
            });
            assert_eq!(frames.map(|frames| frames > 64), Some(!is_modulated), "{boxes:?}");
        }
    }
}

#[test]
fn a_sample_and_hold_in_a_loop_counts_the_falls_of_its_trigger() {
    for (size, voices) in [(1, 1), (1, 4), (4, 1), (16, 1)] {
        let block = format!("block~ {size}");
        let boxes = [
            "inlet~",
            "inlet~",
            "inlet",
            &block,
            "outlet~",
            "r~ $0-a",
            "+~ 0.125",
            "samphold~",
            "phasor~ 750",
            "s~ $0-a",
        ];
        let files = [("voice.pd", patch(&boxes, "5>6 6>7 8>7.1 7>9 7>4"))];
        for simd in simd_levels() {
            let [sound, _] = player(&main_patch(&vec![1.0; voices]), &files, true, simd).play(5);
            let step = 0.125 * voices.div_ceil(2) as f32;
            assert_eq!([10, 70, 300].map(|frame| sound[frame] / step), [0.0, 1.0, 4.0], "{size}");
        }
    }
}
