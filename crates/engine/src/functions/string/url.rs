//! The parts of a URL, found as ClickHouse finds them: by their separators, with no validation and no decoding.

use super::map_text;
use crate::error::Result;
use crate::expr::Expr;
use crate::functions::kernel::{append, string_at, strings};
use crate::functions::{Arguments, Function, strict};
use crate::types::DataType;

macro_rules! part {
    ($name:literal, $find:expr) => {
        strict(&[$name], 1..=1, |args| {
            map_text(args, DataType::String, |url, out| {
                let find: fn(&[u8]) -> &[u8] = $find;
                out.extend_from_slice(find(url))
            })
        })
    };
}

pub(in crate::functions) const FUNCTIONS: &[Function] = &[
    part!("protocol", protocol),
    part!("domain", domain),
    part!("domainWithoutWWW", |url| domain(url).strip_prefix(b"www.").unwrap_or(domain(url))),
    part!("topLevelDomain", |url| {
        let last = domain(url).rsplit(|&byte| byte == b'.').next();
        last.filter(|last| last.first().is_some_and(|&first| first > b'9')).unwrap_or_default()
    }),
    part!("path", |url| before(full_path(url), b"?#")),
    part!("pathFull", full_path),
    part!("queryString", |url| before(after(url, b'?'), b"#")),
    part!("fragment", |url| after(url, b'#')),
    part!("cutFragment", |url| before(url, b"#")),
    part!("cutQueryStringAndFragment", |url| before(url, b"?#")),
    strict(&["extractURLParameter"], 2..=2, parameter),
];

fn before<'a>(text: &'a [u8], separators: &[u8]) -> &'a [u8] {
    text.split(|byte| separators.contains(byte)).next().unwrap_or_default()
}

fn after(text: &[u8], separator: u8) -> &[u8] {
    text.splitn(2, |&byte| byte == separator).nth(1).unwrap_or_default()
}

fn protocol(url: &[u8]) -> &[u8] {
    let scheme = before(url, b":");
    let is_name = scheme.first().is_some_and(u8::is_ascii_alphabetic)
        && scheme.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte));
    if is_name && url.len() >= scheme.len() + 4 { scheme } else { b"" }
}

fn after_protocol(url: &[u8]) -> &[u8] {
    let scheme = protocol(url).len();
    url[scheme..].strip_prefix(if scheme > 0 { &b"://"[..] } else { b"//" }).unwrap_or(url)
}

fn domain(url: &[u8]) -> &[u8] {
    let authority = before(after_protocol(url), b"/?#");
    // Without a protocol, a colon ends the host before any @ is seen.
    let authority = if after_protocol(url).len() == url.len() { before(authority, b":") } else { authority };
    let host = before(authority.rsplit(|&byte| byte == b'@').next().unwrap_or_default(), b":");
    let is_name =
        host.contains(&b'.') && !host.ends_with(b".") && !host.iter().any(|byte| b" \t<>%{}|\\^~[];=&".contains(byte));
    if is_name { host } else { b"" }
}

fn full_path(url: &[u8]) -> &[u8] {
    let rest = after_protocol(url);
    &rest[before(rest, b"/").len()..]
}

fn parameter(args: Arguments) -> Result<Expr> {
    args.strings(2)?;
    let name = args.constant_text(1, "The parameter's name")? + "=";
    args.returns(DataType::String, move |columns, rows| {
        strings(rows, &mut |row, out| {
            let url = string_at(&columns[0], row);
            let mut pairs = url[before(url, b"?#").len()..].split(|byte| b"?#&".contains(byte));
            append(out, pairs.find_map(|pair| pair.strip_prefix(name.as_bytes())).unwrap_or_default())
        })
    })
}
