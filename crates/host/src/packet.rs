//! Turns an OSC packet into messages for a patch, and back.
//!
//! rosc decodes each message. Bundles are opened here, because rosc recurses into them without a
//! limit, and drops every element that follows a bad one.

use rosc::{OscMessage, OscPacket, OscType};
use santoor_patch::atom::value::Value;
use santoor_patch::atom::value::ValueRef;

const BUNDLE_TAG: &[u8] = b"#bundle\0";

#[derive(Debug, PartialEq)]
pub struct Message {
    pub address: String,
    pub values: Vec<Value>,
    /// The latest time tag of the bundles around it, in seconds since 1900. `None` for at once.
    pub time: Option<f64>,
}

/// The packet's messages in order, or what is wrong with each.
pub fn messages(packet: &[u8]) -> impl Iterator<Item = Result<Message, String>> {
    // The unread elements and the time tag of each bundle that is open, outermost first.
    let mut bundles: Vec<(&[u8], u64)> = Vec::new();
    let mut first = Some(packet);
    std::iter::from_fn(move || {
        loop {
            let (element, tag) = match first.take() {
                Some(packet) => (Some(packet), 0),
                None => match bundles.pop()? {
                    ([], _) => continue,
                    (mut rest, tag) => {
                        (take_element(&mut rest).inspect(|_| bundles.push((rest, tag))), tag)
                    }
                },
            };
            let inside = match element {
                Some(element) if !element.starts_with(BUNDLE_TAG) => {
                    return Some(message(element, tag));
                }
                bundle => bundle.and_then(|bundle| bundle[BUNDLE_TAG.len()..].split_first_chunk()),
            };
            let Some((own_tag, contents)) = inside else {
                return Some(Err("a bundle is cut off".into()));
            };
            bundles.push((contents, tag.max(u64::from_be_bytes(*own_tag))));
        }
    })
}

/// Whole numbers are integers, unless `all_floats`.
pub fn encode(address: &str, values: &[Value], all_floats: bool) -> Vec<u8> {
    let argument = |value: &Value| match ValueRef::of(value) {
        // OSC ends its strings at a zero.
        ValueRef::Symbol(text) => OscType::String(text.replace('\0', "")),
        ValueRef::Number(number) if all_floats => OscType::Float(number as f32),
        ValueRef::Number(number) if f64::from(number as i32) == number => {
            OscType::Int(number as i32)
        }
        ValueRef::Number(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
            OscType::Long(number as i64)
        }
        ValueRef::Number(number) => OscType::Float(number as f32),
    };
    let message =
        OscMessage { addr: address.replace('\0', ""), args: values.iter().map(argument).collect() };
    rosc::encoder::encode(&OscPacket::Message(message)).unwrap_or_default()
}

fn take_element<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?);
    rest.split_off(..length as usize)
}

fn message(bytes: &[u8], tag: u64) -> Result<Message, String> {
    let plain = with_plain_tags(bytes).ok_or("it is not an OSC message")?;
    let Ok((_, OscPacket::Message(message))) = rosc::decoder::decode_udp(&plain) else {
        return Err("its arguments do not fit its type tags, or its text is not UTF-8".into());
    };
    let mut values = Vec::new();
    message.args.into_iter().for_each(|argument| append(argument, &mut values));
    // One of these in a filter or an oscillator would silence it for good.
    if values.iter().any(|value| matches!(value, Value::Number(number) if !number.is_finite())) {
        return Err(format!("{} has a number that is not finite", message.addr.escape_debug()));
    }
    Ok(Message {
        address: message.addr,
        values,
        time: (tag > 1).then(|| tag as f64 / 2_f64.powi(32)),
    })
}

/// rosc refuses `S` and the oldest senders' missing tags. Arrays are flattened before it can nest them.
fn with_plain_tags(bytes: &[u8]) -> Option<Vec<u8>> {
    let address_bytes = bytes.strip_prefix(b"/")?.iter().position(|&byte| byte == 0)? + 2;
    let mut plain = bytes.to_vec();
    match plain.get_mut(address_bytes.next_multiple_of(4)..)? {
        [] => plain.extend(b",\0\0\0"),
        [b',', tags @ ..] => {
            for tag in tags.iter_mut().take_while(|tag| **tag != 0) {
                *tag = match *tag {
                    b'S' => b's',
                    b'[' | b']' => b'N',
                    other => other,
                };
            }
        }
        _ => return None,
    }
    Some(plain)
}

fn append(argument: OscType, values: &mut Vec<Value>) {
    let number = |byte: u8| Value::Number(byte.into());
    match argument {
        OscType::Int(value) => values.push(Value::Number(value.into())),
        OscType::Float(value) => values.push(Value::Number(value.into())),
        OscType::Long(value) => values.push(Value::Number(value as f64)),
        OscType::Double(value) => values.push(Value::Number(value)),
        OscType::Bool(value) => values.push(number(value.into())),
        OscType::String(text) => values.push(Value::Symbol(text)),
        OscType::Char(letter) => values.push(Value::Symbol(letter.into())),
        OscType::Blob(bytes) => {
            values.push(Value::Number(bytes.len() as f64));
            values.extend(bytes.into_iter().map(number));
        }
        OscType::Time(time) => {
            let fraction = f64::from(time.fractional) / 2_f64.powi(32);
            values.push(Value::Number(f64::from(time.seconds) + fraction));
        }
        OscType::Color(color) => {
            values.extend([color.red, color.green, color.blue, color.alpha].map(number));
        }
        OscType::Midi(midi) => {
            values.extend([midi.port, midi.status, midi.data1, midi.data2].map(number));
        }
        OscType::Nil | OscType::Inf | OscType::Array(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const PING: &[u8] = b"/a\0\0,i\0\0\0\0\0\x07";

    fn bundle(elements: &[&[u8]]) -> Vec<u8> {
        let framed = |bytes: &&[u8]| [&(bytes.len() as u32).to_be_bytes(), *bytes].concat();
        [BUNDLE_TAG, &[0; 8], &Vec::from_iter(elements.iter().flat_map(framed))].concat()
    }

    fn addresses(packet: &[u8]) -> Vec<String> {
        messages(packet)
            .map(|message| message.map_or("bad".into(), |message| message.address))
            .collect()
    }

    #[test]
    fn every_type_becomes_numbers_and_symbols() {
        let packet = [
            &b"/all\0\0\0\0,ifhdsScTFNI[b]mrt\0\0"[..],
            &1_234_567_891_i32.to_be_bytes(),
            &0.5_f32.to_be_bytes(),
            &(1_i64 << 40 | 1).to_be_bytes(),
            &0.1_f64.to_be_bytes(),
            b"a b\0",
            b"12\0\0",
            b"\0\0\0x",
            b"\0\0\0\x02\x09\xff\0\0",
            b"\x01\x90\x3c\x40",
            b"\x01\x02\x03\x04",
            b"\0\0\0\x05\x80\0\0\0",
        ]
        .concat();
        let mut wanted = [1_234_567_891.0, 0.5, 1_099_511_627_777.0, 0.1].map(Value::from).to_vec();
        wanted.extend(["a b", "12", "x"].map(Value::from));
        wanted.extend([1, 0, 2, 9, 255, 1, 144, 60, 64, 1, 2, 3, 4].map(|n| f64::from(n).into()));
        wanted.push(5.5.into());
        assert_eq!(
            Vec::from_iter(messages(&packet)),
            [Ok(Message { address: "/all".into(), values: wanted, time: None })]
        );
    }

    #[test]
    fn a_message_may_lack_type_tags() {
        assert_eq!(addresses(b"/go\0"), ["/go"]);
    }

    #[test]
    fn a_bad_element_spoils_only_itself() {
        let not_a_number = b"/n\0\0,f\0\0\x7f\xc0\0\0";
        let inner = bundle(&[b"/b\0\0", b"junk", not_a_number]);
        let packet = bundle(&[PING, &inner, &inner[..20], &bundle(&[]), &PING[..8], b"/c\0\0"]);
        assert_eq!(addresses(&packet), ["/a", "/b", "bad", "bad", "bad", "bad", "/c"]);
        assert_eq!(addresses(b""), ["bad"]);
    }

    #[test]
    fn the_deepest_nesting_that_fits_a_packet_takes_no_stack() {
        assert_eq!(addresses(&(0..3270).fold(PING.to_vec(), |inner, _| bundle(&[&inner]))), ["/a"]);
        let arrays = [&b"/a\0\0,"[..], &[b'['; 32_000], &[b']'; 32_000], &[0; 3]].concat();
        assert_eq!(addresses(&arrays), ["/a"]);
    }

    proptest! {
        #[test]
        fn a_damaged_packet_gives_addresses_or_errors(at in 0..64_usize, byte: u8, end in 0..=64_usize) {
            let mut packet = bundle(&[PING, &bundle(&[PING])]);
            packet[at] = byte;
            let found = addresses(&packet[..end]);
            prop_assert!(found.iter().all(|address| address == "bad" || address.starts_with('/')));
        }
    }
}
