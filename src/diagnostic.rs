//! Errors and warnings as users, editors and other programs see them.

use crate::source::Place;

/// An error or a warning about a script.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    pub(crate) label: Option<String>,
    pub(crate) related: Vec<(Place, String)>,
    pub(crate) hint: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Diagnostic {
    /// An error that belongs to no place in a script, such as a file that cannot be read.
    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            place: None,
            label: None,
            related: Vec::new(),
            hint: None,
        }
    }

    /// What is wrong, in one line. The wording may change between versions.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where it is wrong, if that is somewhere in a script.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// How to mend it.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}
