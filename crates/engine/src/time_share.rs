//! How much of a callback the messages may have.

use std::time::Duration;

/// The share of a callback that messages and sound may take together. The rest is the host's, and
/// covers the work between two checkpoints.
const USUAL_SHARE: f32 = 0.6;
/// The share rises to this while messages advance and yet stay behind, so that a busy patch keeps its time.
const MAX_SHARE: f32 = 0.85;
const SHARE_RISE_PER_SECOND: f32 = 1.0;
const SHARE_FALL_PER_SECOND: f32 = 0.1;
/// Messages get this much however heavy the sound is.
const MIN_MESSAGE_SHARE: f32 = 0.15;
/// The expected cost of a block follows the measured one as an envelope follower does: up fast, down slowly.
const COST_ATTACK: f32 = 0.5;
const COST_RELEASE: f32 = 1.0 / 16.0;

/// Times are in seconds.
#[derive(Default)]
pub struct TimeShare {
    extra_share: f32,
    block_cost: f32,
    /// Of the present callback.
    period: f32,
    blocks_left: usize,
    messages_used: f32,
    sound_used: f32,
}

impl TimeShare {
    pub fn begin_callback(&mut self, period: f32, blocks: usize) {
        (self.period, self.blocks_left, self.messages_used, self.sound_used) =
            (period, blocks, 0.0, 0.0);
    }

    pub fn left_for_messages(&self) -> Duration {
        let sound = self.sound_used + self.blocks_left as f32 * self.block_cost;
        let share = ((USUAL_SHARE + self.extra_share) * self.period - sound)
            .max(MIN_MESSAGE_SHARE * self.period);
        Duration::from_secs_f32((share - self.messages_used).max(0.0))
    }

    /// `length` is how long a block lasts. One that cost more was preempted, which says nothing of the next.
    pub fn end_block(&mut self, [messages, sound]: [Duration; 2], length: f32) {
        self.messages_used += messages.as_secs_f32();
        self.sound_used += sound.as_secs_f32();
        self.blocks_left = self.blocks_left.saturating_sub(1);
        let change = sound.as_secs_f32().min(length) - self.block_cost;
        self.block_cost += change * if change > 0.0 { COST_ATTACK } else { COST_RELEASE };
    }

    pub fn end_callback(&mut self, is_short_of_time: bool) {
        let change = if is_short_of_time { SHARE_RISE_PER_SECOND } else { -SHARE_FALL_PER_SECOND }
            * self.period;
        self.extra_share = (self.extra_share + change).clamp(0.0, MAX_SHARE - USUAL_SHARE);
    }
}

#[test]
fn messages_get_what_the_sound_leaves_and_more_while_they_are_always_busy() {
    let (mut share, block) = (TimeShare::default(), 0.001);
    let mut percent_after = |callbacks: usize, sound: f32, is_short_of_time: bool| {
        for _ in 0..callbacks {
            share.begin_callback(4.0 * block, 4);
            (0..4).for_each(|_| {
                share.end_block([0.0, sound * block].map(Duration::from_secs_f32), block)
            });
            share.end_callback(is_short_of_time);
        }
        share.begin_callback(4.0 * block, 4);
        (100.0 * share.left_for_messages().as_secs_f32() / (4.0 * block)).round()
    };
    assert_eq!(percent_after(10, 0.2, false), 40.0);
    assert_eq!(percent_after(100, 0.2, true), 65.0);
    assert_eq!(percent_after(1000, 0.2, false), 40.0);
    assert_eq!(percent_after(10, 0.9, false), 15.0);
}
