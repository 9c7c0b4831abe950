//! The two canvases, and the pointer and the keys on them.

use std::sync::Arc;

use leptos::html::Canvas;
use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::prelude::*;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ResizeObserver};

use crate::app::{App, Place, Tab};
use crate::browser::{self, Result, message};
use crate::drawing::{Camera, Gpu, Overlay, Paint};

/// A press that moves less than this is a click.
const SLOP: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct View {
    pub app: App,
    pub camera: RwSignal<Camera>,
    pub paint: Memo<Arc<Paint>>,
    pub with_labels: RwSignal<bool>,
    hovered: RwSignal<Option<usize>>,
    gpu: StoredValue<Option<Gpu>, LocalStorage>,
    /// That of the GPU, and the overlay.
    canvases: [NodeRef<Canvas>; 2],
}

fn pen(canvas: &HtmlCanvasElement) -> Option<CanvasRenderingContext2d> {
    Some(canvas.get_context("2d").ok()??.unchecked_into())
}

/// Gives a canvas as many pixels as it covers, and says how many that is for each of CSS's.
fn resize(canvas: &HtmlCanvasElement, camera: &Camera) -> f64 {
    let ratio = window().device_pixel_ratio();
    let [width, height] = camera.size.map(|side| (side * ratio) as u32);
    if [canvas.width(), canvas.height()] != [width, height] {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    ratio
}

impl View {
    pub fn new(app: App, paint: Memo<Arc<Paint>>) -> Self {
        let (camera, hovered, canvases) = Default::default();
        Self {
            app,
            camera,
            paint,
            with_labels: RwSignal::new(true),
            hovered,
            gpu: StoredValue::new_local(None),
            canvases,
        }
    }

    pub fn fit(self) {
        self.camera.write().fit(&self.app.positions.read_untracked());
    }

    pub fn zoom(self, factor: f64) {
        self.camera.update(|camera| camera.zoom(factor, camera.size.map(|side| side / 2.0)));
    }

    pub fn centre_on(self, vertex: usize) {
        self.camera.update(|camera| {
            let point = camera.of(&self.app.positions.read_untracked(), vertex);
            camera.pan([0, 1].map(|axis| camera.size[axis] / 2.0 - point[axis]));
        });
    }

    fn with_overlay<T>(self, work: impl FnOnce(&Overlay) -> T) -> Option<T> {
        let (camera, canvas, is_dark) = (self.camera.get(), self.canvases[1].get()?, self.app.is_dark.get());
        let (positions, paint, drawing) = (self.app.positions.read(), self.paint.get(), self.app.drawing.get()?);
        let overlay =
            Overlay { pen: &pen(&canvas)?, drawing: &drawing, paint: &paint, positions: &positions, camera, is_dark };
        (positions.len() == 2 * drawing.ids.len()).then(|| work(&overlay))
    }

    fn draw(self) {
        let (camera, is_dark, positions) = (self.camera.get(), self.app.is_dark.get(), self.app.positions.read());
        if let (Some(canvas), Some(gpu)) = (self.canvases[0].get(), &*self.gpu.read_value()) {
            gpu.draw(&positions, &camera, resize(&canvas, &camera), is_dark);
        }
    }

    fn draw_overlay(self) -> Option<()> {
        let (canvas, camera) = (self.canvases[1].get()?, self.camera.get());
        let (ratio, pen) = (resize(&canvas, &camera), pen(&canvas)?);
        pen.set_transform(ratio, 0.0, 0.0, ratio, 0.0, 0.0).ok()?;
        pen.clear_rect(0.0, 0.0, camera.size[0], camera.size[1]);
        self.with_overlay(|overlay| {
            let selected = self.app.selected.get().and_then(|id| overlay.drawing.places.get(&id).copied());
            let focus: Vec<_> = self
                .hovered
                .get()
                .into_iter()
                .chain(selected)
                .filter(|&vertex| vertex < overlay.drawing.ids.len())
                .collect();
            overlay.draw(&focus, self.app.frame.get().as_deref(), self.with_labels.get());
        })
    }

    pub async fn save_picture(self) -> Result<()> {
        let picture: HtmlCanvasElement = document().create_element("canvas").map_err(message)?.unchecked_into();
        resize(&picture, &self.camera.get_untracked());
        let pen = pen(&picture).ok_or("the browser cannot draw")?;
        pen.set_fill_style_str(if self.app.is_dark.get_untracked() { "#10131a" } else { "#fbfbfd" });
        pen.fill_rect(0.0, 0.0, picture.width().into(), picture.height().into());
        // WebGL keeps a frame only until it is shown.
        untrack(|| self.draw());
        let mut layers = self.canvases.iter().filter_map(|canvas| canvas.get_untracked());
        layers.try_for_each(|layer| pen.draw_image_with_html_canvas_element(&layer, 0.0, 0.0)).map_err(message)?;
        let png = js_sys::Promise::new(&mut |resolve, _| _ = picture.to_blob(&resolve));
        browser::save(&browser::file("graph.png", &browser::settled(png).await?))
    }

    fn click(self, point: [f64; 2]) {
        let (app, hit) = (
            self.app,
            self.with_overlay(|overlay| Some(overlay.drawing.ids[overlay.vertex_at(point)?].clone())).flatten(),
        );
        if app.sketch.read().is_some() {
            self.camera.write().is_following = false;
            return app.sketch_click(hit, self.camera.read().place_at(point));
        }
        app.selected.set(hit.clone());
        // While stepping a click is to look at a vertex, and on the server a job is too dear for a slip of the hand.
        if let (Some(id), Some(name)) = (hit, app.needed_vertices().next())
            && app.tab.get() != Tab::Supersteps
            && app.place().0 == Place::Browser
        {
            app.params.write().insert(name, id);
            app.changed();
        }
    }

    fn press(self, key: &str) -> Option<()> {
        let pan = |by| self.camera.write().pan(by);
        match key {
            "ArrowLeft" => pan([40.0, 0.0]),
            "ArrowRight" => pan([-40.0, 0.0]),
            "ArrowUp" => pan([0.0, 40.0]),
            "ArrowDown" => pan([0.0, -40.0]),
            "+" | "=" => self.zoom(1.3),
            "-" => self.zoom(1.0 / 1.3),
            "0" => self.fit(),
            "Escape" => self.app.selected.set(None),
            _ => return None,
        }
        Some(())
    }
}

#[component]
pub fn Canvases(view: View) -> impl IntoView {
    let View { app, camera, paint, hovered, gpu, canvases: [lower, upper], .. } = view;
    let (frame, has_gpu, loads) = (NodeRef::<html::Div>::new(), RwSignal::new(true), Trigger::new());
    frame.on_load(move |frame| {
        let element = frame.clone();
        let measure = Closure::<dyn Fn()>::new(move || {
            camera.write().size = [element.client_width(), element.client_height()].map(|side| side.max(1).into())
        });
        _ = ResizeObserver::new(measure.into_js_value().unchecked_ref()).map(|observer| observer.observe(&frame));
    });
    let size = Memo::new(move |_| camera.read().size);
    Effect::new(move || {
        size.track();
        app.positions.track();
        if camera.read_untracked().is_following {
            view.fit();
        }
    });
    // Another graph, or another part of it, starts in full view.
    let subject = Memo::new(move |_| (app.drawing.read().is_some(), app.around.get()));
    Effect::new(move || {
        subject.track();
        if app.sketch.read_untracked().is_none() {
            view.fit();
        }
    });
    Effect::new(move || {
        let (drawing, frame, paint) = (app.drawing.get(), app.frame.get(), paint.get());
        let Some(canvas) = lower.get() else { return };
        let mut gpu = gpu.write_value();
        *gpu = gpu.take().or_else(|| Gpu::new(&canvas));
        has_gpu.set(gpu.is_some());
        let mut lit = vec![frame.is_none(); paint.radii.len()];
        let visits = frame.iter().flat_map(|frame| &frame.visits);
        visits.filter_map(|visit| drawing.as_ref()?.places.get(&visit.vertex)).for_each(|&vertex| lit[vertex] = true);
        gpu.iter_mut().for_each(|gpu| {
            gpu.load(drawing.as_ref().map_or(&[], |drawing| &drawing.ends), &paint, |vertex| lit[vertex])
        });
        loads.notify();
    });
    Effect::new(move || {
        loads.track();
        view.draw();
    });
    Effect::new(move || _ = view.draw_overlay());

    // Where the pointer was last, and how far it has moved since it was pressed.
    let held = StoredValue::new(None::<([f64; 2], f64)>);
    let point = |event: &ev::MouseEvent| [event.offset_x(), event.offset_y()].map(f64::from);
    let down = move |event: ev::PointerEvent| {
        _ = event_target::<HtmlCanvasElement>(&event).set_pointer_capture(event.pointer_id());
        held.set_value((event.button() == 0 && event.is_primary()).then(|| (point(&event), 0.0)));
    };
    let moved = move |event: ev::PointerEvent| {
        let now = point(&event);
        let Some((last, distance)) = held.get_value() else {
            let found = view.with_overlay(|overlay| overlay.vertex_at(now)).flatten();
            hovered.maybe_update(|hovered| std::mem::replace(hovered, found) != found);
            return;
        };
        let by = [0, 1].map(|axis| now[axis] - last[axis]);
        let distance = distance + by[0].hypot(by[1]);
        held.set_value(Some((now, distance)));
        if distance > SLOP {
            camera.write().pan(by);
        }
    };
    let up = move |event: ev::PointerEvent| {
        let pressed = held.write_value().take();
        if pressed.is_some_and(|(_, distance)| distance <= SLOP) {
            view.click(point(&event));
        }
    };
    let wheel = move |event: ev::WheelEvent| {
        event.prevent_default();
        camera.write().zoom((-event.delta_y().clamp(-120.0, 120.0) * 0.002).exp(), point(&event));
    };
    let key = move |event: ev::KeyboardEvent| _ = view.press(&event.key()).map(|()| event.prevent_default());
    view! {
        <div class="canvases" node_ref=frame class:pointing=move || hovered.read().is_some()>
            <canvas node_ref=lower aria-hidden="true" />
            <canvas node_ref=upper id="graph" tabindex="0" role="img"
                aria-label="The graph. Arrows pan, plus and minus zoom, and zero fits it. The Result panel has the same values as a table."
                on:pointerdown=down on:pointermove=moved on:pointerup=up on:pointerleave=move |_| hovered.set(None) on:wheel=wheel on:keydown=key />
            <p class="notice" hidden=has_gpu>"This browser has no WebGL 2, so only the labels are drawn."</p>
        </div>
    }
}
