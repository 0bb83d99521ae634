//! The last step of `tests/releases/freeze`: records a release's answers and its inventory.

use super::inventory::{self, Build};
use super::{folder, stored};
use std::fs;
use std::path::PathBuf;

#[test]
#[ignore = "tests/releases/freeze runs it"]
fn record() {
    let release = std::env::var("SANTOOR_RELEASE").expect("SANTOOR_RELEASE names the release");
    let checkout = PathBuf::from(std::env::var_os("SANTOOR_CHECKOUT").expect("SANTOOR_CHECKOUT"));
    let libraries = checkout.join("target/release");
    let build = Build { santoor: libraries.join("santoor"), libraries, checkout };

    let answers = folder(&release).join("answers");
    fs::create_dir_all(&answers).unwrap();
    for case in stored::cases(&release) {
        let render = case.play(&release, &build.santoor);
        fs::write(answers.join(format!("{}.messages", case.name)), render.messages).unwrap();
        fs::write(answers.join(format!("{}.sound", case.name)), render.sound.to_string()).unwrap();
    }

    let entries = inventory::list(&build);
    assert_eq!(inventory::missing(&build, &entries), [""; 0], "the release lacks its own entries");
    fs::write(folder(&release).join("inventory.txt"), entries.join("\n") + "\n").unwrap();
}
