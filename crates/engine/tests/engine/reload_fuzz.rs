//! Every class, reloaded between random arguments while it gets messages.

use fastrand::Rng;
use santoor_engine::classes::{own_classes, pd_classes};
use santoor_testkit::{Player, offline, patch};

const WORDS: &[&str] = &["0", "1", "2", "3", "-1", "0.5", "64", "1000", "t", "f", "$f1"];
/// These would reach outside the test.
const LEFT_OUT: &[&str] =
    &["net", "file", "stdout", "pd", "#", "write", "soundfiler", "text", "qlist", "array", "until"];

#[test]
fn no_class_fails_when_its_arguments_are_edited() {
    let mut random = Rng::with_seed(19);
    let names = pd_classes().chain(own_classes()).map(|class| class.names[0]);
    for name in names.filter(|name| !LEFT_OUT.iter().any(|it| name.starts_with(it))) {
        let fade_ms = if random.bool() { 20 } else { 50 };
        let mut version = || {
            let words =
                Vec::from_iter((0..random.usize(..4)).map(|_| *random.choice(WORDS).unwrap()));
            patch(
                &["r in", &format!("{name} {}", words.join(" ")), "table t 67", "r cold"],
                "0>1 3>1.1",
            )
        };
        let settings = offline().with(|it| it.reload_fade_ms = fade_ms);
        let mut player = Player::with_files(&[("main.pd", version().as_bytes())], &settings);
        for round in 0..6 {
            player.ask("cold", &[f64::from(round)]);
            player.ask("in", &[3.0, 20.0][..round as usize % 3]);
            player.save("main.pd", &version());
            let _may_be_refused = player.controller.reload();
            assert!(player.play(3).concat().iter().all(|sample| sample.is_finite()));
        }
        assert_eq!(
            player.engine.world().status.panics.get(),
            0,
            "[{name}]: {:?}",
            player.diagnostics()
        );
    }
}
