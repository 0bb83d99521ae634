//! Finds boxes by their text, in every canvas of a version.

use super::version::{Place, Version};
use super::wiring::title_of;
use santoor_patch::ItemKind;
use santoor_patch::atom::Words;

const MAX_HITS: usize = 100;
const MAX_COMMENT_LETTERS: usize = 60;

pub struct Hit {
    pub place: Place,
    pub title: String,
    /// The name of its file, and its line.
    pub origin: String,
}

/// Returns the first hits, outer canvases first, and how many there are in all. Case does not matter.
pub fn search(version: &Version, wanted: &str) -> (Vec<Hit>, usize) {
    let (wanted, mut hits, mut count) = (wanted.trim().to_lowercase(), Vec::new(), 0);
    version.visit(&[], |canvas| {
        for (index, listed) in canvas.listing.boxes.iter().enumerate() {
            let item = canvas.item(index);
            let comment = item
                .filter(|it| it.kind == ItemKind::Comment)
                .map(|it| Words(&it.words).to_string());
            let texts =
                [comment.as_ref().or(Some(&listed.label)), item.and_then(|it| it.name.as_ref())];
            if !texts.into_iter().flatten().any(|text| text.to_lowercase().contains(&wanted)) {
                continue;
            }
            count += 1;
            if hits.len() < MAX_HITS {
                let title = comment.map(|text| text.chars().take(MAX_COMMENT_LETTERS).collect());
                let title = title.or(item.map(title_of)).unwrap_or_else(|| listed.label.clone());
                let file = canvas.file.path.file_name().unwrap_or_default().to_string_lossy();
                hits.push(Hit {
                    place: canvas.place(index),
                    title,
                    origin: format!("{file}:{}", listed.line),
                });
            }
        }
    });
    (hits, count)
}
