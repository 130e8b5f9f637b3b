//! Results go to stdout as Markdown, ready for the docs. Progress goes to stderr.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use clew_text::cut::width;

pub struct Table {
    title: String,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: impl Display, header: &[impl Display]) -> Self {
        let header = header.iter().map(ToString::to_string).collect();
        Self { title: title.to_string(), rows: vec![header] }
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        self.rows.push(cells.iter().map(ToString::to_string).collect());
    }

    pub fn labelled_row(&mut self, label: &str, cells: impl IntoIterator<Item = String>) {
        self.rows.push([label.to_owned()].into_iter().chain(cells).collect());
    }

    pub fn print(&self) {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let widest = |column| {
            self.rows.iter().filter_map(|row| row.get(column)).map(|it: &String| width(it)).max()
        };
        let widths: Vec<usize> = (0..columns).filter_map(widest).collect();
        let rule: Vec<String> = widths.iter().map(|&width| "-".repeat(width)).collect();
        let mut text = format!("{}\n\n", self.title);
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (column, wanted) in widths.iter().enumerate() {
                let cell = row.get(column).map_or("", String::as_str);
                text += &format!("| {cell}{} ", " ".repeat(wanted - width(cell)));
            }
            text += "|\n";
        }
        print(text);
    }
}

/// A reader that has seen enough, such as `head`, is no fault.
pub fn print(text: impl Display) {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            note(format!("cannot print: {error}"))
        }
        _ => {}
    }
}

#[expect(clippy::print_stderr)]
pub fn note(text: impl Display) {
    eprintln!("{text}");
}
