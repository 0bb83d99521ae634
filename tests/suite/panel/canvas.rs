//! The drawing shows the running patch, and plays it.

use super::browser::{Browser, MIDDLE, pointer};
use super::{ENTER_KEY, run, start};
use crate::live::Live;
use crate::stage::Stage;

const UP_KEY: &str = "\u{e013}";

const CONTROLS: &str = "slider = [hsl] @steady 0 -> [print slider]
fader = [vsl] @size 20 101 @max 100 -> [print fader]
toggle = [tgl] -> [print toggle]
button = [bng] -> [print button]
radio = [hradio] @count 4 -> [print radio]
number = [nbx] @max 50 -> [print number]
atom = [floatatom] @size 6 -> [print atom]
word = [symbolatom] -> [print word]
words = [listbox] @size 12 -> [print words]
message = {one 2, three} -> [print message]
[r /all] -> {set $1} -> (slider, fader, toggle, radio, number, atom, message)
[r /press] -> button
";

fn expect_value(page: &Browser, name: &str, text: &str) {
    page.wait(&format!("all('#box-{name}')[0]?.ariaValueText == {text:?}"));
}

/// The numbers that a drag prints, up to the mark that is sent after it.
fn dragged(live: &Live, page: &Browser) -> Vec<f32> {
    page.press(pointer(), "#box-button");
    let lines = std::iter::repeat_with(|| live.next_print()).take_while(|it| it != "button: bang");
    lines.map(|line| line.split_once(": ").unwrap().1.parse().unwrap()).collect()
}

#[test]
fn controls_with_no_name_play_where_they_stand_and_a_recorded_score_replays_them() {
    let stage = Stage::new("");
    stage.write("main.wire", CONTROLS);
    let (live, url) = run(&stage, "main.wire --record-score take.txt");
    let page = Browser::open(&url);
    expect_value(&page, "slider", "0");
    for (name, at, lines) in [
        ("toggle", MIDDLE, &["toggle: 1"][..]),
        ("toggle", MIDDLE, &["toggle: 0"]),
        ("radio", [0.6, 0.5], &["radio: 2"]),
        ("message", MIDDLE, &["message: one 2", "message: three"]),
    ] {
        page.press_at(pointer(), &format!("#box-{name}"), at);
        lines.iter().for_each(|line| assert_eq!(live.next_print(), *line));
    }
    for (name, typed, line) in [
        ("number", "70", "number: 50"),
        ("atom", "-1.5", "atom: -1.5"),
        ("word", "a b", "word: symbol a\\ b"),
        ("words", "1 b", "words: 1 b"),
    ] {
        page.press(pointer(), &format!("#box-{name}"));
        page.wait("document.activeElement.id == 'entry'");
        typed.chars().chain(ENTER_KEY.chars()).for_each(|key| page.hit(&key.to_string()));
        assert_eq!(live.next_print(), line);
    }

    // As in Pd, each pixel is a step, so these give whole numbers.
    for (name, from, by) in [("slider", [0.1, 0.5], [48, 0]), ("fader", MIDDLE, [0, -48])] {
        page.drag(pointer(), &format!("#box-{name}"), from, by);
        let values = dragged(&live, &page);
        assert!(values.is_sorted() && values.iter().all(|it| it.fract() == 0.0), "{values:?}");
        assert!(*values.last().unwrap() > 20.0, "{values:?}");
    }
    page.drag(
        pointer(),
        "#box-atom",
        MIDDLE,
        if pointer() == "touch" { [48, 0] } else { [0, -24] },
    );
    assert_eq!(dragged(&live, &page).last(), Some(&22.5));
    page.eval("all('#box-radio')[0].focus()");
    page.hit(UP_KEY);
    assert_eq!(live.next_print(), "radio: 3");

    live.stop();
    let replay = stage.santoor("render main.wire --score take.txt -o replay.wav");
    replay.expect(0, &[]);
    assert!(replay.printed.starts_with("toggle: 1\ntoggle: 0\nradio: 2\nmessage: one 2\n"));
    assert!(replay.printed.ends_with("atom: 22.5\nbutton: bang\nradio: 3\n"), "{}", replay.printed);
}

#[test]
fn controls_show_their_present_values_and_looks() {
    let looks = "sign = [cnv] @receive sign\nmeter = [vu] @receive meter\n[r /cells] -> {number $1} -> radio\n";
    let (_stage, live, url) = start(&format!("{CONTROLS}{looks}"));
    let page = Browser::open(&url);
    expect_value(&page, "slider", "0");
    live.send("/all", &[12345.67_f32.into()]);
    for name in ["slider", "fader", "toggle", "radio", "number", "atom"] {
        expect_value(&page, name, "12345.67");
    }
    page.wait_for_text("#box-atom .value", "12346");
    page.wait_for_text("#box-message", "12345.67");
    let travel =
        |name: &str| format!("all('#box-{name} .value')[0].getAttribute('d').split('m')[0]");
    page.wait(&format!("{} == 'M124 0'", travel("slider")));
    assert_eq!(page.eval("all('#box-toggle .value')[0].getAttribute('opacity')"), "1");

    live.send("/cells", &[6.into()]);
    page.wait(&format!("{} == 'M90 0'", travel("radio")));
    live.send("/sign", &["label".into(), "Verse".into()]);
    live.send("/sign", &["color".into(), "#102030".into(), "#ffffff".into()]);
    page.wait("all('#box-sign .label').some((it) => it.textContent == 'Verse' && getComputedStyle(it).fill == 'rgb(255, 255, 255)')");
    live.send("/meter", &[(-6).into()]);
    page.wait("all('#box-meter .level')[0].getAttribute('stroke-dasharray') == '0.5 1'");

    page.eval("(new MutationObserver(() => (window.hasFlashed = true)).observe(all('#box-button .value')[0], { attributeFilter: ['class'] }), 0)");
    live.send("/press", &[]);
    page.wait("window.hasFlashed");
}

#[test]
fn panels_on_a_parent_play_and_the_built_in_output_can_be_turned_up() {
    let stage = Stage::new("");
    // The number box ends at the edge of the panel in a font as low as Pd's.
    let knob = "canvas @graph 0 0 1 1 60 40 2 0 0\nvalue = [floatatom] @label {$1-x} @label_at 2 @at 22 22 -> [print $1]\n";
    stage.write("dial.wire", knob);
    stage.write("main.wire", "left = [dial a]\nright = [dial b]\n[osc~ 440] -> out = [output~]\n");
    let (live, url) = run(&stage, "main.wire --record out.wav");
    let page = Browser::open(&url);
    page.wait_for_text("#box-right-value .label", "b-x");
    expect_value(&page, "right-value", "0");
    page.press(pointer(), "#box-right-value .frame");
    page.type_into("#entry", &format!("7{ENTER_KEY}"));
    assert_eq!(live.next_print(), "b: 7");
    expect_value(&page, "right-value", "7");
    expect_value(&page, "left-value", "0");

    page.drag(pointer(), "#box-out-fader .body", [0.5, 0.9], [0, -100]);
    expect_value(&page, "out-percent", "100");
    page.wait("all('#meters .meter output').some((it) => Math.abs(it.textContent) < 0.2)");
    live.stop();
    let peak = stage.wav("out.wav").samples::<f32>().map(Result::unwrap).fold(0.0, f32::max);
    assert!((0.98..1.05).contains(&peak), "{peak}");
}

#[test]
fn arrays_show_their_present_contents_and_can_be_drawn_in() {
    let patch = "array steps 4\n[r /read] -> [array get steps] -> [print steps]
[r /fill] -> {; steps 1 1; steps xlabel -1.1 0 3}
long = [array define long 3000000]\n[r /spike] -> {2000000 5} -> long\n";
    let (_stage, live, url) = start(patch);
    let page = Browser::open(&url);
    let outline = "all('#drawing .points')[0]?.getAttribute('d')";
    page.wait(&format!("{outline} == 'M0 70H200'"));
    live.send("/fill", &[]);
    page.wait(&format!("{outline} == 'M0 70L66.6 0L133.3 70H200'"));
    page.wait("all('[data-kind=array] text').some((it) => it.textContent == '3')");
    let scale =
        page.eval("all('.surface')[0].getBoundingClientRect().width / 200").as_f64().unwrap();
    page.drag(pointer(), ".surface", [0.02, 0.25], [(190.0 * scale) as i32, (70.0 * scale) as i32]);
    page.wait(&format!("Number({outline}.split(' ').at(-1)) > 100"));
    live.send("/read", &[]);
    let line = live.next_print();
    let values = Vec::from_iter(line.split(' ').skip(1).map(|it| it.parse::<f32>().unwrap()));
    assert!(values.is_sorted_by(|one, next| one > next) && values.len() == 4, "{line}");
    assert!(values[0] > 0.2 && (values[3] + 0.5).abs() < 0.05, "{line}");

    // One point among millions shows, and widens a scale that nobody has chosen.
    page.double_click(pointer(), "#box-long");
    page.wait(&format!("{outline} == 'M0 150H600'"));
    live.send("/spike", &[]);
    page.wait_for_text("#drawing .bound", "5");
    page.wait(&format!("{outline}.includes('V0')"));
}

#[test]
fn boxes_and_scalars_that_messages_make_are_drawn_and_play() {
    let patch =
        "sub shape\nkind = [struct dot float x float y]\n[filledpolygon 900 0 1 0 0 20 0 20 20]
[r /dot] -> {add pd-made x $1 y -30} -> kind\nend\nsub made\nend
[r /make] -> {; pd-made msg 20 20 fresh; pd-made obj 20 60 print made; pd-made connect 0 0 1 0}\n";
    let (_stage, live, url) = start(patch);
    let page = Browser::open(&url);
    page.double_click(pointer(), "#box-made");
    page.wait_for_text("#trail", "made");
    live.send("/make", &[]);
    page.wait("all('#drawing .wire').length == 1");
    live.send("/dot", &[100.into()]);
    live.send("/dot", &[150.into()]);
    page.wait("all('.scalars path').length == 2");
    page.press(pointer(), "#drawing [data-kind=message]");
    assert_eq!(live.next_print(), "made: fresh");
}

#[test]
fn key_objects_get_the_keyboard_but_for_what_is_typed_into_a_field() {
    let patch = "[key] -> [print down]\n[keyup] -> [print up]\nname = [keyname] -> both = [pack f s] -> [print name]\nname.1 -> both.1\n";
    let (_stage, live, url) = start(patch);
    let page = Browser::open(&url);
    page.wait("!all('#keys')[0].hidden");
    page.type_into("#search", "x");
    page.press_at(pointer(), "#drawing", [0.9, 0.9]);
    page.hit("a");
    page.key_down(UP_KEY);
    for line in ["down: 97", "name: 1 a", "up: 97", "name: 0 a", "down: 0", "name: 1 Up"] {
        assert_eq!(live.next_print(), line);
    }
    // A page that goes leaves no key held.
    page.visit("about:blank");
    assert_eq!([live.next_print(), live.next_print()], ["up: 0", "name: 0 Up"]);
}

#[test]
fn a_finger_that_scrolls_from_a_control_does_not_play_it() {
    let (_stage, live, url) = start(CONTROLS);
    let page = Browser::open(&url);
    expect_value(&page, "slider", "0");
    for name in ["slider", "toggle", "radio", "atom", "message"] {
        page.drag("touch", &format!("#box-{name}"), [0.8, 0.5], [3, -60]);
        page.wait_until_still();
    }
    page.press("mouse", "#box-button");
    assert_eq!(live.next_print(), "button: bang");
}

#[test]
fn two_fingers_on_an_array_zoom_and_draw_nothing() {
    let (_stage, live, url) = start("array steps 4\n[r /read] -> [array get steps] -> [print]\n");
    let page = Browser::open(&url);
    page.wait("all('#drawing .points').length");
    let width = "all('#drawing svg')[0].getBoundingClientRect().width";
    let before = page.eval(width);
    page.spread(".surface", 60);
    page.wait(&format!("{width} > {before} * 1.5"));
    live.send("/read", &[]);
    assert_eq!(live.next_print(), "print: 0 0 0 0");
}
