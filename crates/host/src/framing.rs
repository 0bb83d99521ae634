//! Cuts a TCP stream into OSC packets: by a length before each, as in OSC 1.0, or by SLIP, as in 1.1.

const MAX_PACKET_BYTES: usize = 1 << 20;
const END: u8 = 0xC0;
const ESCAPE: u8 = 0xDB;
const ESCAPED_END: u8 = 0xDC;
const ESCAPED_ESCAPE: u8 = 0xDD;

#[derive(Default)]
pub struct Unframer {
    /// Decided by the first byte: a length starts with 0, and no packet does.
    is_slip: Option<bool>,
    pending: Vec<u8>,
    is_escaped: bool,
}

impl Unframer {
    /// After an error the stream cannot be followed any further.
    pub fn feed(&mut self, bytes: &[u8], mut take: impl FnMut(&[u8])) -> Result<(), String> {
        for &byte in bytes {
            let size = if *self.is_slip.get_or_insert(byte != 0) {
                match (std::mem::take(&mut self.is_escaped), byte) {
                    (_, END) if self.pending.is_empty() => {}
                    (_, END) => take(&std::mem::take(&mut self.pending)),
                    (false, ESCAPE) => self.is_escaped = true,
                    (true, ESCAPED_END) => self.pending.push(END),
                    (true, ESCAPED_ESCAPE) => self.pending.push(ESCAPE),
                    _ => self.pending.push(byte),
                }
                self.pending.len()
            } else {
                self.pending.push(byte);
                let Some((length, packet)) = self.pending.split_first_chunk() else { continue };
                let length = u32::from_be_bytes(*length) as usize;
                if packet.len() == length {
                    take(packet);
                    self.pending.clear();
                }
                length
            };
            if size > MAX_PACKET_BYTES {
                return Err(format!("a packet is over the limit of {MAX_PACKET_BYTES} bytes"));
            }
        }
        Ok(())
    }
}

#[test]
fn packets_come_whole_however_the_stream_is_cut() {
    for stream in [
        &b"\0\0\0\x02/\xC0\0\0\0\x02/\xDB"[..],
        b"\xC0/\xDB\xDC\xC0\xC0/\xDB\xDD\xC0",
        b"/\xDB\xDC\xC0/\xDB\xDD\xC0/",
    ] {
        for size in 1..5 {
            let (mut unframer, mut packets) = (Unframer::default(), Vec::new());
            stream.chunks(size).for_each(|part| {
                unframer.feed(part, |packet| packets.push(packet.to_vec())).unwrap()
            });
            assert_eq!(packets, [b"/\xC0", b"/\xDB"]);
        }
    }
    assert!(Unframer::default().feed(b"\0\xFF\0\0", |_| {}).is_err());
}
