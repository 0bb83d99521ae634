//! `santoor check`: reports the mistakes in patches without playing them.

use super::externals::ExternalsArgs;
use santoor_engine::Settings;
use santoor_inspect::check::{Findings, LocatedDiagnostic, check_with};
use santoor_patch::Severity;
use santoor_runtime::report::Report;
use santoor_session::Console;
use std::path::PathBuf;
use std::process::ExitCode;

/// Report errors and likely mistakes in patches, without playing them
#[derive(clap::Args)]
pub struct Check {
    /// The .pd or .wire files, or the packs, to check, each with the abstractions that it uses
    #[arg(required = true, value_name = "PATCH")]
    patches: Vec<PathBuf>,
    /// A folder to search for abstractions and files; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    externals: ExternalsArgs,
    /// Text goes to standard error, and JSON to standard output
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Check {
    pub fn execute(&self, console: &mut Console) -> ExitCode {
        let settings = Settings::default().with(|it| {
            it.search_paths = self.paths.clone();
            self.externals.apply(it);
        });
        let Findings { diagnostics: found, posted, .. } = check_with(&self.patches, &settings);
        posted.iter().for_each(|line| console.say(line));
        match self.format {
            Format::Text => {
                console.show(found.iter().map(|one| Report::Problem(one.diagnostic.clone())));
            }
            Format::Json => {
                let all = serde_json::Value::from_iter(found.iter().map(LocatedDiagnostic::json));
                console.show([Report::Print(format!("{all:#}"))]);
            }
        }
        let errors = found.iter().filter(|one| one.raw.severity == Severity::Error).count();
        let count = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let summary = [count(errors, "error"), count(found.len() - errors, "warning")].join(", ");

        if !found.is_empty() {
            console.say(summary);
        }
        ExitCode::from(u8::from(errors > 0))
    }
}
