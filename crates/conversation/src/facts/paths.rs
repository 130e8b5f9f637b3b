//! Paths as agents write them. Nothing here asks a file system.

/// Anything longer is not taken for a path.
pub const MAX_PATH_BYTES: usize = 1024;

/// The last component.
pub fn name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `path` as seen from `folder`, which may be empty. `None` if it cannot be a path.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let is_absolute = path.starts_with(['/', '~']) || path.get(1..2) == Some(":");
    let mut folder = if is_absolute { "" } else { folder };
    let mut path = path.trim_start_matches("./");
    while let Some(rest) = path.strip_prefix("../").or((path == "..").then_some(""))
        && !matches!(name(folder), "" | ".." | "~")
    {
        (folder, path) = (folder.rsplit_once('/').map_or("", |(parent, _)| parent), rest);
    }
    let joined = match (folder, path.trim_end_matches('/')) {
        ("", "") => path.to_owned(),
        (only, "" | ".") | ("", only) => only.to_owned(),
        (folder, path) => format!("{}/{path}", folder.trim_end_matches('/')),
    };
    let is_path = (1..=MAX_PATH_BYTES).contains(&joined.len()) && !joined.contains('\n');
    is_path.then_some(joined)
}

/// Whether one is the other written from the home or from a folder within.
pub fn same(a: &str, b: &str) -> bool {
    let completes = |full: &str, short: &str| {
        let inner = short.trim_start_matches("~/").trim_start_matches("./");
        full.starts_with(['/', '~'])
            && full.strip_suffix(inner).is_some_and(|start| start.ends_with('/'))
    };
    a.trim_start_matches("./") == b.trim_start_matches("./") || completes(a, b) || completes(b, a)
}

/// Whether `inner` is or lies in `outer`, though they may be written from different folders.
pub fn holds(outer: &str, inner: &str) -> bool {
    let [outer, inner] = [outer, inner].map(|path| format!("/{}/", path.trim_matches(['/', '~'])));
    inner.contains(&outer) || outer.ends_with(&inner)
}
