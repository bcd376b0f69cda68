//! A name that is stored once, so that it copies, compares and hashes like a number.

use std::fmt;
use std::ops::Deref;

use internment::Intern;

/// Its hash differs from run to run, so no output may follow the order of a hash map of words.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(Intern<String>);

impl Word {
    pub fn from(text: &str) -> Self {
        Self(Intern::from_ref(text))
    }

    pub fn as_str(&self) -> &'static str {
        self.0.as_ref()
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Word::from(text)
    }
}

impl From<String> for Word {
    fn from(text: String) -> Self {
        Self(Intern::new(text))
    }
}

impl Deref for Word {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Word {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(out)
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(out)
    }
}
