//! Numbers as people and spreadsheets spell them.

use std::borrow::Cow;
use std::ops::BitOr;

use unicode_normalization::UnicodeNormalization;

use crate::num::Num;

/// The decimal marks that a file is known to use. Only if there is just one does it settle what `1,234` means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    point: bool,
    comma: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Plain(Num),
    /// Written with a `%`; 25% is 1/4.
    Percent(Num),
    /// `1,234` or `1.234`, in a file that does not show which mark is its decimal one.
    Either {
        decimal: Num,
        thousands: Num,
    },
}

impl Marks {
    pub const UNKNOWN: Marks = Marks { point: false, comma: false };
    pub const POINT: Marks = Marks { point: true, comma: false };
    pub const COMMA: Marks = Marks { point: false, comma: true };

    /// What one cell shows: `12,5` and `1.234.567` can only come from a file with decimal commas.
    pub fn shown_by(text: &str) -> Marks {
        if !text.contains(['.', ',']) {
            return Marks::UNKNOWN;
        }
        let text = plain(text);
        let digits = unsigned(text.trim_end_matches(['%', ' '])).1;
        match (decimal(digits, '.'), decimal(digits, ',')) {
            (Some(_), None) => Marks::POINT,
            (None, Some(_)) => Marks::COMMA,
            _ => Marks::UNKNOWN,
        }
    }
}

impl BitOr for Marks {
    type Output = Marks;

    fn bitor(self, other: Marks) -> Marks {
        Marks { point: self.point || other.point, comma: self.comma || other.comma }
    }
}

/// Reads `12`, `-1,5`, `1 200`, `1e3`, `25 %`, `1/4` or `1 1/2` from text that [`plain`] has been through.
pub fn read(text: &str, marks: Marks) -> Option<Reading> {
    if let Ok(whole) = text.parse() {
        return Some(Reading::Plain(Num::int(whole)));
    }
    let points = text.strip_suffix('%').or_else(|| text.strip_prefix('%'));
    let (sign, digits) = unsigned(points.unwrap_or(text).trim());
    let number = match (decimal(digits, '.'), decimal(digits, ',')) {
        (Some(point), Some(comma)) if point != comma => match marks {
            // Nobody means thousands of percent.
            _ if points.is_some() => point.min(comma),
            Marks::POINT => point,
            Marks::COMMA => comma,
            _ => return Some(Reading::Either { decimal: sign * point.min(comma), thousands: sign * point.max(comma) }),
        },
        (point, comma) => point.or(comma).or_else(|| fraction(digits))?,
    };
    Some(match points {
        Some(_) => Reading::Percent(sign * number * Num::PERCENT),
        None => Reading::Plain(sign * number),
    })
}

/// The text with every kind of dash, space, full-width character and `½` in its ASCII spelling.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut plain = String::new();
    for c in text.chars() {
        match c {
            '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{fe58}' | '\u{fe63}' | '\u{301c}' => plain.push('-'),
            '\u{2019}' => plain.push('\''),
            '\u{ff01}'..='\u{ff5e}' => plain.extend(c.nfkd()),
            // The space keeps 1½ from becoming 11/2.
            '¼'..='¾' | '⅐'..='⅞' => plain.extend([' ', c].into_iter().nfkd()),
            _ if c.is_whitespace() => plain.push(' '),
            _ => plain.push(c),
        }
    }
    Cow::Owned(plain.replace('\u{2044}', "/").trim().to_owned())
}

/// A whole number with no padding: `03-07` and `01/08` are dates, not a range and a fraction.
pub fn unpadded(text: &str) -> Option<i64> {
    let text = text.trim();
    (is_digits(text) && (text == "0" || !text.starts_with('0'))).then(|| text.parse().ok())?
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn unsigned(text: &str) -> (Num, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-Num::ONE, rest.trim_start()),
        None => (Num::ONE, text.strip_prefix('+').unwrap_or(text).trim_start()),
    }
}

/// Reads unsigned digits, taking `mark` for the decimal mark.
fn decimal(text: &str, mark: char) -> Option<Num> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, "0"));
    let whole = match whole {
        "" if !mantissa.is_empty() => Cow::Borrowed("0"),
        _ if is_digits(whole) => Cow::Borrowed(whole),
        _ if mantissa.len() < text.len() => return None,
        _ => Cow::Owned(ungrouped(whole)?),
    };
    is_digits(fraction).then(|| Num::parse(&format!("{whole}.{fraction}e{exponent}")))?
}

/// The digits of `1,234,567`, `1 234 567` or the Indian `12,34,567`.
fn ungrouped(text: &str) -> Option<String> {
    let separator = text.chars().find(|c| matches!(c, ',' | '.' | ' ' | '\'' | '_'))?;
    let groups: Vec<&str> = text.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let middle_is = |length| middle.iter().all(|group| group.len() == length);
    let regular = first.len() <= 3 && last.len() == 3 && (middle_is(3) || (separator == ',' && middle_is(2)));
    (regular && !first.starts_with('0') && groups.iter().all(|group| is_digits(group))).then(|| groups.concat())
}

fn fraction(text: &str) -> Option<Num> {
    let (left, bottom) = text.split_once('/')?;
    let (whole, top) = left.trim_end().split_once(' ').unwrap_or(("0", left));
    let (whole, top, bottom) = (unpadded(whole)?, unpadded(top)?, unpadded(bottom)?);
    let part = Num::int(top).over(Num::int(bottom))?;
    (whole == 0 || top < bottom).then(|| Num::int(whole) + part)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(text: &str, marks: Marks) -> Option<Reading> {
        read(&plain(text), marks)
    }

    #[test]
    fn spellings_that_can_mean_one_thing_need_no_context() {
        for (text, top, bottom) in [
            ("12,5", 25, 2),
            ("12.5", 25, 2),
            ("0,125", 1, 8),
            (".5", 1, 2),
            ("1234,567", 1_234_567, 1000),
            ("1.234,5", 2469, 2),
            ("1,234.5", 2469, 2),
            ("1.234.567", 1_234_567, 1),
            ("12,34,567", 1_234_567, 1),
            ("1\u{202f}200", 1200, 1),
            ("1’200", 1200, 1),
            ("− 3", -3, 1),
            ("2,100E+01", 21, 1),
            ("１２", 12, 1),
            ("1 / 8", 1, 8),
            ("-1 1/2", -3, 2),
            ("1½", 3, 2),
        ] {
            assert_eq!(reading(text, Marks::UNKNOWN), Some(Reading::Plain(Num::ratio(top, bottom))), "{text}");
        }
        assert_eq!(reading("12,125 %", Marks::POINT), Some(Reading::Percent(Num::ratio(12_125, 100_000))));
    }

    #[test]
    fn three_digits_after_a_mark_depend_on_the_file() {
        let (decimal, thousands) = (Num::ratio(5, 4), Num::int(1250));
        assert_eq!(reading("1.250", Marks::POINT), Some(Reading::Plain(decimal)));
        assert_eq!(reading("1.250", Marks::COMMA), Some(Reading::Plain(thousands)));
        assert_eq!(reading("1,250", Marks::POINT), Some(Reading::Plain(thousands)));
        for marks in [Marks::UNKNOWN, Marks::POINT | Marks::COMMA] {
            assert_eq!(reading("1,250", marks), Some(Reading::Either { decimal, thousands }));
        }
    }

    #[test]
    fn near_misses_are_not_numbers() {
        for text in ["1 2", "1,2,3", "1.2.2024", "10²", "1/0", "01/08", "1/8/24", "NaN", "inf", "e5", "-", "%", "--1"]
        {
            assert_eq!(reading(text, Marks::POINT), None, "{text}");
        }
    }
}
