//! Turn a torch on the ice around you. `patches/flame` follows its power and your turning in every frame.

mod arcade;

use arcade::{FRAMES_PER_SECOND, Game, Sound};

const WALL: usize = 64;
const MAX_REACH: f32 = 8.0;

struct Torch {
    ice: [f32; WALL],
    facing: f32,
    speed: f32,
    power: f32,
    wanted_power: f32,
    is_lit: bool,
}

impl Game for Torch {
    const KEYS: &str = "space light or douse, w s power, a d turn";

    fn start(sound: &mut Sound) -> Self {
        let ice = std::array::from_fn(|_| 1.0 + sound.roll(3) as f32);
        Self { ice, facing: 0.0, speed: 0.0, power: 0.25, wanted_power: 0.25, is_lit: false }
    }

    fn press(&mut self, key: char, sound: &mut Sound) {
        let sign = if "as".contains(key) { -1.0 } else { 1.0 };
        match key {
            ' ' => {
                self.is_lit ^= true;
                sound.send("/ignite", &[i32::from(self.is_lit).into()]);
            }
            'w' | 's' => self.wanted_power = (self.wanted_power + 0.25 * sign).clamp(0.0, 1.0),
            'a' | 'd' => self.speed = (self.speed + 0.5 * sign).clamp(-1.0, 1.0),
            _ => {}
        }
    }

    fn advance(&mut self, sound: &mut Sound) {
        if (self.wanted_power - self.power).abs() > 0.005 {
            self.power += 0.04 * (self.wanted_power - self.power);
            sound.send("/power", &[self.power.into()]);
        }
        if self.speed != 0.0 {
            self.speed = if self.speed.abs() < 0.02 { 0.0 } else { 0.96 * self.speed };
            self.facing = (self.facing + 0.5 * self.speed).rem_euclid(WALL as f32);
            sound.send("/turn", &[self.speed.into()]);
        }
        let ice = &mut self.ice[self.facing as usize % WALL];
        *ice = (*ice - f32::from(self.is_lit) * self.power / 10.0).max(0.0);
    }

    fn play_itself(&mut self, frame: u32, sound: &mut Sound) -> &'static str {
        match (frame / FRAMES_PER_SECOND, frame % FRAMES_PER_SECOND) {
            (1 | 9 | 11 | 24 | 26 | 27 | 28 | 29 | 31 | 44 | 46 | 58, 0) => " ",
            (5 | 14 | 18 | 36 | 39 | 52, 30) => "w",
            (22 | 42 | 55, 30) => "sss",
            (25 | 48, 30) => "ww",
            (_, 15) => ["aa", "d", "dd", "", ""][sound.roll(5)],
            _ => "",
        }
    }

    fn draw(&self) -> Vec<String> {
        let ahead = (0..WALL).map(|x| self.ice[(x + self.facing as usize + WALL / 2) % WALL]);
        let wall = ahead.map(|ice| [' ', '-', '=', '#'][ice.ceil() as usize]).collect();
        let reach = (f32::from(self.is_lit) * (1.0 + self.power * (MAX_REACH - 1.0))) as usize;
        let flame = (0..MAX_REACH as usize)
            .rev()
            .map(|row| "^".repeat(if row < reach { 1 + row / 2 * 2 } else { 0 }));
        let title = format!("Ice left: {:.0}", self.ice.iter().sum::<f32>());
        [title, wall]
            .into_iter()
            .chain(flame.chain(["U".into()]).map(|row| format!("{row:^65}")))
            .collect()
    }
}

fn main() -> std::io::Result<()> {
    arcade::play::<Torch>()
}
