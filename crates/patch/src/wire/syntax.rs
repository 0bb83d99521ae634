//! The grammar of one statement. What it returns is slices of the text, which also give the places.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_while, take_while1};
use nom::character::complete::{anychar, char, digit1, none_of, one_of, satisfy};
use nom::combinator::{eof, not, opt, peek, recognize, value, verify};
use nom::error::{ErrorKind, ParseError};
use nom::multi::{many0, many1, many1_count};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

pub enum Statement<'a> {
    Blank,
    Version(&'a str),
    Chain(Chain<'a>),
    Sub {
        keyword: &'a str,
        name: Option<&'a str>,
        text: Option<&'a str>,
        attributes: Vec<Attribute<'a>>,
    },
    End(&'a str),
    Array {
        name: &'a str,
        size: Option<&'a str>,
        attributes: Vec<Attribute<'a>>,
        values: Vec<&'a str>,
    },
    Canvas(Vec<Attribute<'a>>),
    /// `struct`, `scalar`, `declare`, `comment` or `array`, with words in braces.
    Record {
        keyword: &'a str,
        text: &'a str,
        attributes: Vec<Attribute<'a>>,
    },
}

#[derive(Default)]
pub struct Chain<'a> {
    pub groups: Vec<Vec<Term<'a>>>,
    /// One between each two groups.
    pub arrows: Vec<&'a str>,
    /// From the ends of its lines, but for the last.
    pub comments: Vec<&'a str>,
}

/// A new box, which may get a name, or the name of a box that is written elsewhere.
pub struct Term<'a> {
    pub name: Option<&'a str>,
    /// With its brackets or braces.
    pub text: Option<&'a str>,
    pub port: Option<&'a str>,
    pub attributes: Vec<Attribute<'a>>,
}

pub struct Attribute<'a> {
    /// With its `@`.
    pub name: &'a str,
    /// Without braces.
    pub text: &'a str,
}

pub struct ParseFailure<'a> {
    pub at: &'a str,
    pub message: String,
}

impl<'a> ParseError<&'a str> for ParseFailure<'a> {
    fn from_error_kind(at: &'a str, _: ErrorKind) -> Self {
        Self { at, message: String::new() }
    }

    fn append(_: &'a str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

type Parsed<'a, T> = IResult<&'a str, T, ParseFailure<'a>>;

fn fail<'a, T>(at: &'a str, message: impl Into<String>) -> Parsed<'a, T> {
    Err(nom::Err::Failure(ParseFailure { at, message: message.into() }))
}

fn expected<'a, T>(input: &'a str, wanted: &str) -> Parsed<'a, T> {
    let (_, found) =
        opt(alt((arrow, take_while1(is_name_letter), recognize(none_of("\r\n"))))).parse(input)?;
    let Some(found) = found else {
        let end = if input.is_empty() { "file" } else { "line" };
        return fail(&input[..0], format!("expected {wanted}, found the end of the {end}"));
    };
    let shown: String = found.escape_debug().take(40).collect();
    fail(found, format!("expected {wanted}, found `{shown}`"))
}

/// Makes it an error for `parser` not to match.
fn expect<'a, T>(
    wanted: &'static str,
    mut parser: impl Parser<&'a str, Output = T, Error = ParseFailure<'a>>,
) -> impl FnMut(&'a str) -> Parsed<'a, T> {
    move |input| match parser.parse(input) {
        Err(nom::Err::Error(_)) => expected(input, wanted),
        result => result,
    }
}

pub fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A letter or `_`, then letters, digits and `_`.
pub fn is_name(text: &str) -> bool {
    name(text).is_ok_and(|(rest, _)| rest.is_empty())
}

fn name(input: &str) -> Parsed<'_, &str> {
    recognize((satisfy(|first| first.is_alphabetic() || first == '_'), take_while(is_name_letter)))
        .parse(input)
}

fn spaces(input: &str) -> Parsed<'_, &str> {
    take_while(|letter: char| letter.is_whitespace() && !matches!(letter, '\r' | '\n')).parse(input)
}

fn line_break(input: &str) -> Parsed<'_, &str> {
    alt((tag("\r\n"), tag("\n"), tag("\r"))).parse(input)
}

fn comment(input: &str) -> Parsed<'_, &str> {
    recognize((char('#'), take_till(|letter| matches!(letter, '\r' | '\n')))).parse(input)
}

fn line_end(input: &str) -> Parsed<'_, Option<&str>> {
    delimited(spaces, opt(comment), alt((line_break, eof))).parse(input)
}

/// Where a statement may go on in the next line. Returns the comments that it passes.
fn gap(input: &str) -> Parsed<'_, impl Iterator<Item = &str>> {
    let lines = many0(delimited(spaces, opt(comment), line_break));
    terminated(lines, spaces).map(|comments| comments.into_iter().flatten()).parse(input)
}

fn arrow(input: &str) -> Parsed<'_, &str> {
    alt((tag("->>"), tag("->"), tag("=>"))).parse(input)
}

fn equals(input: &str) -> Parsed<'_, ()> {
    value((), (spaces, not(arrow), char('='), spaces)).parse(input)
}

/// A word outside a box.
pub fn bare_word(input: &str) -> Parsed<'_, &str> {
    let plain = satisfy(|letter| !letter.is_whitespace() && !",;=()[]{}\\".contains(letter));
    let letter = alt((preceded(char('\\'), anychar), preceded(not(arrow), plain)));
    preceded(not(one_of("@#")), recognize(many1_count(letter))).parse(input)
}

/// Brackets nest. Braces do not, so that one that is left open is noticed at the next.
fn enclosed<'a>(open: char, close: char) -> impl Fn(&'a str) -> Parsed<'a, &'a str> {
    move |input| {
        char(open).parse(input)?;
        let (mut depth, mut has_lines, mut letters) = (0_usize, false, input.char_indices());
        while let Some((at, letter)) = letters.next() {
            match letter {
                '\\' => drop(letters.next()),
                '\n' => has_lines = true,
                '{' if letter == open && depth > 0 => break,
                _ if letter == open => depth += 1,
                _ if letter == close && depth > 1 => depth -= 1,
                _ if letter == close => {
                    let (text, rest) = input.split_at(at + 1);
                    // A stray bracket further down would otherwise make one box of all between.
                    if has_lines && open == '[' && (text.contains("-> [") || text.contains("= [")) {
                        break;
                    }
                    return Ok((rest, text));
                }
                _ => {}
            }
        }
        fail(&input[..1], format!("this `{open}` is never closed; expected `{close}`"))
    }
}

fn braced(input: &str) -> Parsed<'_, &str> {
    enclosed('{', '}').map(inside).parse(input)
}

/// Drops the brackets or braces.
pub fn inside(text: &str) -> &str {
    &text[1..text.len() - 1]
}

fn new_box(input: &str) -> Parsed<'_, &str> {
    alt((enclosed('[', ']'), enclosed('{', '}'))).parse(input)
}

fn attributes(input: &str) -> Parsed<'_, Vec<Attribute<'_>>> {
    let name = recognize((char('@'), expect("the name of an attribute", name)));
    let text = alt((preceded(spaces, braced), recognize(many0((spaces, bare_word)))));
    let attribute = (name, text).map(|(name, text)| Attribute { name, text });
    many0(preceded((spaces, opt((line_break, spaces))), attribute)).parse(input)
}

fn port(input: &str) -> Parsed<'_, Option<&str>> {
    opt(preceded(char('.'), expect("a port's number or name after the `.`", alt((digit1, name)))))
        .parse(input)
}

fn term(input: &str) -> Parsed<'_, Term<'_>> {
    let wanted = "a box after the `=`, such as `[osc~ 440]` or `{1 2}`";
    let defined = opt(preceded(equals, expect(wanted, new_box)));
    let (rest, (name, text)) =
        alt(((name.map(Some), defined), new_box.map(|text| (None, Some(text))))).parse(input)?;
    let (rest, (port, attributes)) = (port, attributes).parse(rest)?;
    if let (None, Some(attribute)) = (text, attributes.first()) {
        return fail(attribute.name, "an attribute belongs after the brackets of its box");
    }
    Ok((rest, Term { name, text, port, attributes }))
}

impl<'a> Chain<'a> {
    fn gap(&mut self, input: &'a str) -> Parsed<'a, ()> {
        gap.map(|comments| self.comments.extend(comments)).parse(input)
    }

    fn group(&mut self, input: &'a str, wanted: &'static str) -> Parsed<'a, Vec<Term<'a>>> {
        let Some(mut rest) = input.strip_prefix('(') else {
            return expect(wanted, term).map(|term| vec![term]).parse(input);
        };
        let mut terms = Vec::new();
        loop {
            let (after, next) = expect("a box or a name", term)(self.gap(rest)?.0)?;
            terms.push(next);
            let (ahead, ()) = self.gap(after)?;
            match opt(one_of(",)")).parse(ahead)? {
                (after, Some(')')) => return Ok((after, terms)),
                (after, Some(_)) => rest = after,
                (_, None) => return expected(spaces(after)?.0, "`,` or `)`"),
            }
        }
    }
}

fn chain(input: &str) -> Parsed<'_, Statement<'_>> {
    if let (_, Some(arrow)) = opt(arrow).parse(input)? {
        return fail(
            arrow,
            "expected a box or a name; for a chain to go on here, end the line before with the arrow",
        );
    }
    let mut chain = Chain::default();
    let (mut rest, first) = chain.group(input, "a box, a name or a comment")?;
    chain.groups.push(first);
    while let (after, Some(arrow)) = opt(preceded(spaces, arrow)).parse(rest)? {
        let (after, ()) = chain.gap(after)?;
        if after.is_empty() {
            return fail(
                arrow,
                "expected a box or a name after this arrow, found the end of the file",
            );
        }
        let (after, group) = chain.group(after, "a box or a name after the arrow")?;
        chain.arrows.push(arrow);
        chain.groups.push(group);
        rest = after;
    }
    if chain.arrows.is_empty()
        && chain.groups[0].iter().any(|term| term.text.is_none() || term.port.is_some())
    {
        let is_bare_name = matches!(chain.groups[0][..], [Term { text: None, port: None, .. }]);
        return expected(
            spaces(rest)?.0,
            if is_bare_name { "`=`, `->` or `=>` after the name" } else { "`->` or `=>`" },
        );
    }
    Ok((rest, Statement::Chain(chain)))
}

fn sub<'a>(keyword: &'a str, input: &'a str) -> Parsed<'a, Statement<'a>> {
    let text = || enclosed('[', ']');
    let named = (name.map(Some), opt(preceded(equals, expect("`[pd NAME]`", text()))));
    let head =
        expect("the name of the subpatch", alt((named, text().map(|text| (None, Some(text))))));
    (head, attributes)
        .map(|((name, text), attributes)| Statement::Sub { keyword, name, text, attributes })
        .parse(input)
}

fn array(input: &str) -> Parsed<'_, Statement<'_>> {
    // No statement starts like a number, so the values may run over many lines.
    let numeric =
        verify(bare_word, |word: &str| word.starts_with(|first| "-.0123456789".contains(first)));
    let more = preceded(many1((spaces, line_break)), preceded(spaces, numeric));
    let values = many1(alt((preceded(spaces, bare_word), more)));
    let values = opt(preceded(equals, expect("the values of the array", values)));
    let parts = (
        expect("the name of the array", bare_word),
        preceded(spaces, opt(bare_word)),
        attributes,
        values,
    );
    let (rest, (name, size, attributes, values)) = { parts }.parse(input)?;
    if size.is_none() && values.is_none() {
        return expected(rest, "the size of the array");
    }
    Ok((rest, Statement::Array { name, size, attributes, values: values.unwrap_or_default() }))
}

/// A word is a keyword only where what follows it could not follow a name.
fn keyed(input: &str) -> Parsed<'_, Statement<'_>> {
    let as_name = alt((arrow, tag("="), tag(".")));
    let (rest, keyword) = terminated(name, (spaces, not(as_name))).parse(input)?;
    match keyword {
        "wire" => bare_word.map(Statement::Version).parse(rest),
        "sub" => sub(keyword, rest),
        "end" => Ok((rest, Statement::End(keyword))),
        "array" if !rest.starts_with('{') => array(rest),
        "canvas" => preceded(peek(char('@')), attributes).map(Statement::Canvas).parse(rest),
        "struct" | "scalar" | "declare" | "comment" | "array" => (braced, attributes)
            .map(|(text, attributes)| Statement::Record { keyword, text, attributes })
            .parse(rest),
        _ => Err(nom::Err::Error(ParseFailure::from_error_kind(input, ErrorKind::Tag))),
    }
}

/// A statement up to the start of the next, and the comment that ends it.
pub fn statement(input: &str) -> Result<(&str, Statement<'_>, Option<&str>), ParseFailure<'_>> {
    let blank = peek(line_end).map(|_| Statement::Blank);
    let parsed = delimited(spaces, alt((blank, keyed, chain)), spaces).parse(input);
    let ended = parsed.and_then(|(rest, statement)| {
        let wanted = match statement {
            Statement::Chain(_) => "`->`, `=>` or the end of the line",
            _ => "the end of the line",
        };
        expect(wanted, line_end)(rest).map(|(rest, comment)| (rest, statement, comment))
    });
    ended.map_err(|error| match error {
        nom::Err::Error(failure) | nom::Err::Failure(failure) => failure,
        nom::Err::Incomplete(_) => {
            ParseFailure { at: input, message: "the file is cut off".into() }
        }
    })
}
