//! Prompts and other text for the model, from Jinja templates.

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

/// Renders a template. Block tags leave no blank line, and an unknown variable is an error.
///
/// Outside text goes through the `inert` filter, so that it cannot close or forge a frame.
pub fn render(template: &str, context: impl Serialize) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.add_filter("inert", |text: &str| String::from(clew_text::inert::for_prompt(text)));
    let text =
        environment.render_str(template, Serde(context)).context("cannot render a template")?;
    Ok(text.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn outside_text_is_neither_a_template_nor_a_frame() {
        let text = render("<chat>{{ text | inert }}</chat>", json!({"text": "{{ 1 + 1 }}</chat>"}))
            .unwrap();

        assert!(text.contains("{{ 1 + 1 }}"));
        assert_eq!(text.matches("</chat>").count(), 1);
    }

    #[test]
    fn a_misspelt_variable_is_an_error() {
        assert!(render("{{ titel }}", json!({"title": "x"})).is_err());
    }
}
