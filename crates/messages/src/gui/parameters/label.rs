//! The label that a control was saved with.

use crate::gui::parameter::Parameter;
use santoor_patch::atom::Word;
use santoor_patch::lexer::Lexer;
use santoor_runtime::prelude::*;

/// The position of the label among the words of a box, and how many words the box has.
pub(super) fn label_position(class: &str) -> Option<(usize, usize)> {
    Some(match class {
        "hsl" | "nbx" => (9, 19),
        "tgl" => (5, 15),
        "bng" => (7, 15),
        "hradio" => (7, 16),
        "#floatatom" => (5, 9),
        _ => return None,
    })
}

impl Parameter<'_> {
    /// With `$` expanded. It interns symbols, so it is only for the time of loading.
    pub fn saved_label(&self) -> Option<String> {
        let (cx, class) = (self.cx, self.cx.node.object()?.class().names[0]);
        let ((position, count), typed) = (label_position(class)?, cx.text(cx.node.origin.label));
        let typed = typed.strip_prefix('[')?.strip_suffix(']')?;
        let words = Vec::from_iter(Lexer::new(typed).map(|(word, _)| word));
        // The spaces of a label are not escaped if it has a `$`.
        let words = words.get(position..=position + words.len().saturating_sub(count))?;
        let plain = |word: &Word| word.symbol().map_or_else(|| word.to_string(), String::from);
        let saved = Vec::from_iter(words.iter().map(plain)).join(" ");
        let label = match class {
            // As for its names: a first `-` is an escape, and old files have `#` for `$`.
            "#floatatom" => saved.strip_prefix('-').map_or(saved.replace('#', "$"), String::from),
            _ if saved == "empty" => return None,
            _ => saved,
        };
        let label = cx.expand_in_canvas(Atom::DollarSymbol(cx.intern(&label))).symbol()?;
        Some(cx.text(label).to_string()).filter(|label| !label.is_empty())
    }
}
