//! Turns edited text back into bytes, in the encoding that its file had.

use std::collections::{HashMap, VecDeque};

const REPLACEMENT: char = char::REPLACEMENT_CHARACTER;

/// The bytes of `text`, which is a changed version of what `original` decodes to.
///
/// The byte order mark and the encoding stay. So do bytes that are not valid, and are U+FFFD in the
/// text, as long as their word does.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let old = Decoded::new(original);
    if old.text == text {
        return original.to_vec();
    }
    let kept = old.encode(text, &old.sources(text));
    // Invalid bytes that have come next to others may now spell something else.
    if Decoded::new(&kept).text == text { kept } else { old.encode(text, &HashMap::new()) }
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16 { is_big_endian: bool },
}

struct Decoded<'a> {
    mark: &'a [u8],
    encoding: Encoding,
    text: String,
    /// The bytes behind each U+FFFD that the file does not spell out, by its offset in the text.
    invalid: HashMap<usize, &'a [u8]>,
}

impl<'a> Decoded<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        let (encoding, mark) = match bytes {
            [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
            [0xff, 0xfe, ..] => (Encoding::Utf16 { is_big_endian: false }, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16 { is_big_endian: true }, 2),
            _ => (Encoding::Utf8, 0),
        };
        let (mark, bytes) = bytes.split_at(mark);
        let mut decoded = Self { mark, encoding, text: String::new(), invalid: HashMap::new() };
        match encoding {
            Encoding::Utf8 => bytes.utf8_chunks().for_each(|chunk| {
                decoded.text.push_str(chunk.valid());
                decoded.push_invalid(chunk.invalid());
            }),
            Encoding::Utf16 { is_big_endian } => decoded.push_utf16(bytes, is_big_endian),
        }
        decoded
    }

    fn push_invalid(&mut self, bytes: &'a [u8]) {
        if !bytes.is_empty() {
            self.invalid.insert(self.text.len(), bytes);
            self.text.push(REPLACEMENT);
        }
    }

    fn push_utf16(&mut self, mut bytes: &'a [u8], is_big_endian: bool) {
        let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        for letter in char::decode_utf16(bytes.as_chunks().0.iter().map(|pair| unit(*pair))) {
            let (own, rest) = bytes.split_at(letter.clone().map_or(2, |it| 2 * it.len_utf16()));
            match letter {
                Ok(letter) => self.text.push(letter),
                // A pair that is cut off in its second half is one fault.
                Err(error) if rest.len() == 1 && error.unpaired_surrogate() < 0xdc00 => break,
                Err(_) => self.push_invalid(own),
            }
            bytes = rest;
        }
        self.push_invalid(bytes);
    }

    /// For each U+FFFD of `text`, the offset that it had. An equal line tells best, then an equal word.
    fn sources(&self, text: &str) -> HashMap<usize, usize> {
        let mut sources = HashMap::new();
        if self.invalid.is_empty() {
            return sources;
        }
        let (old, new) = (self.text.as_bytes(), text.as_bytes());
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = ends.take_while(|(a, b)| a == b).count();
        for (at, letter) in text.match_indices(REPLACEMENT) {
            if at + letter.len() <= head {
                sources.insert(at, at);
            } else if at >= new.len() - tail {
                sources.insert(at, at + old.len() - new.len());
            }
        }
        let ends_line = |letter: char| matches!(letter, '\n' | '\r');
        let ends_word = |letter: char| letter != REPLACEMENT && !letter.is_alphanumeric();
        for separator in [ends_line, ends_word] as [fn(char) -> bool; 2] {
            let mut starts: HashMap<&str, VecDeque<usize>> = HashMap::new();
            for (start, piece) in lossy_pieces(&self.text, separator) {
                starts.entry(piece).or_default().push_back(start);
            }
            for (start, piece) in lossy_pieces(text, separator) {
                let Some(queue) = starts.get_mut(piece) else { continue };
                // The last one stays, to serve its copies too.
                let source = if queue.len() > 1 { queue.pop_front() } else { Some(queue[0]) };
                for ((at, _), source) in piece.match_indices(REPLACEMENT).zip(source.iter().cycle())
                {
                    sources.entry(start + at).or_insert(source + at);
                }
            }
        }
        sources
    }

    fn encode(&self, text: &str, sources: &HashMap<usize, usize>) -> Vec<u8> {
        let mut bytes = self.mark.to_vec();
        for (at, letter) in text.char_indices() {
            let source = if letter == REPLACEMENT { sources.get(&at) } else { None };
            match (source.and_then(|source| self.invalid.get(source)), self.encoding) {
                (Some(invalid), _) => bytes.extend(*invalid),
                (None, Encoding::Utf8) => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
                (None, Encoding::Utf16 { is_big_endian }) => {
                    let pair = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                    bytes.extend(letter.encode_utf16(&mut [0; 2]).iter().flat_map(|it| pair(*it)));
                }
            }
        }
        bytes
    }
}

/// The pieces between separators that hold a U+FFFD, each with its offset.
fn lossy_pieces(text: &str, separator: fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    text.split_inclusive(separator).filter_map(move |piece| {
        start += piece.len();
        piece
            .contains(REPLACEMENT)
            .then(|| (start - piece.len(), piece.trim_end_matches(separator)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_bytes_stay_between_and_within_changed_lines() {
        let original = b"\xef\xbb\xbfa\r\n# caf\xe9\r\n1 d\xe9j\xe0 2\r\n# caf\xe8\r\nb";
        let text = "x\r\n# caf\u{fffd}\r\n3 d\u{fffd}j\u{fffd} 4\r\n# caf\u{fffd}\r\ny";
        let expected = b"\xef\xbb\xbfx\r\n# caf\xe9\r\n3 d\xe9j\xe0 4\r\n# caf\xe8\r\ny";
        assert_eq!(encode_like(original, text), expected);
    }

    #[test]
    fn utf_16_keeps_its_order_and_its_lone_surrogates() {
        assert_eq!(encode_like(b"\xff\xfea\0\0\xd8", "é\u{fffd}"), b"\xff\xfe\xe9\0\0\xd8");
        assert_eq!(encode_like(b"\xfe\xff\0a", "ab"), b"\xfe\xff\0a\0b");
        assert_eq!(encode_like(b"\xfe\xff\0a\0", "a\u{fffd}b"), b"\xfe\xff\0a\xff\xfd\0b");
    }
}
