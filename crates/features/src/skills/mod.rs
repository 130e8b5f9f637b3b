//! The right skill named on the turn that needs it.
