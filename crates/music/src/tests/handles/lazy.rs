//! `-lazy`, `load` and `unload`.

use super::support::{game, game_with, perform, status};
use crate::tests::{sampler_with, wav};
use santoor_engine::Settings;
use santoor_testkit::{Player, allocations, allocator_calls, is_overload_warning, offline};

fn level(player: &mut Player, messages: &str) -> f32 {
    perform(player, &format!("stop 0; {messages}"), 0.02)[0][400]
}

#[test]
fn a_bank_plays_only_between_load_and_unload() {
    for (bank, start) in [("flat", "start 1 flat"), ("kit", "start 1 kit -note 62")] {
        let mut player = game("-lazy");
        assert_eq!(level(&mut player, start), 0.0);
        assert!(player.diagnostics().concat().contains("is not loaded; send `load` first"));
        assert_eq!(status(&mut player, "ended"), ["1 stolen"]);
        assert!(level(&mut player, &format!("load {bank}; load {bank}; {start}")) > 0.49);
        assert_eq!(status(&mut player, "loaded"), [bank; 2]);
        assert!(perform(&mut player, &format!("unload {bank}"), 0.1)[0][4000] > 0.49);
        assert_eq!(level(&mut player, start), 0.0);
    }
}

#[test]
fn memory_is_taken_at_load_and_given_back_after_the_last_voice() {
    let files = [("s/pad.wav", wav(&[0.5; 96_000], 48_000, 1))];
    let mut player = sampler_with("s -lazy", &files, &offline());
    let mut grown =
        |messages, seconds| allocations(|| _ = perform(&mut player, messages, seconds)).net_bytes;
    assert!(grown("load pad", 0.01) > 700_000);
    assert!(grown("unload pad", 0.01) < -700_000);
    assert!(grown("load pad; play pad; unload pad", 1.9) > 700_000);
    assert!(grown("bend 0", 0.2) < -700_000);
}

#[test]
fn many_banks_load_live_with_no_allocation_on_the_audio_thread() {
    let names = Vec::from_iter((0..40).map(|nth| format!("s/{nth:03}.wav")));
    let files = Vec::from_iter(names.iter().map(|name| (&name[..], wav(&[0.5; 4800], 48_000, 1))));
    let (mut player, mut sound) =
        (sampler_with("s -lazy", &files, &Settings::default()), [0.0; 512]);
    perform(&mut player, "bend 0", 0.01);
    for _ in 0..3 {
        for message in ["unload", "load", "unload", "load"] {
            for bank in 0..40 {
                player.controller.send("/do", &[message.into(), f64::from(bank).into()]).unwrap();
            }
        }
        let mut loaded = Vec::new();
        while loaded.len() < 40 {
            assert_eq!(allocator_calls(|| player.engine.process(&[], &mut sound)), 0);
            loaded.extend(status(&mut player, "loaded"));
        }
        assert!((0..40).all(|bank| loaded.contains(&bank.to_string())));
    }
    assert_eq!(player.diagnostics().into_iter().find(|it| !is_overload_warning(it)), None);
}

#[test]
fn a_start_that_comes_before_loaded_says_so() {
    let mut player = game_with("-lazy", &Settings::default());
    perform(&mut player, "load flat; start 1 flat", 0.01);
    assert!(player.diagnostics().concat().contains("`flat` is still loading"));
    assert_eq!(status(&mut player, "ended"), ["1 stolen"]);
}

#[test]
fn loaded_banks_stay_so_over_a_changed_file_and_another_folder() {
    let steady = |level: f32, frames: usize| wav(&vec![level; frames], 48_000, 1);
    let files = [("s/a.wav", steady(0.1, 480)), ("t/a.wav", steady(0.2, 480))];
    let mut player = sampler_with("s -lazy", &files, &offline());
    assert_eq!(level(&mut player, "load a; play a"), 0.1);
    std::fs::write(player.folder.path().join("s/a.wav"), steady(0.3, 500)).unwrap();
    player.controller.reload().unwrap();
    player.play(50);
    assert_eq!(level(&mut player, "play a"), 0.3);
    assert_eq!(level(&mut player, "folder t; play a"), 0.2);
    assert_eq!(status(&mut player, "loaded"), ["a"; 2]);
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn a_broken_file_is_named_once_and_a_bank_that_is_gone_fails() {
    let sound = wav(&[0.5; 480], 48_000, 1);
    let files = [("s/a/1.wav", sound.clone()), ("s/a/2.wav", b"RIFF".into()), ("s/b.wav", sound)];
    let mut player = sampler_with("s -lazy", &files, &offline());
    assert_eq!(level(&mut player, "load a; play a"), 0.5);
    assert!(matches!(&player.diagnostics()[..], [line] if line.contains("2.wav: error")));
    std::fs::remove_file(player.folder.path().join("s/b.wav")).unwrap();
    level(&mut player, "load b; load c");
    assert_eq!(status(&mut player, "failed"), ["b", "c"]);
    assert_eq!(player.diagnostics().len(), 2);
}
