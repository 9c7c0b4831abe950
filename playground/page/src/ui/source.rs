//! The source of one of the playground's own algorithms.

use leptos::prelude::*;

use crate::app::{App, Chosen, Origin};
use crate::browser;
use crate::server::fetch;

const KEYWORDS: [&str; 18] = [
    "as", "const", "else", "fn", "for", "if", "impl", "in", "let", "loop", "match", "mut", "pub", "return", "self",
    "struct", "type", "use",
];

#[component]
pub fn SourceCode(app: App) -> impl IntoView {
    let code = RwSignal::new(String::new());
    Effect::new(move || match app.algorithm.get() {
        Some(Chosen { manifest, origin: Origin::Library(_) }) => app.aside(async move {
            let text = browser::text(&*fetch(&format!("algorithms/{}.rs", manifest.name)).await?).await?;
            code.try_set(text);
            Ok(())
        }),
        _ => code.set("// A component does not carry its source. `graphhost new NAME` starts one.".into()),
    });
    view! { <pre id="source" class="panel" tabindex="0">{move || code.read().split_inclusive('\n').flat_map(spans).collect_view()}</pre> }
}

/// Enough for the plain Rust that these are written in.
fn spans(line: &str) -> Vec<impl IntoView + use<>> {
    let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
    let mut pieces = Vec::new();
    for (index, part) in code.split('"').enumerate() {
        if index % 2 == 1 {
            pieces.push(("text", format!("\"{part}\"")));
            continue;
        }
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        for word in part.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b)).map(String::from_utf8_lossy) {
            let is_type = word.starts_with(char::is_uppercase);
            pieces.push((
                if KEYWORDS.contains(&&*word) {
                    "keyword"
                } else if is_type {
                    "type"
                } else {
                    ""
                },
                word.into(),
            ));
        }
    }
    pieces.push(("comment", comment.into()));
    pieces.into_iter().map(|(class, text)| view! { <span class=class>{text}</span> }).collect()
}
