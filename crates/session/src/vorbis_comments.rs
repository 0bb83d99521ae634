//! The block of tags that FLAC and Opus share.

/// Each of `comments` has the form `KEY=value`.
pub fn block(comments: &[String]) -> Vec<u8> {
    let counted = |text: &str| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let mut block = counted("santoor");
    block.extend((comments.len() as u32).to_le_bytes());
    block.extend(comments.iter().flat_map(|comment| counted(comment)));
    block
}
