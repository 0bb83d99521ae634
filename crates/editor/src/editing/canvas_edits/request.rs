//! Reads a page's request, which names boxes by their ids, as an edit of the items of a canvas.

use rustc_hash::FxHashMap;
use santoor_engine::listing::BoxId;
use santoor_inspect::live::WrittenCanvas;
use santoor_patch::Position;
use santoor_syntax::{BoxKind, Edit};
use serde_json::Value as Json;

const MALFORMED: &str = "santoor does not understand this request; load the page again";
const NOT_WRITTEN: &str =
    "this box is not in the file: a message has made it, or it has just been deleted";
/// Far beyond any drawing, and so that sums of places cannot overflow.
const MAX_PIXELS: f64 = 1e6;

pub struct RequestReader<'a> {
    request: &'a Json,
    canvas: &'a WrittenCanvas<'a>,
    items: FxHashMap<BoxId, usize>,
}

fn text(json: &Json) -> Result<String, String> {
    Ok(json.as_str().ok_or(MALFORMED)?.into())
}

fn position(json: &Json) -> Option<Position> {
    let pixels =
        |axis: usize| Some(json[axis].as_f64()?.clamp(-MAX_PIXELS, MAX_PIXELS).round() as i32);
    Some(Position { x: pixels(0)?, y: pixels(1)? })
}

/// A member that is left out is an empty list.
fn each<T>(json: &Json, read: impl Fn(&Json) -> Result<T, String>) -> Result<Vec<T>, String> {
    json.as_array().into_iter().flatten().map(read).collect()
}

impl<'a> RequestReader<'a> {
    pub fn new(request: &'a Json, canvas: &'a WrittenCanvas<'a>) -> Self {
        let ids = canvas.ids().into_iter().enumerate();
        Self { request, canvas, items: ids.filter_map(|(item, id)| Some((id?, item))).collect() }
    }

    pub fn item(&self, id: &Json) -> Result<usize, String> {
        Ok(*self.items.get(&id.as_u64().ok_or(MALFORMED)?).ok_or(NOT_WRITTEN)?)
    }

    /// In the order of the file.
    pub fn items(&self, ids: &Json) -> Result<Vec<usize>, String> {
        let mut items = each(ids, |id| self.item(id))?;
        items.sort_unstable();
        items.dedup();
        Ok(items)
    }

    fn wire(&self, ends: &Json) -> Result<[usize; 4], String> {
        let port = |at: usize| ends[at].as_u64().and_then(|it| it.try_into().ok()).ok_or(MALFORMED);
        Ok([self.item(&ends[0])?, port(1)?, self.item(&ends[2])?, port(3)?])
    }

    fn put(&self, kind: &Json) -> Result<Edit, String> {
        let kind = match kind.as_str() {
            Some("object") => BoxKind::Object,
            Some("message") => BoxKind::Message,
            Some("comment") => BoxKind::Comment,
            Some("array") => BoxKind::Array,
            _ => return Err(MALFORMED.into()),
        };
        let (at, source) =
            (position(&self.request["at"]).unwrap_or_default(), &self.request["source"]);
        let source = Some(source).filter(|it| !it.is_null()).map(|it| self.item(it)).transpose()?;
        Ok(Edit::Put { kind, text: text(&self.request["text"])?, at, source })
    }

    /// `copy` gives the text of some items.
    pub fn edit(&self, copy: impl Fn(&[usize]) -> Result<String, String>) -> Result<Edit, String> {
        let request = self.request;
        let offset = position(&request["offset"]).unwrap_or_default();
        let read = |(kind, value): (&String, &Json)| {
            Ok(Some(match kind.as_str() {
                "put" => self.put(value)?,
                "retype" => Edit::Retype {
                    item: self.item(value)?,
                    text: text(&request["text"])?,
                    ports: None,
                },
                "move" => Edit::Move(each(value, |it| Ok((self.item(&it[0])?, position(&it[1]))))?),
                "connect" => Edit::Connect(self.wire(value)?),
                "delete" => Edit::Delete {
                    items: self.items(value)?,
                    wires: each(&request["wires"], |ends| self.wire(ends))?,
                },
                "paste" => Edit::Paste { text: text(value)?, offset },
                "duplicate" => Edit::Paste { text: copy(&self.items(value)?)?, offset },
                "wrap" => Edit::Wrap {
                    items: self.items(value)?,
                    name: text(&request["text"])?,
                    places: self.canvas.places(),
                },
                "configure" => Edit::SetProperties {
                    item: self.item(value)?,
                    values: each(&request["values"], |it| Ok((text(&it[0])?, text(&it[1])?)))?,
                },
                _ => return Ok(None),
            }))
        };
        let mut members = request.as_object().into_iter().flatten();
        members.find_map(|it| read(it).transpose()).unwrap_or(Err(MALFORMED.into()))
    }
}
