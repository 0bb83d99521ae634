//! A patrol car that laps the road, up and down through its gears.

use super::ground::{Point, ROAD};
use crate::arcade::{FRAMES_PER_SECOND, Sound};

const FRAMES_PER_UPDATE: u32 = 3;
/// The speeds that one gear spans, in metres a second.
const GEAR: f32 = 5.0;

#[derive(Default)]
pub struct Car {
    degrees: f32,
    speed: f32,
}

impl Car {
    pub fn at(&self) -> Point {
        let Point { x, z } = Point::on_circle(self.degrees);
        Point { x: -x * ROAD.x, z: z * ROAD.z }
    }

    pub fn drive(&mut self, frame: u32, sound: &Sound) {
        if !frame.is_multiple_of(FRAMES_PER_UPDATE) {
            return;
        }
        let (before, seconds) = (self.at(), FRAMES_PER_UPDATE as f32 / FRAMES_PER_SECOND as f32);
        let acceleration = if frame / FRAMES_PER_SECOND % 15 < 9 { 2.1 } else { -4.0 };
        self.speed = (self.speed + acceleration * seconds).max(0.0);
        self.degrees += (self.speed * seconds / ROAD.x).to_degrees();

        let velocity = (self.at() - before) * seconds.recip();
        sound.send("/car/move", &[self.at().words(0.5), velocity.words(0.0)].concat());
        // Each higher gear starts at a higher RPM.
        let gears = self.speed / GEAR;
        let rpm = 5400.0 - 4500.0 * (1.0 - gears.fract()) / (1.0 + gears.floor());
        sound.send("/rpm", &[(rpm as i32).into()]);
    }
}
