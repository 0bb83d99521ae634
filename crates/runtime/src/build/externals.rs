//! Asks for the libraries of externals that a host or a patch names.

use crate::model::{Externals, NodeContext};

impl NodeContext<'_> {
    /// A built-in abstraction gets none, so that it sounds the same in every project.
    pub(crate) fn externals(&self) -> Option<&'static dyn Externals> {
        let registry = &self.world.registry;
        registry.externals.filter(|_| !registry.is_builtin_abstraction(&self.scope().file))
    }

    pub(super) fn load_hosts_libraries(&self) {
        let settings = &self.world.settings;
        match self.externals() {
            None if settings.externals => self.warn("this build of santoor cannot load externals"),
            Some(externals) if settings.externals => {
                let failures =
                    settings.libraries.iter().map(|name| externals.load_library(self, name));
                failures.filter_map(Result::err).for_each(|reason| self.error(reason));
            }
            _ if settings.libraries.is_empty() => {}
            _ => self.error("no library is loaded without --externals"),
        }
    }

    /// Answers `declare -lib`. Where externals are off, the boxes that miss the library say so.
    pub(super) fn declare_library(&self, name: &str) -> Result<(), String> {
        let name = name.strip_prefix("extra/").unwrap_or(name);
        let mut libraries = self.scope().libraries.borrow_mut();
        if !libraries.iter().any(|known| known == name) {
            libraries.push(name.into());
        }
        drop(libraries);
        let externals = self.externals().filter(|_| self.world.settings.externals);
        externals.map_or(Ok(()), |externals| externals.load_library(self, name))
    }

    /// For a name that is no class and no abstraction, if there is a binary that may have it.
    pub(super) fn why_not_loaded(&self, name: &str) -> Option<String> {
        let binary =
            self.externals().filter(|_| !self.world.settings.externals)?.find(self, name)?;
        Some(format!(
            "there is no object `{name}` without --externals, which would load {}",
            binary.display()
        ))
    }
}
