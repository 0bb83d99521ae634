//! The crate's interface: a parsed file, and what can be asked of it.

use crate::edit::{Edit, Edited};
use crate::edits;
use crate::file::File;
use crate::view::{KnownPorts, View};
use santoor_patch::{Format, PortSignature};

/// A file with all of its text. `canvas` has the index of each subpatch on the way to a canvas, and `ports` those of each of
/// its items that could be made.
pub struct Tree {
    file: File,
    other_ports: KnownPorts,
}

impl Tree {
    /// Blank text is an empty patch.
    pub fn parse(format: Format, text: &str) -> Result<Self, String> {
        Ok(Self { file: File::parse(format, text)?, other_ports: KnownPorts::default() })
    }

    /// The text that was parsed, printed from the tree.
    pub fn text(&self) -> String {
        self.file.syntax.to_string()
    }

    /// Tells the ports on a canvas other than the edited one, by which its `=>`, `->>` and named ports are understood. Those
    /// of the parent let wires follow an edited `[inlet]`, and those of subpatches let a copy be pasted into a `.pd` file.
    pub fn add_ports(&mut self, canvas: &[usize], ports: Vec<Option<PortSignature>>) {
        self.other_ports.insert(canvas.into(), ports);
    }

    fn view<'a>(
        &'a self,
        canvas: &'a [usize],
        ports: &'a [Option<PortSignature>],
    ) -> Result<View<'a>, String> {
        View::new(&self.file, canvas, ports, Some(&self.other_ports))
    }

    /// The new text has been read again, and says what the edit means.
    pub fn apply(
        &self,
        canvas: &[usize],
        ports: &[Option<PortSignature>],
        edit: &Edit,
    ) -> Result<Edited, String> {
        edits::plan(&self.view(canvas, ports)?, edit)?.carry_out()
    }

    /// These boxes and the wires among them, as text in the file's own format.
    pub fn copy(
        &self,
        canvas: &[usize],
        ports: &[Option<PortSignature>],
        items: &[usize],
    ) -> Result<String, String> {
        edits::copy(&self.view(canvas, ports)?, items)
    }

    /// What a user would type to make the box.
    pub fn typed_text(&self, canvas: &[usize], item: usize) -> Option<String> {
        edits::typed_text(self.file.canvas(canvas)?.items.get(item)?)
    }

    /// Each by the name of its attribute without the `@`, or `name`, with its value as a user would type it. One that is not set is empty.
    pub fn properties(&self, canvas: &[usize], item: usize) -> Vec<(String, String)> {
        self.view(canvas, &[]).and_then(|view| edits::properties(&view, item)).unwrap_or_default()
    }
}
