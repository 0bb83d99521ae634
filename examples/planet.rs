//! Creatures walk a seeded height map, and each step plays `patches/planet`.

mod arcade;

use arcade::{FRAMES_PER_SECOND, Game, Sound};
use rosc::OscType;

const WIDTH: usize = 48;
const HEIGHT: usize = 12;
const MAX_WALKERS: usize = 8;
/// The look of each terrain, and how many times longer a step on it takes.
const TERRAINS: [(char, f32); 8] = [
    (',', 1.0),
    ('^', 2.0),
    (':', 5.0 / 4.0),
    ('~', 4.0 / 3.0),
    ('%', 7.0 / 4.0),
    ('.', 1.0),
    ('*', 3.0 / 2.0),
    ('"', 4.0 / 3.0),
];
/// How much faster each costume walks.
const COSTUMES: [f32; 3] = [1.0, 1.25, 1.5];

struct Walker {
    /// Round a square of tiles, whose corners are its stops.
    path: Vec<(usize, usize)>,
    stride: usize,
    hat: usize,
    skin: i32,
    beats_left: f32,
}

#[derive(Default)]
struct Planet {
    seed: u32,
    bpm: f32,
    walkers: Vec<Walker>,
    /// What the patch has made of the seed.
    news: String,
    place: f32,
    outfit: i32,
    is_singing: bool,
    pickups: [bool; 2],
}

impl Planet {
    fn wave(&self, (x, y): (usize, usize), layer: u32) -> f32 {
        let phase = |part: u32| ((self.seed.rotate_left(7 * (layer + part)) % 628) as f32) / 100.0;
        let (x, y) = (x as f32, y as f32);
        0.5 + 0.3 * (0.9 * x / layer as f32 + phase(0)).sin()
            + 0.2 * (1.3 * y / layer as f32 + 0.2 * x + phase(1)).sin()
    }

    fn terrain(&self, tile: (usize, usize)) -> usize {
        (self.wave(tile, 5) * 11.0) as usize % TERRAINS.len()
    }

    fn sing(&self, sound: &Sound) {
        sound.send(
            "/synth",
            &[self.place.into(), i32::from(self.is_singing).into(), self.outfit.into()],
        );
    }

    fn new_walker(sound: &mut Sound) -> Walker {
        let side = 2 + sound.roll(3);
        let (x, y) = (sound.roll(WIDTH - side), sound.roll(HEIGHT - side));
        let sides = (0..4 * side).map(|step| (step / side, step % side));
        let tile = |(edge, along)| {
            [
                (x + along, y),
                (x + side, y + along),
                (x + side - along, y + side),
                (x, y + side - along),
            ][edge]
        };
        let (hat, skin) = (sound.roll(COSTUMES.len()), sound.roll(3) as i32 / 2);
        Walker { path: sides.map(tile).collect(), stride: 0, hat, skin, beats_left: 0.0 }
    }
}

impl Game for Planet {
    const KEYS: &str = "w new world, + - creatures, b beet, h harvest, s sing, a d move, o outfit, r reverse, y wonky";

    fn start(sound: &mut Sound) -> Self {
        let mut planet = Self { seed: 1_234_567_889, ..Self::default() };
        "w+".chars().for_each(|key| planet.press(key, sound));
        planet
    }

    fn press(&mut self, key: char, sound: &mut Sound) {
        match key {
            'w' => {
                (self.seed, self.bpm) = (self.seed + 1, 88.0 + 8.0 * sound.roll(5) as f32);
                sound.send("/world", &[i64::from(self.seed).into(), self.bpm.into()]);
            }
            '+' if self.walkers.len() < MAX_WALKERS => self.walkers.push(Self::new_walker(sound)),
            '-' => drop(self.walkers.pop()),
            'b' => sound.send("/sfx", &["beet".into()]),
            'h' => sound.send("/sfx", &["harvest".into()]),
            's' => self.is_singing ^= true,
            'a' | 'd' => {
                self.place = (self.place + if key == 'a' { -0.125 } else { 0.125 }).clamp(0.0, 1.0)
            }
            'o' => self.outfit += 1,
            'r' | 'y' => {
                let index = usize::from(key == 'y');
                self.pickups[index] ^= true;
                sound.send(
                    "/pickup",
                    &[["reverse", "wonky"][index].into(), i32::from(self.pickups[index]).into()],
                );
            }
            _ => {}
        }
        if "sado".contains(key) {
            self.sing(sound);
        }
    }

    fn on_message(&mut self, _: &str, words: &[OscType]) {
        self.news = arcade::spelled(words);
    }

    fn advance(&mut self, sound: &mut Sound) {
        let mut walkers = std::mem::take(&mut self.walkers);
        for (number, walker) in (0..).zip(&mut walkers) {
            walker.beats_left -= self.bpm / 60.0 / FRAMES_PER_SECOND as f32;
            if walker.beats_left <= 0.0 {
                walker.stride = (walker.stride + 1) % walker.path.len();
                let tile = walker.path[walker.stride];
                let (terrain, is_stop) =
                    (self.terrain(tile), walker.stride % (walker.path.len() / 4) == 0);
                walker.beats_left += 0.5 * TERRAINS[terrain].1 / COSTUMES[walker.hat];
                let whole =
                    [number, terrain as i32, walker.hat as i32, walker.skin, is_stop.into()]
                        .map(OscType::Int);
                sound.send(
                    "/step",
                    &[&whole[..2], &[self.wave(tile, 1).into()], &whole[2..]].concat(),
                );
            }
        }
        self.walkers = walkers;
    }

    fn play_itself(&mut self, frame: u32, sound: &mut Sound) -> &'static str {
        let frames_per_beat = (60.0 * FRAMES_PER_SECOND as f32 / self.bpm) as u32;
        match (frame / FRAMES_PER_SECOND, frame % FRAMES_PER_SECOND) {
            (3 | 7 | 11 | 23 | 27 | 44 | 47, 0) => "+",
            (20, 0) => "w---ho",
            (41, 0) => "w-ho",
            (14 | 19 | 31 | 38 | 50 | 55, 0) => "s",
            (28 | 33, 1) => "r",
            (52 | 56, 1) => "y",
            (57 | 58, 0) => "--h",
            (9..=18 | 34..=39 | 48..=56, _) if frame.is_multiple_of(frames_per_beat) => "b",
            (_, 20 | 50) if self.is_singing => ["d", "dd", "a", "aa", "d"][sound.roll(5)],
            _ => "",
        }
    }

    fn draw(&self) -> Vec<String> {
        let look = |tile| match self
            .walkers
            .iter()
            .position(|walker| walker.path[walker.stride] == tile)
        {
            Some(number) => char::from(b'A' + number as u8),
            None => TERRAINS[self.terrain(tile)].0,
        };
        let title = format!("World {}: mode, beats, attack and decay are {}", self.seed, self.news);
        [title]
            .into_iter()
            .chain((0..HEIGHT).map(|y| (0..WIDTH).map(|x| look((x, y))).collect()))
            .collect()
    }
}

fn main() -> std::io::Result<()> {
    arcade::play::<Planet>()
}
