//! `--compress`.
