//! A patch can make and delete boxes and symbols for any length of time.

use crate::show::Show;
use santoor_engine::{Settings, Value, classes};
use santoor_patch::atom::Symbols;
use santoor_testkit::{Player, allocations, offline};

const MADE: &str = "sub made\nend\n";

/// The bytes that a render gains in a number of blocks, once it has played as many.
fn growth(player: &mut Player, blocks: usize) -> isize {
    let mut play = || {
        for _ in 0..blocks {
            player.play(1);
            player.printed();
            player.events();
        }
    };
    play();
    allocations(play).net_bytes
}

#[test]
fn every_class_gives_back_all_that_it_held() {
    // The limit has room for one set of the largest boxes only.
    let settings = offline().with(|it| it.max_memory = 64);
    let names =
        classes::classes().map(|class| class.names[0]).filter(|name| !name.starts_with('#'));
    // A stream is freed on a thread that the trap does not count. The command's tests count all threads.
    for name in names
        .filter(|name| !["netreceive", "udpreceive", "clone", "stream~", "music~"].contains(name))
    {
        let part = String::from_iter(
            ["", "$0-name", "$0-name 2000", "2", "-clock $0-time"]
                .map(|words| format!("#X obj 0 0 {name} {};\n", words.replace('$', "\\$"))),
        );
        let main = format!(
            "{MADE}[loadbang] -> [metro 1.3] -> {{; pd-made clear; pd-made obj 0 0 part; pd-made loadbang}}"
        );
        let part = format!("#N canvas 0 0 1 1;\n{part}");
        let mut player = Player::with_files(
            &[("main.wire", main.as_bytes()), ("part.pd", part.as_bytes())],
            &settings,
        );
        player.play(400);
        let diagnostics = player.diagnostics();
        assert!(
            !diagnostics.iter().any(|line| line.replace(name, "").contains("limit")),
            "{name}: {diagnostics:?}"
        );
        let nodes = player.engine.world().nodes().count();
        // The names made from `$0` wait for a sweep, and their set doubles meanwhile.
        let grown = allocations(|| _ = player.play(400)).net_bytes;
        assert!(grown < 20_000, "{name} keeps {grown} bytes");
        assert_eq!(player.engine.world().nodes().count(), nodes, "{name}");
    }
}

#[test]
fn more_boxes_than_the_limit_can_be_made_in_turn() {
    let mut player = Player::wire(&format!(
        "{MADE}
        [loadbang] -> [metro 1] -> {{100}} -> [until] -> {{; pd-made clear; pd-made obj 0 0 r ping; pd-made obj 0 0 + 1; pd-made obj 0 0 print; pd-made obj 0 0 f; pd-made connect 0 0 1 0; pd-made connect 1 0 2 0; pd-made connect 1 0 3 0}}"
    ));
    assert!(growth(&mut player, 1100) < 1 << 16);
    assert_eq!(player.ask("ping", &[41.0]), ["print: 42"]);
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn what_led_to_a_deleted_box_does_not_lead_to_the_next_in_its_slot() {
    let mut show = Show::with_files(
        "
        [struct point float x]
        sub made
            [inlet] -> [print inside]
        end
        [r in] -> made
        [r in] -> [print beside]
        [r add] -> order = [t b b] -> {7} -> add = [append point x] -> held = [pointer].1
        order.1 -> {traverse pd-made, bang} -> [pointer] -> add.1
        [r ask] -> held -> [get point x] -> [print]
        ",
        &[],
        &offline(),
    );
    for message in [
        "add",
        "ask",
        "pd-made clear",
        "pd-made scalar point 1",
        "pd-made scalar point 2",
        "pd-made obj 0 0 print new",
        "in 1",
        "ask",
    ] {
        show.send(message);
        show.play(1);
    }
    assert_eq!(show.printed, ["print: 7", "beside: 1"]);
    assert!(
        show.diagnostics.len() == 1 && show.diagnostics[0].contains("out of date"),
        "{:?}",
        show.diagnostics
    );
}

#[test]
fn voices_come_and_go_live_with_no_gap_and_no_large_allocation() {
    let patch = format!(
        "{MADE}[catch~ bus] -> [dac~ 2]
        [r run] -> [metro 5] -> {{; pd-made clear; pd-made obj 0 0 voice}} "
    );
    let voice = b"
        array $0-wave 300000
        [sig~ 0.25] -> [delwrite~ $0-line 10000]
        [sig~ 0.5] -> [throw~ bus]
        [readsf~ 8]
        [echo~]
    ";
    let mut show = Show::with_files(&patch, &[("voice.wire", voice)], &Settings::default());
    show.send("run 1");
    show.play_until(|show| show.player.engine.world().now().ms_since(Default::default()) > 500.0);
    show.send("run 0");
    show.catch_up();
    show.assert_no_gap();
    let first = show.sound[1].iter().position(|sample| *sample != 0.0).unwrap();
    assert!(show.sound[1][first..].iter().all(|sample| *sample == 0.5));
    assert!(show.largest_allocation < 1 << 19, "{}", show.largest_allocation);
    assert_eq!(show.diagnostics, [""; 0]);
}

/// Makes 500 new symbols in each millisecond.
const NEW_SYMBOLS: &str = "
    [r run] -> [metro 1] -> {500} -> [until] -> count = [f] -> [+ 1] -> count.1
    count -> [makefilename id%d]
";

#[test]
fn symbols_that_nothing_holds_are_forgotten_and_the_others_kept() {
    let patch = format!(
        "{NEW_SYMBOLS}{MADE}
        [struct note symbol name text words]
        [r keep-box] -> box = [symbol].1
        [r keep-list] -> list = [list store].1
        [r keep-pipe] -> [pipe s 3000] -> show = [print]
        [r keep-text] -> [text define lines]
        [r keep-field] -> field = [set -symbol note name]
        [loadbang] -> [scalar define note] -> both = [t p p] -> field.1
        both.1 -> scalar = [pointer].1
        [r ask] -> order = [t b b b b]
        order.3 -> box -> show
        order.2 -> list -> show
        order.1 -> [text tolist lines] -> show
        order.0 -> scalar -> [get note name] -> show
        "
    );
    let mut show = Show::with_files(&patch, &[], &offline());
    for message in [
        "keep-box symbol first",
        "keep-list list second 2",
        "keep-text set third",
        "keep-field symbol fourth",
        "keep-pipe symbol fifth",
        "pd-made obj 0 0 r ask",
        "pd-made obj 0 0 print sixth",
        "pd-made connect 0 0 1 0",
        "run 1",
    ] {
        show.send(message);
    }
    show.play(600);
    show.send("ask");
    show.play(1);
    let expected = [
        "print: symbol fifth",
        "sixth: bang",
        "print: symbol first",
        "print: list second 2",
        "print: symbol third",
        "print: symbol fourth",
    ];
    assert_eq!(show.printed, expected);
    assert!(show.player.engine.world().symbols.borrow().size().count < 300_000);
    assert_eq!(show.diagnostics, [""; 0]);
}

#[test]
fn a_sweep_spares_what_a_box_has_cached_and_the_arguments_of_an_abstraction_with_new_ports() {
    let patch = format!("{NEW_SYMBOLS}{MADE}[r ask] -> {{7}} -> [makefilename take%d] -> [print]");
    let part = b"[r ask] -> {args} -> [pdcontrol] -> [print]";
    let mut show = Show::with_files(&patch, &[("part.wire", part)], &offline());
    for message in ["pd-made obj 0 0 part hello", "pd-part.wire obj 0 0 inlet", "ask", "run 1"] {
        show.send(message);
    }
    show.play(200);
    show.send("ask");
    show.play(1);
    assert_eq!(show.printed, [["print: symbol hello", "print: symbol take7"]; 2].concat());
}

#[test]
fn the_first_second_new_symbols_and_reloads_never_allocate_in_a_callback() {
    let patch = |hz: u32| {
        format!(
            "{NEW_SYMBOLS}
            [r ask] -> [t b] -> box = [symbol] -> [print]
            [r keep] -> box.1
            [r slider] -> [hsl] -> [print slider]
            [osc~ {hz}] -> [delwrite~ line {hz}]
            [delread~ line 50] -> [echo~] -> [dac~ 2]"
        )
    };
    let mut show = Show::live(&patch(100));
    show.send("keep symbol kept");
    show.play(200);
    show.save(&patch(200));
    show.catch_up();
    show.send("run 1");
    for (round, hz) in [(1, 300), (2, 150), (3, 400)] {
        show.play_until(|show| {
            show.player.engine.world().now().ms_since(Default::default())
                > f64::from(1100 + 250 * round)
        });
        show.save(&patch(hz));
    }
    assert_eq!(show.allocator_calls, 0);

    // Binding to a new name allocates. Carrying that over a reload must not.
    show.send("run 0");
    show.send("slider receive renamed");
    show.catch_up();
    show.allocator_calls = 0;
    show.save(&patch(500));
    show.send("renamed 1");
    show.send("ask");
    show.play_until_printed("print: symbol kept");
    assert_eq!((show.allocator_calls, &*show.printed[0]), (0, "slider: 1"));
    show.assert_no_gap();
}

#[test]
fn past_the_limit_words_from_outside_keep_their_text_and_room_comes_back() {
    let long = "x".repeat(900);
    let mut show = Show::with_files(
        &format!(
            "[r fill] -> [until] -> count = [f] -> [+ 1] -> count.1
            count -> [makefilename {long}%d] -> [list prepend append] -> [list trim] -> held = [list store]
            [r drop] -> held.1
            [r say] -> [print]
            [r make] -> [makefilename {long}new%d] -> [list fromsymbol] -> [list length] -> [print]"
        ),
        &[],
        &offline(),
    );
    show.send(&format!("fill {}", Symbols::LIMIT.bytes / long.len() + 10));
    show.play(1);
    assert!(show.diagnostics[0].contains("over the limit"), "{:?}", show.diagnostics);
    let word = "y".repeat(2000);
    show.player.controller.send("say", &[Value::from(&*word)]).unwrap();
    for message in ["make 1", "drop bang", "make 2"] {
        show.send(message);
        show.play(1);
    }
    show.play(1000);
    show.send("make 3");
    show.play(1);
    assert_eq!(show.printed[..2], [format!("print: {word}"), "print: 0".into()]);
    assert_eq!(show.printed.last().unwrap(), "print: 904");
}

#[test]
fn two_words_with_one_hash_are_reported() {
    let mut player = Player::wire("[symbol 8yn0iYCKYHlIj4-BwPqk]\n[symbol GReLUrM4wMqfg9yzV3KQ]");
    let diagnostics = player.diagnostics();
    assert!(
        diagnostics.len() == 1
            && diagnostics[0].contains("main.wire:2")
            && diagnostics[0].contains("the same hash"),
        "{diagnostics:?}"
    );
}
