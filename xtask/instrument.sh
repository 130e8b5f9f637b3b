#!/bin/sh
# Stands between cargo and rustc for `cargo xtask fuzz`. Only this workspace's crates pass through
# here, so the dependencies of an ordinary build are used as they are.
case "$*" in
*"--crate-name clew"*)
    exec "$@" -Cpasses=sancov-module \
        -Cllvm-args=-sanitizer-coverage-level=3 \
        -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
        -Cllvm-args=-sanitizer-coverage-pc-table \
        -Cllvm-args=-sanitizer-coverage-trace-compares \
        -Clink-arg="$LIBFUZZER" -Clink-arg=-lstdc++ -Clink-arg=-lm -Clink-arg=-lc
    ;;
esac
exec "$@"
