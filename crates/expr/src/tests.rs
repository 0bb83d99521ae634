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

#[test]
fn like_filters_in_lanes_give_the_samples_that_each_gives_alone() {
    for formula in [
        "$y1 + N * $y2; $y2 + N * ($x1 - $y1 - 0.6 * $y2)",
        "if($x1 > $y1, $y1 + N * ($x1 - $y1), min($y1 * 0.9, $x1[-3]))",
        "$y2 * N + $x1; $y1",
        "sin($y1 + $x1) * cos(N) + ($x1 != $x1[-1]) + $y1[-20.5] / 4",
    ] {
        let play = |voices: &[usize]| {
            let text =
                |voice: &usize| format!("fexpr~ {}", formula.replace('N', &format!("0.{voice}")));
            let filters = Vec::from_iter(voices.iter().map(text));
            let mut boxes = vec!["noise~", "dac~"];
            boxes.extend(filters.iter().map(String::as_str));
            let wires = String::from_iter((2..boxes.len()).map(|filter| format!("0>{filter} ")));
            Player::new(&boxes, &format!("{wires} {}>1", boxes.len() - 1)).play(3)[0].clone()
        };
        assert_eq!(play(&[1, 2, 3, 4, 5]), play(&[5]), "{formula}");
        assert_ne!(play(&[4]), play(&[5]), "{formula}");
    }
}

#[test]
fn a_branch_that_is_not_taken_has_no_effect() {
    let play = |formula: &str| {
        let boxes =
            ["sig~ 0", formula, "v kept", "table t 4", "r ask", "expr kept + t[0]", "print"];
        let mut player = Player::new(&boxes, "0>1 4>5 5>6");
        player.play(1);
        (player.diagnostics().len(), player.ask("ask", &[]))
    };
    let effects = "1 / $x1 + (kept = 2.5) + (t[0] = 4.5)";
    let (warnings, told) = play(&format!("fexpr~ if($x1, {effects}, 0.5)"));
    assert!(warnings == 0 && told[0].ends_with(" 0"), "{told:?}");
    let (warnings, told) = play(&format!("fexpr~ if($x1, 0.5, {effects})"));
    assert!(warnings == 1 && told[0].ends_with(" 7"), "{told:?}");
}

#[test]
fn a_decay_ends_in_zero_and_not_in_denormals() {
    let boxes = ["fexpr~ $y1 * 0.9", "dac~", "loadbang", "msg set y1 1"];
    let [sound, _] = Player::new(&boxes, "0>1 2>3 3>0").play(20);
    assert_eq!((sound[0], sound[sound.len() - 1]), (0.9, 0.0));
}

#[test]
fn every_function_gives_the_same_on_vectors_as_sample_by_sample() {
    let unary = "ceil round rint trunc modf int float floor cbrt exp expm1 log log10 log1p tan asin \
        acos atan sinh cosh asinh atanh mtof ftom dbtorms rmstodb dbtopow powtodb";
    let formulas = (unary.split(' ').map(|name| format!("{name}(A)")))
        .chain(["pow", "atan2", "hypot", "fmod", "copysign"].map(|name| format!("{name}(A, B)")))
        .chain(["%", "&&", "||", "&", "|", "^", "<<", ">>"].map(|sign| format!("A {sign} B")));
    for formula in formulas {
        for scale in ["3", "100", "3e9"] {
            let [vectors, samples] = [("expr~", "$v"), ("fexpr~", "$x")].map(|(class, port)| {
                let formula = formula.replace('A', &format!("{port}1"));
                let formula = formula.replace('B', &format!("({port}2 * 9)"));
                let words = format!("{class} {formula}; {port}2");
                let boxes = ["noise~", &format!("*~ {scale}"), "noise~", &words, "dac~"];
                Player::new(&boxes, "0>1 1>3 2>3.1 3>4").play(4)[0].clone()
            });
            let is_same = |(a, b): (&f32, &f32)| a == b || a.is_nan() && b.is_nan();
            assert!(vectors.iter().zip(&samples).all(is_same), "{formula} within {scale}");
        }
    }
}
