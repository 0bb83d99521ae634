//! Errors and limits, where santoor does not follow Pd. The probes cover the rest.

use santoor_testkit::Player;

fn diagnostics_of(words: &str) -> String {
    Player::new(&[words], "").diagnostics().join("\n")
}

#[test]
fn an_error_says_what_is_missing() {
    for (words, advice) in [
        ("expr (1 + 2", "`)` is missing at the end"),
        ("expr 1 2", "an operator is missing before `2`"),
        ("expr 3 * / 4", "a value is missing before `/ 4`"),
        ("expr min(1)", "give it 2"),
        ("expr sine(1)", "no function sine()"),
        ("expr $f1 + $i1", "keep to one letter"),
        ("expr $f101", "from 1 to 100"),
        ("expr~ $f1", "the first inlet is a signal"),
        ("expr~ t[$v1]", "use [fexpr~]"),
        ("fexpr~ $y2", "an outlet that the box lacks"),
    ] {
        let diagnostics = diagnostics_of(words);
        assert!(diagnostics.contains(advice), "{words}: {diagnostics}");
    }
}

#[test]
fn nesting_is_limited_but_length_is_not() {
    for opening in ["(", "-", "abs(", "v=", "t["] {
        assert!(diagnostics_of(&format!("expr {}1", opening.repeat(50_000))).contains("limit"));
    }
    let sum = format!("expr 0{}", "+1".repeat(50_000));
    assert_eq!(Player::new(&["loadbang", &sum, "print"], "0>1 1>2").printed(), ["print: 50000"]);
}

#[test]
fn integer_overflow_wraps_and_division_by_zero_warns_once() {
    let lowest = "(0x4000000000000000*2)";
    let words = format!("expr {lowest}/-1; abs({lowest}); (1<<31)%-1; 1/0; 1%0");
    let mut player = Player::new(&["loadbang", &words, "print"], "0>1 1>2 1.2>2 1.3>2");
    assert_eq!(player.printed(), ["print: 0", "print: 0", "print: -9.22337e+18"]);
    assert_eq!(player.diagnostics().len(), 1);
}

#[test]
fn a_filter_gives_the_same_samples_on_floats_alone_as_with_types() {
    for formula in [
        "$x1 + 0.5 * $y1[-1] - $x[-2] / 3",
        "if($x1 > $x1[-1], $x1, $y1 * 0.99)",
        "if($x1 > 0, 1, if($x1 < -0.5, 2, $y1[0])) * $x1",
        "if($x1 > 0, 3, 5) / 2",
        "$x1[-1.5] + $x1[3] + $x1[-500] + $y1[$x1 * 9] / 9",
        "tanh($x1 - $y1[-2]) + $x1 / floor($x1)",
        "kept = kept * 0.5 + t[$x1 * 4] + $x1",
        "t[$x1 * 4] = t[1] * 0.5 + $x1",
    ] {
        // A product of two integers keeps the second one off that path.
        let [plain, typed] = ["", "; $i2 * $i2"].map(|more| {
            let boxes =
                ["noise~", &format!("fexpr~ {formula}{more}"), "dac~", "v kept", "table t 4"];
            Player::new(&boxes, "0>1 1>2").play(3)[0].clone()
        });
        assert_eq!(plain, typed, "{formula}");
        assert!(plain.iter().any(|&sample| sample != plain[0]), "{formula}");
    }
}
