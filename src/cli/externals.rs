//! The options that let a command load compiled externals.

use santoor_engine::Settings;

#[derive(clap::Args)]
pub struct ExternalsArgs {
    /// Load the compiled externals that the patch names; they can do all that you can
    #[arg(long)]
    externals: bool,
    /// A library of externals to load first, as `pd -lib` does; needs --externals, and may be repeated
    #[arg(long = "lib", value_name = "NAME", requires = "externals")]
    libraries: Vec<String>,
}

impl ExternalsArgs {
    /// If externals are allowed, a crash from now on also names the one that was running.
    pub fn apply(&self, settings: &mut Settings) {
        (settings.externals, settings.libraries) = (self.externals, self.libraries.clone());
        #[cfg(all(unix, feature = "externals"))]
        if self.externals {
            santoor_externals::report_crashes();
        }
    }
}
