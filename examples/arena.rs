//! Hold a yard against drones. `patches/arena` places all that is in it, and scores the fight.

mod arcade;
mod yard;

use arcade::{FRAMES_PER_SECOND, Game, Sound};
use rosc::OscType;
use yard::car::Car;
use yard::ground::Point;
use yard::world::{Kind, World};

const EAR_HEIGHT: f32 = 1.7;
const WALKING_SPEED: f32 = 4.0;
const FRAMES_PER_STEP: u32 = 22;
const DRONES_IN_A_WAVE: usize = 16;
const RIFLE_RANGE: f32 = 18.0;
const FULL_HEALTH: f32 = 100.0;
/// The player is hurt below the first, and well again above the second.
const HURT_BETWEEN: [f32; 2] = [40.0, 85.0];
const MENU: [&str; 3] = ["Resume", "Options", "Credits"];

#[derive(Default)]
struct Arena {
    world: World,
    car: Car,
    /// Frames of play, which stand still in the menu.
    frame: u32,
    at: Point,
    heading: Point,
    zone: f32,
    threat: f32,
    health: f32,
    is_hurt: bool,
    is_fighting: bool,
    /// The menu's cursor, while the game is paused.
    menu: Option<usize>,
    music: String,
    /// The line on the radio, and its text.
    subtitle: (&'static str, &'static str),
}

/// Sends a value only when it has changed.
fn update(value: &mut f32, new: f32, address: &str, sound: &Sound) {
    if std::mem::replace(value, new) != new {
        sound.send(address, &[new.into()]);
    }
}

impl Arena {
    fn say(&mut self, line: &'static str, text: &'static str, sound: &Sound) {
        self.subtitle = (line, text);
        sound.send("/say", &[line.into()]);
    }

    fn set_paused(&mut self, is_paused: bool, sound: &Sound) {
        self.menu = is_paused.then_some(0);
        sound.send("/pause", &[i32::from(is_paused).into()]);
        sound.send("/menu", &[if is_paused { "open" } else { "close" }.into()]);
    }

    fn call_wave(&mut self, sound: &mut Sound) {
        for _ in 0..DRONES_IN_A_WAVE {
            let at = Point::on_circle(sound.roll(360) as f32) * (35 + sound.roll(30)) as f32;
            self.world.add(Kind::Drone, at, None, sound);
        }
        self.is_fighting = true;
        sound.send("/music", &["fight".into()]);
        self.say("inbound", "Drones inbound. Get to cover.", sound);
    }

    fn shoot(&mut self, sound: &mut Sound) {
        self.world.play("shot", self.at + Point { x: 0.3, z: -1.0 }, sound);
        let target =
            self.world.nearest_drone(self.at).filter(|&(_, distance)| distance < RIFLE_RANGE);
        if let Some((index, _)) = target.filter(|_| sound.roll(3) > 0) {
            let wreck = self.world.remove(index, 30, sound);
            self.world.play("blast", wreck, sound);
            self.world.add(Kind::Fire, wreck, Some(12 * FRAMES_PER_SECOND), sound);
        }
    }

    fn walk(&mut self, sound: &Sound) {
        let next = self.at + self.heading * (WALKING_SPEED / FRAMES_PER_SECOND as f32);
        if next == self.at || !next.is_in_yard() {
            return;
        }
        self.at = next;
        if self.frame.is_multiple_of(2) {
            self.place_listener(sound);
        }
        if self.frame.is_multiple_of(FRAMES_PER_STEP) {
            sound.send("/step", &[self.at.surface().0.into()]);
        }
        update(&mut self.zone, (10.0 * self.at.depth_in_hall()).round() / 10.0, "/zone", sound);
    }

    /// It keeps facing up the screen, so what is seen on the left is heard there.
    fn place_listener(&self, sound: &Sound) {
        sound.send("/world/listener", &self.at.words(EAR_HEIGHT));
    }

    fn fight(&mut self, sound: &mut Sound) {
        let hits = self.world.fly_drones(self.at, self.frame, sound);
        let healing = if self.is_hurt { 0.3 } else { 0.15 };
        self.health = (self.health - 4.0 * hits as f32 + healing).clamp(0.0, FULL_HEALTH);
        if self.is_hurt != (self.health < HURT_BETWEEN[usize::from(self.is_hurt)]) {
            self.is_hurt ^= true;
            sound.send("/hurt", &[i32::from(self.is_hurt).into()]);
            if self.is_hurt {
                sound.send("/stinger", &["alarm".into()]);
                self.say("hit", "You're hit. Fall back.", sound);
            }
        }
        let nearest = self.world.nearest_drone(self.at);
        let threat = match nearest {
            Some((_, distance)) if distance < RIFLE_RANGE => 1.0,
            Some(_) => self.threat.max(0.5),
            None => 0.4 * f32::from(self.heading != Point::default() || self.threat > 0.0),
        };
        update(&mut self.threat, threat, "/threat", sound);
        if nearest.is_none() && std::mem::take(&mut self.is_fighting) {
            sound.send("/music", &["win".into()]);
            self.say("clear", "Area clear. Good work.", sound);
        }
    }
}

impl Game for Arena {
    const KEYS: &str = "w a s d walk, x stand, space shoot, n call drones, p pause";

    fn start(sound: &mut Sound) -> Self {
        let at = Point { x: -6.0, z: 4.0 };
        let mut arena = Self { at, health: FULL_HEALTH, ..Self::default() };
        arena.place_listener(sound);
        sound.send("/music", &["explore".into()]);
        arena.say("sweep", "Control to One. Sweep the yard.", sound);
        arena
    }

    fn press(&mut self, key: char, sound: &mut Sound) {
        match (key, self.menu) {
            ('p', menu) => self.set_paused(menu.is_none(), sound),
            ('w' | 's', Some(cursor)) => {
                let step = if key == 's' { 1 } else { MENU.len() - 1 };
                self.menu = Some((cursor + step) % MENU.len());
                sound.send("/menu", &["move".into()]);
            }
            (_, Some(_)) => {}
            ('w', _) => self.heading = Point { x: 0.0, z: -1.0 },
            ('s', _) => self.heading = Point { x: 0.0, z: 1.0 },
            ('a', _) => self.heading = Point { x: -1.0, z: 0.0 },
            ('d', _) => self.heading = Point { x: 1.0, z: 0.0 },
            ('x', _) => self.heading = Point::default(),
            (' ', _) => self.shoot(sound),
            ('n', _) if !self.is_fighting => self.call_wave(sound),
            _ => {}
        }
    }

    fn on_message(&mut self, address: &str, words: &[OscType]) {
        match address {
            "/playing" => self.music = arcade::spelled(words),
            "/said" if arcade::spelled(words) == self.subtitle.0 => self.subtitle = ("", ""),
            "/ended" => self.world.ended += 1,
            _ => {}
        }
    }

    fn advance(&mut self, sound: &mut Sound) {
        if self.menu.is_none() {
            self.frame += 1;
            self.walk(sound);
            self.car.drive(self.frame, sound);
            self.world.renew(self.at, self.frame, sound);
            self.fight(sound);
        }
    }

    fn stop(&mut self, sound: &mut Sound) {
        self.world.clear(sound);
        for address in ["/pause", "/hurt", "/rpm", "/zone", "/threat"] {
            sound.send(address, &[0.into()]);
        }
        sound.send("/music", &["off".into()]);
    }

    fn play_itself(&mut self, frame: u32, _: &mut Sound) -> &'static str {
        match (frame / FRAMES_PER_SECOND, frame % FRAMES_PER_SECOND) {
            (2 | 52, 30) => "d",
            (9 | 55, 30) => "w",
            (13 | 24 | 44 | 58, 0) => "x",
            (13 | 14, 40) => " ",
            (16, 30) => "ns",
            (20, 30) | (40, 0) => "a",
            (33 | 36, 30) => "p",
            (34, 20) | (35, 0) => "s",
            (35, 40) => "w",
            (25.., 0) | (42.., 30) if self.is_fighting => " ",
            _ => "",
        }
    }

    fn draw(&self) -> Vec<String> {
        let title = format!(
            "Health {:.0}. {} sounds have started, and {} ended. The music: {}",
            self.health, self.world.started, self.world.ended, self.music
        );
        let footer = self.menu.map_or(self.subtitle.1.into(), |cursor| {
            let item = |(at, name)| format!("{} {name}  ", if at == cursor { '>' } else { ' ' });
            MENU.iter().enumerate().map(item).collect()
        });
        [vec![title], self.world.draw(&[(self.car.at(), 'C'), (self.at, '@')]), vec![footer]]
            .concat()
    }
}

fn main() -> std::io::Result<()> {
    arcade::play::<Arena>()
}
