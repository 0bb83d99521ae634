//! Reads the value of an opcode, and the number in its name.

use nom::number::complete::recognize_float;
use santoor_patch::atom::pitch;

/// What should have been written.
pub type Wanted = String;

/// Keeps sums and products finite.
const MAX_NUMBER: f64 = 1e9;

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub text: &'a str,
    /// What `note_offset` and `octave_offset` add to every key.
    pub key_offset: f32,
}

impl Value<'_> {
    fn double(self) -> Result<f64, Wanted> {
        let number = self.text.parse::<f64>().ok().filter(|number| number.is_finite());
        number.ok_or_else(|| "a number, with a point for decimals".into())
    }

    pub fn number(self) -> Result<f32, Wanted> {
        Ok(self.double()?.clamp(-MAX_NUMBER, MAX_NUMBER) as f32)
    }

    pub fn whole(self) -> Result<i64, Wanted> {
        let whole = self.double().ok().filter(|number| number.fract() == 0.0);
        whole.map(|number| number as i64).ok_or_else(|| "a whole number".into())
    }

    pub fn up_to(self, most: u8) -> Result<u8, Wanted> {
        let small = self.whole().ok().and_then(|whole| u8::try_from(whole).ok());
        small.filter(|it| *it <= most).ok_or_else(|| format!("a whole number from 0 to {most}"))
    }

    /// The first frame of a span.
    pub fn start(self) -> Result<usize, Wanted> {
        Ok(self.whole()?.clamp(0, 1 << 30) as usize)
    }

    /// The frame after the last, which is the one that SFZ names.
    pub fn end(self) -> Result<usize, Wanted> {
        Ok((self.whole()?.clamp(-1, 1 << 30) + 1) as usize)
    }

    /// A key of -1 stands for none, and no offset moves it.
    pub fn key(self) -> Result<f32, Wanted> {
        let key = self.number().ok().or_else(|| pitch::of_name(&self.text.to_lowercase()));
        let key = key.ok_or("a note such as 60 or c#4")?;
        Ok(if key < 0.0 { key } else { key + self.key_offset })
    }

    pub fn one_of<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, Wanted> {
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(self.text));
        let words = || Vec::from_iter(choices.iter().map(|(word, _)| *word)).join(", ");
        found.map(|(_, choice)| *choice).ok_or_else(|| format!("one of {}", words()))
    }

    pub fn is_on(self) -> Result<bool, Wanted> {
        self.one_of(&[("on", true), ("off", false)])
    }
}

/// What other players take of a value that has more after it, such as `-6dB` or `c4 middle C`.
/// A comma between digits may be meant as a decimal point, so that gives nothing.
pub fn beginnings(text: &str) -> impl Iterator<Item = &str> {
    let (rest, number) = recognize_float::<_, ()>(text).unwrap_or((text, ""));
    let is_ambiguous = matches!(rest.as_bytes(), [b',', b'0'..=b'9', ..]);
    let (whole, word) = (number.split_once('.'), text.split_once(char::is_whitespace));
    let all = [Some(number), whole.map(|parts| parts.0), word.map(|parts| parts.0)];
    all.into_iter().flatten().filter(move |it| !is_ambiguous && !it.is_empty())
}

/// Parts `locc64` into `locc` and 64.
pub fn split_number(opcode: &str) -> (&str, Option<u16>) {
    let stem = opcode.trim_end_matches(|letter: char| letter.is_ascii_digit());
    opcode[stem.len()..].parse().map_or((opcode, None), |number| (stem, Some(number)))
}

/// The entry of a list that `is_it` finds, which is `new` if there was none.
pub fn entry<T>(list: &mut Vec<T>, new: T, is_it: impl Fn(&T) -> bool) -> &mut T {
    let index = list.iter().position(is_it).unwrap_or(list.len());
    if index == list.len() {
        list.push(new);
    }
    &mut list[index]
}
