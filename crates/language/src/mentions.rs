//! All the names that a file mentions, those that it gives to its abstractions included.

use crate::classes;
use crate::messages::{self, Message};
use crate::names::{Form, Mention, Namespace, Role, has_argument, is_local, slots};
use crate::outline::{BoxKind, Token};
use crate::source::{BoxRef, Source};
use crate::workspace::{Instance, Workspace};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;
use std::rc::Rc;

/// Arguments multiply from one abstraction to the next.
const MAX_DEPTH: usize = 32;
const MAX_TEMPLATES: usize = 256;
const MAX_NAME_BYTES: usize = 1000;

/// Keeps what it has found, so it lasts for one request.
pub struct Mentions<'a> {
    pub workspace: &'a Workspace,
    found: FxHashMap<PathBuf, Rc<[Mention]>>,
    templates: FxHashMap<PathBuf, Rc<[Mention]>>,
    depth: usize,
}

impl<'a> Mentions<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, found: FxHashMap::default(), templates: FxHashMap::default(), depth: 0 }
    }

    pub fn in_file(&mut self, source: &Rc<Source>) -> Rc<[Mention]> {
        if let Some(found) = self.found.get(&source.path) {
            return found.clone();
        }
        // An abstraction may contain itself.
        self.found.insert(source.path.clone(), Rc::new([]));
        let found = Rc::from_iter(source.boxes().flat_map(|it| self.in_box(&it)));
        self.found.insert(source.path.clone(), found.clone());
        found
    }

    pub fn in_box(&mut self, it: &BoxRef) -> Vec<Mention> {
        let written = it.written();
        if written.kind == BoxKind::Message {
            let messages = messages::split(&written.words);
            let mut found =
                Vec::from_iter(messages.iter().flat_map(|one| self.in_message(it, one)));
            let mut seen = FxHashSet::default();
            found.retain(|mention| seen.insert((mention.range.start, mention.namespace)));
            return found;
        }
        match self.workspace.instance(it) {
            Some(instance) => self.in_arguments(&written.words, &instance),
            None => slots::in_box(&it.source.text, written),
        }
    }

    fn in_message(&self, sender: &BoxRef, message: &Message) -> Vec<Mention> {
        let selector = message.words.first().and_then(|token| token.word.symbol()).unwrap_or("");
        let receiver = message.receiver.and_then(|name| {
            slots::mention((self.addressed(sender, name, selector), Role::Use), Form::Message, name)
        });
        let mut found = Vec::from_iter(receiver);
        if slots::SELECTORS.contains(&selector) {
            let sources = std::slice::from_ref(&sender.source);
            for (target, inlet) in self.workspace.arrivals(sender, message, sources) {
                found.extend(slots::in_message(target.written(), inlet, message.words));
            }
        }
        found
    }

    /// A message such as `; wave const 0` is for an array of its file, even if a `[receive]` has that name too.
    fn addressed(&self, sender: &BoxRef, name: &Token, selector: &str) -> Namespace {
        let methods = classes::named("array define").map_or(&[][..], classes::methods);
        let is_for_array = methods.iter().any(|method| method.selector == selector)
            && sender.source.receivers(name).is_some_and(|it| it.has_array);
        if is_for_array { Namespace::Array } else { Namespace::Message }
    }

    /// The names that an abstraction makes from its arguments, each once.
    fn templates(&mut self, source: &Rc<Source>) -> Rc<[Mention]> {
        if let Some(templates) = self.templates.get(&source.path) {
            return templates.clone();
        } else if self.depth == MAX_DEPTH {
            return Rc::new([]);
        }
        self.depth += 1;
        let (all, mut seen) = (self.in_file(source), FxHashSet::default());
        self.depth -= 1;
        let made = all.iter().filter(|it| {
            it.form != Form::Message
                && has_argument(&it.name)
                && !is_local(&it.name)
                && seen.insert((it.namespace, it.role, it.form, &it.name))
        });
        let templates = Rc::from_iter(made.take(MAX_TEMPLATES).cloned());
        self.templates.insert(source.path.clone(), templates.clone());
        templates
    }

    fn in_arguments(&mut self, words: &[Token], instance: &Instance) -> Vec<Mention> {
        let argument =
            |number: usize| words.get((*instance.arguments.get(number.checked_sub(1)?)?)?);
        let mut found = Vec::new();
        for template in self.templates(&instance.source).iter() {
            let Some((name, used)) = expand(&template.name, argument) else { continue };
            let is_whole = matches!(used[..], [one] if one.word.to_string() == name
                || one.name().as_ref() == Some(&name));
            if is_whole && used[0].name().is_none() {
                continue;
            }
            let form = if is_whole { template.form } else { Form::Built };
            found.extend(used.iter().map(|token| Mention {
                form,
                name: name.clone(),
                range: token.range.clone(),
                ..*template
            }));
        }
        found
    }
}

/// A name with the arguments in the place of `$1` and so on, and the words that went into it.
fn expand<'t>(
    template: &str,
    argument: impl Fn(usize) -> Option<&'t Token>,
) -> Option<(String, Vec<&'t Token>)> {
    let mut parts = template.split('$');
    let (mut name, mut used) = (parts.next()?.to_owned(), Vec::new());
    for part in parts {
        let rest = part.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let token = argument(part[..part.len() - rest.len()].parse().ok()?)?;
        name.extend([&token.name().unwrap_or_else(|| token.word.to_string()), rest]);
        used.push(token);
        if name.len() > MAX_NAME_BYTES {
            return None;
        }
    }
    Some((name, used))
}
