//! The language's one number: an exact fraction, or a float once it can no longer be exact.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use num_integer::Integer;

/// The relative error that comparing or rounding a float forgives.
const FORGIVEN: f64 = 1e-9;

/// `==` and `Hash` are by representation, which is what merging states needs; scripts see
/// [`Num::compare`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Num {
    /// The numerator, or a float's bits.
    top: i64,
    /// The positive denominator in lowest terms, or 0 for a float.
    bottom: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Floor,
    Ceil,
    Nearest,
    Trunc,
}

impl Num {
    pub const ZERO: Num = Num::int(0);
    pub const ONE: Num = Num::int(1);
    pub const HALF: Num = Num { top: 1, bottom: 2 };
    pub const PERCENT: Num = Num { top: 1, bottom: 100 };

    #[inline]
    pub const fn int(value: i64) -> Num {
        Num { top: value, bottom: 1 }
    }

    pub fn float(value: f64) -> Num {
        // Adding zero turns -0.0 into 0.0.
        Num { top: (value + 0.0).to_bits() as i64, bottom: 0 }
    }

    /// `bottom` must not be zero.
    #[inline(never)]
    pub fn ratio(top: i128, bottom: i128) -> Num {
        let (top, bottom) = if bottom < 0 { (-top, -bottom) } else { (top, bottom) };
        if let (Ok(top), Ok(bottom)) = (i64::try_from(top), i64::try_from(bottom)) {
            return Num::reduced(top, bottom);
        }
        let common = top.gcd(&bottom);
        match (i64::try_from(top / common), i64::try_from(bottom / common)) {
            (Ok(top), Ok(bottom)) => Num { top, bottom },
            _ => Num::float(top as f64 / bottom as f64),
        }
    }

    /// `bottom` is above 0.
    #[inline]
    fn reduced(top: i64, bottom: i64) -> Num {
        // A denominator is mostly far smaller than its numerator, which one division makes up for.
        match (top.unsigned_abs() % bottom as u64).gcd(&(bottom as u64)) as i64 {
            1 => Num { top, bottom },
            common => Num { top: top / common, bottom: bottom / common },
        }
    }

    /// Rebuilds what [`Num::as_fraction`] took apart.
    pub fn in_lowest_terms(top: i64, bottom: i64) -> Num {
        Num { top, bottom }
    }

    /// Reads decimal text such as `-12`, `1.5` or `1e-9`, exactly where that fits.
    pub fn parse(text: &str) -> Option<Num> {
        let float = text.parse::<f64>().ok().filter(|float| float.is_finite())?;
        let exact = || {
            let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
            let shift = exponent.parse::<i32>().ok()?.checked_sub(i32::try_from(fraction.len()).ok()?)?;
            let scale = 10_i128.checked_pow(shift.unsigned_abs())?;
            Some(if shift < 0 { Num::ratio(digits, scale) } else { Num::ratio(digits.checked_mul(scale)?, 1) })
        };
        Some(exact().filter(|exact| !exact.is_float()).unwrap_or(Num::float(float)))
    }

    #[inline]
    pub fn is_float(self) -> bool {
        self.bottom == 0
    }

    /// Zero as a fraction, or 0.0 as a float.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.top == 0
    }

    /// A float's sign is the sign of its bits, so one test serves both kinds.
    #[inline]
    pub fn is_positive(self) -> bool {
        self.top > 0
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.top < 0
    }

    /// The value, if it is exactly an integer and not a float.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        (self.bottom == 1).then_some(self.top)
    }

    /// The integer that this is, forgiving a float its error.
    pub fn whole(self) -> Option<i64> {
        let nearest = self.round(Rounding::Nearest);
        nearest.as_int().filter(|_| self.compare(nearest).is_eq())
    }

    /// Numerator and denominator, unless this is a float.
    pub fn as_fraction(self) -> Option<(i64, i64)> {
        (!self.is_float()).then_some((self.top, self.bottom))
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.bottom {
            0 => f64::from_bits(self.top as u64),
            1 => self.top as f64,
            bottom => self.top as f64 / bottom as f64,
        }
    }

    /// The sum, where floats that cancel to within their error give 0.
    pub fn plus_cancelling(self, other: Num) -> Num {
        if self.compare(-other).is_eq() { Num::ZERO } else { self + other }
    }

    /// `None` when dividing by zero.
    pub fn over(self, divisor: Num) -> Option<Num> {
        if divisor.is_zero() {
            return None;
        }
        if divisor.is_positive()
            && let Some(quotient) = self.narrow_product(divisor.bottom, divisor.top)
        {
            return Some(quotient);
        }
        Some(match self.wide(divisor) {
            Some([a, b, c, d]) => Num::ratio(a * d, b * c),
            None => Num::float(self.to_f64() / divisor.to_f64()),
        })
    }

    /// `None` when the power is not a real number.
    pub fn power(self, exponent: Num) -> Option<Num> {
        if self.is_zero() && exponent.is_negative() {
            return None;
        }
        let exact = || {
            let times = u32::try_from(exponent.as_int()?.unsigned_abs()).ok()?;
            let (top, bottom) = self.as_fraction()?;
            let (top, bottom) = (i128::from(top.checked_pow(times)?), i128::from(bottom.checked_pow(times)?));
            Some(if exponent.is_negative() { Num::ratio(bottom, top) } else { Num::ratio(top, bottom) })
        };
        exact().or_else(|| {
            let power = libm::pow(self.to_f64(), exponent.to_f64());
            (!power.is_nan()).then(|| Num::float(power))
        })
    }

    pub fn abs(self) -> Num {
        if self.is_negative() { -self } else { self }
    }

    #[inline]
    pub fn round(self, rounding: Rounding) -> Num {
        if self.bottom == 1 {
            return self;
        }
        match rounding {
            Rounding::Floor => self.floor(),
            Rounding::Ceil => -(-self).floor(),
            _ if self.is_negative() => -(-self).round(rounding),
            Rounding::Nearest if self.is_float() && self.to_f64().fract() == 0.0 => self.floor(),
            Rounding::Nearest if !self.is_float() => {
                Num::int(self.top / self.bottom + i64::from(self.top % self.bottom >= self.bottom - self.bottom / 2))
            }
            Rounding::Nearest => (self + Num::HALF).floor(),
            Rounding::Trunc => self.floor(),
        }
    }

    /// Whether this is a float that rounding takes for a whole number.
    pub fn is_nearly_whole(self) -> bool {
        // In a huge number, a relative error would swallow any fraction.
        const MOST_FORGIVEN: f64 = 0.01;
        let (value, whole) = (self.to_f64(), self.to_f64().round());
        self.is_float() && close(value, whole) && (value - whole).abs() <= MOST_FORGIVEN
    }

    fn floor(self) -> Num {
        if !self.is_float() {
            return Num::int(self.top.div_euclid(self.bottom));
        }
        let value = self.to_f64();
        let floor = if self.is_nearly_whole() { value.round() } else { value.floor() };
        if floor.abs() < i64::MAX as f64 { Num::int(floor as i64) } else { self }
    }

    /// Orders numbers as scripts see them: a float equals whatever lies within its error.
    #[inline]
    pub fn compare(self, other: Num) -> Ordering {
        if (self.is_float() || other.is_float()) && close(self.to_f64(), other.to_f64()) {
            return Ordering::Equal;
        }
        self.order(other)
    }

    /// Orders numbers by value, forgiving nothing.
    #[inline]
    pub fn order(self, other: Num) -> Ordering {
        if self.bottom == other.bottom && !self.is_float() {
            return self.top.cmp(&other.top);
        }
        match self.wide(other) {
            Some([a, b, c, d]) => (a * d).cmp(&(c * b)),
            None => self.to_f64().total_cmp(&other.to_f64()),
        }
    }

    pub fn min(self, other: Num) -> Num {
        if other.order(self).is_lt() { other } else { self }
    }

    pub fn max(self, other: Num) -> Num {
        if other.order(self).is_gt() { other } else { self }
    }

    /// Both fractions' parts, wide enough for their products; `None` if either is a float.
    #[inline]
    fn wide(self, other: Num) -> Option<[i128; 4]> {
        (!self.is_float() && !other.is_float())
            .then(|| [self.top, self.bottom, other.top, other.bottom].map(i128::from))
    }

    /// The product with a fraction, if that needs nothing wide. It is `None` for a float, or where a part is 0.
    #[inline]
    fn narrow_product(self, top: i64, bottom: i64) -> Option<Num> {
        let (product, below) = (self.top.checked_mul(top)?, self.bottom.checked_mul(bottom)?);
        (below != 0 && top != 0).then(|| Num::reduced(product, below))
    }

    #[inline]
    fn narrow_sum(self, other: Num) -> Option<Num> {
        let bottom = self.bottom.checked_mul(other.bottom).filter(|bottom| *bottom != 0)?;
        let top = self.top.checked_mul(other.bottom)?.checked_add(other.top.checked_mul(self.bottom)?)?;
        // Adding a whole number keeps a fraction in its lowest terms.
        Some(if self.bottom == 1 || other.bottom == 1 { Num { top, bottom } } else { Num::reduced(top, bottom) })
    }

    fn multiply_slowly(self, other: Num) -> Num {
        self.narrow_product(other.top, other.bottom).unwrap_or_else(|| match self.wide(other) {
            Some([a, b, c, d]) => Num::ratio(a * c, b * d),
            None => Num::float(self.to_f64() * other.to_f64()),
        })
    }

    fn add_slowly(self, other: Num) -> Num {
        if let Some(sum) = self.narrow_sum(other) {
            return sum;
        }
        match self.wide(other) {
            Some([a, b, c, d]) => Num::ratio(a * d + c * b, b * d),
            None => Num::float(self.to_f64() + other.to_f64()),
        }
    }
}

fn close(a: f64, b: f64) -> bool {
    a == b || ((a - b).is_finite() && (a - b).abs() <= FORGIVEN * a.abs().max(b.abs()))
}

impl Add for Num {
    type Output = Num;

    #[inline]
    fn add(self, other: Num) -> Num {
        match self.top.checked_add(other.top) {
            Some(sum) if self.bottom == 1 && other.bottom == 1 => Num::int(sum),
            _ => self.add_slowly(other),
        }
    }
}

impl Sub for Num {
    type Output = Num;

    #[inline]
    fn sub(self, other: Num) -> Num {
        self + -other
    }
}

impl Mul for Num {
    type Output = Num;

    #[inline]
    fn mul(self, other: Num) -> Num {
        match self.top.checked_mul(other.top) {
            Some(product) if self.bottom == 1 && other.bottom == 1 => Num::int(product),
            _ => self.multiply_slowly(other),
        }
    }
}

impl Neg for Num {
    type Output = Num;

    #[inline]
    fn neg(self) -> Num {
        match self.top.checked_neg() {
            Some(top) if !self.is_float() => Num { top, ..self },
            _ => Num::float(-self.to_f64()),
        }
    }
}

/// As a script would write it: a decimal where that is exact, else a fraction.
impl fmt::Display for Num {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const DECIMAL_DENOMINATORS: i64 = 1_000_000_000_000_000_000;
        let float = self.to_f64();
        match self.bottom {
            1 => write!(out, "{}", self.top),
            0 if float != 0.0 && !(1e-6..1e15).contains(&float.abs()) => write!(out, "{float:e}"),
            bottom if bottom == 0 || DECIMAL_DENOMINATORS % bottom == 0 => write!(out, "{float}"),
            bottom => write!(out, "{}/{bottom}", self.top),
        }
    }
}

impl fmt::Debug for Num {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn num(text: &str) -> Num {
        Num::parse(text).unwrap()
    }

    #[test]
    fn decimals_are_exact() {
        assert_eq!(num("0.1") + num("0.2"), Num::ratio(3, 10));
        assert_eq!(num("100") * num("1.15"), Num::int(115));
        assert_eq!(num("-2.5e-3"), Num::ratio(-1, 400));
        assert_eq!(Num::parse("1e999"), None);
    }

    #[test]
    fn overflow_becomes_a_float() {
        let doubled = Num::int(i64::MAX) * Num::int(2);
        assert!(doubled.is_float());
        assert_eq!(doubled.to_f64(), 2.0 * i64::MAX as f64);
        assert_eq!((-Num::int(i64::MIN)).to_f64(), -(i64::MIN as f64));
    }

    #[test]
    fn rounding_forgives_floats_and_takes_halves_away_from_zero() {
        assert_eq!(Num::float(13.999_999_999_999).round(Rounding::Floor), Num::int(14));
        assert_eq!(Num::float(13.999).round(Rounding::Floor), Num::int(13));
        assert_eq!(num("-2.5").round(Rounding::Nearest), Num::int(-3));
        assert_eq!(num("-2.5").round(Rounding::Trunc), Num::int(-2));
        assert_eq!(Num::float(4e9).round(Rounding::Nearest), Num::int(4_000_000_000));
    }

    #[test]
    fn infinity_equals_only_itself() {
        assert!(Num::float(f64::INFINITY).compare(Num::int(5)).is_gt());
    }
}
