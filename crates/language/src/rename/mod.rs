//! Renames a box, a field, or a name by which boxes find each other. What would change the patch's meaning is refused.

mod boxes;
mod names;
mod renaming;
mod unseen;

use crate::source::Source;
use crate::target::Target;
use crate::workspace::Workspace;
pub use renaming::Renaming;
use std::ops::Range;
use std::rc::Rc;

impl Workspace {
    /// The word that a rename here would replace, or why there can be none.
    pub fn prepare_rename(
        &self,
        source: &Rc<Source>,
        offset: usize,
    ) -> Result<Range<usize>, String> {
        self.renaming(source, offset, None).map(|(range, _)| range)
    }

    pub fn rename(
        &self,
        source: &Rc<Source>,
        offset: usize,
        new: &str,
    ) -> Result<Renaming, String> {
        self.renaming(source, offset, Some(new.trim())).map(|(_, renaming)| renaming)
    }

    fn renaming(
        &self,
        source: &Rc<Source>,
        offset: usize,
        new: Option<&str>,
    ) -> Result<(Range<usize>, Renaming), String> {
        let (range, target) = self.target_at(source, offset).ok_or_else(|| {
            match source.outline().skipped.iter().any(|skipped| skipped.contains(&offset)) {
                true => "this line has a syntax error; fix that first",
                false => "there is no name here, or none that is known to be one",
            }
        })?;
        let old = source.slice(&range);
        let mut renaming = match &target {
            Target::Box(it) => boxes::rename_box(self, it, new.unwrap_or(old)),
            Target::Field(it, field) => boxes::rename_field(self, it, field, new.unwrap_or(old)),
            Target::Name(mention) => names::rename(self, source, mention, new),
            Target::Abstraction(file) if !file.is_builtin() => {
                Err(format!("`{old}` is the name of a file; rename that, and then its references"))
            }
            Target::Port(..) => {
                Err(format!("the port `{old}` comes from its box, and is no name of your own"))
            }
            Target::Selector(_) => {
                Err(format!("`{old}` is a message, and its receiver decides what it is called"))
            }
            _ => Err(format!("`{old}` is one of santoor's own words")),
        }?;
        if self.listing().is_cut_short {
            let text = "the workspace has too many files to search them all; open a smaller folder to be sure";
            renaming.warnings.push(text.into());
        }
        Ok((range, renaming))
    }
}
