//! Splits an expression into numbers, names, inlets and punctuation.

use crate::value::Value;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while};
use nom::character::complete::{char, hex_digit1, multispace0, one_of, satisfy, usize};
use nom::combinator::{opt, recognize};
use nom::multi::many0;
use nom::number::complete::recognize_float;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Number(Value),
    Name(&'a str),
    Quoted(&'a str),
    /// `$f2`: the letter in lower case, and the number if there is one.
    Port(char, Option<usize>),
    Punctuation(&'a str),
}

/// Each token with the text from there on, for error messages.
pub fn split(text: &str) -> Result<Vec<(Token<'_>, &str)>, String> {
    let placed = |at| token(at).map(|(rest, token)| (rest, (token, at)));
    match preceded(multispace0, many0(terminated(placed, multispace0))).parse(text) {
        Ok(("", tokens)) => Ok(tokens),
        Ok((rest, _)) => Err(format!("syntax error: cannot read `{rest:.20}`")),
        Err(_) => Err("syntax error: a number ends in `e` with no exponent".into()),
    }
}

fn token(text: &str) -> IResult<&str, Token<'_>> {
    let pair = alt(["<<", ">>", "<=", ">=", "==", "!=", "&&", "||"].map(tag));
    let punctuation = alt((pair, recognize(one_of("+-*/%<>=!~&|^()[],;"))));
    let name = recognize((
        satisfy(|first| first.is_ascii_alphabetic() || first == '_'),
        take_while(|letter: char| letter.is_ascii_alphanumeric() || letter == '_'),
    ));
    let quoted = delimited(char('"'), take_while(|letter| letter != '"'), char('"'));
    let port = preceded(char('$'), (one_of("fisvxyFISVXY"), opt(usize)));
    alt((
        punctuation.map(Token::Punctuation),
        name.map(Token::Name),
        quoted.map(Token::Quoted),
        port.map(|(letter, number)| Token::Port(letter.to_ascii_lowercase(), number)),
        number.map(Token::Number),
    ))
    .parse(text)
}

/// Digits alone make an integer. As in Pd, it passes through an f32 on the way.
fn number(text: &str) -> IResult<&str, Value> {
    let whole = |value: f32| Value::Integer(value as i64);
    let hexadecimal = preceded(tag_no_case("0x"), hex_digit1)
        .map_res(|digits| i64::from_str_radix(digits, 16).map(|value| whole(value as f32)));
    let decimal = recognize_float.map_res(|digits: &str| {
        let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse().map(|value| if is_whole { whole(value) } else { Value::Float(value) })
    });
    alt((hexadecimal, decimal)).parse(text)
}
