//! How far one page has read the log.

use super::history::{History, Kind, Line, Lines};
use crate::page::{Section, Update};
use santoor_platform::clock::Instant;
use santoor_platform::thread::lock;
use serde_json::{Value as Json, json};
use std::time::Duration;

/// A new page starts with so many, and one that skips ahead goes on with them.
const RECENT_LINES: u64 = 1000;
/// A burst arrives whole if it takes no longer. A lasting flood must not leave the page in the past.
const MAX_TIME_BEHIND: Duration = Duration::from_secs(3);

pub struct Cursor {
    history: History,
    /// The number of the next line. `None` until the page has said what it has.
    next: Option<u64>,
    behind_since: Option<Instant>,
}

/// The lines of one update. Each is its kind, its milliseconds after the one before, its text, and perhaps its number.
#[derive(Default)]
struct Batch {
    json: String,
    last_ms: i64,
}

impl Batch {
    fn add(&mut self, number: u64, Line { kind, ms_since_1970, text, has_message }: &Line) {
        let (kind, ms) = (*kind as u8, ms_since_1970 - self.last_ms);
        let line =
            if *has_message { json!([kind, ms, text, number]) } else { json!([kind, ms, text]) };
        self.json.extend([if self.json.is_empty() { "" } else { "," }, &line.to_string()]);
        self.last_ms = *ms_since_1970;
    }

    /// Stands for the lines from `start` up to `end`, but for the errors and warnings among them.
    fn skip(&mut self, lines: &Lines, start: u64, end: u64) {
        let problems = lines.problems.from(start).take_while(|(number, _)| *number < end);
        let count = end - start - problems.map(|(number, it)| self.add(number, it)).count() as u64;
        let reason = if start == 0 { "before this page opened" } else { "too fast for this page" };
        if let Some((_, next)) = lines.all.from(end).next().filter(|_| count > 0) {
            let text = format!("lines left out: {count}; they came {reason}");
            self.add(end, &Line { kind: Kind::Gap, text, has_message: false, ..*next });
        }
    }
}

impl Cursor {
    pub fn new(history: History) -> Self {
        Self { history, next: None, behind_since: None }
    }

    fn update_at(&mut self, update: &mut Update, now: Instant) {
        let lines = lock(&self.history.0);
        let Some(mut next) = self.next.filter(|next| *next < lines.count) else { return };
        let oldest = lines.all.from(0).next().map_or(lines.count, |(number, _)| number);
        let is_late = self.behind_since.is_some_and(|since| now.since(since) > MAX_TIME_BEHIND);
        let recent = lines.count.saturating_sub(RECENT_LINES).max(oldest);
        let mut batch = Batch::default();
        if next < recent && (is_late || next == 0 || next < oldest) {
            batch.skip(&lines, next, recent);
            (next, self.behind_since) = (recent, None);
        }
        // One line goes in any case, so that the log never stands still.
        for (number, line) in lines.all.from(next) {
            batch.add(number, line);
            next = number + 1;
            if batch.json.len() >= update.room() {
                break;
            }
        }
        self.next = Some(next);
        self.behind_since = self.behind_since.or(Some(now)).filter(|_| next < lines.count);
        let (run, json) = (&lines.run, batch.json);
        update.insert("log", format_args!(r#"{{"run":"{run}","next":{next},"lines":[{json}]}}"#));
    }
}

impl Section for Cursor {
    fn handle(&mut self, request: &Json) {
        if let Some(known) = request.get("logFrom") {
            let lines = lock(&self.history.0);
            let next = known["next"].as_u64().filter(|_| known["run"] == lines.run);
            self.next = Some(next.unwrap_or(0).min(lines.count));
        }
    }

    fn update(&mut self, update: &mut Update) {
        self.update_at(update, Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(history: &History, known: &Json) -> Cursor {
        let mut cursor = Cursor::new(history.clone());
        cursor.handle(&json!({ "logFrom": known }));
        cursor
    }

    fn read(cursor: &mut Cursor, now: Instant) -> Json {
        let mut update = Update::new(3000);
        cursor.update_at(&mut update, now);
        serde_json::from_str::<Json>(&update.finish()).unwrap()["log"].take()
    }

    fn texts(log: &Json) -> Vec<String> {
        let lines = log["lines"].as_array().into_iter().flatten();
        lines.map(|line| line[2].as_str().unwrap().into()).collect()
    }

    #[test]
    fn a_page_that_returns_gets_each_line_once() {
        let (history, now) = (History::default(), Instant::now());
        history.add(Kind::Print, 1.0, "one");
        let first = read(&mut open(&history, &Json::Null), now);
        history.add(Kind::Print, 2.0, "two");
        assert_eq!(texts(&first), ["one"]);
        assert_eq!(texts(&read(&mut open(&history, &first), now)), ["two"]);
        let of_another_run = json!({ "run": "0", "next": 1 });
        assert_eq!(texts(&read(&mut open(&history, &of_another_run), now)), ["one", "two"]);
    }

    #[test]
    fn every_line_of_a_flood_is_sent_or_counted_and_no_error_is_left_out() {
        let (history, start) = (History::default(), Instant::now());
        let (mut cursor, mut all) = (open(&history, &Json::Null), Vec::new());
        for tick in 0..500 {
            if tick < 400 {
                (0..499).for_each(|_| history.add(Kind::Print, 1.0, "print"));
                history.add(Kind::Error, 1.0, "error");
            }
            all.extend(texts(&read(&mut cursor, start.plus(Duration::from_millis(33 * tick)))));
        }
        let count = |text: &str| all.iter().filter(|it| *it == text).count();
        let gaps = all.iter().filter_map(|it| it.strip_prefix("lines left out: ")?.split_once(';'));
        let left_out: usize = gaps.map(|(count, _)| count.parse::<usize>().unwrap()).sum();
        assert!(left_out > 0);
        assert_eq!((count("print") + left_out, count("error")), (499 * 400, 400));
    }
}
