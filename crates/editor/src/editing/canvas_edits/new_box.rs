//! Only a box that has been made can tell which ports it has, so an edit that makes one may need a second form.

use santoor_patch::{PortInfo, PortSignature};
use santoor_syntax::Edit;

/// Why a new box cannot be wired to this outlet.
fn obstacle(outlet: Option<&PortInfo>, new: &PortSignature) -> Option<String> {
    let reason = match new.inlets.first() {
        None => "has no inlets",
        Some(inlet) if !inlet.is_signal && outlet?.is_signal => "takes no signal",
        Some(_) => return None,
    };
    Some(format!("the new box is not wired: {} {reason}", new.label))
}

/// The edit that wires only the ports which the new box has, with a note of its own if it needs one.
pub fn fitted(
    edit: Edit,
    ports: &[Option<PortSignature>],
    new_ports: impl FnOnce() -> Option<PortSignature>,
) -> Option<(Edit, Option<String>)> {
    match edit {
        Edit::Retype { item, text, .. } => {
            Some((Edit::Retype { item, text, ports: Some(new_ports()?) }, None))
        }
        Edit::Put { kind, text, at, source: Some(source) } => {
            let outlet = ports.get(source)?.as_ref().and_then(|it| it.outlets.first());
            let note = obstacle(outlet, &new_ports()?)?;
            Some((Edit::Put { kind, text, at, source: None }, Some(note)))
        }
        _ => None,
    }
}
