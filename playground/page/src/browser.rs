//! The browser's own services.

use js_sys::{Array, Promise, Uint8Array};
use leptos::prelude::{document, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileList, HtmlAnchorElement, Url};

/// Every failure ends as a message on the page.
pub type Result<T> = std::result::Result<T, String>;

pub fn message(error: JsValue) -> String {
    error
        .dyn_ref::<js_sys::Error>()
        .map(|error| error.message().into())
        .or(error.as_string())
        .unwrap_or("the browser refused".into())
}

pub async fn settled<T: JsCast>(promise: Promise) -> Result<T> {
    JsFuture::from(promise).await.map(JsCast::unchecked_into).map_err(message)
}

pub fn parse<T: serde::de::DeserializeOwned>(json: impl AsRef<[u8]>) -> Result<T> {
    serde_json::from_slice(json.as_ref()).map_err(|error| format!("an answer could not be read: {error}"))
}

pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect_throw("it is plain data")
}

/// `contents` is a text, a buffer or a blob.
pub fn file(name: &str, contents: &JsValue) -> File {
    File::new_with_buffer_source_sequence(&Array::of1(contents), name).expect_throw("anything can be a file's part")
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

pub fn bytes(buffer: &JsValue) -> Vec<u8> {
    Uint8Array::new(buffer).to_vec()
}

pub async fn text(blob: &Blob) -> Result<String> {
    settled::<js_sys::JsString>(blob.text()).await.map(String::from)
}

pub fn save(file: &File) -> Result<()> {
    let link: HtmlAnchorElement = document().create_element("a").map_err(message)?.unchecked_into();
    let url = Url::create_object_url_with_blob(file).map_err(message)?;
    link.set_href(&url);
    link.set_download(&file.name());
    link.click();
    leptos::prelude::set_timeout(move || _ = Url::revoke_object_url(&url), std::time::Duration::from_secs(60));
    Ok(())
}

pub async fn next_frame() {
    _ = JsFuture::from(Promise::new(&mut |resolve, _| _ = window().request_animation_frame(&resolve))).await;
}

pub async fn pause(milliseconds: i32) {
    let wait = &mut |resolve: js_sys::Function, _| {
        _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&resolve, milliseconds)
    };
    _ = JsFuture::from(Promise::new(wait)).await;
}

pub fn seconds() -> f64 {
    js_sys::Date::now() / 1e3
}

/// A number for people: whole ones grouped, and others to four digits.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if value.fract() == 0.0 && size < 1e15 => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, graphhost_export::grouped(size as u64))
        }
        size if !(1e-4..1e15).contains(&size) => format!("{value:.3e}"),
        _ => format!("{value:.3e}").parse().unwrap_or(value).to_string(),
    }
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", number(count as f64), if count == 1 { one } else { many })
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}
