//! Reports and diagnostics as text, JSON, CSV, Markdown and HTML.
