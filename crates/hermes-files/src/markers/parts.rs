//! Multimodal content: a list of text, image, audio and file parts.

use clew_text::{cut, secrets};
use serde_json::Value;

const MAX_NAME_CHARS: usize = 120;

/// The text parts joined, and a name for each of the others.
pub fn text_and_media(content: &Value) -> (String, Vec<String>) {
    let parts = match content {
        Value::Array(parts) => parts.as_slice(),
        // A tool's multimodal result wraps its list.
        Value::Object(wrapper) if wrapper.get("content").is_some_and(Value::is_array) => {
            return text_and_media(&wrapper["content"]);
        }
        Value::Null => &[],
        other => std::slice::from_ref(other),
    };
    let (mut texts, mut media) = (Vec::new(), Vec::new());
    for part in parts {
        match part.as_str().or_else(|| part.get("text")?.as_str()) {
            Some(text) => texts.push(text),
            None => media.extend(media_name(part)),
        }
    }
    (texts.join("\n"), media)
}

fn media_name(part: &Value) -> Option<String> {
    let kind = part.get("type")?.as_str()?;
    let kind = ["image", "audio", "video", "file", "document"]
        .into_iter()
        .find(|known| kind.contains(known))?;
    let named = ["/filename", "/file/filename", "/name", "/image_url/url", "/image_url", "/url"]
        .into_iter()
        .filter_map(|pointer| part.pointer(pointer)?.as_str())
        .find(|name| !name.starts_with("data:"));
    Some(named.map_or_else(|| kind.to_owned(), file_name))
}

/// The last part of a path or address.
pub fn file_name(path: &str) -> String {
    let path = path.split('?').next().unwrap_or(path);
    let name = path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path);
    cut::clip(&secrets::mask(name.trim()), MAX_NAME_CHARS).into_owned()
}
