//! What lies over the vertices and edges: labels, arrows, the vertex in focus, and a superstep's messages.

use std::collections::HashSet;
use std::f64::consts::TAU;

use playground_protocol::Frame;
use web_sys::CanvasRenderingContext2d;

use super::{Camera, Drawing, Paint, rounded, shortened};

const MOST_ARROWS: usize = 1_500;
const MOST_MARKED_EDGES: usize = 3_000;
const MOST_SPELLED_MESSAGES: usize = 40;
const MOST_LABELS: usize = 60;

type Point = [f64; 2];

pub struct Overlay<'a> {
    pub pen: &'a CanvasRenderingContext2d,
    pub drawing: &'a Drawing,
    pub paint: &'a Paint,
    pub positions: &'a [f32],
    pub camera: Camera,
    pub is_dark: bool,
}

impl Overlay<'_> {
    /// The colours of text, of the ground and of messages.
    fn inks(&self) -> [&'static str; 3] {
        if self.is_dark { ["#e8eaf0", "#10131a", "#37d6b0"] } else { ["#1b2030", "#fbfbfd", "#078a6e"] }
    }

    fn at(&self, vertex: usize) -> Point {
        self.camera.of(self.positions, vertex)
    }

    fn radius(&self, vertex: usize) -> f64 {
        self.paint.radii[vertex] * self.camera.growth()
    }

    /// The vertex under a point, or near enough.
    pub fn vertex_at(&self, [x, y]: Point) -> Option<usize> {
        let gap = |vertex| (self.at(vertex)[0] - x).hypot(self.at(vertex)[1] - y) - self.radius(vertex);
        (0..self.drawing.ids.len())
            .map(|vertex| (gap(vertex), vertex))
            .filter(|(gap, _)| *gap < 5.0)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|found| found.1)
    }

    pub fn draw(&self, focus: &[usize], frame: Option<&Frame>, with_labels: bool) {
        let (pen, [ink, _, accent]) = (self.pen, self.inks());
        pen.set_font("500 12px Inter, system-ui, sans-serif");
        pen.set_text_baseline("middle");
        pen.set_line_join("round");
        if self.drawing.directed && self.drawing.ends.len() / 2 <= MOST_ARROWS {
            self.stroke_edges("#8b93a5", self.drawing.edges(), false, true);
        }
        let touching =
            || self.drawing.edges().filter(|ends| ends.iter().any(|end| focus.contains(end))).take(MOST_MARKED_EDGES);
        let mut taken = Vec::new();
        match frame {
            Some(frame) => self.draw_superstep(frame, focus, accent, &mut taken),
            None => self.stroke_edges(
                if self.is_dark { "#e8eaf099" } else { "#1b203088" },
                touching(),
                true,
                self.drawing.directed,
            ),
        }
        self.ring(ink, focus.iter().copied(), 4.0);

        let mut by_size: Vec<_> = (0..if with_labels { self.drawing.ids.len() } else { 0 }).collect();
        by_size.sort_by(|&a, &b| self.paint.radii[b].total_cmp(&self.paint.radii[a]));
        let largest = by_size.first().map_or(0.0, |&vertex| self.radius(vertex));
        // Small vertices get their labels as the view closes in.
        let is_large = |vertex: &usize| {
            self.drawing.ids.len() <= MOST_LABELS
                || self.radius(*vertex) >= 0.52 * largest
                || self.camera.growth() > 1.5
        };
        let in_view =
            |vertex: &usize| (0..2).all(|axis| (0.0..self.camera.size[axis]).contains(&self.at(*vertex)[axis]));
        let others = touching()
            .flatten()
            .take(MOST_LABELS)
            .chain(by_size.into_iter().filter(is_large))
            .filter(in_view)
            .take(6 * MOST_LABELS);
        let mut labelled = HashSet::new();
        for vertex in focus.iter().copied().chain(others).filter(|&vertex| labelled.insert(vertex)) {
            let ([x, y], gap, label) =
                (self.at(vertex), self.radius(vertex) + 5.0, shortened(self.drawing.label(vertex), 28));
            let half = self.width(&label) / 2.0;
            // Only a small graph has room for a label on another side.
            let sides = [[x + gap, y], [x - gap - 2.0 * half, y], [x - half, y + gap + 7.0], [x - half, y - gap - 7.0]];
            let mut sides = sides.into_iter().take(if self.drawing.ids.len() <= MOST_LABELS { 4 } else { 1 });
            _ = sides.any(|corner| self.write(ink, &label, corner, &mut taken));
        }
    }

    fn draw_superstep(&self, frame: &Frame, focus: &[usize], accent: &str, taken: &mut Vec<[f64; 3]>) {
        let place = |id: &String| self.drawing.places.get(id).copied();
        let letters =
            frame.sent.iter().filter_map(|letter| Some(([place(&letter.from)?, place(&letter.to)?], &letter.text)));
        let is_shown =
            |ends: &[usize; 2]| frame.sent.len() <= MOST_SPELLED_MESSAGES || ends.iter().any(|end| focus.contains(end));
        let faint = format!("{accent}{}", if frame.sent.len() > 300 { "66" } else { "dd" });
        self.stroke_edges(&faint, letters.clone().map(|(ends, _)| ends).take(MOST_MARKED_EDGES), true, true);
        self.ring(&faint, frame.visits.iter().filter_map(|visit| place(&visit.vertex)), 1.5);
        for ([from, to], text) in letters.filter(|(ends, _)| is_shown(ends)).take(MOST_SPELLED_MESSAGES) {
            let ([x, y], text) = (
                [0, 1].map(|axis| 0.35 * self.at(from)[axis] + 0.65 * self.at(to)[axis]),
                shortened(&rounded(text), 16),
            );
            self.write(accent, &text, [x - self.width(&text) / 2.0, y], taken);
        }
    }

    fn stroke_edges(&self, colour: &str, edges: impl Iterator<Item = [usize; 2]>, with_lines: bool, with_arrows: bool) {
        let pen = self.pen;
        pen.begin_path();
        for [from, to] in edges {
            let ([x, y], [far_x, far_y]) = (self.at(from), self.at(to));
            let length = (far_x - x).hypot(far_y - y);
            if length <= self.radius(from) + self.radius(to) + 3.0 {
                continue;
            }
            let (along, across) = ((far_x - x) / length, (far_y - y) / length);
            let point = |far: f64, aside: f64| [x + along * far - across * aside, y + across * far + along * aside];
            let (tip, size) = (length - self.radius(to) - 2.0, (length / 7.0).min(7.0));
            let line = [point(self.radius(from), 0.0), point(tip, 0.0)];
            let arrow = [point(tip - size, size / 2.0), point(tip, 0.0), point(tip - size, -size / 2.0)];
            for (path, _) in
                [(&line[..], with_lines), (&arrow[..], with_arrows)].into_iter().filter(|(_, wanted)| *wanted)
            {
                pen.move_to(path[0][0], path[0][1]);
                path[1..].iter().for_each(|&[x, y]| pen.line_to(x, y));
            }
        }
        self.stroke(colour, 1.3);
    }

    fn ring(&self, colour: &str, vertices: impl Iterator<Item = usize>, gap: f64) {
        self.pen.begin_path();
        for vertex in vertices {
            let ([x, y], radius) = (self.at(vertex), self.radius(vertex) + gap);
            self.pen.move_to(x + radius, y);
            _ = self.pen.arc(x, y, radius, 0.0, TAU);
        }
        self.stroke(colour, 2.0);
    }

    fn stroke(&self, colour: &str, width: f64) {
        self.pen.set_stroke_style_str(colour);
        self.pen.set_line_width(width);
        self.pen.stroke();
    }

    fn width(&self, text: &str) -> f64 {
        self.pen.measure_text(text).map_or(0.0, |metrics| metrics.width())
    }

    /// Writes a text, and says so, unless it would cover one of those whose left, right and middle are `taken`.
    fn write(&self, colour: &str, text: &str, [x, y]: Point, taken: &mut Vec<[f64; 3]>) -> bool {
        let right = x + self.width(text);
        let is_clear = |other: &[f64; 3]| right + 6.0 < other[0] || x - 6.0 > other[1] || (y - other[2]).abs() > 15.0;
        let has_room = taken.len() < 2 * MOST_LABELS && taken.iter().all(is_clear);
        if has_room {
            taken.push([x, right, y]);
            self.pen.set_stroke_style_str(self.inks()[1]);
            self.pen.set_line_width(4.5);
            self.pen.set_fill_style_str(colour);
            _ = self.pen.stroke_text(text, x, y).and_then(|()| self.pen.fill_text(text, x, y));
        }
        has_room
    }
}
