//! Finds the scripts and Markdown files under some paths.
