//! The result, a page at a time.

use graphhost_api::{Order, Part, ResultQuery};
use leptos::prelude::*;
use playground_protocol::Row;
use serde_json::Value;

use crate::app::App;
use crate::browser::{self, number};
use crate::drawing::{shortened, shown};

const PAGE_ROWS: usize = 50;

#[component]
pub fn ResultTable(app: App) -> impl IntoView {
    let (sort, offset, total) = (RwSignal::new(None::<(String, Order)>), RwSignal::new(0), RwSignal::new(0));
    let (rows, asked) = (RwSignal::new(Vec::<Row<Value>>::new()), StoredValue::new(0));
    Effect::new(move || {
        app.has_result.track();
        sort.set(None);
        offset.set(0);
    });
    Effect::new(move || {
        let ((sort, order), offset) = (sort.get().unzip(), Some(offset.get()));
        *asked.write_value() += 1;
        let Some(backend) = app.has_result.get().then(|| app.backend.get_untracked()).flatten() else {
            return rows.set(Vec::new());
        };
        // Unsorted, the best come first.
        let (top, limit, own) = (sort.is_none().then_some(usize::MAX), Some(PAGE_ROWS), asked.get_value());
        let query = ResultQuery {
            format: Some("json".into()),
            carry: vec!["all".into()],
            sort,
            order,
            top,
            offset,
            limit,
            ..ResultQuery::default()
        };
        app.aside(async move {
            let page = backend.result(query).await;
            if asked.try_get_value() == Some(own) {
                let page = page?;
                rows.set(page.parsed()?);
                total.set(page.total);
            }
            Ok(())
        });
    });

    let heading = move |(name, value): (String, Value)| {
        let (is_number, own) = (value.is_number(), StoredValue::new(name.clone()));
        let order = move || sort.get().filter(|(name, _)| *name == *own.read_value()).map(|(_, order)| order);
        let toggle = move |_| {
            let ascends = order().map_or(!is_number, |order| order == Order::Desc);
            sort.set(Some((own.get_value(), if ascends { Order::Asc } else { Order::Desc })));
            offset.set(0);
        };
        let spoken = move || order().map(|order| if order == Order::Asc { "ascending" } else { "descending" });
        view! { <th class:number=is_number aria-sort=spoken><button class="plain" on:click=toggle>{name}</button></th> }
    };
    let row = move |Row(cells): Row<Value>| {
        let id = StoredValue::new(cells.first().map(|(_, id)| shown(id)));
        let cell = |(_, value): (String, Value)| view! { <td class:number=value.is_number()>{shortened(&shown(&value), 200)}</td> };
        view! {
            <tr class:selected=move || *app.selected.read() == *id.read_value()>
                <td><button class="plain" on:click=move |_| app.select(id.get_value())>{id.get_value().map(|id| shortened(&id, 200))}</button></td>
                {cells.into_iter().skip(1).map(cell).collect_view()}
            </tr>
        }
    };
    let download = move |part, name: &'static str| {
        let save = async move {
            let backend = app.backend.get_untracked().ok_or("there is no result")?;
            browser::save(&browser::file(
                name,
                &backend.result(ResultQuery { part: Some(part), ..ResultQuery::default() }).await?.buffer,
            ))
        };
        app.aside(save);
    };
    let place = move || {
        format!(
            "{} to {} of {}",
            number((offset.get() + 1) as f64),
            number((offset.get() + rows.read().len()) as f64),
            number(total.get() as f64)
        )
    };
    let aggregators = move || {
        let all = app.progress.get().map(|progress| progress.aggregators).unwrap_or_default();
        all.iter()
            .map(|(name, value)| format!("{name} {}", shortened(&shown(&serde_json::json!(value)), 40)))
            .collect::<Vec<_>>()
            .join(" · ")
    };
    view! {
        <div class="bar" hidden=move || !app.has_result.get()>
            <span class="hint">{aggregators}</span>
            <span id="rows">{move || if rows.read().is_empty() { "No rows".into() } else { place() }}</span>
            <button aria-label="Previous rows" disabled=move || offset.get() == 0 on:click=move |_| *offset.write() -= PAGE_ROWS>"‹"</button>
            <button aria-label="Next rows" disabled=move || { offset.get() + PAGE_ROWS >= total.get() } on:click=move |_| *offset.write() += PAGE_ROWS>"›"</button>
            <button on:click=move |_| download(Part::Vertices, "result.csv")>"CSV"</button>
            <button hidden=move || app.manifest().is_none_or(|own| own.edge_columns.is_empty()) on:click=move |_| download(Part::Edges, "edges.csv")>"Edges CSV"</button>
        </div>
        <div class="panel">
            <table id="result">
                <thead><tr>{move || rows.read().first().cloned().into_iter().flat_map(|row| row.0).map(heading).collect_view()}</tr></thead>
                <tbody>{move || rows.get().into_iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
}

impl App {
    /// Selects a vertex, and draws its neighbourhood if it is not in the drawing.
    fn select(self, id: Option<String>) {
        let is_drawn = id.as_ref().zip(self.drawing.get()).is_some_and(|(id, drawing)| drawing.places.contains_key(id));
        if is_drawn { self.selected.set(id) } else { self.look_around(id) }
    }
}
