//! Runs the classes of [`Settings::classes`](santoor_runtime::Settings::classes).
//!
//! A description becomes a class table like any other (`usage`, `table`), so errors, the checker and the reference need
//! know nothing more. An `adapter` stands in the patch for the user's object, which it calls inside a panic guard (`instance`).

mod adapter;
mod instance;
mod loaded;
mod queue;
mod running;
mod table;
mod usage;

pub use table::Table;

use adapter::Adapter;
use santoor_runtime::user::class::Class;
use santoor_runtime::{Constructor, Node, Registry};
use std::sync::Arc;

/// The error says what is wrong with a class.
pub fn add(registry: &mut Registry, classes: &[Class]) -> Result<(), String> {
    for class in classes {
        let (table, class) = (Table::of(class)?, class.clone());
        let create: Constructor =
            Arc::new(move |cx, atoms| Ok(Box::new(Adapter::new(cx, table, &class, atoms)?)));
        registry.add_user_class(table.name, create).map_err(|_| {
            let name = table.name;
            format!("the class `{name}`: Pd or another class in the settings has that name")
        })?;
    }
    Ok(())
}

/// Of those that have no mistake.
pub fn names(classes: &[Class]) -> Vec<String> {
    classes.iter().flat_map(Table::of).map(|table| table.name.into()).collect()
}

/// `None` unless the box is of a user's class.
pub(crate) fn table_of(node: &Node) -> Option<&'static Table> {
    Some(node.get::<Adapter>()?.table)
}
