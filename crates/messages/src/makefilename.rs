//! Builds symbols from a format.

use santoor_patch::atom::printf::{self, Argument as FormatArgument};
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[MakeFilename::CLASS];

struct MakeFilename {
    format: Cell<Symbol>,
}

class! {
    /// Puts a number or symbol into a format as C's `printf` does: `take%02d.wav`, `%s-level`.
    MakeFilename as "makefilename" {
        new(format: Symbol = Symbol::EMPTY);
        inlets {
            /// What to put in.
            input {
                /// Puts in 0, but leaves a `%s` as it is.
                bang() => blank,
                /// Puts in the number.
                float(value: f32) => number,
                /// Puts in the symbol, or 0 where the format wants a number.
                symbol(value: Symbol) => symbol,
                /// Changes the format.
                set(format: Symbol) => format.set,
            }
        }
        outlets {
            /// The symbol.
            symbol,
        }
        state { format }
    }
}

impl MakeFilename {
    fn new(cx: &mut BuildContext, format: Symbol) -> Self {
        let format = if format == Symbol::EMPTY { cx.intern("file.%d") } else { format };
        Self { format: format.into() }
    }

    fn blank(&self, cx: &mut MessageContext) {
        if let Some(symbol) = self.fill(cx, None) {
            cx.send_symbol(0, symbol);
        }
    }

    #[inline(always)]
    fn number(&self, cx: &mut MessageContext, value: f32) {
        self.output(cx, value.into());
    }

    #[inline(always)]
    fn symbol(&self, cx: &mut MessageContext, value: Symbol) {
        self.output(cx, value.into());
    }

    #[inline(always)]
    fn output(&self, cx: &mut MessageContext, value: Atom) {
        let recalled = cx.world.symbols.borrow().recent.get(self.format.get(), value);
        if let Some(symbol) = recalled.or_else(|| self.fill_and_remember(**cx, value)) {
            cx.send_symbol(0, symbol);
        }
    }

    #[inline(never)]
    fn fill_and_remember(&self, cx: NodeContext, value: Atom) -> Option<Symbol> {
        let symbol = self.fill(&cx, Some(value))?;
        cx.world.symbols.borrow_mut().recent.set(self.format.get(), value, symbol);
        Some(symbol)
    }

    fn fill(&self, cx: &NodeContext, value: Option<Atom>) -> Option<Symbol> {
        let (symbols, mut text) = (cx.world.symbols.borrow(), cx.string());
        let argument = match value {
            Some(Atom::Float(number)) => FormatArgument::Number(number as f32),
            Some(Atom::Symbol(symbol)) => FormatArgument::Text(symbols.text(symbol)),
            _ => FormatArgument::Nothing,
        };
        let written = printf::write(&mut text, symbols.text(self.format.get()), argument);
        drop(symbols);
        if written.is_err() {
            cx.error(format_args!(
                "`{}` has more than one conversion; chain two boxes, and write %% for a percent sign",
                cx.text(self.format.get())
            ));
            return None;
        }
        // `%c` can write a zero, which ends a text in C.
        Some(cx.intern(&text[..text.bytes().take_while(|byte| *byte != 0).count()]))
    }
}
