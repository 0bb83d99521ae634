//! Turns the words of a box into a program, in one pass by precedence climbing.

use crate::arithmetic::Binary;
use crate::program::{Expression, Inlet, InletKind, NOTHING, Operation, Program, Register, Step};
use crate::strings::StringFunction;
use crate::tokens::{self, Token};
use crate::value::Value;
use crate::{builtins, exact};
use santoor_patch::atom::number;
use santoor_runtime::prelude::*;

const MAX_PORTS: usize = 100;
const MAX_NESTING: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Control,
    Blockwise,
    PerSample,
}

type Compiled<T = Register> = Result<T, String>;

pub fn compile(cx: &NodeContext, dialect: Dialect, words: &[Atom]) -> Compiled<Program> {
    // As in Pd, a number that stands alone is written out again: `7.` becomes the integer 7.
    let word = |atom: &Atom| match *atom {
        Atom::Symbol(symbol) => cx.text(symbol).to_string(),
        Atom::Float(value) => number::show(value).to_string(),
        _ => cx.show(&[*atom]).to_string(),
    };
    let text = words.iter().map(word).collect::<Vec<_>>().join(" ");
    let tokens = tokens::split(if text.is_empty() { "0" } else { &text })?;
    let compiler = Compiler {
        cx: *cx,
        dialect,
        tokens: &tokens,
        depth: 0,
        steps: Vec::new(),
        registers: vec![(Value::Nothing, false)],
        inlets: vec![None],
        buffers: 0,
        outlets_read: 0,
    };
    compiler.program()
}

struct Compiler<'a> {
    cx: NodeContext<'a>,
    dialect: Dialect,
    tokens: &'a [(Token<'a>, &'a str)],
    depth: usize,
    steps: Vec<Step>,
    /// What each starts with, and whether it may come to hold a block of samples.
    registers: Vec<(Value, bool)>,
    inlets: Vec<Option<Inlet>>,
    buffers: usize,
    outlets_read: usize,
}

impl<'a> Compiler<'a> {
    fn program(mut self) -> Compiled<Program> {
        if self.dialect != Dialect::Control {
            self.inlet(InletKind::Signal, 1)?;
        }
        let mut expressions = Vec::new();
        while !self.tokens.is_empty() {
            let result = self.expression()?;
            expressions.push(Expression { steps: std::mem::take(&mut self.steps).into(), result });
            if !self.tokens.is_empty() && !self.take(";") {
                return Err(self.expected("an operator"));
            }
        }
        if expressions.len() > MAX_PORTS {
            return Err(format!("there are more than {MAX_PORTS} expressions; use two boxes"));
        }
        if self.outlets_read > expressions.len() {
            return Err(format!("$y{} names an outlet that the box lacks", self.outlets_read));
        }
        let unused = Inlet { kind: InletKind::Float, register: self.constant(Value::Nothing) };
        Ok(Program {
            expressions,
            inlets: self.inlets.iter().map(|inlet| inlet.unwrap_or(unused)).collect(),
            registers: self.registers.iter().map(|(value, _)| *value).collect(),
            buffers: self.buffers,
        })
    }

    fn peek(&self) -> Option<Token<'a>> {
        self.tokens.first().map(|(token, _)| *token)
    }

    fn advance(&mut self) {
        self.tokens = self.tokens.get(1..).unwrap_or_default();
    }

    fn take(&mut self, punctuation: &str) -> bool {
        let found = self.peek() == Some(Token::Punctuation(punctuation));
        if found {
            self.advance();
        }
        found
    }

    fn expected(&self, what: &str) -> String {
        match self.tokens.first() {
            Some((_, rest)) => format!("syntax error: {what} is missing before `{rest:.20}`"),
            None => format!("syntax error: {what} is missing at the end"),
        }
    }

    fn expression_then(&mut self, punctuation: &str) -> Compiled {
        let value = self.expression()?;
        if self.take(punctuation) {
            Ok(value)
        } else {
            Err(self.expected(&format!("`{punctuation}`")))
        }
    }

    fn register(&mut self, value: Value, is_signal: bool) -> Register {
        self.registers.push((value, is_signal));
        self.registers.len() - 1
    }

    fn constant(&mut self, value: Value) -> Register {
        self.register(value, false)
    }

    fn symbol(&mut self, text: &str) -> Register {
        self.constant(Value::Symbol(self.cx.intern(text)))
    }

    fn is_exact(&self) -> bool {
        self.cx.world.settings.exact
    }

    fn is_signal(&self, register: Register) -> bool {
        self.registers[register].1
    }

    fn emit(&mut self, operation: Operation, given: &[Register]) -> Compiled {
        use Operation::{Binary, Random, Select, Unary};
        let is_signal = given.iter().any(|&operand| self.is_signal(operand));
        if is_signal && !matches!(operation, Unary(_) | Binary(_) | Random | Select) {
            return Err(
                "arrays, variables and strings cannot take a signal here; use [fexpr~]".into()
            );
        }
        let operands = std::array::from_fn(|index| given.get(index).copied().unwrap_or(NOTHING));
        let (result, buffer) =
            (self.register(Value::Nothing, is_signal), is_signal.then_some(self.buffers));
        self.buffers += usize::from(is_signal);
        self.steps.push(Step { operation, operands, result, buffer });
        Ok(result)
    }

    fn expression(&mut self) -> Compiled {
        self.binding_at_least(0)
    }

    fn binding_at_least(&mut self, strength: u8) -> Compiled {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!("the expression is nested beyond the limit of {MAX_NESTING}"));
        }
        let mut left = self.operand()?;
        while let Some(Token::Punctuation(punctuation)) = self.peek()
            && let Some((operator, binds)) = builtins::infix(punctuation)
            && binds >= strength
        {
            self.advance();
            let right = self.binding_at_least(binds + 1)?;
            let is_by_number = self.is_signal(left) && !self.is_signal(right);
            let operator = match operator {
                Binary::Divide if is_by_number && self.is_exact() => Binary::DivideByReciprocal,
                other => other,
            };
            left = self.emit(Operation::Binary(operator), &[left, right])?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Compiled {
        let (before, token) = (self.tokens, self.peek());
        self.advance();
        if let Some(Token::Punctuation(punctuation)) = token
            && let Some(operator) = builtins::prefix(punctuation)
        {
            let value = self.binding_at_least(u8::MAX)?;
            // So that `$x1[-1]` has a constant for its offset.
            return match self.registers[value].0 {
                Value::Integer(number) => Ok(self.constant(operator.of_integer(number))),
                Value::Float(number) => Ok(self.constant(Value::Float(operator.of_float(number)))),
                _ => self.emit(Operation::Unary(operator), &[value]),
            };
        }
        match token {
            Some(Token::Number(value)) => Ok(self.constant(value)),
            Some(Token::Quoted(text)) => self.quoted(text),
            Some(Token::Port(letter, number)) => self.port(letter, number),
            Some(Token::Punctuation("(")) => self.expression_then(")"),
            Some(Token::Name(name)) if self.take("(") => self.call(name),
            Some(Token::Name(name)) => {
                let name = self.symbol(name);
                if self.take("[") {
                    return self.element(name);
                }
                self.read_or_assign(&[name], Operation::Variable, Operation::SetVariable)
            }
            _ => {
                self.tokens = before;
                Err(self.expected("a value"))
            }
        }
    }

    /// Older patches write `size("$s1")`.
    fn quoted(&mut self, text: &str) -> Compiled {
        match text.strip_prefix("$s").and_then(|digits| digits.parse().ok()) {
            Some(number) => self.inlet(InletKind::Symbol, number),
            None => Ok(self.symbol(text)),
        }
    }

    fn element(&mut self, array: Register) -> Compiled {
        let index = self.expression_then("]")?;
        self.read_or_assign(&[array, index], Operation::Element, Operation::SetElement)
    }

    fn read_or_assign(
        &mut self,
        place: &[Register],
        read: Operation,
        assign: Operation,
    ) -> Compiled {
        if !self.take("=") {
            return self.emit(read, place);
        }
        let value = self.expression()?;
        self.emit(assign, &[place, &[value]].concat())
    }

    fn port(&mut self, letter: char, number: Option<usize>) -> Compiled {
        let given = number.unwrap_or(0);
        match (letter, self.dialect) {
            ('f', _) => self.inlet(InletKind::Float, given),
            ('i', _) => self.inlet(InletKind::Integer, given),
            ('s', _) => {
                let name = self.inlet(InletKind::Symbol, given)?;
                if self.take("[") { self.element(name) } else { Ok(name) }
            }
            ('v', Dialect::Blockwise) => self.inlet(InletKind::Signal, given),
            ('v', _) => Err("$v works only in [expr~]".into()),
            ('x', Dialect::PerSample) => {
                let number = number.unwrap_or(1);
                self.inlet(InletKind::Signal, number)?;
                self.past(Operation::PastInput(number - 1), 0.0)
            }
            ('y', Dialect::PerSample) => {
                let outlet = port_index(number.unwrap_or(1))?;
                self.outlets_read = self.outlets_read.max(outlet + 1);
                self.past(Operation::PastOutput(outlet), -1.0)
            }
            _ => Err(format!("${letter} works only in [fexpr~]")),
        }
    }

    fn past(&mut self, operation: Operation, default_offset: f32) -> Compiled {
        let offset = if self.take("[") {
            self.expression_then("]")?
        } else {
            self.constant(Value::Float(default_offset))
        };
        self.emit(operation, &[offset])
    }

    fn inlet(&mut self, kind: InletKind, number: usize) -> Compiled {
        let index = port_index(number)?;
        self.inlets.resize(self.inlets.len().max(number), None);
        match self.inlets[index] {
            Some(inlet) if inlet.kind == kind => Ok(inlet.register),
            Some(_) if index == 0 && self.dialect != Dialect::Control => {
                Err("the first inlet is a signal: $v1 in [expr~], $x1 in [fexpr~]".into())
            }
            Some(_) => Err(format!("inlet {number} is used as two kinds; keep to one letter")),
            None => {
                let is_block = kind == InletKind::Signal && self.dialect == Dialect::Blockwise;
                let register = self.register(Value::Nothing, is_block);
                self.inlets[index] = Some(Inlet { kind, register });
                Ok(register)
            }
        }
    }

    fn call(&mut self, name: &str) -> Compiled {
        if name == "if" {
            return self.choice();
        }
        let (operation, counts) =
            builtins::function(name).ok_or_else(|| format!("there is no function {name}()"))?;
        let operation = exact::function(name).filter(|_| self.is_exact()).unwrap_or(operation);
        let mut arguments = Vec::new();
        while !self.take(")") {
            if !arguments.is_empty() && !self.take(",") {
                return Err(self.expected("`)`"));
            }
            arguments.push(self.expression()?);
        }
        if !counts.contains(&arguments.len()) {
            let wanted = arguments.len().clamp(*counts.start(), *counts.end());
            return Err(format!("{name}() has {} arguments; give it {wanted}", arguments.len()));
        }
        if name == "strcat" {
            let join = Operation::String(StringFunction::Join);
            let empty = self.symbol("");
            return arguments
                .iter()
                .try_fold(empty, |so_far, &next| self.emit(join, &[so_far, next]));
        }
        self.emit(operation, &arguments)
    }

    /// Unless the condition is a signal, only the branch that is taken has its effects.
    fn choice(&mut self) -> Compiled {
        let condition = self.expression_then(",")?;
        let first_start = self.steps.len();
        let first = self.expression_then(",")?;
        let second_start = self.steps.len();
        let second = self.expression_then(")")?;
        if self.is_signal(condition) {
            return self.emit(Operation::Select, &[condition, first, second]);
        }
        let result = self.register(Value::Nothing, self.is_signal(first) || self.is_signal(second));
        let step = |operation, operand| Step {
            operation,
            operands: [operand, NOTHING, NOTHING],
            result,
            buffer: None,
        };
        let second_steps = self.steps.split_off(second_start);
        let past_first = Operation::SkipIfZero(second_start - first_start + 2);
        self.steps.insert(first_start, step(past_first, condition));
        self.steps.push(step(Operation::Copy, first));
        self.steps.push(step(Operation::Skip(second_steps.len() + 1), NOTHING));
        self.steps.extend(second_steps);
        self.steps.push(step(Operation::Copy, second));
        Ok(result)
    }
}

fn port_index(number: usize) -> Compiled<usize> {
    let index = number.checked_sub(1).filter(|index| *index < MAX_PORTS);
    index.ok_or_else(|| format!("a port needs a number from 1 to {MAX_PORTS}, as in $f1"))
}
