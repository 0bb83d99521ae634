use super::{Drawn, ScalarBuffer, to_pixels};
use santoor_patch::layout::{Font, Rect};
use santoor_testkit::{Player, allocator_calls, offline};

const FONT: Font = Font { width: 7, height: 16 };

/// Fails if reading allocates.
fn read(player: &Player, capacity: usize) -> ScalarBuffer {
    let (mut buffer, world) = (ScalarBuffer::with_capacity(capacity), player.engine.world());
    assert_eq!(allocator_calls(|| buffer.read(world, world.root())), 0);
    buffer
}

fn draw(player: &Player) -> Drawn {
    let buffer = read(player, 10_000);
    assert!(!buffer.is_cut_short());
    buffer.draw(|x, y| (x, y), FONT)
}

fn values(drawn: &Drawn, attribute: &str) -> Vec<String> {
    let start = format!(" {attribute}=\"");
    drawn.svg.split(&start).skip(1).map(|rest| rest[..rest.find('"').unwrap()].into()).collect()
}

fn outlines(player: &Player) -> Vec<String> {
    values(&draw(player), "d")
}

/// One scalar at 10 20, with an array of three elements.
fn plotted(element: &str, plot: &str, elements: &str) -> Player {
    Player::wire(&format!(
        "sub element\n{element}\nend\n[struct t float x float y float on array a e]\n[plot {plot}]
        scalar {{t 10 20 0; {elements};;}}"
    ))
}

#[test]
fn shapes_take_constants_and_scaled_fields() {
    let drawn = draw(&Player::wire(
        "[struct t float x float y float size float color]
        [drawpolygon color 3 0 0 size 0 size(0:100)(0:-50) size(0:10)]
        [filledpolygon -x 90 9 0 0 0 5 0 5]
        [drawcurve 0 1 0 0 10 0 10 10 20 10]
        [filledcurve 999 0 1 0 0 10 0 10 10]
        scalar {t 100 200 40 742}",
    ));
    let expected = [
        "M100 200 140 200 80 210",
        "M100 200 105 200 105 200z",
        "M100 200Q110 200 110 205Q110 210 120 210",
        "M105 205Q100 200 105 200Q110 200 110 205Q110 210 105 205z",
    ];
    assert_eq!(values(&drawn, "d"), expected);
    assert_eq!(values(&drawn, "stroke"), ["#e08040", "#0000ff", "#000000", "#000000"]);
    assert_eq!(values(&drawn, "fill"), ["none", "#00ff00", "none", "#ffffff"]);
    assert_eq!(values(&drawn, "stroke-width"), ["3", "1", "1", "1"]);
    assert_eq!(drawn.bounds, Some(Rect { x: 78, y: 198, width: 64, height: 14 }));
}

#[test]
fn a_plot_has_each_style_and_its_elements_own_drawings() {
    let plain = |plot| outlines(&plotted("[struct e float y]", plot, "1; 2; 4"));
    assert_eq!(plain("a 0 1 0 0 5"), ["M10 21 15 22 20 24"]);
    assert_eq!(plain("-c -y y(0:4)(0:-40) a 0 1 0 0 5"), ["M10 10Q15 0 20 -20"]);
    assert_eq!(plain("a 0 2 0 0 5 0"), ["M10 22H15M15 23H20M20 25H25"]);
    assert!(plain("a 0 0").is_empty() && plain("-v on a").is_empty() && plain("x").is_empty());

    let element = "[struct e float p float y float w]\n[drawpolygon 0 1 0 0 w 0]";
    let wide = |plot| outlines(&plotted(element, plot, "0 0 1; 30 5 2"));
    let band = "M10 19 40 23 40 27 10 21z";
    assert_eq!(wide("-x p a 0 1 0 0"), [band, "M10 20 11 20", "M40 25 42 25"]);
    assert_eq!(wide("-vs on -x p a 0 1 0 0"), [band]);
}

#[test]
fn numbers_symbols_and_texts_follow_their_fields_and_stay_text() {
    let mut player = Player::wire(
        "[struct t float n symbol s text words]
        [drawnumber n 0 0 900 n=]\n[drawsymbol s 0 20]\n[drawtext words 0 40]
        scalar {t 1.5 <b>; one 2 \\; three;}
        [r go] -> {traverse pd-main.wire, next} -> [pointer] -> both = [t b p]
        both.1 -> (number.1, line.3)
        both.0 -> {7} -> number = [set t n]
        both.0 -> {list four} -> line = [text set -s t words]",
    );
    let texts = |player: &Player| {
        let svg = draw(player).svg;
        Vec::from_iter(svg.lines().map(|line| line.split(['>', '<']).nth(2).unwrap().to_owned()))
    };
    assert_eq!(texts(&player), ["n=1.5", "&lt;b&gt;", "one 2;", "three"]);
    let before = read(&player, 100);
    assert!(before == read(&player, 100));
    player.ask("go", &[]);
    assert_eq!(player.diagnostics(), [""; 0]);
    assert_eq!(texts(&player), ["n=7", "&lt;b&gt;", "four;", "three"]);
    assert!(before != read(&player, 100));
}

#[test]
fn a_float_shows_an_instruction_unless_a_field_does() {
    let patch = "[struct t float on]\nscalar {t 1}
        [r plain] -> [drawpolygon -n 0 1 0 0 1 1]\n[r field] -> [drawpolygon -v on 0 1 0 0 2 2]";
    let mut player = Player::wire(patch);
    assert_eq!(outlines(&player), ["M0 0 2 2"]);
    player.ask("plain", &[1.0]);
    player.ask("field", &[0.0]);
    assert!(player.diagnostics()[0].contains("a float does nothing"));
    player.edit_wire(&format!("{patch}\n[print]"));
    player.play(100);
    assert_eq!(outlines(&player), ["M0 0 1 1", "M0 0 2 2"]);
    player.ask("plain", &[0.0]);
    assert_eq!(outlines(&player), ["M0 0 2 2"]);
}

#[test]
fn long_arrays_are_thinned_from_end_to_end_until_all_fit() {
    let scalars = "scalar {t}\n".repeat(20);
    let player =
        Player::wire(&format!("[struct t array a float 50001]\n[plot a 0 1 0 0]\n{scalars}"));
    let buffer = read(&player, 10_000);
    assert!(buffer.is_cut_short() && !read(&player, 50_000).is_cut_short());
    let all = values(&buffer.draw(|x, y| (x, y), FONT), "d");
    assert!(
        all.len() == 20 && all.iter().all(|it| it.starts_with("M0 0 ") && it.ends_with(" 50000 0"))
    );
    assert!(read(&player, 100).is_cut_short() && read(&player, 0).is_cut_short());
}

#[test]
fn endless_templates_and_huge_values_are_cut_short() {
    for length in [1, 1_000_000_000] {
        let player = Player::wire(&format!(
            "[struct t float x float big array a t {length}]\n[plot a big big]\n[drawtext x big big big]
            [filledcurve big -5 big 0 0 big big big(0:1e-44)(0:1e38) 0]\nscalar {{t -1e38 3e38}}"
        ));
        let buffer = read(&player, 5000);
        let drawn = buffer.draw(|x, y| (x * 1e300, y * f64::INFINITY), FONT);
        assert!(buffer.is_cut_short() && drawn.svg.len() < 1 << 20);
        assert!(!drawn.svg.contains("NaN") && drawn.bounds.unwrap().width < 1 << 20);
    }
    let hidden = Player::wire("[struct t array a t 1000]\n[plot a 0 0]\nscalar {t}");
    assert!(read(&hidden, 5000).is_cut_short());
    let words = "é ".repeat(3000);
    let wordy = Player::wire(&format!("[struct t text w]\n[drawtext w]\nscalar {{t; {words};}}"));
    assert!(draw(&wordy).svg.contains("é ...<") && read(&wordy, 50).is_cut_short());
}

#[test]
fn a_patch_that_is_only_built_shows_its_saved_scalars() {
    let player = plotted("[struct e float y]", "a", "1; 2; 4");
    let world = crate::check::build(&player.folder.path().join("main.wire"), &offline()).unwrap();
    let mut buffer = ScalarBuffer::with_capacity(100);
    buffer.read(&world, world.root());
    assert_eq!(values(&buffer.draw(|x, y| (x, y), FONT), "d"), ["M11 22 12 23 13 25"]);
    assert!(draw(&Player::wire("[osc~]")).bounds.is_none());
}

#[test]
fn a_graph_fills_its_rectangle_and_any_other_canvas_has_a_size_of_pixel() {
    let place = |settings: &str, is_on_parent| {
        let canvas = santoor_patch::wire::read(&format!("[f]\n{settings}")).unwrap().root;
        to_pixels(&canvas, is_on_parent)(5.0, -1.0)
    };
    assert_eq!(place("", false), (5.0, -1.0));
    assert_eq!(place("canvas @graph 0 100 0.5 99 0 0 0", false), (10.0, 101.0));
    assert_eq!(place("canvas @graph 0 1 10 -1 200 140 1 30 40", true), (100.0, 140.0));
    assert_eq!(place("canvas @graph 0 1 10 -1 200 140 1 30 40", false), (225.0, 300.0));
}
