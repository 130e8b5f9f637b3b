//! A chat's text as a tree of a few harmless elements, with the words of a search marked.
//!
//! HTML in the text stays text, and an image becomes a link, so that reading loads nothing.

use clew_text::excerpt::Wanted;
use pulldown_cmark::{Event, Options, Parser, Tag, TextMergeWithOffset};
use serde::Serialize;

/// What lies deeper joins its parent, so that no reader of the tree runs out of stack.
const MAX_DEPTH: usize = 16;
const LINK_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    Element(Element),
}

#[derive(Debug, Default, Serialize)]
pub struct Element {
    /// HTML's name for it, or `heading`. Empty while it only gathers children for its parent.
    tag: &'static str,
    children: Vec<Node>,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
    /// The number of a list's first item.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<u64>,
}

/// Text that is not Markdown, such as a command or its output.
pub fn plain(text: &str, wanted: &Wanted) -> Vec<Node> {
    let node = |(piece, is_match): (&str, bool)| match is_match {
        true => element("mark", vec![Node::Text(piece.into())]),
        false => Node::Text(piece.into()),
    };
    wanted.mark(text.into()).pieces().map(node).collect()
}

pub fn markdown(text: &str, wanted: &Wanted) -> Vec<Node> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS;
    // Each open element, with the text that follows its children.
    let (mut open, mut roots) = (Vec::<(Element, String)>::new(), Vec::new());
    for (event, range) in
        TextMergeWithOffset::new(Parser::new_ext(text, options).into_offset_iter())
    {
        let nodes = match event {
            Event::Start(tag) => {
                let (mut opened, after) = opening(tag, &text[range], open.last().map(|it| &it.0));
                if open.len() >= MAX_DEPTH {
                    opened.tag = "";
                }
                open.push((opened, after));
                continue;
            }
            Event::End(_) => {
                let Some((mut closed, after)) = open.pop() else { continue };
                closed.children.extend((!after.is_empty()).then_some(Node::Text(after)));
                if closed.tag.is_empty() { closed.children } else { vec![Node::Element(closed)] }
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => plain(&text, wanted),
            Event::Code(code) => vec![element("code", plain(&code, wanted))],
            // In a chat, a new line is meant as one.
            Event::SoftBreak | Event::HardBreak => vec![Node::Text("\n".into())],
            Event::Rule => vec![element("hr", Vec::new())],
            Event::TaskListMarker(is_done) => {
                vec![Node::Text(if is_done { "☑ " } else { "☐ " }.into())]
            }
            _ => plain(&text[range], wanted),
        };
        open.last_mut().map_or(&mut roots, |(parent, _)| &mut parent.children).extend(nodes);
    }
    roots
}

/// The element for `source`, and any text that must follow its children.
fn opening(tag: Tag, source: &str, parent: Option<&Element>) -> (Element, String) {
    let (mut opened, mut after) = (Element::default(), String::new());
    opened.tag = match tag {
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "heading",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(start) => {
            opened.start = start;
            if start.is_some() { "ol" } else { "ul" }
        }
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead => "thead",
        Tag::TableRow => "tr",
        Tag::TableCell if parent.is_some_and(|row| row.tag == "thead") => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        // In a chat that is a name, as in `__init__.py`.
        Tag::Strong if source.starts_with('_') => {
            after = "__".into();
            opened.children.push(Node::Text(after.clone()));
            ""
        }
        Tag::Strong => "strong",
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            let address = dest_url.to_ascii_lowercase();
            if LINK_SCHEMES.iter().any(|scheme| address.starts_with(scheme)) {
                opened.href = Some(dest_url.into_string());
                "a"
            } else {
                after = if source.starts_with('<') { after } else { format!(" ({dest_url})") };
                ""
            }
        }
        _ => "",
    };
    (opened, after)
}

fn element(tag: &'static str, children: Vec<Node>) -> Node {
    Node::Element(Element { tag, children, ..Element::default() })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// As `tag[children]`.
    fn sketch(nodes: &[Node]) -> String {
        let one = |node: &Node| match node {
            Node::Text(text) => text.clone(),
            Node::Element(Element { tag, children, href, .. }) => {
                let href = href.as_ref().map_or(String::new(), |href| format!("={href}"));
                format!("{tag}{href}[{}]", sketch(children))
            }
        };
        nodes.iter().map(one).collect()
    }

    fn depth(nodes: &[Node]) -> usize {
        let of =
            |node: &Node| if let Node::Element(it) = node { 1 + depth(&it.children) } else { 0 };
        nodes.iter().map(of).max().unwrap_or(0)
    }

    #[test]
    fn markdown_becomes_elements_and_all_else_stays_text() {
        let mut wanted = Wanted::default();
        wanted.add(1.0, vec!["kiln".into()], Vec::new());
        for (text, expected) in [
            ("**the kiln**\nis `hot`", "p[strong[the mark[kiln]]\nis code[hot]]"),
            ("# A\n```sh\nkiln *x*\n```", "heading[A]pre[mark[kiln] *x*\n]"),
            ("|a|\n|-|\n|b|", "table[thead[th[a]]tr[td[b]]]"),
            ("see <b>this</b>", "p[see <b>this</b>]"),
            ("<script>go()</script>", "p[<script>go()</script>]"),
            ("![cat](https://example.com/a.png)", "p[a=https://example.com/a.png[cat]]"),
            ("[run](JavaScript:go) [it](/api/x)", "p[run (JavaScript:go) it (/api/x)]"),
            ("edit __init__.py in ~/a and ~/b", "p[edit __init__.py in ~/a and ~/b]"),
        ] {
            assert_eq!(sketch(&markdown(text, &wanted)), expected);
        }
    }

    #[test]
    fn deep_nesting_is_flattened_and_keeps_its_words() {
        let nodes = markdown(&format!("{} bottom", ">".repeat(20_000)), &Wanted::default());

        assert_eq!(depth(&nodes), MAX_DEPTH);
        assert!(sketch(&nodes).contains("bottom"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gives_a_shallow_tree(text in "(\\PC|[\n *_`>|#<\\[\\]()!-]|\n- ){0,80}") {
            prop_assert!(depth(&markdown(&text, &Wanted::default())) <= MAX_DEPTH + 1);
        }
    }
}
