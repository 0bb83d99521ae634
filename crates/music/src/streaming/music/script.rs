//! The text of a music file, read into statements with their lines.

use super::words::{Length, Words};
use crate::limits::BPM;
use crate::streaming::messages::{MAX_GAIN, number_in};
use santoor_files::stream::stems::MAX_STEMS;

const VERSION: &str = "1";
/// Of each kind of statement, of the cues in a segment, and of the stems in all.
const MAX_ITEMS: usize = 1024;
const MAX_ERRORS: usize = 100;
const MAX_METER: f64 = 1024.0;
const STATEMENTS: [&str; 12] = [
    "segment", "stem", "tempo", "meter", "pickup", "length", "tail", "cue", "state", "layer",
    "stinger", "rule",
];

pub type Line = u32;
pub type Errors = Vec<(Line, String)>;

/// A name is kept as text until all has been read, since it may be used above where it is given.
#[derive(Clone, Copy, PartialEq)]
pub enum When<Name> {
    Once,
    Beat,
    Bar,
    /// Any cue, or those that start with a word.
    Cue(Option<Name>),
    End,
}

#[derive(Clone, Copy)]
pub struct Pace {
    /// In quarter notes.
    pub bpm: f64,
    pub meter: f64,
    /// How many beats make a quarter note: 2 in 6/8.
    pub beats_per_quarter: f64,
}

#[derive(Clone, Copy)]
pub enum Extent {
    Length(Length),
    Tail(Length),
}

pub struct Segment<'a> {
    pub line: Line,
    pub name: &'a str,
    pub pace: Pace,
    /// Each with its layer and its file.
    pub stems: Vec<(Line, &'a str, &'a str)>,
    pub pickup: Length,
    pub extent: Option<(Line, Extent)>,
    pub cues: Vec<(Line, Length, Vec<&'a str>)>,
}

#[derive(Clone, Copy)]
pub enum Ending<State> {
    /// Goes back to the segment at this place in the list.
    Loop(usize),
    Once,
    Then(State),
}

pub struct State<'a> {
    pub line: Line,
    pub name: &'a str,
    pub segments: Vec<&'a str>,
    pub ending: Ending<&'a str>,
}

pub struct Stinger<'a> {
    pub line: Line,
    pub name: &'a str,
    pub segment: &'a str,
    pub when: When<&'a str>,
}

pub struct Rule<'a> {
    pub line: Line,
    /// From and to. `None` is any state.
    pub states: [Option<&'a str>; 2],
    pub when: When<&'a str>,
    pub fade_out: Length,
    pub fade_in: Length,
    pub bridge: Option<&'a str>,
}

pub struct Script<'a> {
    pace: Pace,
    pub segments: Vec<Segment<'a>>,
    pub states: Vec<State<'a>>,
    pub layers: Vec<(Line, &'a str, f32)>,
    pub stingers: Vec<Stinger<'a>>,
    pub rules: Vec<Rule<'a>>,
}

fn add<T>(items: &mut Vec<T>, item: T) -> Result<(), String> {
    if items.len() == MAX_ITEMS {
        return Err(format!("this is over the limit of {MAX_ITEMS} such lines"));
    }
    items.push(item);
    Ok(())
}

fn when<'a>(words: &mut Words<'a>) -> Result<When<&'a str>, String> {
    if !words.skip_word("at") {
        return Ok(When::Once);
    }
    Ok(match words.next() {
        Some("once") => When::Once,
        Some("beat") => When::Beat,
        Some("bar") => When::Bar,
        Some("end") => When::End,
        Some("cue") => {
            When::Cue(words.next_if(|word| !["fade", "fade-in", "fade-out", "via"].contains(&word)))
        }
        _ => return Err("write `once`, `beat`, `bar`, `cue` or `end` after `at`".into()),
    })
}

impl<'a> Script<'a> {
    /// A line with an error is left out.
    pub fn read(text: &'a str, errors: &mut Errors) -> Self {
        let pace = Pace { bpm: 120.0, meter: 4.0, beats_per_quarter: 1.0 };
        let (segments, states, layers, stingers, rules) = Default::default();
        let mut script = Self { pace, segments, states, layers, stingers, rules };
        let lines = text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
        let mut lines = (1..).zip(lines.map(Words::new)).filter(|(_, words)| !words.is_empty());
        let (line, first) =
            lines.next().map_or((1, Vec::new()), |(line, words)| (line, words.collect()));
        match first[..] {
            ["santoor", "music", VERSION] => {}
            ["santoor", "music", version] => {
                errors.push((
                    line,
                    format!("the file is of version {version}, and this santoor reads {VERSION}"),
                ));
            }
            _ => errors.push((
                line,
                format!("a music file starts with the line `santoor music {VERSION}`"),
            )),
        }
        for (line, mut words) in lines.take(if errors.is_empty() { usize::MAX } else { 0 }) {
            let result = script.add_statement(line, &mut words).and_then(|()| words.finish());
            errors.extend(result.err().map(|error| (line, error)));
            if errors.len() == MAX_ERRORS {
                break;
            }
        }
        script
    }

    pub fn stem_count(&self) -> usize {
        self.segments.iter().map(|segment| segment.stems.len()).sum()
    }

    fn add_statement(&mut self, line: Line, words: &mut Words<'a>) -> Result<(), String> {
        match words.name("a statement")? {
            "segment" => {
                let (name, pace) = (words.name("the segment's name")?, self.pace);
                let (stems, pickup, extent, cues) = Default::default();
                add(&mut self.segments, Segment { line, name, pace, stems, pickup, extent, cues })
            }
            keyword @ ("tempo" | "meter" | "metre") => {
                let pace =
                    self.segments.last_mut().map_or(&mut self.pace, |segment| &mut segment.pace);
                let word = words.next().unwrap_or_default();
                if keyword == "tempo" { pace.set_tempo(word) } else { pace.set_meter(word) }
            }
            "stem" if self.stem_count() == MAX_ITEMS => {
                Err(format!("this is over the limit of {MAX_ITEMS} stems"))
            }
            keyword @ ("stem" | "pickup" | "length" | "tail" | "cue") => {
                match self.segments.last_mut() {
                    Some(segment) => segment.describe(keyword, line, words),
                    None => Err(format!("`{keyword}` belongs under a `segment NAME`")),
                }
            }
            "state" => add(&mut self.states, State::read(line, words)?),
            "layer" => {
                let name = words.name("the layer's name")?;
                let gain =
                    words.next().and_then(number_in).filter(|gain| gain.abs() <= MAX_GAIN.into());
                let gain =
                    gain.ok_or("write `layer NAME GAIN`, where a gain of 1 leaves it as it is")?;
                add(&mut self.layers, (line, name, gain as f32))
            }
            "stinger" => {
                let (name, segment) =
                    (words.name("the stinger's name")?, words.name("its segment")?);
                add(&mut self.stingers, Stinger { line, name, segment, when: when(words)? })
            }
            "rule" => add(&mut self.rules, Rule::read(line, words)?),
            other => Err(match santoor_patch::nearest(other, STATEMENTS) {
                Some(meant) => format!("there is no statement `{other}`; did you mean `{meant}`?"),
                None => {
                    format!("there is no statement `{other}`; there are {}", STATEMENTS.join(", "))
                }
            }),
        }
    }
}

impl Pace {
    fn set_tempo(&mut self, word: &str) -> Result<(), String> {
        let bpm = number_in(word).filter(|bpm| BPM.contains(bpm));
        self.bpm = bpm.ok_or("write `tempo BPM`, from 0.1 to 10000")?;
        Ok(())
    }

    fn set_meter(&mut self, word: &str) -> Result<(), String> {
        let (beats, note) = word.split_once('/').unwrap_or((word, "4"));
        let beats = number_in(beats)
            .filter(|beats| (1.0..=MAX_METER).contains(beats) && beats.fract() == 0.0);
        let note = number_in(note).filter(|note| [1.0, 2.0, 4.0, 8.0, 16.0, 32.0].contains(note));
        let (beats, note) =
            beats.zip(note).ok_or("write the meter as in `meter 3` or `meter 6/8`")?;
        (self.meter, self.beats_per_quarter) = (beats, note / 4.0);
        Ok(())
    }
}

impl<'a> Segment<'a> {
    fn describe(&mut self, keyword: &str, line: Line, words: &mut Words<'a>) -> Result<(), String> {
        match keyword {
            "stem" if self.stems.len() == MAX_STEMS => {
                return Err(format!("this is over the limit of {MAX_STEMS} stems in a segment"));
            }
            "stem" => {
                let stem = words.next().zip(words.rest()).ok_or("write `stem LAYER FILE`")?;
                self.stems.push((line, stem.0, stem.1));
            }
            "pickup" => self.pickup = words.length()?,
            "cue" => add(&mut self.cues, (line, words.place()?, words.collect()))?,
            _ if self.extent.is_some() => {
                return Err("a segment takes one `length` or `tail`".into());
            }
            "length" => self.extent = Some((line, Extent::Length(words.length()?))),
            _ => self.extent = Some((line, Extent::Tail(words.length()?))),
        }
        Ok(())
    }
}

impl<'a> State<'a> {
    fn read(line: Line, words: &mut Words<'a>) -> Result<Self, String> {
        let (name, mut segments, mut ending) = (words.name("the state's name")?, Vec::new(), None);
        while let Some(word) = words.next() {
            match (word, ending) {
                ("loop", None) => ending = Some(Ending::Loop(segments.len())),
                ("once", None) => ending = Some(Ending::Once),
                ("then", None) => ending = Some(Ending::Then(words.name("a state after `then`")?)),
                ("loop" | "once" | "then", _) | (_, Some(Ending::Once | Ending::Then(_))) => {
                    return Err(
                        "end a state with one of `loop SEGMENT...`, `once` and `then STATE`".into(),
                    );
                }
                _ => segments.push(word),
            }
        }
        match ending {
            Some(Ending::Loop(first)) if first == segments.len() => {
                Err("write a segment after `loop`".into())
            }
            Some(_) if segments.is_empty() => Err("write a segment before `once` or `then`".into()),
            _ => Ok(Self { line, name, segments, ending: ending.unwrap_or(Ending::Loop(0)) }),
        }
    }
}

impl<'a> Rule<'a> {
    fn read(line: Line, words: &mut Words<'a>) -> Result<Self, String> {
        let (Some(from), Some("->"), Some(to)) = (words.next(), words.next(), words.next()) else {
            return Err("write `rule FROM -> TO at WHEN`, with `*` for any state".into());
        };
        let states = [from, to].map(|name| Some(name).filter(|name| *name != "*"));
        let (fade_out, fade_in, bridge) = Default::default();
        let mut rule = Self { line, states, when: When::Bar, fade_out, fade_in, bridge };
        while let Some(word) = words.peek() {
            if word == "at" {
                rule.when = when(words)?;
                continue;
            }
            match words.next() {
                Some("fade-out") => rule.fade_out = words.length()?,
                Some("fade-in") => rule.fade_in = words.length()?,
                Some("fade") => [rule.fade_out, rule.fade_in] = [words.length()?; 2],
                Some("via") => rule.bridge = Some(words.name("a segment after `via`")?),
                _ => {
                    return Err(format!(
                        "write `at`, `fade`, `fade-out`, `fade-in` or `via` in place of `{word}`"
                    ));
                }
            }
        }
        Ok(rule)
    }
}
