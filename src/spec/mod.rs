//! Balance specs: testing, comparing and publishing them.
