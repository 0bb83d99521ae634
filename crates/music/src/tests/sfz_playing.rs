//! Which regions of an SFZ instrument start and end, for keys, pedals and controllers.

use super::{hundredths, instrument, words};

#[track_caller]
fn assert_levels(sfz: &str, steps: &[(&str, f32)]) {
    let mut player = instrument(&format!("<global> pitch_keytrack=0 amp_veltrack=0 {sfz}"), &[]);
    for (index, (message, level)) in steps.iter().enumerate() {
        assert_eq!(hundredths(&mut player, message), [*level], "step {index}: {message}");
    }
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn key_switches_select_articulations() {
    assert_levels(
        "lokey=40 sw_lokey=24 sw_hikey=27 sw_default=c1 <region> sample=1.wav sw_last=24 \
         <region> sample=2.wav sw_lolast=25 sw_hilast=26 \
         <region> sample=4.wav sw_down=30 <region> sample=8.wav sw_up=30 sw_previous=61",
        &[
            ("play i 60", 1.0),
            ("stop, play i 26, off i 26, play i 60", 2.0),
            ("stop, play i 27, play i 61", 0.0),
            ("play i 60", 8.0),
            ("stop, play i 24, play i 30, play i 61, play i 60", 10.0),
            ("off i, play i 60", 1.0),
        ],
    );
    assert_levels(
        "sw_down=-1 <region> sample=1.wav sw_last=24 sw_default=24 <region> sample=2.wav sw_last=25 sw_default=25",
        &[("play i 60", 2.0)],
    );
    let said = instrument("<region> sample=1.wav sw_last=24", &[]).diagnostics();
    assert!(said.concat().contains("silent until a key switch is played"));
}

#[test]
fn controllers_and_programs_are_conditions_with_defaults() {
    assert_levels(
        "<control> set_hdcc1=0.5 set_cc300=9 <region> sample=1.wav hicc1=63 \
         <region> sample=2.wav locc1=64 <region> sample=4.wav locc300=1 locc7=100 hicc7=100 \
         <region> sample=8.wav loprog=3 hiprog=3 lohdcc11=1",
        &[
            ("play i", 5.0),
            ("stop, cc i 1 64, play i", 6.0),
            ("stop, cc i 300 0, play i", 2.0),
            ("stop, program i 3, play i", 10.0),
        ],
    );
}

#[test]
fn a_controller_starts_a_region_that_no_key_does() {
    assert_levels(
        "<region> sample=1.wav on_locc64=64 on_hicc64=127 <region> sample=2.wav key=-1 on_locc64=0 on_hicc64=0",
        &[("play i", 0.0), ("sustain i 1", 1.0), ("sustain i 1", 1.0), ("sustain i 0, off i", 3.0)],
    );
}

#[test]
fn a_group_chokes_those_that_it_turns_off() {
    assert_levels(
        "loop_mode=one_shot <group> group=1 off_by=2 key=46 <region> sample=1.wav <region> sample=2.wav \
         <group> <region> sample=4.wav key=42 group=2 off_by=2 <region> sample=*silence key=44 group=2 \
         <region> sample=8.wav key=36 group=0 off_by=0 <region> sample=8.wav key=45 group=2 end=-1",
        &[
            ("play i 46, off i 46", 3.0),
            ("play i 42", 4.0),
            ("play i 42", 4.0),
            ("play i 44", 0.0),
            ("play i 36, play i 36, play i 46", 19.0),
            ("play i 45", 16.0),
        ],
    );
}

#[test]
fn polyphony_is_limited_by_key_group_and_header() {
    assert_levels(
        "<region> sample=1.wav lokey=60 hikey=61 note_polyphony=1 \
         <group> polyphony=2 <region> sample=2.wav key=62 <region> sample=4.wav key=63 \
         <group> polyphony=1 <region> sample=8.wav key=64",
        &[
            ("note i 60 80, note i 61 80", 2.0),
            ("note i 60 80", 2.0),
            ("note i 60 40", 3.0),
            ("note i 60 90", 2.0),
            ("stop, play i 62, play i 63, play i 64", 14.0),
            ("play i 63, play i 64", 16.0),
        ],
    );
    assert_levels(
        "polyphony=2 <group> polyphony=5 <region> sample=1.wav key=60 <group> <region> sample=2.wav key=61 group=1 \
         <region> sample=4.wav key=62 group=1 polyphony=1",
        &[("play i 61, play i 60, play i 60", 2.0), ("stop, play i 61, play i 62", 4.0)],
    );
}

#[test]
fn releases_follow_the_key_or_the_pedal() {
    let sfz = "<region> sample=1.wav <region> sample=2.wav trigger=release lovel=64 \
        <region> sample=4.wav trigger=release_key";
    assert_levels(
        sfz,
        &[
            ("note i 60 100", 1.0),
            ("note i 60 0", 6.0),
            ("stop, off i 60", 0.0),
            ("note i 60 10, off i", 4.0),
            ("stop, sustain i 1, note i 60 100, note i 61 100, off i 60", 6.0),
            ("sustain i 0", 7.0),
            ("stop", 0.0),
            ("off i", 0.0),
        ],
    );
    assert_levels(
        "<region> sample=1.wav end=99 <group> trigger=release <region> sample=2.wav \
         <region> sample=4.wav rt_dead=on rt_decay=150.5",
        &[("play i 60", 0.0), ("off i 60", 2.0)],
    );
    assert_levels(
        "<region> sample=*silence <region> sample=2.wav trigger=release",
        &[("play i 60", 0.0), ("off i 60", 2.0)],
    );
}

#[test]
fn midis_ways_to_silence_work_unless_the_file_has_a_use_for_them() {
    assert_levels(
        "<region> sample=1.wav <region> sample=2.wav loop_mode=one_shot",
        &[("play i", 3.0), ("cc i 123 0", 2.0), ("cc i 120 0", 0.0)],
    );
    assert_levels("<region> sample=1.wav hicc123=9", &[("play i, cc i 123 0", 1.0)]);
}

#[test]
fn a_region_chooses_its_pedal() {
    assert_levels(
        "<region> sample=1.wav sustain_lo=64 <region> sample=2.wav sustain_cc=90 \
         <region> sample=4.wav sustain_sw=off <region> sample=8.wav",
        &[
            ("cc i 64 127, cc i 90 127, play i, off i", 11.0),
            ("cc i 64 30", 10.0),
            ("cc i 64 0", 2.0),
            ("cc i 90 0", 0.0),
        ],
    );
}

#[test]
fn first_and_legato_depend_on_the_other_keys() {
    assert_levels(
        "lokey=40 group=1 off_by=1 <region> sample=1.wav trigger=first \
         <region> sample=2.wav trigger=legato <region> sample=4.wav lohdcc140=12 hihdcc140=12.1",
        &[
            ("play i 24, play i 60", 1.0),
            ("play i 62", 2.0),
            ("play i 74", 6.0),
            ("off i, play i 60", 1.0),
        ],
    );
}

#[test]
fn a_round_robin_keeps_its_turn_across_velocity_layers() {
    assert_levels(
        "seq_length=2 <group> hivel=63 <region> sample=1.wav <region> sample=2.wav seq_position=2 \
         <group> lovel=64 <region> sample=4.wav <region> sample=8.wav seq_position=2",
        &[("note i 60 9", 1.0), ("stop, note i 60 99", 8.0), ("stop, note i 60 99", 4.0)],
    );
}

#[test]
fn every_voice_is_stolen_or_ends() {
    let sfz =
        "<region> sample=1.wav cutoff=900 cutoff_oncc1=99 <region> sample=2.wav trigger=release";
    let mut player = instrument(sfz, &[]);
    let score = "1 /do note i 60 99, cc i 1 5, sustain i 1, off i 60, note i 62 9, sustain i 0;";
    player.perform(&score.repeat(200), 1.5);
    let sent = player.sent();
    let count = |word: &str| words(&sent).iter().filter(|it| it.starts_with(word)).count();
    assert_eq!((count("play"), count("steal") + count("done")), (600, 600));
    assert!(count("steal") > 100);
}

#[test]
fn wrong_messages_say_what_is_wanted() {
    let mut player = instrument("<region> sample=1.wav", &[]);
    hundredths(
        &mut player,
        "cc i 131 0; cc i 1 128; note i 60 200; program i -1; sustain x 1; cc i 66 1",
    );
    let said = player.diagnostics().concat();
    for part in [
        "`cc BANK NUMBER VALUE`",
        "`note BANK",
        "`program BANK",
        "no bank named `x`",
        "no use of controller 66",
    ] {
        assert!(said.contains(part), "{said}");
    }
}
