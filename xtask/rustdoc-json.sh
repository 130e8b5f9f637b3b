#!/bin/sh
# Stands in for rustdoc in `cargo xtask api`. Its JSON is unstable, and allowing that for the whole
# of cargo would rebuild the dependencies.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Zunstable-options --output-format json
