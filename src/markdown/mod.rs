//! The `combat` and `output` blocks of a Markdown file.
