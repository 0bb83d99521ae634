//! Logical time, and the order of events that share a time.

use std::cmp::Ordering;

/// A logical time, in Pd's units. Keeping its unit and its roundings keeps its order of events.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Time(pub f64);

impl Time {
    pub const UNITS_PER_MS: f64 = 32.0 * 441.0;
    pub const UNITS_PER_SECOND: f64 = Self::UNITS_PER_MS * 1000.0;

    pub fn plus_ms(self, ms: f64) -> Self {
        Self(self.0 + ms * Self::UNITS_PER_MS)
    }

    pub fn ms_since(self, earlier: Self) -> f64 {
        (self.0 - earlier.0) / Self::UNITS_PER_MS
    }
}

/// A place in the order of events: equal times keep the order in which they were asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Due {
    pub time: Time,
    pub(crate) ticket: u64,
}

impl Eq for Due {}

impl Ord for Due {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.time.0.total_cmp(&other.time.0).then(self.ticket.cmp(&other.ticket))
    }
}

impl PartialOrd for Due {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The tickets below this are for the musical clocks, whose events come first.
pub(crate) const FIRST_TICKET: u64 = 1 << 63;

impl Due {
    /// Higher for an event that was asked for later.
    pub fn ticket(self) -> u64 {
        self.ticket
    }

    /// The same place among the events of another time.
    pub fn at(self, time: Time) -> Self {
        Self { time, ..self }
    }

    pub(crate) fn musical(time: Time, place: u64) -> Self {
        Self { time, ticket: place % FIRST_TICKET }
    }

    /// Comes after the musical events of that time, and before all others.
    pub(crate) fn after_musical(time: Time) -> Self {
        Self { time, ticket: FIRST_TICKET }
    }

    /// Comes before every event at that time.
    pub fn start_of(time: Time) -> Self {
        Self { time, ticket: 0 }
    }
}
