//! Derive macros for send and receive tables.
