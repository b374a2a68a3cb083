//! Numbers as people read them.

pub const NO_LIMIT: &str = "no limit";

/// `1536` is `1.5 KiB`.
pub fn bytes(bytes: u64) -> String {
    const UNITS: [&str; 6] = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    if bytes < 1024 {
        return format!("{bytes} B");
    }
    let power = bytes.ilog(1024);
    format!("{} {}", three_digits(bytes as f64 / 1024f64.powi(power as i32)), UNITS[power as usize - 1])
}

/// `1234567` is `1,234,567`.
pub fn count(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

/// `1 row`, `2,000 rows`. For nouns whose plural adds an s.
pub fn count_of(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", self::count(count), if count == 1 { "" } else { "s" })
}

/// `0.031` is `31 µs`.
pub fn duration(ms: f64) -> String {
    match ms {
        ..1.0 => format!("{} µs", three_digits(ms * 1000.0)),
        ..1000.0 => format!("{} ms", three_digits(ms)),
        ..120_000.0 => format!("{} s", three_digits(ms / 1000.0)),
        ..7_200_000.0 => format!("{} min", three_digits(ms / 60_000.0)),
        _ => format!("{} h", three_digits(ms / 3_600_000.0)),
    }
}

/// Reads what [`count`] writes, and short forms such as `2.5m` or `1e9`.
pub fn read_count(text: &str) -> Option<u64> {
    read(text, &|unit| (unit, 1000.0))
}

/// Reads what [`bytes`] writes, and short forms such as `64m` or `64 MB`. The inner `None` is no limit.
pub fn read_limit(text: &str) -> Option<Option<u64>> {
    if ["", "0", "none", NO_LIMIT].contains(&text.trim().to_lowercase().as_str()) {
        return Some(None);
    }
    let bytes = read(text, &|unit| match (unit.strip_suffix("ib"), unit.strip_suffix('b')) {
        (Some(prefix), _) => (prefix, 1024.0),
        (None, Some(prefix)) => (prefix, 1000.0),
        (None, None) => (unit, 1024.0),
    });
    bytes.map(Some)
}

/// `split` gives a unit's prefix, and what that is a power of.
fn read(text: &str, split: &dyn Fn(&str) -> (&str, f64)) -> Option<u64> {
    let text = text.trim().to_lowercase().replace([',', '_'], "");
    if let Ok(exact) = text.parse() {
        return Some(exact);
    }
    let (number, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    let (prefix, base) = split(unit);
    let power = ["", "k", "m", "g", "t"].iter().position(|&known| known == prefix)?;
    let value = number.trim().parse::<f64>().ok()? * base.powi(power as i32);
    (value >= 1.0 && (power > 0 || value.fract() == 0.0)).then_some(value.round() as u64)
}

fn three_digits(value: f64) -> f64 {
    let scale = match value {
        ..10.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    (value * scale).round() / scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_three_digits_and_drops_trailing_zeros() {
        assert_eq!([0, 1023, 1024, 1536, 20_971_520].map(bytes), ["0 B", "1023 B", "1 KiB", "1.5 KiB", "20 MiB"]);
        assert_eq!(bytes(u64::MAX), "16 EiB");
        assert_eq!([0.031, 12.54, 2500.0, 9e5, 9e6].map(duration), ["31 µs", "12.5 ms", "2.5 s", "15 min", "2.5 h"]);
    }

    #[test]
    fn groups_thousands() {
        assert_eq!([999, 1000, 10_002_030].map(count), ["999", "1,000", "10,002,030"]);
        assert_eq!([count_of(1, "row"), count_of(0, "row")], ["1 row", "0 rows"]);
    }
}
