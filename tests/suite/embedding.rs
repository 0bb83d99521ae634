//! The library as a game uses it.

use santoor::{Assets, Report, Settings};
use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn offline(assets: Option<Assets>) -> Settings {
    let mut settings = Settings::default();
    (settings.real_time, settings.assets) = (false, assets);
    settings
}

fn pack(folder: &Path) -> Assets {
    let assets = Assets::new();
    for file in walkdir::WalkDir::new(folder).into_iter().flatten().filter(|it| it.path().is_file())
    {
        assets
            .insert(file.path().strip_prefix(folder).unwrap(), std::fs::read(file.path()).unwrap());
    }
    assets
}

#[test]
fn patches_sounds_and_scores_play_alike_from_memory() {
    for (folder, patch) in [
        ("patches/pegs", "main.wire"),
        ("tests/probes/io-readsf", "main.pd"),
        ("tests/probes/array-soundfiler-read", "main.pd"),
        ("tests/probes/patch-declare", "main.pd"),
    ] {
        let play = |folder: &Path, assets| {
            let (mut engine, mut controller) =
                santoor::open(folder.join(patch), &offline(assets)).unwrap();
            let has_score = controller.play_score(folder.join("demo.score")).is_ok();
            let mut sound = vec![0.0; 2 * 96_000];
            engine.process(&[], &mut sound);
            let reports = std::iter::from_fn(|| controller.poll());
            let lines = reports
                .map(|report| if let Report::Print(line) = report { line } else { String::new() });
            (has_score, Vec::from_iter(lines), sound)
        };
        let scratch = santoor_testkit::answer::scratch_copy(&Path::new(ROOT).join(folder));
        let from_disk = play(scratch.path(), None);
        assert!(!from_disk.1.is_empty() || from_disk.2.iter().any(|sample| *sample != 0.0));
        // Packed after playing, since a probe writes the sounds that it reads.
        let assets = pack(scratch.path());
        drop(scratch);
        let from_memory = play(Path::new(""), Some(assets));
        assert!(from_memory.0 == from_disk.0 && from_memory.2 == from_disk.2, "{folder}");
    }
}

#[test]
fn sixty_four_engines_on_several_threads_each_equal_their_solo_render() {
    const BUFFERS: usize = 24;
    let open = |index: usize| {
        let assets = Assets::new();
        assets.insert(
            "voice.wire",
            format!("[r note] -> [mtof] -> [osc~] -> [+~ {index}] -> [outlet~]").into_bytes(),
        );
        assets.insert(
            "main.wire",
            *b"array wave 64\n[noise~] -> ([tabsend~ wave], [throw~ bus])\n[catch~ bus] => out = [dac~]
               [loadbang] -> [metro 7] -> [random 40] -> [+ 50] -> ([s note], [value last])
               ([voice], [tabreceive~ wave]) -> [delwrite~ echo 30]\n[delread~ echo 20] -> out",
        );
        santoor::open("main.wire", &offline(Some(assets))).unwrap().0
    };
    let solo = Vec::from_iter((0..64).map(|index| {
        let mut sound = vec![0.0; BUFFERS * 882];
        open(index).process(&[], &mut sound);
        sound
    }));
    assert!(solo.windows(2).all(|pair| pair[0] != pair[1]));
    let mut engines = Vec::from_iter((0..64).map(|index| (open(index), vec![0.0; BUFFERS * 882])));
    std::thread::scope(|threads| {
        for share in engines.chunks_mut(16) {
            threads.spawn(move || {
                for buffer in 0..BUFFERS {
                    share.iter_mut().for_each(|(engine, sound)| {
                        engine.process(&[], &mut sound[buffer * 882..][..882])
                    });
                }
            });
        }
    });
    assert!(engines.iter().map(|(_, sound)| sound).eq(&solo));
}
