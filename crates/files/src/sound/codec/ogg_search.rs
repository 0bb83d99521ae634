//! Finds a time in an Ogg file by a binary search of its pages.
//!
//! symphonia's own search needs a source that can seek, and with one it trims the sound to a guessed
//! length. So it is given the file's headers, and after them the pages from the one that was found.

use crate::sound::input::{Fields, Input};
use std::io;
use std::ops::Range;
use symphonia::core::checksum::Crc32;
use symphonia::core::io::{MediaSourceStream, Monitor};

const HEADER_BYTES: usize = 27;
const MAX_PAGE_BYTES: usize = 1 << 16;
const IS_LAST: u8 = 4;
/// Sound may look like the start of a page by chance.
const MAX_FALSE_STARTS: usize = 8;
/// A search ends when it is this near.
const SEARCH_STEP_BYTES: u64 = 1 << 12;
/// Where a file is tried for further links. Uneven, so that links of one length cannot hide.
const PROBES: [f64; 5] = [0.11, 0.29, 0.5, 0.63, 0.87];

#[derive(Clone, Copy, PartialEq)]
struct Page {
    start: u64,
    end: u64,
    track: u32,
    /// At the end of its last whole packet. Headers have 0, and a page in which no packet ends has -1.
    time: i64,
    is_last: bool,
}

impl Page {
    /// `None` unless its checksum is right.
    fn at(input: &mut Input, start: u64) -> io::Result<Option<Self>> {
        let mut bytes = input.read(start, HEADER_BYTES + 255)?;
        let table_end = HEADER_BYTES + Fields::little(&bytes).number(26..27) as usize;
        let Some(sizes) = bytes.get(HEADER_BYTES..table_end) else { return Ok(None) };
        let body_bytes = sizes.iter().map(|&size| usize::from(size)).sum();
        bytes.truncate(table_end);
        input.append(start + table_end as u64, body_bytes, &mut bytes)?;
        let [time, track, stored] =
            [6..14, 14..18, 22..26].map(|it| Fields::little(&bytes).number(it));
        bytes[22..26].fill(0);
        let mut checksum = Crc32::new(0);
        checksum.process_buf_bytes(&bytes);
        Ok((bytes.starts_with(b"OggS") && u64::from(checksum.crc()) == stored).then_some(Self {
            start,
            end: start + bytes.len() as u64,
            track: track as u32,
            time: time as i64,
            is_last: bytes[5] & IS_LAST != 0,
        }))
    }

    /// The first from `offset` on that has a time.
    fn after(input: &mut Input, offset: u64) -> io::Result<Option<Self>> {
        let bytes = input.read(offset, MAX_PAGE_BYTES)?;
        for at in memchr::memmem::find_iter(&bytes, b"OggS\0").take(MAX_FALSE_STARTS) {
            if let Some(page) = Self::at(input, offset + at as u64)?.filter(|page| page.time >= 0) {
                return Ok(Some(page));
            }
        }
        Ok(None)
    }
}

pub struct PageSearch {
    input: Input,
    /// Of the stream's first page.
    start: u64,
}

impl PageSearch {
    /// `None` unless all of the file is the stream `track`.
    pub fn new(mut input: Input, start: u64, track: u32) -> io::Result<Option<Self>> {
        let mut pages = Vec::from_iter(Page::at(&mut input, start)?);
        for share in PROBES {
            let offset = start + ((input.bytes - start) as f64 * share) as u64;
            pages.extend(Page::after(&mut input, offset)?);
        }
        let tail_start = input.bytes.saturating_sub(MAX_PAGE_BYTES as u64);
        if let Some(at) = memchr::memmem::rfind(&input.read(tail_start, MAX_PAGE_BYTES)?, b"OggS\0")
        {
            pages.extend(
                Page::at(&mut input, tail_start + at as u64)?.filter(|page| page.time >= 0),
            );
        }
        pages.dedup();
        let follows = |page: &Page, next: &Page| {
            !page.is_last && (page.time < next.time || page.time == 0 && next.time == 0)
        };
        let is_alone = pages.iter().all(|page| page.track == track) && pages.is_sorted_by(follows);
        Ok(is_alone.then_some(Self { input, start }))
    }

    /// The stream from a late page whose time is within `times`, if there is one. That is never the last
    /// page, which may be padded, so that the times of its packets cannot be told from it alone.
    pub fn stream_from(
        mut self,
        times: Range<i64>,
    ) -> io::Result<Option<MediaSourceStream<'static>>> {
        let mut headers_end = self.start;
        let mut next = Page::at(&mut self.input, self.start)?;
        while let Some(page) = next.filter(|page| page.time <= 0) {
            if page.time == 0 {
                headers_end = page.end;
            }
            next = Page::at(&mut self.input, page.end)?;
        }
        let (mut low, mut high, mut found) = (headers_end, self.input.bytes, None);
        while high.saturating_sub(low) > SEARCH_STEP_BYTES {
            let middle = low.midpoint(high);
            match Page::after(&mut self.input, middle)? {
                Some(page) if page.time < times.end && !page.is_last => {
                    (low, found) = (page.end, Some(page));
                }
                _ => high = middle,
            }
        }
        let Some(page) = found.filter(|page| page.time > times.start) else { return Ok(None) };
        let headers = self.input.read(self.start, (headers_end - self.start) as usize)?;
        let rest = page.start..self.input.bytes;
        self.input.into_stream(headers, rest).map(Some)
    }
}
