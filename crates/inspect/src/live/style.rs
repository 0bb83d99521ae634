//! Applies to a box's text what messages have made of its look, so that it is drawn as any other.

use super::state::{BoxState, BoxValue, digits};
use santoor_messages::ParameterRange;
use santoor_patch::atom::{Word, Words, number};
use santoor_patch::wire::Control;
use santoor_patch::{Item, ItemKind, Position};

/// An atom box with no width of its own is as wide as its text, up to this.
const MAX_AUTOMATIC_LETTERS: usize = 80;

fn set(control: &mut Control, attribute: &str, words: impl IntoIterator<Item = Word>) {
    if let Some(at) = control.fields.iter().position(|(name, _)| *name == attribute) {
        control.values[at].iter_mut().zip(words).for_each(|(old, new)| *old = new);
    }
}

/// In a message, unlike a file, a negative number has eight bits a channel.
fn color(word: &Word) -> Word {
    match *word {
        Word::Number(packed) if packed < 0.0 => {
            Word::Symbol(format!("#{:06x}", (-1.0 - packed) as u32 & 0xff_ffff))
        }
        _ => word.clone(),
    }
}

/// A `$1` that has no value stays as it is.
fn expanded(text: &str, dollars: &[String]) -> String {
    let mut parts = text.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |done, part| {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let value =
            part[..part.len() - rest.len()].parse().ok().and_then(|at: usize| dollars.get(at));
        done + &value.map_or_else(|| format!("${part}"), |value| format!("{value}{rest}"))
    })
}

fn write_back(item: &mut Item, control: Control) {
    item.words.truncate(usize::from(!item.is_atom_box()));
    item.words.extend(control.values.concat());
}

/// `dollars` has the values of `$0`, `$1` and so on.
pub fn expand_label(item: &mut Item, dollars: &[String]) {
    if let Some(mut control) = Control::of(item)
        && let Some(label) = control.text("@label").filter(|it| it.contains('$'))
    {
        set(&mut control, "@label", [Word::Symbol(expanded(&label, dollars))]);
        write_back(item, control);
    }
}

/// The text of a number, symbol or list box.
pub fn text_of(value: &BoxValue) -> String {
    match value {
        BoxValue::Number(value, _) => digits(*value).to_string(),
        BoxValue::Words(words) => match &words[..] {
            [Word::Symbol(text)] => text.clone(),
            words => Words(words).to_string(),
        },
        BoxValue::Levels([rms, _]) => number::show((*rms).into()).to_string(),
        _ => String::new(),
    }
}

fn turn(item: &mut Item, control: &mut Control, is_vertical: bool) {
    let name = match (control.axis(), item.class()) {
        (Some(axis), _) if axis != usize::from(is_vertical) => {
            let size = Vec::from_iter(control.get("@size").iter().rev().cloned());
            set(control, "@size", size);
            ["hsl", "vsl"]
        }
        (None, Some("hradio" | "vradio")) => ["hradio", "vradio"],
        _ => return,
    };
    item.words[0] = Word::Symbol(name[usize::from(is_vertical)].into());
}

/// `None` if the box looks as it was written.
pub fn restyled(written: &Item, state: &BoxState, is_automatic: bool) -> Option<Item> {
    let cells = if let BoxValue::Number(_, ParameterRange::Choice(count)) = state.value {
        Some(count)
    } else {
        None
    };
    if let (ItemKind::Message, BoxValue::Words(words)) = (&written.kind, &state.value) {
        return Some(Item { words: words.clone(), ..written.clone() });
    }
    if state.appearance.is_empty() && cells.is_none() && !is_automatic {
        return None;
    }
    let (mut item, mut control) = (written.clone(), Control::of(written)?);
    let (is_rectangle, words) = (!control.get("@handle").is_empty(), |selector| {
        state.setting(selector).unwrap_or_default().iter().cloned()
    });
    let numbers = |selector| words(selector).take_while(|word| word.number().is_some());
    if let Some(orientation) = state.setting_number("orientation", 0) {
        turn(&mut item, &mut control, orientation != 0.0);
    }
    set(&mut control, if is_rectangle { "@handle" } else { "@size" }, numbers("size"));
    // One number makes a square.
    set(&mut control, "@size", numbers("vis_size").chain(numbers("vis_size")).take(2));
    set(
        &mut control,
        "@label",
        state.setting("label").map(|it| it.first().cloned().unwrap_or(Word::Symbol(String::new()))),
    );
    let settings = [
        ("@label_at", "label_pos"),
        ("@font", "label_font"),
        ("@scale", "scale"),
        ("@steady", "steady"),
        ("@steps", "log_height"),
    ];
    for (attribute, selector) in settings {
        set(&mut control, attribute, numbers(selector));
    }
    set(&mut control, "@colors", words("color").map(|it| color(&it)));
    set(&mut control, "@count", cells.map(|count| Word::Number(count.into())));
    let letters = text_of(&state.value).chars().count().clamp(3, MAX_AUTOMATIC_LETTERS);
    set(&mut control, "@size", is_automatic.then_some(Word::Number(letters as f64)));
    if let Some((x, y)) = state.setting_number("pos", 0).zip(state.setting_number("pos", 1)) {
        item.position = Position { x: x as i32, y: y as i32 };
    }
    write_back(&mut item, control);
    Some(item)
}
