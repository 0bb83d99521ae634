//! Cuts the text of an SFZ file into headers, opcodes and directives.

use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till, take_till1, take_until, take_while1};
use nom::character::complete::{char, space0, space1};
use nom::combinator::{recognize, rest};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Offset, Parser};

pub enum Token<'a> {
    Header(&'a str),
    Opcode(&'a str, &'a str),
    Definition(&'a str, &'a str),
    Include(&'a str),
    /// One that stands alone, for whole opcodes.
    Variable(&'a str),
    Stray(&'a str),
}

fn is_line_end(letter: char) -> bool {
    matches!(letter, '\r' | '\n')
}

/// Files that were joined keep their byte-order marks, and those from DOS end with a control code.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}')
}

fn whitespace(text: &str) -> IResult<&str, usize> {
    let block = recognize((tag("/*"), alt((terminated(take_until("*/"), tag("*/")), rest))));
    let comment = preceded(tag("//"), take_till(is_line_end));
    many0_count(alt((take_while1(is_blank), comment, block))).parse(text)
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$".contains(letter)
}

fn name(text: &str) -> IResult<&str, &str> {
    take_while1(is_in_name).parse(text)
}

fn opcode(text: &str) -> IResult<&str, &str> {
    terminated(name, (space0, char('='))).parse(text)
}

/// A value may have spaces, and ends where the next opcode, header, directive or comment begins.
fn value(text: &str) -> IResult<&str, &str> {
    let ends = |&(at, letter): &(usize, char)| {
        let mut next = alt((opcode, tag_no_case("#define"), tag_no_case("#include")));
        letter == '<'
            || is_line_end(letter)
            || ["//", "/*"].iter().any(|mark| text[at..].starts_with(mark))
            || is_blank(letter) && next.parse(&text[at + letter.len_utf8()..]).is_ok()
    };
    let (value, rest) =
        text.split_at(text.char_indices().find(ends).map_or(text.len(), |(at, _)| at));
    Ok((rest, value.trim_matches(is_blank)))
}

fn token(text: &str) -> IResult<&str, Token<'_>> {
    let quoted = delimited(char('"'), take_till(|it| it == '"' || is_line_end(it)), char('"'));
    alt((
        delimited((char('<'), space0), name, (space0, char('>'))).map(Token::Header),
        (opcode, value).map(|(name, value)| Token::Opcode(name, value)),
        (delimited((tag_no_case("#define"), space1), name, space0), value)
            .map(|(name, value)| Token::Definition(name, value)),
        preceded((tag_no_case("#include"), space0), alt((quoted, value))).map(Token::Include),
        recognize((char('$'), name)).map(Token::Variable),
        take_till1(is_line_end).map(Token::Stray),
    ))
    .parse(text)
}

/// Each with its line, whether lines end with CR, LF or both.
pub fn tokens(text: &str) -> impl Iterator<Item = (u32, Token<'_>)> {
    let (mut rest, mut line) = (text, 1);
    std::iter::from_fn(move || {
        let (start, _) = whitespace(rest).ok()?;
        let gap = &rest[..rest.offset(start)];
        line += (gap.matches(is_line_end).count() - gap.matches("\r\n").count()) as u32;
        let (after, token) = token(start).ok()?;
        rest = after;
        Some((line, token))
    })
}
