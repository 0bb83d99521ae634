//! Writes a whole sound as FLAC.

use crate::vorbis_comments;
use dasp::Sample;
use flacenc::component::{BitRepr, MetadataBlockData};
use flacenc::error::Verify;
use santoor_host::Layout;
use std::io::{self, Write};
use std::path::Path;

const COMMENT_BLOCK: u8 = 4;

/// In 16 bits.
pub fn write(path: &Path, layout: Layout, sound: &[f32]) -> io::Result<()> {
    let samples = Vec::from_iter(sound.iter().map(|sample| i32::from(sample.to_sample::<i16>())));
    let bytes = encode(&samples, 16, layout, &[])?;
    santoor_files::write_file(path, |file| file.write_all(&bytes))
}

/// `samples` are interleaved, and fit in `bits`.
pub fn encode(
    samples: &[i32],
    bits: usize,
    layout: Layout,
    comments: &[String],
) -> io::Result<Vec<u8>> {
    let write_error = |error: &dyn std::fmt::Display| io::Error::other(error.to_string());
    let source = flacenc::source::MemSource::from_samples(
        samples,
        layout.channels.into(),
        bits,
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
    if !comments.is_empty() {
        let block =
            MetadataBlockData::new_unknown(COMMENT_BLOCK, &vorbis_comments::block(comments));
        stream.add_metadata_block(block.map_err(|error| write_error(&error))?);
    }
    let mut bytes = flacenc::bitsink::ByteSink::new();
    stream.write(&mut bytes).map_err(|error| write_error(&error))?;
    Ok(bytes.into_inner())
}
