//! Objects of your own, for messages or for sound.
//!
//! Implement [`Object`], describe it with a [`Class`], and add that to [`Settings::classes`](crate::Settings::classes).
//!
//! ```
//! use santoor::object::{Arguments, Class, Context, Object};
//!
//! struct Total(f64);
//!
//! impl Object for Total {
//!     fn message(&mut self, _: usize, selector: &str, arguments: Arguments, cx: &mut Context) {
//!         match selector {
//!             "float" => self.0 += arguments.number(0),
//!             _ => cx.send(0, [self.0.into()]),
//!         }
//!     }
//! }
//!
//! let class = Class::new("total [start: number]", "Adds up.", |it| Ok(Total(it.number(0))))
//!     .inlet("input", "The terms.")
//!     .message("float <term: number>", "Adds a number.")
//!     .message("bang", "Sends the sum.")
//!     .outlet("sum", "The sum so far.");
//!
//! let assets = santoor::Assets::new();
//! assets.insert("main.wire", *b"[loadbang] -> {2, 3, bang} -> [total 10] -> [print sum]");
//! let mut settings = santoor::Settings::default();
//! settings.assets = Some(assets);
//! settings.classes.push(class);
//!
//! let (_engine, mut controller) = santoor::open("main.wire", &settings)?;
//! assert_eq!(controller.poll(), Some(santoor::Report::Print("sum: 15".into())));
//! # Ok::<(), santoor::Diagnostic>(())
//! ```
//!
//! A reload keeps the running object of a box that has not changed, and makes that of a retyped box afresh.

pub use santoor_runtime::user::arguments::{Arguments, Word};
pub use santoor_runtime::user::class::Class;
pub use santoor_runtime::user::context::Context;
pub use santoor_runtime::user::object::Object;
