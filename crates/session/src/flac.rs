//! Writes a whole sound as 16-bit FLAC.

use dasp::Sample;
use flacenc::component::BitRepr;
use flacenc::error::Verify;
use santoor_host::Layout;
use std::io::{self, Write};
use std::path::Path;

pub fn write(path: &Path, layout: Layout, sound: &[f32]) -> io::Result<()> {
    let write_error = |error: &dyn std::fmt::Display| io::Error::other(error.to_string());
    let samples = Vec::from_iter(sound.iter().map(|sample| i32::from(sample.to_sample::<i16>())));
    let source = flacenc::source::MemSource::from_samples(
        &samples,
        layout.channels.into(),
        16,
        layout.rate_hz as usize,
    );
    let config = flacenc::config::Encoder::default()
        .into_verified()
        .map_err(|(_, error)| write_error(&error))?;
    let stream = flacenc::encode_with_fixed_block_size(&config, source, config.block_size);
    let mut stream = stream.map_err(|error| write_error(&error))?;
    // The encoder counts the short last block, which decoders then take for a sign of varying sizes.
    let sizes = stream.stream_info_mut().set_block_sizes(config.block_size, config.block_size);
    sizes.map_err(|error| write_error(&error))?;
    let mut bytes = flacenc::bitsink::ByteSink::new();
    stream.write(&mut bytes).map_err(|error| write_error(&error))?;
    santoor_files::write_file(path, |file| file.write_all(bytes.as_slice()))
}
