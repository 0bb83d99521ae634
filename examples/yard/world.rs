//! All that sounds at a place in the yard. Each has an ID, by which the game moves and ends its sound.

use super::ground::{Point, YARD};
use crate::arcade::{FRAMES_PER_SECOND, Sound};
use rosc::OscType;

/// How many crickets and drips there are at any time.
const AMBIENT: usize = 200;
/// Each emitter's sound is brought up to date once in this many frames, and not all in the same one.
const FRAMES_PER_UPDATE: u32 = 6;
const DRONE_SPEED: f32 = 9.0;
/// Drones circle the player at about this distance, and fire from within twice that.
const DRONE_ORBIT: f32 = 7.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Cricket,
    Drip,
    Fire,
    Drone,
}

impl Kind {
    /// Its bank, its height and its look.
    fn traits(self) -> (&'static str, f32, char) {
        match self {
            Self::Cricket => ("cricket", 0.0, ','),
            Self::Drip => ("drip", 0.0, '\''),
            Self::Fire => ("fire", 0.5, '^'),
            Self::Drone => ("drone", 4.0, 'X'),
        }
    }
}

struct Emitter {
    id: i32,
    kind: Kind,
    at: Point,
    frames_left: Option<u32>,
    is_behind_wall: bool,
}

impl Emitter {
    fn send(&self, address: &str, words: &[OscType], sound: &Sound) {
        sound.send(address, &[&[self.id.into()], words].concat());
    }

    fn is_due(&self, frame: u32) -> bool {
        (frame + self.id as u32).is_multiple_of(FRAMES_PER_UPDATE)
    }
}

#[derive(Default)]
pub struct World {
    emitters: Vec<Emitter>,
    pub started: i32,
    pub ended: i32,
}

impl World {
    fn start(&mut self, bank: &str, place: [OscType; 3], sound: &Sound) -> i32 {
        self.started += 1;
        sound.send("/world/start", &[&[self.started.into(), bank.into()], &place[..]].concat());
        self.started
    }

    /// Starts a sound that ends by itself.
    pub fn play(&mut self, bank: &str, at: Point, sound: &Sound) {
        self.start(bank, at.words(1.5), sound);
    }

    /// Starts a loop, which lasts for these frames or until it is removed.
    pub fn add(&mut self, kind: Kind, at: Point, frames_left: Option<u32>, sound: &Sound) {
        let (bank, height, _) = kind.traits();
        let id = self.start(bank, at.words(height), sound);
        self.emitters.push(Emitter { id, kind, at, frames_left, is_behind_wall: false });
    }

    /// Gives the place where it was.
    pub fn remove(&mut self, index: usize, fade_ms: i32, sound: &Sound) -> Point {
        let emitter = self.emitters.swap_remove(index);
        emitter.send("/world/release", &[fade_ms.into()], sound);
        emitter.at
    }

    pub fn clear(&mut self, sound: &Sound) {
        while !self.emitters.is_empty() {
            self.remove(0, 1000, sound);
        }
    }

    /// Ends those whose time is up, adds new ones, and dulls those that the hall's wall hides.
    pub fn renew(&mut self, player: Point, frame: u32, sound: &mut Sound) {
        for emitter in &mut self.emitters {
            emitter.frames_left = emitter.frames_left.map(|frames| frames - 1);
            let is_behind_wall = emitter.at.is_in_hall() != player.is_in_hall();
            if emitter.is_due(frame) && emitter.is_behind_wall != is_behind_wall {
                emitter.is_behind_wall = is_behind_wall;
                let occlusion = 0.7 * f32::from(is_behind_wall);
                let words = ["occlusion".into(), occlusion.into(), 400.into()];
                emitter.send("/world/set", &words, sound);
            }
        }
        while let Some(index) = self.emitters.iter().position(|it| it.frames_left == Some(0)) {
            self.remove(index, 800, sound);
        }
        let is_ambient = |it: &&Emitter| matches!(it.kind, Kind::Cricket | Kind::Drip);
        for _ in (self.emitters.iter().filter(is_ambient).count()..AMBIENT).take(3) {
            let mut across = |half: f32| half * (sound.roll(199) as f32 / 100.0 - 0.99);
            let at = Point { x: across(YARD.x), z: across(YARD.z) };
            let kind = if at.is_in_hall() { Kind::Drip } else { Kind::Cricket };
            let frames = 8 * FRAMES_PER_SECOND + sound.roll(2400) as u32;
            self.add(kind, at, Some(frames), sound);
        }
    }

    /// Gives the number of shots that hit the player.
    pub fn fly_drones(&mut self, player: Point, frame: u32, sound: &mut Sound) -> usize {
        let mut shots = Vec::new();
        for drone in self.emitters.iter_mut().filter(|it| it.kind == Kind::Drone) {
            let distance = (player - drone.at).length().max(0.1);
            let inward = (player - drone.at) * distance.recip();
            let around = Point { x: -inward.z, z: inward.x } * [1.0, -0.8][drone.id as usize % 2];
            let course = around + inward * (distance / DRONE_ORBIT - 1.0).min(1.0);
            let velocity = course * (DRONE_SPEED / course.length());
            drone.at = drone.at + velocity * (FRAMES_PER_SECOND as f32).recip();
            if drone.is_due(frame) {
                let words = [drone.at.words(drone.kind.traits().1), velocity.words(0.0)];
                drone.send("/world/move", &words.concat(), sound);
            }
            if distance < 2.0 * DRONE_ORBIT && sound.roll(300) == 0 {
                shots.push(drone.at);
            }
        }
        shots.iter().for_each(|&from| self.play("zap", from, sound));
        shots.len()
    }

    /// Its index and its distance.
    pub fn nearest_drone(&self, to: Point) -> Option<(usize, f32)> {
        let drones = self.emitters.iter().enumerate().filter(|(_, it)| it.kind == Kind::Drone);
        drones.map(|(index, it)| (index, (it.at - to).length())).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// A character is one metre wide and two high.
    pub fn draw(&self, others: &[(Point, char)]) -> Vec<String> {
        let ground = |column: usize, row: usize| {
            (Point { x: column as f32 + 0.5, z: 2.0 * row as f32 + 1.0 } - YARD).surface().1
        };
        let row = |row| Vec::from_iter((0..2 * YARD.x as usize).map(|column| ground(column, row)));
        let mut rows = Vec::from_iter((0..YARD.z as usize).map(row));
        let emitters = self.emitters.iter().map(|it| (it.at, it.kind.traits().2));
        for (at, look) in emitters.chain(others.iter().copied()) {
            let Point { x, z } = at + YARD;
            let cell = rows.get_mut(z as usize / 2).and_then(|row| row.get_mut(x as usize));
            if let Some(cell) = cell.filter(|_| at.is_in_yard()) {
                *cell = look;
            }
        }
        rows.into_iter().map(String::from_iter).collect()
    }
}
