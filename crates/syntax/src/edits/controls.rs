//! The settings of a GUI control, which a file has as attributes or as Pd's row of arguments.

use crate::file::Syntax;
use crate::plan::{Plan, Settings};
use crate::spelling::{atom_class, read_box, spell_all, switch, symbol};
use crate::view::View;
use santoor_patch::Item;
use santoor_patch::atom::{Word, Words, number};
use santoor_patch::wire::syntax::bare_word;
use santoor_patch::wire::{Control, words};

/// Pd saves these, and its dialogs do not show them.
const HIDDEN: [&str; 3] = ["@value", "@change", "@flags"];
const NAMES: [&str; 3] = ["@send", "@receive", "@label"];
/// What the start of a control depends on.
const RANGE: [&str; 4] = ["@min", "@max", "@log", "@size"];
/// In pixels.
const LENGTH_SLACK: f64 = 16.0;

fn class(item: &Item) -> &str {
    atom_class(item).or(item.class()).unwrap_or_default()
}

fn set_row(item: &mut Item, control: &Control) {
    let (first, row) = (usize::from(!item.is_atom_box()), control.values.concat());
    let end = item.words.len().min(first + row.len());
    item.words.splice(first..end, row);
}

/// Pd ignores a row that lacks arguments.
pub fn complete_row(item: &mut Item) {
    Control::of(item).inspect(|control| set_row(item, control));
}

/// `None` where the file has the row.
fn attributes(view: &View, index: usize, control: &Control) -> Option<Settings> {
    let Syntax::Wire(lines) = &view.file.syntax else { return None };
    lines.settings(view.path, index, control)
}

fn has_start(control: &Control) -> bool {
    control.number("@init", 0) as i64 & 1 == 1
}

fn is_bang(control: &Control) -> bool {
    !control.get("@flash").is_empty()
}

/// As a user would type it. One at its default is empty, unless an attribute states it.
fn shown(control: &Control, defaults: &Control, name: &str, attribute: Option<&str>) -> String {
    let stated = attribute.map(|text| {
        words(text.strip_prefix('{').and_then(|it| it.strip_suffix('}')).unwrap_or(text))
    });
    match (name, stated) {
        _ if NAMES.contains(&name) => control.text(name).unwrap_or_default(),
        (_, Some(words)) if !words.is_empty() => spell_all(&words, ""),
        ("@init", _) if !has_start(control) => String::new(),
        ("@init", _) if is_bang(control) => "1".into(),
        ("@init", _) => number::show(control.start()).to_string(),
        _ if control.get(name) == defaults.get(name) => String::new(),
        _ => spell_all(control.get(name), ""),
    }
}

/// Each with its `@`. `None` if the item is no control.
pub fn properties(view: &View, index: usize, item: &Item) -> Option<Vec<(&'static str, String)>> {
    let (control, defaults) = (Control::of(item)?, Control::like(item)?);
    let attributes = attributes(view, index, &control);
    let mut names = Vec::from_iter(
        control.fields.iter().map(|field| field.0).filter(|name| !HIDDEN.contains(name)),
    );
    // What a control does comes before how it looks.
    let order = ["@min", "@max", "@log", "@count", "@on", "@init", "@receive", "@send", "@label"];
    names.sort_by_key(|name| order.iter().position(|it| it == name).unwrap_or(order.len()));
    let value = |name: &'static str| match attributes
        .as_ref()
        .map(|all| all.iter().find(|it| it.0 == name))
    {
        Some(None) => (name, String::new()),
        stated => (name, shown(&control, &defaults, name, stated.flatten().map(|it| &*it.1))),
    };
    Some(names.into_iter().map(value).collect())
}

/// The words of a typed value, or `None` to go back to the default. A switch that is on has no words.
fn parse(defaults: &Control, name: &str, text: &str) -> Result<Option<Vec<Word>>, String> {
    let (property, usual, typed) = (&name[1..], defaults.get(name), words(text));
    let is_number =
        |word: &Word| matches!(word, Word::Dollar(_)) || word.number().is_some_and(f64::is_finite);
    let is_color = |word: &Word| {
        let digits = word.symbol().and_then(|it| it.strip_prefix('#'));
        word.number().is_some()
            || digits.is_some_and(|it| it.len() == 6 && it.bytes().all(|it| it.is_ascii_hexdigit()))
    };
    let all_within = |least: f64, most: f64| {
        typed.iter().all(|it| {
            it.number().is_none_or(|it| it.fract() == 0.0 && (least..=most).contains(&it))
        })
    };
    let wanted = match name {
        _ if typed.is_empty() => return Ok(None),
        "@log" => return Ok(switch(property, text)?.then(Vec::new)),
        "@init" if is_bang(defaults) => return Ok(switch(property, text)?.then(Vec::new)),
        "@label" => {
            let text = Vec::from_iter(text.split_ascii_whitespace()).join(" ");
            let is_plain = Words(&typed).to_string() == text && !text.contains([',', ';', '\\']);
            let expands =
                typed.iter().any(|it| matches!(it, Word::Dollar(_) | Word::DollarSymbol(_)));
            return Ok(Some(if is_plain {
                typed
            } else if expands {
                vec![Word::with_dollars(text)]
            } else {
                vec![symbol(&text)]
            }));
        }
        "@send" | "@receive"
            if typed.len() > 1 || matches!(typed[0], Word::Comma | Word::Semicolon) =>
        {
            "one word, such as `cutoff`".into()
        }
        "@colors" if typed.len() > usual.len() || !typed.iter().all(is_color) => {
            format!("up to {} colours, such as `{}`", usual.len(), Words(usual))
        }
        "@send" | "@receive" | "@colors" => return Ok(Some(typed)),
        _ if typed.len() > usual.len() || !typed.iter().all(is_number) => match usual {
            [_] => "a number".into(),
            _ => format!("up to {} numbers, such as `{}`", usual.len(), Words(usual)),
        },
        "@count" if !all_within(1.0, 128.0) => "a whole number from 1 to 128".into(),
        // An atom box of size 0 fits its contents.
        "@size" if !all_within(f64::from(defaults.get("@colors").len().min(1) as u8), 10_000.0) => {
            "whole numbers from 1 to 10000".into()
        }
        _ => return Ok(Some(typed)),
    };
    Err(format!("`{property}` takes {wanted}"))
}

fn attribute_text(words: &[Word]) -> String {
    let text = spell_all(words, "{}");
    let is_bare =
        |word: &str| !word.contains('\\') && bare_word(word).is_ok_and(|(rest, _)| rest.is_empty());
    if words.is_empty() || text.split(' ').all(is_bare) { text } else { format!("{{{text}}}") }
}

/// The arguments that the reader makes of these attributes.
fn read(class: &str, settings: &Settings) -> Result<Item, String> {
    let attributes =
        String::from_iter(settings.iter().map(|(name, value)| format!(" {name} {value}")));
    read_box(&format!("[{class}]{attributes}")).map_err(|message| match message {
        _ if message.contains("from `@min` to `@max`") => {
            "`init` must be from `min` to `max`".into()
        }
        _ if message.contains("after `@init`") => "`init` takes a number".into(),
        _ => message.replace("`@", "`"),
    })
}

/// A control on its way from one set of settings to another.
#[derive(Clone)]
struct Draft {
    item: Item,
    /// `None` where the file has the row.
    attributes: Option<Settings>,
}

impl Draft {
    /// `values` has the names with their `@`.
    fn with(&self, values: &[(&str, &str)]) -> Result<Self, String> {
        let mut new = self.clone();
        let Some((mut control, defaults)) = Control::of(&self.item).zip(Control::like(&self.item))
        else {
            return Ok(new);
        };
        let changes = values.iter().map(|&(name, text)| Ok((name, parse(&defaults, name, text)?)));
        let changes = changes.collect::<Result<Vec<_>, String>>()?;
        if let Some(attributes) = &mut new.attributes {
            for (name, words) in &changes {
                let at = attributes.iter().position(|it| it.0 == *name).unwrap_or(attributes.len());
                attributes.splice(
                    at..attributes.len().min(at + 1),
                    words.as_ref().map(|it| ((*name).into(), attribute_text(it))),
                );
            }
            new.item.words = read(class(&self.item), attributes)?.words;
        } else {
            change_row(class(&self.item), &mut control, &defaults, &changes)?;
            set_row(&mut new.item, &control);
        }
        let is_ranged = values.iter().any(|(name, _)| RANGE[..3].contains(name));
        let spans_zero = |it: Control| {
            let [min, max] =
                ["@min", "@max"].map(|name| it.get(name).first().and_then(Word::number));
            it.number("@log", 0) != 0.0 && min.zip(max).is_some_and(|(min, max)| min * max <= 0.0)
        };
        if is_ranged && Control::of(&new.item).is_some_and(spans_zero) {
            return Err("with `log`, `min` and `max` must be on one side of 0".into());
        }
        Ok(new)
    }

    fn finish(self, plan: &mut Plan, values: &[(&str, &str)]) -> Item {
        let asked =
            values.iter().find(|it| it.0 == "@init").and_then(|it| number::parse(it.1.trim()));
        if let Some((asked, slider)) =
            asked.zip(Control::of(&self.item).filter(|it| it.axis().is_some()))
            && (slider.start() - asked).abs() > asked.abs() * 1e-3 + 1e-9
        {
            plan.note(format!(
                "the slider starts at {}, since Pd starts it on a whole pixel",
                number::show(slider.start())
            ));
        }
        plan.control = self.attributes;
        self.item
    }
}

/// The reader works out each value, so that a row means what the same attributes would.
fn change_row(
    class: &str,
    control: &mut Control,
    defaults: &Control,
    changes: &[(&str, Option<Vec<Word>>)],
) -> Result<(), String> {
    let take = |control: &mut Control, from: &Control, names: &[&str]| {
        for (at, (name, _)) in control.fields.iter().enumerate() {
            if names.contains(name) {
                control.values[at].clone_from(&from.values[at]);
            }
        }
    };
    let read_control = |settings: Settings| {
        Ok::<_, String>(Control::of(&read(class, &settings)?).unwrap_or_else(|| defaults.clone()))
    };
    let moves_start = has_start(control)
        && control.axis().is_some()
        && changes.iter().any(|(name, _)| RANGE.contains(name));
    let mut start = moves_start.then(|| number::show(control.start()).to_string());
    for (name, words) in changes {
        match (*name, words) {
            ("@init", None) => {
                start = None;
                take(control, defaults, &["@init", "@value"]);
            }
            ("@init", Some(words)) => start = Some(attribute_text(words)),
            (_, None) => control.reset(name),
            (_, Some(words)) => {
                let rest = control.get(name).get(words.len().max(1)..).unwrap_or_default();
                let value = attribute_text(&[words, rest].concat());
                take(control, &read_control(vec![((*name).into(), value)])?, &[name]);
            }
        }
    }
    let Some(start) = start else { return Ok(()) };
    // A slider of about the usual length may get another, which has a pixel at its start.
    let has_usual_size = control.axis().is_some_and(|axis| {
        let miss = |axis| (control.number("@size", axis) - defaults.number("@size", axis)).abs();
        miss(axis) <= LENGTH_SLACK
            && miss(1 - axis) == 0.0
            && changes.iter().all(|it| it.0 != "@size")
    });
    let stated = RANGE.iter().filter(|&&name| {
        control.get(name) != defaults.get(name) && !(name == "@size" && has_usual_size)
    });
    let mut settings =
        Vec::from_iter(stated.map(|name| ((*name).to_owned(), attribute_text(control.get(name)))));
    let keeps_on = start == "0" || changes.iter().any(|(name, _)| *name == "@on");
    settings.push(("@init".into(), start));
    take(
        control,
        &read_control(settings)?,
        &["@init", "@value", "@size", if keeps_on { "" } else { "@on" }],
    );
    Ok(())
}

/// `values` has the names with their `@`.
pub fn set(
    plan: &mut Plan,
    index: usize,
    item: Item,
    values: &[(&str, &str)],
) -> Result<Item, String> {
    let attributes =
        Control::like(&item).and_then(|control| attributes(plan.view, index, &control));
    Ok(Draft { item, attributes }.with(values)?.finish(plan, values))
}

/// Gives a control that is retyped to another class those of its settings that fit.
pub fn carry_over(plan: &mut Plan, index: usize, new: Item) -> Result<Item, String> {
    let old = plan.view.item(index)?;
    let Some((was, is)) = Control::like(old).zip(Control::like(&new)) else { return Ok(new) };
    let attributes = matches!(plan.view.file.syntax, Syntax::Wire(_)).then(Vec::new);
    let (mut draft, mut lost) = (Draft { item: new, attributes }, Vec::new());
    let mut settings = properties(plan.view, index, old).unwrap_or_default();
    settings.retain(|(_, value)| !value.is_empty());
    // The start depends on all else.
    settings.sort_by_key(|(name, _)| *name == "@init");
    let is_turned = was.axis().zip(is.axis()).is_some_and(|(was, is)| was != is);
    for (name, mut value) in settings {
        if name == "@size" && is_turned {
            let size =
                Control::of(old).map(|it| Vec::from_iter(it.get(name).iter().rev().cloned()));
            value = spell_all(&size.unwrap_or_default(), "");
        }
        let means_the_same = match name {
            "@size" => is_turned || was.get(name) == is.get(name),
            "@init" => {
                ["@init", "@min", "@flash"].iter().all(|it| was.get(it).len() == is.get(it).len())
            }
            _ => was.get(name).len() == is.get(name).len(),
        };
        match draft.with(&[(name, &value)]) {
            Ok(next) if means_the_same => draft = next,
            _ => lost.push(format!("`{}`", &name[1..])),
        }
    }
    if !lost.is_empty() {
        plan.note(format!(
            "[{}] does not keep {} of [{}]",
            class(&draft.item),
            lost.join(", "),
            class(old)
        ));
    }
    Ok(draft.finish(plan, &[]))
}
