//! What takes minutes: other people's patches played from the page, and a benchmark of its delay.

use super::browser::{Browser, MIDDLE, pointer};
use super::{ENTER_KEY, run};
use crate::stage::Stage;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

const PD_MANUAL: &str = "/usr/share/puredata/doc";
/// The player stops at this peak, and the recording must reach this RMS.
const CLEAR_DB: f32 = -30.0;
const AUDIBLE_DB: f32 = -60.0;
const LISTENING_TIME: Duration = Duration::from_millis(250);

/// Uses a patch's controls as someone does who has not read it, until it sounds.
struct Player<'a>(&'a Browser);

impl Player<'_> {
    /// Selectors of the controls of these kinds that can be seen, and that pass a test on `it`.
    fn controls(&self, kinds: &str, test: &str) -> Vec<String> {
        let script = format!(
            "all('#drawing [data-kind]').filter((it) => {kinds:?}.includes(it.dataset.kind) && it.firstElementChild && ({test}))
                .map((it) => `#${{it.id}} > :first-child`)"
        );
        serde_json::from_value(self.0.eval(&script)).unwrap()
    }

    fn hears_sound(&self) -> bool {
        let started = Instant::now();
        let script = format!(
            "all('#meters .meter output').some((it) => parseFloat(it.textContent) > {CLEAR_DB})"
        );
        std::iter::repeat_with(|| self.0.eval(&script) == true)
            .take_while(|_| started.elapsed() < LISTENING_TIME)
            .any(|is_heard| is_heard)
    }

    /// Other boxes may lie over it, and then nothing is typed.
    fn enter(&self, selector: &str, number: u32) {
        self.0.press(pointer(), selector);
        if self.0.eval("document.activeElement.id") == "entry" {
            self.0.type_into("#entry", &format!("{number}{ENTER_KEY}"));
        }
    }

    fn turn_up(&self) {
        let is_on_output = "it.parentElement.textContent.includes('output')";
        for number in
            self.controls("number", &format!("it.parentElement.matches('.box') && {is_on_output}"))
        {
            self.enter(&number, 100);
        }
    }

    fn click_all(&self, kinds: &str) -> bool {
        let is_harmless = "!/mute|write|dsp/i.test(it.ariaLabel) && it.ariaChecked != 'true' && !it.parentElement.matches('.box')";
        self.controls(kinds, is_harmless).iter().any(|control| {
            self.0.press(pointer(), control);
            self.hears_sound()
        })
    }

    fn set_numbers(&self, number: u32) -> bool {
        let sliders = self.controls("slider", "!it.parentElement.matches('.box')");
        let numbers = self.controls("number", "it.ariaValueText == '0'");
        sliders.iter().any(|slider| {
            self.0.drag(pointer(), slider, MIDDLE, [50, -50]);
            self.hears_sound()
        }) || numbers.iter().any(|control| {
            self.enter(control, number);
            self.hears_sound()
        })
    }

    fn draw_arrays(&self) -> bool {
        self.controls("array", "true").iter().any(|array| {
            self.0.drag(pointer(), array, [0.05, 0.3], [80, 20]);
            self.hears_sound()
        })
    }

    /// What it took to make the patch sound clearly.
    fn play(&self) -> Option<&'static str> {
        self.0.wait("all('#drawing svg').length && all('#drawing [data-kind=number]').every((it) => it.ariaValueText)");
        self.turn_up();
        let click = || self.click_all("toggle bang") || self.click_all("message");
        let steps: [(&str, &dyn Fn() -> bool); 5] = [
            ("its output", &|| self.hears_sound() || self.hears_sound()),
            ("clicks", &click),
            ("numbers", &|| self.set_numbers(70)),
            ("numbers and clicks", &click),
            ("drawing", &|| self.draw_arrays() || click()),
        ];
        steps.iter().find(|(_, step)| step()).map(|(name, _)| *name)
    }
}

/// The highest RMS of any tenth of a second, without its offset.
fn loudest_db(stage: &Stage) -> f32 {
    let left = Vec::from_iter(stage.wav("out.wav").samples::<f32>().map(Result::unwrap).step_by(2));
    let right = Vec::from_iter(
        stage.wav("out.wav").samples::<f32>().map(Result::unwrap).skip(1).step_by(2),
    );
    let power = |part: &[f32]| {
        let mean = part.iter().sum::<f32>() / part.len() as f32;
        part.iter().map(|sample| (sample - mean).powi(2)).sum::<f32>() / part.len() as f32
    };
    10.0 * left
        .chunks_exact(4800)
        .chain(right.chunks_exact(4800))
        .map(power)
        .fold(0.0, f32::max)
        .log10()
}

/// Those with a number, and with a way to the speakers. `SANTOOR_ONLY` keeps those whose names start with one of its words.
fn examples(folder: &Path) -> Vec<PathBuf> {
    let only = std::env::var("SANTOOR_ONLY").unwrap_or_default();
    let mut files = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    files.retain(|file| {
        let name = file.file_name().unwrap().to_string_lossy();
        let is_numbered =
            name.ends_with(".pd") && name.as_bytes()[1..3].iter().all(u8::is_ascii_digit);
        let has_output = |text: String| {
            text.split("#X obj").skip(1).any(|it| {
                it.split_whitespace()
                    .nth(2)
                    .is_some_and(|class| class.starts_with("output~") || class.starts_with("dac~"))
            })
        };
        // That one only lists objects, and wires none.
        is_numbered
            && !name.starts_with("A10")
            && only.split(' ').any(|start| name.starts_with(start))
            && std::fs::read_to_string(file).is_ok_and(has_output)
    });
    files.sort();
    files
}

#[test]
#[ignore = "it takes minutes, and needs Debian's puredata-doc"]
fn pds_audio_examples_can_be_made_to_sound_from_the_page() {
    let stage = Stage::new("");
    // A click may write a file.
    assert!(
        Command::new("cp")
            .arg("-rL")
            .arg(PD_MANUAL)
            .arg(stage.path("doc"))
            .status()
            .unwrap()
            .success()
    );
    let (page, files) =
        (Browser::open("about:blank"), examples(&stage.path("doc/3.audio.examples")));
    let more = std::env::var("SANTOOR_FLAGS").unwrap_or_default();
    let is_silent = |file: &&PathBuf| {
        let name = file.file_name().unwrap().to_string_lossy();
        // This one only changes what it hears.
        let input = if name.starts_with("G06") { " --input doc/sound/voice.wav" } else { "" };
        let (mut live, url) = run(
            &stage,
            format!("doc/3.audio.examples/{name} --record out.wav{input} {more}").trim(),
        );
        page.visit(&url);
        let means = Player(&page).play();
        std::thread::sleep(LISTENING_TIME);
        live.process.interrupt();
        live.ending();
        let decibels = loudest_db(&stage);
        println!("{name:32} {decibels:6.1} dB  {}", means.unwrap_or("all that it tried"));
        decibels < AUDIBLE_DB
    };
    let silent = Vec::from_iter(files.iter().filter(is_silent).filter_map(|file| file.file_name()));
    println!("{} of {} sound", files.len() - silent.len(), files.len());
    assert!(silent.is_empty() && !files.is_empty(), "{silent:?}");
}

const CHAINS: u64 = 500;
/// The values are times in ms, which wrap here to stay whole as 32-bit floats.
const WRAP_MS: u128 = 1_000_000;

/// Notes how old each value of every tenth number box is once it has been painted, and counts the bytes that come.
const STOPWATCH: &str = "(() => {
    Object.assign(window, { delays: [], bytes: 0 });
    const parse = JSON.parse;
    JSON.parse = (text) => (bytes += text.length, parse(text));
    const note = (times) => times.forEach((time) => delays.push((Date.now() - time) % 1e6));
    const observer = new MutationObserver((changes) => {
        const times = changes.map(({ target }) => Number(target.ariaValueText));
        requestAnimationFrame(() => setTimeout(note, 0, times));
    });
    all('#drawing [id^=box-shown][id$=\"0\"]').forEach((it) => observer.observe(it, { attributeFilter: ['aria-valuetext'] }));
})()";

#[test]
#[ignore = "it is a benchmark, of five minutes unless SANTOOR_SECONDS says otherwise"]
fn delay_of_a_value_among_2000_boxes() {
    let seconds: u64 = std::env::var("SANTOOR_SECONDS").map_or(300, |text| text.parse().unwrap());
    // They stand so close that all of them can be read at once.
    let chain = |nth: u64| {
        let at = |column: u64| format!("@at {} {}", nth % 8 * 230 + column * 60, nth / 8 * 24);
        let (slider, number, double) = (at(0), at(1), at(2));
        format!(
            "[hsl] @size 50 18 @max 1e6 @receive s{nth} {slider} -> shown{nth} = [floatatom] @size 7 {number} -> [* 2] {double} -> [floatatom] @size 7 @at {} {}\n",
            nth % 8 * 230 + 160,
            nth / 8 * 24
        )
    };
    let stage = Stage::new("");
    stage.write("main.wire", String::from_iter((0..CHAINS).map(chain)));
    let (live, url) = run(&stage, "main.wire");
    let page = Browser::open(&url);
    page.wait("all('#box-shown499')[0]?.ariaValueText");
    page.press(pointer(), "#fit");
    let slowness = if page.throttle_cpu(4) { 4 } else { 1 };
    page.eval(STOPWATCH);
    let started = Instant::now();
    for event in 0..1000 * seconds {
        std::thread::sleep(Duration::from_millis(event).saturating_sub(started.elapsed()));
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() % WRAP_MS;
        live.send(&format!("/s{}", event % CHAINS), &[(now as f32).into()]);
    }
    let (mut delays, bytes): (Vec<u64>, Value) =
        serde_json::from_value(page.eval("[delays, bytes]")).unwrap();
    delays.sort_unstable();
    let share = |share: f64| delays[((delays.len() - 1) as f64 * share) as usize];
    println!(
        "{} of {} values shown with the CPU {slowness} times slower: median {} ms, 99% within {} ms, all within {} ms; {:.0} kB/s",
        delays.len(),
        100 * seconds,
        share(0.5),
        share(0.99),
        share(1.0),
        bytes.as_f64().unwrap() / 1000.0 / seconds as f64,
    );
}
