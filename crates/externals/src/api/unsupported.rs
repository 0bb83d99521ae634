//! Functions that only report that they are missing.
//!
//! A binary that wants an undefined symbol is refused whole. Each of these would so keep a library from loading whose
//! other objects work.

use crate::abi::Sym;
use crate::console;

macro_rules! unsupported {
    ($($name:ident)*) => {$(
        pub extern "C" fn $name() -> usize {
            console::error(concat!("it calls `", stringify!($name), "`, which santoor lacks"));
            0
        }
    )*};
}

// Pd itself only reports this one.
unsupported!(mayer_fht);
// These change the ports of a box that exists.
unsupported!(canvas_deletelinesforio canvas_rminlet canvas_rmoutlet);
// These act as the editor's menus and dialogs do.
unsupported!(glist_select glist_selectall canvas_iemguis iemgui_dialog);

/// A binary may offer each class in both precisions.
pub extern "C" fn class_new64(name: Option<Sym>) -> usize {
    if let Some(name) = name {
        console::error(format_args!(
            "`{}` was compiled for Pd with double precision; install the one for single precision",
            name.text()
        ));
    }
    0
}
