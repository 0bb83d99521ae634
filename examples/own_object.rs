//! A wavefolder of your own in a patch: `cargo run --example own_object`.

use santoor::object::{Arguments, Class, Context, Object};

struct Fold(f32);

impl Object for Fold {
    fn message(&mut self, _inlet: usize, _selector: &str, arguments: Arguments, _: &mut Context) {
        self.0 = arguments.number(0) as f32;
    }

    fn process(&mut self, inputs: &[&[f32]], outputs: &mut [&mut [f32]], _: &mut Context) {
        for (out, input) in outputs[0].iter_mut().zip(inputs[0]) {
            *out = 2.0 * input.min(self.0).max(-self.0) - input;
        }
    }
}

fn main() -> Result<(), santoor::Diagnostic> {
    let make = |arguments: Arguments| Ok(Fold(arguments.number(0) as f32));
    let fold = Class::new("fold~ [limit: number = 1]", "Folds a signal back at a limit.", make)
        .signal_inlet("input", "The sound.")
        .setting("limit <level: number>", "Sets the limit.")
        .signal_outlet("out", "The folded sound.");
    let mut settings = santoor::Settings::default();
    settings.classes.push(fold);
    let patch = "([osc~ 100], [r /fold]) -> [fold~] => [dac~]";
    settings.assets.insert(santoor::Assets::new()).insert("main.wire", patch.as_bytes());

    let (mut engine, mut controller) = santoor::open("main.wire", &settings)?;
    for limit in [1.0, 0.7, 0.4] {
        controller.send("/fold", &["limit".into(), limit.into()])?;
        let mut stereo = [0.0; 2 * 4800];
        engine.process(&[], &mut stereo);
        println!("limit {limit}: peak {:.2}", stereo.into_iter().fold(0.0, f32::max));
    }
    Ok(())
}
