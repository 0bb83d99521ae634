//! The arguments of a `[knob]`, in the three forms that patches have.

use santoor_messages::SavedSettings;
use santoor_runtime::prelude::*;

/// ELSE's `circular` mode in which the knob turns on past its ends.
pub const ENDLESS: f32 = 2.0;

pub struct Settings {
    pub range: (f64, f64),
    pub is_logarithmic: bool,
    pub exponent: f32,
    pub is_discrete: bool,
    pub ticks: f32,
    pub circular: f32,
    pub loaded: f64,
    pub default: f64,
    pub sends_at_load: bool,
    pub send: Option<Symbol>,
    pub receive: Option<Symbol>,
    pub parameter: Option<Symbol>,
    pub variable: Option<Symbol>,
}

impl Settings {
    pub fn of(cx: &NodeContext, arguments: &[Atom]) -> Self {
        match arguments {
            [Atom::Symbol(_), ..] => Self::from_flags(cx, arguments),
            // Where flatgui saves whether it sends at loadbang, ELSE saves a name.
            [_, _, _, _, _, Atom::Float(_), ..] if (17..=18).contains(&arguments.len()) => {
                Self::from_flatgui(cx, SavedSettings::new(arguments, 17..=18))
            }
            _ => Self::from_else(cx, SavedSettings::new(arguments, 0..=usize::MAX)),
        }
    }

    fn from_else(cx: &NodeContext, saved: SavedSettings) -> Self {
        let (exponent, arc_start) = (saved.number(3, 0.0), saved.number(18, 0.0));
        Self {
            range: (saved.number(1, 0.0).into(), saved.number(2, 127.0).into()),
            // A linear knob is saved with 0, which leaves 1 to stand for this.
            is_logarithmic: exponent == 1.0,
            exponent,
            is_discrete: saved.flag(13),
            ticks: saved.number(12, 0.0),
            circular: saved.number(11, 0.0),
            loaded: saved.number(4, 0.0).into(),
            default: saved.number(31, arc_start).into(),
            sends_at_load: saved.number(26, 1.0) != 0.0,
            send: saved.name(cx, 5),
            receive: saved.name(cx, 6),
            parameter: saved.name(cx, 19),
            variable: saved.name(cx, 20),
        }
    }

    /// It is saved as a vertical slider is, with its position in hundredths of a pixel.
    fn from_flatgui(cx: &NodeContext, saved: SavedSettings) -> Self {
        let (low, high) = (f64::from(saved.number(2, 0.0)), f64::from(saved.number(3, 127.0)));
        let (is_logarithmic, sends_at_load) = (saved.flag(4), saved.flag(5));
        let travel = (saved.number(1, 32.0) - 1.0).max(1.0) * 100.0;
        let position = if sends_at_load { saved.number(16, 0.0) / travel } else { 0.0 };
        let range = santoor_messages::ParameterRange::of_range((low, high), is_logarithmic);
        Self {
            range: (low, high),
            is_logarithmic,
            loaded: (range.at(position.into()) as f32).into(),
            default: low,
            sends_at_load,
            send: saved.name(cx, 6),
            receive: saved.name(cx, 7),
            ..Self::of(cx, &[])
        }
    }

    /// The flags that concern its appearance are passed over.
    fn from_flags(cx: &NodeContext, arguments: &[Atom]) -> Self {
        let mut settings = Self::of(cx, &[]);
        for (index, flag) in arguments.iter().enumerate() {
            let values = SavedSettings::new(&arguments[index + 1..], 0..=usize::MAX);
            let (first, second) = (values.number(0, 0.0), values.number(1, 0.0));
            match cx.text(flag.symbol().unwrap_or_default()).as_str() {
                "-range" => settings.range = (first.into(), second.into()),
                "-log" => settings.is_logarithmic = true,
                "-exp" => settings.exponent = first,
                "-discrete" => settings.is_discrete = true,
                "-ticks" | "-steps" => settings.ticks = first,
                "-circular" => settings.circular = first,
                "-load" => settings.loaded = first.into(),
                "-default" => settings.default = first.into(),
                "-noloadbang" => settings.sends_at_load = false,
                "-send" => settings.send = values.name(cx, 0),
                "-receive" => settings.receive = values.name(cx, 0),
                "-param" => settings.parameter = values.name(cx, 0),
                "-var" => settings.variable = values.name(cx, 0),
                _ => {}
            }
        }
        settings
    }
}
