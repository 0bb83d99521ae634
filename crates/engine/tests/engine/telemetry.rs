//! Taps and the profile see what the patch does, and change none of it.

use crate::show::Show;
use santoor_engine::Settings;
use santoor_patch::atom::Atom;
use santoor_runtime::{
    MAX_TAPS, NodeId, Tap, TapState, TappedMessages, TappedSignal, TelemetryRequest,
};
use santoor_testkit::{Player, assert_same_sound, offline};

const BLOCKS: usize = 48;

fn inspectable(settings: Settings) -> Settings {
    settings.with(|it| it.internal.is_inspectable = true)
}

/// The boxes of that name, in all copies of their canvas.
fn named(player: &Player, name: &str) -> Vec<NodeId> {
    let world = player.engine.world();
    let is_named = |it| world.host().text(it).as_str() == name;
    world.nodes().filter(|node| node.name.is_some_and(is_named)).map(|node| node.id).collect()
}

fn tap(source: (NodeId, usize)) -> Tap {
    let messages = TappedMessages {
        list: Vec::with_capacity(4),
        atoms: Vec::with_capacity(3 * TappedMessages::MAX_ATOMS),
        texts: Vec::with_capacity(2 * TappedMessages::MAX_BYTES),
    };
    let points = Vec::with_capacity(64 * BLOCKS);
    let signal = TappedSignal { points, ..TappedSignal::default() };
    Tap { source, state: TapState::NoBox, signal, messages }
}

fn request(player: &mut Player, boxes: &[NodeId]) {
    let taps = boxes.iter().map(|&id| tap((id, 0))).collect();
    let costs = vec![0.0; player.controller.patch_index().boxes.len()];
    let request = TelemetryRequest { taps, costs, ..TelemetryRequest::default() };
    player.controller.request_telemetry(Some(request)).unwrap();
}

fn finish(player: &mut Player) -> TelemetryRequest {
    player.controller.request_telemetry(None).unwrap();
    player.play(1);
    assert_eq!(player.diagnostics(), [""; 0]);
    player.controller.take_telemetry().pop().unwrap()
}

fn load(main: &str, voice: &str, settings: &Settings) -> Player {
    Player::with_files(
        &[("main.wire", main.as_bytes()), ("voice.wire", voice.as_bytes())],
        settings,
    )
}

#[test]
fn a_tap_in_one_voice_has_what_an_array_records_there_and_changes_no_sound() {
    let filters =
        "[osc~ $1] -> a = [*~ 2] -> b = [+~ 1] -> c = [lop~ 900] -> d = [hip~ 20] -> [outlet~]";
    let asleep = "[loadbang] -> [f $1] -> a = [line~] -> b = [*~ 2] -> c = [+~ 1] -> d = [abs~] -> [outlet~]";
    let feedback =
        "[osc~ $1] -> b = [+~] -> c = [lop~ 900] -> d = [*~ 0.5] -> ([s~ $0-f], [outlet~])
        a = [r~ $0-f] -> b.1";
    let voices = [
        (filters.to_string(), 1),
        (asleep.to_string(), 1),
        (format!("{feedback}\n[block~ 1]"), 1),
        (format!("{filters}\n[block~ 8]"), 1),
        (format!("{filters}\n[block~ 256]"), 1),
        (format!("{filters}\n[block~ 64 1 4]"), 4),
    ];
    let main = "[clone -s 300 voice 9] -> [dac~]";
    for (voice, oversampling) in voices {
        let mut player = load(main, &voice, &inspectable(offline()));
        let places =
            Vec::from_iter(["a", "b", "c", "d"].iter().flat_map(|it| [(*it, 1), (*it, 8)]));
        let boxes = Vec::from_iter(places.iter().map(|(name, copy)| named(&player, name)[*copy]));
        assert_eq!(boxes.len(), MAX_TAPS);
        request(&mut player, &boxes);
        let [sound, _] = player.play(BLOCKS);
        assert_same_sound(&sound, &load(main, &voice, &offline()).play(BLOCKS)[0], &voice);

        for ((name, copy), tap) in places.into_iter().zip(finish(&mut player).taps) {
            let frames = 64 * BLOCKS * oversampling;
            let recorder = format!(
                "{voice}\narray $1-kept {frames}\n([loadbang], {name}) -> [tabwrite~ $1-kept]"
            );
            let mut reference = load(main, &recorder, &offline());
            reference.play(BLOCKS);
            let recorded = read_array(&mut reference, &format!("{}-kept", 300 + copy));
            assert_eq!(tap.state, TapState::Signal { channels: 1, is_switched_on: true });
            assert_eq!((tap.signal.points_per_second, tap.signal.samples), (48_000.0, frames));
            for (side, pick) in [f32::min, f32::max].into_iter().enumerate() {
                let point = |samples: &[f32]| samples.iter().copied().reduce(pick).unwrap();
                let expected = Vec::from_iter(recorded.chunks(oversampling).map(point));
                let tapped = Vec::from_iter(tap.signal.points.iter().map(|point| point[side]));
                assert!(tapped.iter().any(|sample| *sample != 0.0));
                assert_same_sound(&tapped, &expected, &format!("{name} of {copy} in {voice}"));
            }
        }
    }
}

fn read_array(player: &mut Player, name: &str) -> Vec<f32> {
    player.controller.request_array(name).unwrap();
    let read = |_| {
        player.play(1);
        match player.controller.poll()? {
            santoor_runtime::report::Report::Array { samples, .. } => Some(samples),
            _ => None,
        }
    };
    (0..4).find_map(read).unwrap()
}

#[test]
fn a_tap_says_why_it_has_no_signal_and_how_many_channels() {
    let main =
        "(inner = [voice], wide = [snake~ in 3]) -> [dac~]\nalone = [noise~]\nsink = [print]";
    let voice = "[switch~]\noff = [noise~] -> [outlet~]";
    let mut player = load(main, voice, &inspectable(offline()));
    let boxes = ["inner", "wide", "off", "alone", "sink"].map(|name| named(&player, name)[0]);
    request(&mut player, &[&boxes[..], &[NodeId(9999)]].concat());
    player.play(2);
    let signal = |channels, is_switched_on| TapState::Signal { channels, is_switched_on };
    assert_eq!(
        Vec::from_iter(finish(&mut player).taps.iter().map(|tap| tap.state)),
        [
            signal(1, true),
            signal(3, true),
            signal(1, false),
            TapState::Unwired,
            TapState::NoOutlet,
            TapState::NoBox
        ]
    );
}

#[test]
fn messages_are_tapped_in_their_order_and_the_last_of_a_flood_is_kept() {
    let main = "[r go] -> down = [moses 1]\ndown.1 -> less = [- 1] -> down";
    let mut player = load(main, "", &inspectable(offline()));
    let less = named(&player, "less");
    request(&mut player, &less);
    player.play(1);
    player.ask("go", &[10.0]);
    let TappedMessages { list, atoms, .. } = finish(&mut player).taps.remove(0).messages;
    assert_eq!(atoms, [9.0, 8.0, 7.0, 0.0].map(Atom::Float));
    assert_eq!(Vec::from_iter(list.iter().map(|it| it.skipped)), [0, 0, 0, 6]);
}

#[test]
fn moving_taps_over_many_wires_allocates_nothing_and_leaves_the_wires_as_they_were() {
    let chain = String::from_iter((0..600).map(|index| {
        let fan = ["", "[f].1, ", "[f].1, [f].1, "][index % 3];
        format!("n{index} -> ({fan}n{} = [+ 1])\n", index + 1)
    }));
    let patch = format!("[r go] -> n0 = [f]\n{chain}n600 -> [s /sum]");
    let mut show = Show::with_files(&patch, &[], &inspectable(Settings::default()));
    let boxes = Vec::from_iter((0..600).map(|index| named(&show.player, &format!("n{index}"))[0]));
    for some in boxes.chunks(MAX_TAPS - 1) {
        // Two taps may have one outlet, by way of a subpatch's port.
        request(&mut show.player, &[some, &some[..1]].concat());
        show.catch_up();
        show.send("go 0");
        show.catch_up();
        show.catch_up();
        assert!(show.player.sent().concat().ends_with("/sum 600"));
        show.player.controller.request_telemetry(None).unwrap();
        show.catch_up();
        let taps = show.player.controller.take_telemetry().pop().unwrap().taps;
        assert!(taps.iter().all(|tap| tap.messages.list.len() == 1));
    }
    assert_eq!(show.allocator_calls, 0);
    show.assert_no_gap();
}

#[test]
fn what_the_old_version_has_filled_never_counts_for_the_new_one() {
    let settings = offline().with(|it| it.reload_on = santoor_engine::ReloadOn::Bar);
    let mut player = load("old = [r a] -> [f]", "", &inspectable(settings));
    player.play(1);
    player.save("main.wire", "new = [r b] -> [f]");
    player.controller.reload().unwrap();
    let first = named(&player, "old");
    request(&mut player, &first);
    request(&mut player, &first);
    player.play(3000);
    assert_eq!(named(&player, "new"), first);
    player.diagnostics();
    assert!(player.controller.take_telemetry().is_empty());
}

/// A thread that is interrupted charges that time to some box, so one of a few tries must do.
fn is_charged_mostly(player: &mut Player, subpatch: &str, least_share: f32) -> bool {
    (0..5).any(|_| {
        request(player, &[]);
        for _ in 0..100 {
            player.controller.send("go", &[]).unwrap();
            player.play(2);
        }
        let costs = finish(player).costs;
        let boxes = player.controller.patch_index().boxes.iter().zip(&costs);
        let inside = boxes.filter(|((_, canvas), _)| canvas.path.iter().any(|it| it == subpatch));
        inside.map(|(_, cost)| cost).sum::<f32>() > least_share * costs.iter().sum::<f32>()
    })
}

#[test]
fn work_is_charged_to_the_subpatch_that_does_it_whatever_has_caused_it() {
    let subpatches = "sub light\n[inlet] -> [t b] -> ([outlet], [s onward])\nend
        sub heavy\n([inlet], [r named]) -> {3000} -> [until] -> f = [f] -> [sin] -> f.1\nend
        sub idle\n[r never] -> [f]\nend\n";
    let causes = [
        "[r go] -> light -> heavy",
        "[r go] -> light\n[r onward] -> [s named]",
        "sub clock\n[loadbang] -> [metro 9.333333] -> [outlet]\nend\nclock -> light -> heavy\n[r go]",
    ];
    for cause in causes {
        let mut player = load(&format!("{subpatches}{cause}"), "", &inspectable(offline()));
        assert!(is_charged_mostly(&mut player, "[pd heavy]", 0.9), "{cause}");
    }
}

#[test]
fn a_profile_moves_neither_a_message_nor_the_place_where_a_runaway_is_cut() {
    let patch = "[r go] -> order = [t b b] -> [until] -> n = [f] -> [+ 1] -> (n.1, [s all])
        order.1 -> n -> [sel -1]\n[r all] -> last = [f].1\n[r all] -> [f]\n[r ask] -> last -> [s /count]";
    let play = |is_profiled: bool| {
        let mut player = load(patch, "", &inspectable(offline().with(|it| it.max_work = 200)));
        is_profiled.then(|| request(&mut player, &[]));
        let count = |_| {
            player.controller.send("go", &[]).unwrap();
            player.controller.send("ask", &[]).unwrap();
            player.play(1);
            player.diagnostics();
            player.sent()
        };
        Vec::from_iter((0..30).flat_map(count))
    };
    let plain = play(false);
    assert_eq!(plain.len(), 30);
    assert_eq!(play(true), plain);
}

#[test]
fn one_slow_box_is_charged_after_a_loop_of_quick_ones() {
    let patch = "sub quick\n[inlet] -> {1000} -> [until] -> f = [f] -> [+ 1] -> f.1\nend
        sub slow\narray wave 8195\n[inlet] -> {; wave sinesum 8192 1 1 1 1 1 1 1 1}\nend
        [r go] -> order = [t b b]\norder.1 -> quick\norder.0 -> slow";
    let mut player = load(patch, "", &inspectable(offline()));
    assert!(is_charged_mostly(&mut player, "[pd slow]", 0.7));
}
