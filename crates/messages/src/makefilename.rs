//! Builds symbols from a format.

use santoor_patch::atom::printf::{self, Argument as FormatArgument};
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[MakeFilename::CLASS];

struct MakeFilename {
    format: Cell<Symbol>,
    /// Most boxes name the same few voices or arrays again and again.
    recent: [Cell<Option<CachedSymbol>>; 32],
}

#[derive(Clone, Copy)]
struct CachedSymbol {
    format: Symbol,
    value_bits: u32,
    symbol: Symbol,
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
        hooks { symbols: visit_symbols }
    }
}

impl MakeFilename {
    fn new(cx: &mut BuildContext, format: Symbol) -> Self {
        let format = if format == Symbol::EMPTY { cx.intern("file.%d") } else { format };
        Self { format: format.into(), recent: Default::default() }
    }

    fn visit_symbols(&self, _: &NodeContext, visit: &mut dyn FnMut(Symbol)) {
        self.recent.iter().filter_map(Cell::get).for_each(|cached| visit(cached.symbol));
    }

    fn blank(&self, cx: &mut MessageContext) {
        self.output(cx, None);
    }

    fn number(&self, cx: &mut MessageContext, value: f32) {
        let (format, value_bits) = (self.format.get(), value.to_bits());
        let recent = &self.recent[value as usize % self.recent.len()];
        if recent
            .get()
            .is_none_or(|cached| (cached.format, cached.value_bits) != (format, value_bits))
        {
            let symbol = self.fill(cx, Some(value.into()));
            recent.set(symbol.map(|symbol| CachedSymbol { format, value_bits, symbol }));
        }
        if let Some(cached) = recent.get() {
            cx.send_symbol(0, cached.symbol);
        }
    }

    fn symbol(&self, cx: &mut MessageContext, value: Symbol) {
        self.output(cx, Some(value.into()));
    }

    fn output(&self, cx: &mut MessageContext, value: Option<Atom>) {
        if let Some(symbol) = self.fill(cx, value) {
            cx.send_symbol(0, symbol);
        }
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
