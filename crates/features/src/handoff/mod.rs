//! A fresh chat that starts where the full one stopped.
