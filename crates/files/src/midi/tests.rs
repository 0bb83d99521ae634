use super::*;
use crate::Assets;
use std::io;
use std::path::Path;

const END: &[u8] = b"\0\xff\x2f\0";
/// Two notes of a beat each, at 96 ticks to the beat.
const NOTES: &[u8] = b"\0\x90\x3c\x64\x60\x3c\0\0\x40\x64\x60\x40\0";
const PLAYED: [(f64, [u8; 3]); 4] =
    [(0.0, [0x90, 60, 100]), (1.0, [0x90, 60, 0]), (1.0, [0x90, 64, 100]), (2.0, [0x90, 64, 0])];

fn header(format: u8, tracks: u8) -> Vec<u8> {
    [&b"MThd\0\0\0\x06\0"[..], &[format, 0, tracks, 0, 96]].concat()
}

fn track_of_length(body: &[u8], length: usize) -> Vec<u8> {
    [&b"MTrk"[..], &(length as u32).to_be_bytes(), body].concat()
}

fn track(parts: &[&[u8]]) -> Vec<u8> {
    track_of_length(&parts.concat(), parts.concat().len())
}

fn parse(parts: &[&[u8]]) -> io::Result<Sequence> {
    let assets = Assets::new();
    assets.insert("song.mid", parts.concat());
    read(&assets.locate(Path::new("song.mid")).unwrap())
}

fn messages(sequence: &Sequence) -> Vec<(f64, [u8; 3])> {
    let message = |event: &Event| match &event.content {
        Content::Bytes(bytes) => Some((event.beat, bytes[..].try_into().ok()?)),
        Content::Marker(_) => None,
    };
    sequence.events.iter().filter_map(message).collect()
}

#[track_caller]
fn assert_plays(parts: &[&[u8]], expected: &[(f64, [u8; 3])], warning: Option<&str>) {
    let sequence = parse(parts).unwrap();
    assert_eq!(messages(&sequence), expected);
    assert_eq!(sequence.warnings.len(), warning.iter().len(), "{:?}", sequence.warnings);
    assert!(
        warning.is_none_or(|part| sequence.warnings[0].contains(part)),
        "{:?}",
        sequence.warnings
    );
}

#[test]
fn running_status_goes_on_after_a_meta_event_or_sysex() {
    for between in [&b"\0\xff\x01\x02hi"[..], b"\0\xf0\x04\x7e\x7f\x09\xf7"] {
        let notes = track(&[&NOTES[..7], between, &NOTES[7..], END]);
        assert_plays(&[&header(0, 1), &notes], &PLAYED, None);
    }
}

#[test]
fn wrappers_stray_bytes_and_unknown_chunks_change_nothing() {
    let (head, notes) = (header(0, 1), track(&[NOTES, END]));
    let files: [&[&[u8]]; 9] = [
        &[&head, &notes, b"\n"],
        &[&head, &notes, &[0x1a; 100]],
        &[&head, &notes, b"XFIH\0\0\0\x02ab"],
        &[&head, b"Junk\0\0\0\x08MTrk\0\0\0\0", &notes],
        &[b"RIFF\0\0\0\0RMIDdata\0\0\0\0", &head, &notes, b"\0LIST\x04\0\0\0INFO"],
        &[&[0; 128], &head, &notes, &[0; 50]],
        &[b"MThd\0\0\0\x08", &head[8..], b"\0\0", &notes],
        &[&head, &track(&[NOTES])],
        &[&head, &track(&[NOTES, END, &[0; 9]])],
    ];
    files.into_iter().for_each(|parts| assert_plays(parts, &PLAYED, None));
}

#[test]
fn a_track_of_any_wrong_length_plays_whole_and_so_does_the_next() {
    let (body, next) = ([NOTES, END].concat(), track(&[b"\x82\x20\x91\x30\x40", END]));
    let both = [&PLAYED[..], &[(3.0, [0x91, 48, 64])]].concat();
    for length in (0..60).chain([u32::MAX as usize]).filter(|&length| length != body.len()) {
        let notes = track_of_length(&body, length);
        assert_plays(&[&header(0, 1), &notes], &PLAYED, Some("track 1 has a wrong length"));
        assert_plays(&[&header(1, 2), &notes, &next], &both, Some("track 1 has a wrong length"));
    }
}

#[test]
fn a_data_byte_over_127_is_127_and_messages_of_the_cable_are_skipped() {
    let loud = track(&[b"\0\x90\x3c\x80\x60\x3c\0", END]);
    let expected = [(0.0, [0x90, 60, 127]), (1.0, [0x90, 60, 0])];
    assert_plays(&[&header(0, 1), &loud], &expected, Some("over 127"));
    for between in [&b"\0\xf1\x01"[..], b"\0\xf2\x01\x02", b"\0\xf4", b"\0\xf8", b"\0\xfe"] {
        let notes = track(&[&NOTES[..7], between, &NOTES[7..], END]);
        assert_plays(&[&header(0, 1), &notes], &PLAYED, Some("system message"));
    }
    assert_plays(
        &[&header(0, 1), &track(&[b"\0\x3c\x40", NOTES, END])],
        &PLAYED,
        Some("no message"),
    );
}

#[test]
fn tracks_play_together_but_in_format_2_one_after_the_other() {
    let first = track(&[b"\0\x90\x3c\x64\x60\x3c\0\x60\xff\x2f\0"]);
    let second = track(&[b"\0\x91\x40\x64\x60\x40\0", END]);
    let [on, off, next_on, next_off] =
        [[0x90, 60, 100], [0x90, 60, 0], [0x91, 64, 100], [0x91, 64, 0]];
    let together = [(0.0, on), (0.0, next_on), (1.0, off), (1.0, next_off)];
    assert_plays(&[&header(1, 2), &first, &second], &together, None);
    assert_plays(&[&header(0, 2), &first, &second], &together, Some("format 0"));
    assert_plays(&[&header(1, 1), &first, &second], &together, Some("promises 1"));
    assert_plays(&[&header(1, 3), &first, &second], &together, Some("promises 3"));
    let in_turn = [(0.0, on), (1.0, off), (2.0, next_on), (3.0, next_off)];
    assert_plays(&[&header(2, 2), &first, &second], &in_turn, None);
    let ends = [1, 2].map(|format| parse(&[&header(format, 2), &first, &second]).unwrap().end_beat);
    assert_eq!(ends, [2.0, 3.0]);
}

#[test]
fn a_file_that_is_cut_off_releases_its_notes_and_its_pedal() {
    let file = [header(0, 1), track(&[b"\0\xb0\x40\x7f", NOTES, END])].concat();
    let pedal = |beat, value| (beat, [0xb0, 64, value]);
    let expected =
        [&[pedal(0.0, 127)], &PLAYED[..3], &[(1.0, [0x80, 64, 0]), pedal(1.0, 0)]].concat();
    for lost in 5..=7 {
        assert_plays(&[&file[..file.len() - lost]], &expected, Some("cut off"));
    }
}

#[test]
fn tempo_changes_and_time_code_give_the_milliseconds() {
    let tempo = b"\0\xff\x51\x03\x0f\x42\x40";
    let notes = track(&[&NOTES[..7], tempo, &NOTES[7..], b"\x60\xff\x2f\0"]);
    let times = |head: &[u8]| {
        let sequence = parse(&[head, &notes]).unwrap();
        [sequence.events[1].ms, sequence.events[3].ms, sequence.end_ms].map(f64::round)
    };
    assert_eq!(times(&header(0, 1)), [500.0, 1500.0, 2500.0]);
    assert_eq!(times(&[&header(0, 1)[..12], &[-25_i8 as u8, 40]].concat()), [96.0, 192.0, 288.0]);
    assert_eq!(
        times(&[&header(0, 1)[..12], &[-29_i8 as u8, 1]].concat()),
        [3203.0, 6406.0, 9610.0]
    );
}

#[test]
fn a_sysex_in_packets_is_joined() {
    let packets = track(&[b"\0\xf0\x02\x43\x12\x60\xf7\x02\x01\xf7", END]);
    let events = parse(&[&header(0, 1), &packets]).unwrap().events;
    assert_eq!(
        (events.len(), &events[0].content),
        (1, &Content::Bytes(b"\xf0\x43\x12\x01\xf7".into()))
    );
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let head = header(0, 1);
    let files: [(&[u8], &str); 5] = [
        (b"", "empty"),
        (b"<html>", "MThd"),
        (b"SMF2CLIP", "MIDI 2.0"),
        (&head[..12], "cut off"),
        (&head, "no tracks"),
    ];
    for (file, cause) in files {
        assert!(parse(&[file]).err().unwrap().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn any_damage_gives_an_error_or_events_in_order() {
    let first = track(&[b"\0\xff\x51\x03\x07\xa1\x20\0\xf0\x02\x01\xf7", NOTES, END]);
    let whole = [header(2, 2), first, track(&[NOTES, END])].concat();
    for (at, byte) in
        (0..whole.len()).flat_map(|at| [0, 0x7f, 0x80, 0xf0, 0xff].map(|byte| (at, byte)))
    {
        let changed = parse(&[&whole[..at], &[byte], &whole[at + 1..]]);
        for sequence in [changed, parse(&[&whole[..at]])].into_iter().flatten() {
            let times = sequence.events.iter().map(|event| event.ms).chain([sequence.end_ms]);
            assert!(times.is_sorted() && sequence.end_ms.is_finite(), "{byte} at {at}");
        }
    }
}

#[test]
fn what_is_left_out_is_named() {
    for odd in [&b"\0\xf7\x03\x90\x30\x64"[..], b"\0\xf0\x02\x43\x12"] {
        assert_plays(
            &[&header(0, 1), &track(&[&NOTES[..7], odd, &NOTES[7..], END])],
            &PLAYED,
            Some("raw bytes"),
        );
    }
    let whole = track(&[NOTES, END]);
    assert_plays(&[&header(1, 1), &whole, b"\0", &whole], &PLAYED, Some("stray bytes"));
}
