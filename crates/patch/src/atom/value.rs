//! Messages outside a patch: words that own their text, and their form as bytes between threads.

const NUMBER: u8 = 0;
const SYMBOL: u8 = 1;

/// One word of a message to or from a patch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Value {
    /// Objects compute on it as f32, but route and store all of its digits.
    Number(f64),
    /// A symbol, even if it looks like a number or has spaces.
    Symbol(String),
}

#[warn(missing_docs)]
impl Value {
    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

/// Shows a number with all of its digits, and a symbol as it is.
impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Symbol(text) => text.fmt(out),
        }
    }
}

impl From<f64> for Value {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Symbol(text.into())
    }
}

/// A [`Value`] that borrows its text, so that the audio thread can read and write it.
#[derive(Clone, Copy)]
pub enum ValueRef<'a> {
    Number(f64),
    Symbol(&'a str),
}

impl<'a> ValueRef<'a> {
    pub fn of(value: &'a Value) -> Self {
        match value {
            Value::Number(value) => Self::Number(*value),
            Value::Symbol(text) => Self::Symbol(text),
        }
    }

    pub fn size(self) -> usize {
        match self {
            Self::Number(_) => 9,
            Self::Symbol(text) => 5 + text.len(),
        }
    }

    pub fn put(self, bytes: &mut Vec<u8>) {
        match self {
            Self::Number(value) => {
                bytes.push(NUMBER);
                bytes.extend(value.to_le_bytes());
            }
            Self::Symbol(text) => {
                bytes.push(SYMBOL);
                bytes.extend((text.len() as u32).to_le_bytes());
                bytes.extend(text.as_bytes());
            }
        }
    }

    #[inline(always)]
    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        if *bytes.split_off_first()? == NUMBER {
            return Some(Self::Number(f64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)));
        }
        let length = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
        str::from_utf8(bytes.split_off(..length as usize)?).ok().map(Self::Symbol)
    }

    pub fn to_value(self) -> Value {
        match self {
            Self::Number(value) => value.into(),
            Self::Symbol(text) => text.into(),
        }
    }
}

pub fn encode(receiver: &str, message: &[Value]) -> Box<[u8]> {
    let words = message.iter().map(ValueRef::of);
    let fields = std::iter::once(ValueRef::Symbol(receiver)).chain(words);
    let mut bytes = Vec::with_capacity(fields.clone().map(ValueRef::size).sum());
    fields.for_each(|field| field.put(&mut bytes));
    bytes.into()
}

/// The receiver and the words that [`encode`] was given.
#[inline]
pub fn decode(mut bytes: &[u8]) -> Option<(&str, impl Iterator<Item = ValueRef<'_>> + Clone)> {
    let ValueRef::Symbol(receiver) = ValueRef::take(&mut bytes)? else { return None };
    Some((receiver, std::iter::from_fn(move || ValueRef::take(&mut bytes))))
}
