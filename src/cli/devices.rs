//! `santoor devices`: the names that `run` takes for sound and MIDI.

use super::Console;
use santoor_host::device::{self, Way};
use santoor_host::{Layout, midi};
use santoor_runtime::report::Report;

/// List the sound and MIDI devices
#[derive(clap::Args)]
pub struct Devices {}

fn section(title: &str, entries: Result<Vec<String>, String>) -> String {
    let entries = match entries {
        Ok(entries) if entries.is_empty() => vec!["none".into()],
        Ok(entries) => entries,
        Err(reason) => vec![format!("none: {reason}")],
    };
    format!("{title}\n  {}", entries.join("\n  "))
}

fn sound_devices(id: cpal::HostId, way: Way) -> Result<Vec<String>, cpal::Error> {
    let host = cpal::host_from_id(id)?;
    let usual = way.usual_device(&host).as_ref().map(device::names);
    let describe = |found: &cpal::Device| {
        let (names, config) = (device::names(found), way.usual_config(found).ok()?);
        let layout = Layout { rate_hz: config.sample_rate(), channels: config.channels() };
        let mark = if usual.as_ref() == Some(&names) { ", the default" } else { "" };
        Some(format!("{} ({}): {layout}{mark}", names[0], names[1].replace('\n', " ")))
    };
    Ok(way.devices(&host)?.iter().filter_map(describe).collect())
}

impl Devices {
    pub fn execute(&self, console: &mut Console) -> Result<(), super::Failure> {
        device::hush_alsa();
        let mut sections = Vec::new();
        for &id in cpal::ALL_HOSTS {
            for (way, flag) in [(Way::Output, "--device"), (Way::Input, "--input-device")] {
                let title = format!("--host {} {flag}", id.name().to_lowercase());
                sections.push(section(
                    &title,
                    sound_devices(id, way).map_err(|error| error.to_string()),
                ));
            }
        }
        let inputs = midir::MidiInput::new("santoor").map(|client| midi::port_names(&client));
        let outputs = midir::MidiOutput::new("santoor").map(|client| midi::port_names(&client));
        for (flag, names) in [("--midi-in", inputs), ("--midi-out", outputs)] {
            sections.push(section(flag, names.map_err(|error| error.to_string())));
        }
        sections.push("`--device null` and `--midi-in virtual` need no hardware.".into());
        console.show(sections.into_iter().map(Report::Print));
        Ok(())
    }
}
