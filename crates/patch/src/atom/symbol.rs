//! Symbols are hashes of their text, so they mean the same in every thread and every load.

const ADDRESS_BIT: u64 = 1 << 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u64);

impl Symbol {
    pub const EMPTY: Self = Self::of("");
    pub const BANG: Self = Self::of("bang");
    pub const FLOAT: Self = Self::of("float");
    pub const SYMBOL: Self = Self::of("symbol");
    pub const LIST: Self = Self::of("list");
    pub const POINTER: Self = Self::of("pointer");

    /// For comparing and looking up. A symbol that may be printed must come from [`Symbols`](super::Symbols).
    #[inline]
    pub const fn of(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    #[inline]
    pub(super) const fn of_bytes(bytes: &[u8]) -> Self {
        // 64-bit FNV-1a.
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut index = 0;
        while index < bytes.len() {
            hash = (hash ^ bytes[index] as u64).wrapping_mul(0x0100_0000_01b3);
            index += 1;
        }
        Self(hash & !ADDRESS_BIT | if matches!(bytes, [b'/', ..]) { ADDRESS_BIT } else { 0 })
    }

    #[inline]
    pub(super) fn bits(self) -> u64 {
        self.0
    }

    /// For telling a few selectors apart.
    #[inline]
    pub const fn short_hash(self) -> u32 {
        self.0 as u32
    }

    /// Whether its text starts with a slash. Every send asks, so the answer is one of its bits.
    #[inline]
    pub fn is_address(self) -> bool {
        self.0 & ADDRESS_BIT != 0
    }
}

impl Default for Symbol {
    fn default() -> Self {
        Self::EMPTY
    }
}
