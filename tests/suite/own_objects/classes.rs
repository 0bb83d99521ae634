//! The objects that these tests play.

use santoor::Settings;
use santoor::object::{Arguments, Class, Context, Object};
use santoor_testkit::{Player, offline};

/// Calls a function for each message.
pub struct OnMessage<F>(F);

impl<F: FnMut(usize, &str, Arguments, &mut Context) + Send + 'static> Object for OnMessage<F> {
    fn message(&mut self, inlet: usize, selector: &str, arguments: Arguments, cx: &mut Context) {
        self.0(inlet, selector, arguments, cx);
    }
}

pub fn on_message(
    usage: &str,
    method: impl FnMut(usize, &str, Arguments, &mut Context) + Clone + Send + Sync + 'static,
) -> Class {
    Class::new(usage, "Is tested.", move |_| Ok(OnMessage(method.clone())))
}

/// Calls a function for each block.
pub struct OnBlock<F>(F);

impl<F: FnMut(&[&[f32]], &mut [&mut [f32]], &mut Context) + Send + 'static> Object for OnBlock<F> {
    fn process(&mut self, inputs: &[&[f32]], outputs: &mut [&mut [f32]], cx: &mut Context) {
        self.0(inputs, outputs, cx);
    }
}

pub fn on_block(
    usage: &str,
    method: impl FnMut(&[&[f32]], &mut [&mut [f32]], &mut Context) + Clone + Send + Sync + 'static,
) -> Class {
    Class::new(usage, "Is tested.", move |_| Ok(OnBlock(method.clone())))
}

struct Tally {
    count: f64,
    step: f64,
    period_ms: f64,
}

impl Object for Tally {
    fn message(&mut self, _: usize, selector: &str, arguments: Arguments, cx: &mut Context) {
        match selector {
            "bang" => {
                self.count += self.step;
                cx.send(0, [self.count.into()]);
            }
            "add" => self.count += arguments.number(0),
            "run" => {
                self.period_ms = arguments.number(0);
                cx.set_clock(self.period_ms);
            }
            "stop" => cx.stop_clock(),
            _ => self.step = arguments.number(0),
        }
    }

    fn tick(&mut self, cx: &mut Context) {
        self.count += self.step;
        cx.send(0, [self.count.into()]);
        cx.set_clock(self.period_ms);
    }
}

pub fn tally() -> Class {
    let make = |arguments: Arguments| match arguments.number(0) {
        ..0.0 => Err("it cannot start below 0".into()),
        count => Ok(Tally { count, step: arguments.number(1), period_ms: 0.0 }),
    };
    Class::new("tally [start: number] [step: number = 1]", "Counts.", make)
        .inlet("input", "Drives it.")
        .message("bang", "Counts one step.")
        .message("add <amount: number>", "Adds to the count.")
        .message("run [period: number = 10]", "Counts by itself.")
        .message("stop", "Ends that.")
        .setting("step <size: number>", "Sets the step.")
        .inlet("size", "The step.")
        .message("float", "Sets it.")
        .outlet("count", "Each count.")
}

struct Ramp {
    value: f64,
    slope: f64,
    rate: f64,
    block: Vec<f32>,
}

impl Object for Ramp {
    fn prepare(&mut self, sample_rate: f32, block_frames: usize) {
        (self.rate, self.block) = (sample_rate.into(), vec![0.0; block_frames]);
    }

    fn message(&mut self, _: usize, selector: &str, arguments: Arguments, cx: &mut Context) {
        match selector {
            "slope" => self.slope = arguments.number(0),
            "clear" => self.value = 0.0,
            _ => cx.send(1, ["format".into(), self.rate.into(), (self.block.len() as f64).into()]),
        }
    }

    fn process(&mut self, inputs: &[&[f32]], outputs: &mut [&mut [f32]], _: &mut Context) {
        for (sample, offset) in self.block.iter_mut().zip(inputs[0]) {
            self.value += self.slope / self.rate;
            *sample = self.value as f32 + offset;
        }
        outputs[0].copy_from_slice(&self.block);
    }
}

pub fn ramp() -> Class {
    let make =
        |it: Arguments| Ok(Ramp { value: 0.0, slope: it.number(0), rate: 0.0, block: vec![] });
    Class::new("ramp~ [slope: number = 1] [offset: number]", "Rises for ever.", make)
        .signal_inlet("offset", "Is added.")
        .setting("slope <rise: number>", "Sets the rise in a second.")
        .message("clear", "Goes back to 0.")
        .message("bang", "Sends its format.")
        .signal_outlet("out", "The ramp.")
        .outlet("info", "The rate and the block size.")
}

pub fn settings(classes: impl IntoIterator<Item = Class>) -> Settings {
    let mut settings = offline();
    settings.reports_notices = true;
    settings.classes.extend(classes);
    settings
}

pub fn play(classes: impl IntoIterator<Item = Class>, patch: &str) -> Player {
    Player::with_files(&[("main.wire", patch.as_bytes())], &settings(classes))
}

/// Sends words to `[r /in]`, plays a block, and returns what was printed.
pub fn tell(player: &mut Player, message: &str) -> Vec<String> {
    let word = |word: &str| word.parse::<f64>().map_or_else(|_| word.into(), Into::into);
    player.controller.send("/in", &Vec::from_iter(message.split_whitespace().map(word))).unwrap();
    player.play(1);
    player.printed()
}

/// There must be one diagnostic for each phrase, in order.
#[track_caller]
pub fn expect(found: &[String], phrases: &[&str]) {
    let are_alike = found.iter().zip(phrases).all(|(found, phrase)| found.contains(phrase));
    assert!(found.len() == phrases.len() && are_alike, "{found:#?}");
}
