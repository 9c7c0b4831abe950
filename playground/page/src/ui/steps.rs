//! Stepping through a recorded run.

use std::sync::Arc;

use graphhost_api::Progress;
use leptos::prelude::*;
use playground_protocol::{MOST_STEPPED_VERTICES, Request};

use crate::app::App;
use crate::browser::{counted, number, pause};

const PLAY_MILLISECONDS: i32 = 700;
const MOST_AGGREGATORS: usize = 6;

#[component]
pub fn Steps(app: App) -> impl IntoView {
    if untrack(|| app.recording.read().is_none() && app.task.read_value().is_none() && app.can_step()) {
        let status = app.status.get_untracked();
        app.start(async move {
            app.status.set(status);
            app.record().await
        });
    }
    on_cleanup(move || app.frame.set(None));
    let count = Memo::new(move |_| app.recording.read().as_ref().map_or(0, |recording| recording.steps.len()));
    let is_open = StoredValue::new(());
    Effect::new(move || {
        let superstep = app.superstep.get();
        if app.recording.read().is_some() {
            app.aside(async move {
                let (frame, _) = app.engine.get_value().ask(Request::Frame(superstep), &[], drop).await?;
                if is_open.try_get_value().is_some() && app.recording.read_untracked().is_some() {
                    app.frame.set(Some(Arc::new(frame)));
                }
                Ok(())
            });
        }
    });
    let go = move |to: usize| app.superstep.set(to.min(count.get_untracked().saturating_sub(1)));
    let playing = RwSignal::new(None::<f64>);
    let play = move |_| {
        let turn = playing.get().is_none().then(crate::browser::seconds);
        playing.set(turn);
        if turn.is_some() && app.superstep.get() + 1 == count.get() {
            go(0);
        }
        app.aside(async move {
            pause(PLAY_MILLISECONDS).await;
            while turn.is_some() && playing.try_get_untracked() == Some(turn) {
                go(app.superstep.get_untracked() + 1);
                playing.set(turn.filter(|_| app.superstep.get_untracked() + 1 < count.get_untracked()));
                pause(PLAY_MILLISECONDS).await;
            }
            Ok(())
        });
    };
    let caption = move || {
        let frame = app.frame.get()?;
        let (active, sent) = (
            counted(frame.visits.len(), "vertex runs", "vertices run"),
            counted(frame.sent.len(), "message is", "messages are"),
        );
        Some(format!("Superstep {}: {active}, and {sent} sent.", app.superstep.get()))
    };
    let note = move || match app.recording.get() {
        Some(recording) => recording.cut_short.map(|why| format!("The recording ends early: {why}")),
        None if app.can_step() => None,
        None => Some(format!(
            "Stepping needs a graph of at most {} vertices whose files are in this browser.",
            number(MOST_STEPPED_VERTICES as f64)
        )),
    };
    view! {
        <div class="panel steps">
            <div class="row" hidden=move || count.get() == 0>
                <button aria-label="Previous superstep" on:click=move |_| go(app.superstep.get().saturating_sub(1))>"‹"</button>
                <button on:click=play>{move || if playing.read().is_some() { "Pause" } else { "Play" }}</button>
                <button aria-label="Next superstep" on:click=move |_| go(app.superstep.get() + 1)>"›"</button>
                <input type="range" aria-label="Superstep" min="0" max=move || count.get().saturating_sub(1) prop:value=move || app.superstep.get()
                    on:input=move |event| go(event_target_value(&event).parse().unwrap_or(0)) />
                <span id="caption" aria-live="polite">{caption}</span>
            </div>
            <p class="hint">{note}</p>
            <div class="charts">{move || app.recording.get().map(|recording| series(&recording.steps).into_iter().map(|one| chart(app, one)).collect_view())}</div>
        </div>
    }
}

fn series(steps: &[Progress]) -> Vec<(String, Vec<f64>)> {
    let before = [0].into_iter().chain(steps.iter().map(|step| step.messages));
    let mut all = vec![
        ("active vertices".to_owned(), steps.iter().map(|step| step.active as f64).collect()),
        (
            "messages".to_owned(),
            steps.iter().zip(before).map(|(step, before)| (step.messages - before) as f64).collect(),
        ),
    ];
    for (index, (name, _)) in steps.iter().take(1).flat_map(|step| &step.aggregators).enumerate().take(MOST_AGGREGATORS)
    {
        let values: Vec<_> = steps.iter().map(|step| serde_json::json!(step.aggregators[index].1).as_f64()).collect();
        all.extend(
            values
                .iter()
                .any(Option::is_some)
                .then(|| (name.clone(), values.iter().map(|value| value.unwrap_or(0.0)).collect())),
        );
    }
    all
}

/// A bar for each superstep, which can be clicked.
fn chart(app: App, (name, values): (String, Vec<f64>)) -> impl IntoView {
    let (least, most) =
        values.iter().fold((0f64, f64::MIN_POSITIVE), |(least, most), &value| (least.min(value), most.max(value)));
    let bar = |(superstep, value): (usize, &f64)| {
        let height = ((value - least) / (most - least) * 100.0).max(1.5);
        view! { <i class:now=move || app.superstep.get() == superstep style:height=format!("{height}%") on:click=move |_| app.superstep.set(superstep) /> }
    };
    let (bars, label) = (values.iter().enumerate().map(bar).collect_view(), format!("{name} in each superstep"));
    view! {
        <figure>
            <figcaption>{name}<strong>{move || values.get(app.superstep.get()).map(|&value| number(value))}</strong></figcaption>
            <div class="bars" role="img" aria-label=label>{bars}</div>
        </figure>
    }
}
