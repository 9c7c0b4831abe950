//! Labelled controls.

use leptos::prelude::*;
use web_sys::{File, HtmlInputElement};

use crate::browser::files;

pub type Choices = Vec<(String, String)>;

pub fn choices(pairs: &[(&str, &str)]) -> Choices {
    pairs.iter().map(|&(value, text)| (value.into(), text.into())).collect()
}

/// A list of values and their texts.
pub fn select(
    label: &'static str,
    choices: impl Fn() -> Choices + Send + Sync + 'static,
    current: impl Fn() -> String + Send + Sync + 'static,
    choose: impl Fn(String) + 'static,
) -> AnyView {
    let (choices, current) = (Memo::new(move |_| choices()), Memo::new(move |_| current()));
    let option = move |(value, text): (String, String)| view! { <option prop:selected=value == current.get() value=value>{text}</option> };
    view! {
        <label>
            <span>{label}</span>
            <select on:change=move |event| choose(event_target_value(&event))>{move || choices.get().into_iter().map(option).collect_view()}</select>
        </label>
    }
    .into_any()
}

pub fn check(
    label: &'static str,
    current: impl Fn() -> bool + Send + Sync + 'static,
    set: impl Fn(bool) + 'static,
) -> AnyView {
    view! {
        <label class="check">
            <input type="checkbox" prop:checked=current on:change=move |event| set(event_target_checked(&event)) />
            <span>{label}</span>
        </label>
    }
    .into_any()
}

pub fn field(
    label: String,
    hint: String,
    current: impl Fn() -> String + Send + Sync + 'static,
    set: impl Fn(String) + 'static,
) -> AnyView {
    view! {
        <label>
            <span>{label}</span>
            <input type="text" spellcheck="false" placeholder=hint prop:value=current on:change=move |event| set(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

pub fn file_button(label: &'static str, accept: &'static str, take: impl Fn(Vec<File>) + 'static) -> AnyView {
    let chosen = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        Some(files(input.files())).filter(|files| !files.is_empty()).map(&take);
        // Otherwise the same file could not be chosen again once it has changed.
        input.set_value("");
    };
    view! { <label class="button"><span>{label}</span><input type="file" multiple accept=accept on:change=chosen /></label> }.into_any()
}
