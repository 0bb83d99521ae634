use super::{Encoding, Preset, read};
use crate::atom::value::Value;

fn error_lines(text: &str) -> (Preset, Vec<u32>) {
    let (preset, errors) = read(text).unwrap();
    (preset, errors.iter().map(|error| error.span.line).collect())
}

#[test]
fn a_preset_reads_back() {
    let learned = "preset 2; learn /gain 7 17 range 1 0.1 curve 2 pickup 14bit feedback 2;
                   learn pan 10 1 relative sign-up steps 40 feedback;";
    let odd = ["", "\"\"", "\"", "a b", "$1", "12", ",", "\\;", "two\n# lines", "a\u{a0}b", "x"];
    let mut words = Vec::from_iter(odd.map(Value::from));
    words.extend([f64::from(0.1_f32), 4_294_967_295.0, f64::INFINITY].map(Value::from));
    let preset = Preset {
        patch: Some("my patch".into()),
        values: vec![("a b;".into(), 0.25), ("7".into(), 1_234_567_891.0)],
        controllers: read(learned).unwrap().0.controllers,
        states: vec![("./a/savestate#2".into(), words.clone()), ("./b".into(), vec![])],
        texts: vec![
            ("empty".into(), vec![]),
            ("open".into(), [&words[..], &[";".into(), ";".into()], &words].concat()),
        ],
        arrays: vec![("wave".into(), (-45..39).map(|power| 1.1 * 10_f32.powi(power)).collect())],
    };
    assert_eq!(preset.controllers.len(), 2);
    assert_eq!(read(&preset.to_string()).unwrap(), (preset, vec![]));
}

#[test]
fn typos_are_reported() {
    let (preset, lines) =
        error_lines("# mine\r\npreset 1;\r\nset a 0,5;\r\nset b 1\r\nset c 2;\r\nx;\r\n\tset d 3");
    assert_eq!(preset.values, [("d".into(), 3.0)]);
    assert_eq!(lines, [3, 4, 6]);
    assert_eq!(read("# mine\rpreset 1;\r# soft\rset d 3;\r").unwrap(), (preset, vec![]));
    assert!(read("preset 3;").unwrap_err().message.contains("newer"));
    assert!(read("").unwrap_err().message.contains("no preset"));
    let options = ["", "128", "1 0", "1 1 range 1 1", "1 1 curve 0", "40 1 14bit", "1 1 loud"];
    for words in options.into_iter().chain(["1 1 relative pickup", "1 1 steps 4"]) {
        assert_eq!(error_lines(&format!("preset 2; learn a {words};")).1, [1], "{words}");
    }
}

#[test]
fn an_array_with_a_bad_line_is_left_out_whole() {
    let text = "preset 2;\narray a;\npoints 1\n2;\nset x;\narray b;\npoints 1 x;\npoints 3;\nset y 1;\npoints 4;";
    let (preset, lines) = error_lines(text);
    assert_eq!(preset.arrays, [("a".into(), vec![1.0, 2.0])]);
    assert_eq!(lines, [5, 7, 7, 10]);
}

#[test]
fn encoders_count_both_ways() {
    use Encoding::*;
    for (encoding, up, down) in
        [(TwosComplement, 2, 126), (Offset, 66, 62), (SignBit, 2, 66), (InvertedSignBit, 66, 2)]
    {
        assert_eq!([up, down].map(|value| encoding.steps(value)), [2, -2]);
    }
}
