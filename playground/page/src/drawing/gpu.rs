//! Every vertex and edge, in two WebGL calls.

use wasm_bindgen::JsCast;
use web_sys::{HtmlCanvasElement, WebGl2RenderingContext as Gl, WebGlBuffer, WebGlProgram};

use super::{Camera, Paint};

const VERTEX_SHADER: &str = "#version 300 es
layout(location = 0) in vec2 place;
layout(location = 1) in vec4 colour;
layout(location = 2) in float radius;
uniform vec4 view;
uniform float growth;
out vec4 tint;
out float pixels;
void main() {
    gl_Position = vec4((place - view.xy) * view.zw, 0, 1);
    pixels = radius * growth + 1.0;
    gl_PointSize = 2.0 * pixels;
    tint = colour;
}";

/// With no `edge` opacity it draws a disc with a rim of the ground's colour.
const FRAGMENT_SHADER: &str = "#version 300 es
precision mediump float;
uniform float edge;
uniform vec3 ground;
in vec4 tint;
in float pixels;
out vec4 pixel;
void main() {
    if (edge > 0.0) {
        pixel = vec4(mix(tint.rgb, vec3(0.55), 0.3), 1) * edge * tint.a;
    } else {
        float inside = (1.0 - 2.0 * length(gl_PointCoord - 0.5)) * pixels;
        pixel = vec4(mix(ground, tint.rgb, smoothstep(0.6, 1.6, inside) * tint.a), 1) * smoothstep(0.0, 0.8, inside);
    }
}";

pub struct Gpu {
    gl: Gl,
    program: WebGlProgram,
    /// The places, the colours with the radii, and the indices: edges' ends, and then vertices from the smallest.
    buffers: [WebGlBuffer; 3],
    counts: [i32; 2],
}

impl Gpu {
    /// `None` where the browser has no WebGL 2.
    pub fn new(canvas: &HtmlCanvasElement) -> Option<Self> {
        let gl: Gl = canvas.get_context("webgl2").ok()??.unchecked_into();
        let program = gl.create_program()?;
        for (kind, source) in [(Gl::VERTEX_SHADER, VERTEX_SHADER), (Gl::FRAGMENT_SHADER, FRAGMENT_SHADER)] {
            let shader = gl.create_shader(kind)?;
            gl.shader_source(&shader, source);
            gl.compile_shader(&shader);
            gl.attach_shader(&program, &shader);
        }
        gl.link_program(&program);
        gl.get_program_parameter(&program, Gl::LINK_STATUS).is_truthy().then(|| gl.use_program(Some(&program)))?;
        gl.enable(Gl::BLEND);
        gl.blend_func(Gl::ONE, Gl::ONE_MINUS_SRC_ALPHA);
        let buffers = [gl.create_buffer()?, gl.create_buffer()?, gl.create_buffer()?];
        for (attribute, buffer, floats, stride, offset) in [(0, 0, 2, 0, 0), (1, 1, 4, 20, 0), (2, 1, 1, 20, 16)] {
            gl.bind_buffer(Gl::ARRAY_BUFFER, Some(&buffers[buffer]));
            gl.enable_vertex_attrib_array(attribute);
            gl.vertex_attrib_pointer_with_i32(attribute, floats, Gl::FLOAT, false, stride, offset);
        }
        Some(Self { gl, program, buffers, counts: [0; 2] })
    }

    fn fill(&self, buffer: usize, bytes: &[u8]) {
        let target = if buffer == 2 { Gl::ELEMENT_ARRAY_BUFFER } else { Gl::ARRAY_BUFFER };
        self.gl.bind_buffer(target, Some(&self.buffers[buffer]));
        self.gl.buffer_data_with_u8_array(target, bytes, Gl::DYNAMIC_DRAW);
    }

    /// The vertices that are not `lit` are faint.
    pub fn load(&mut self, ends: &[u32], paint: &Paint, lit: impl Fn(usize) -> bool) {
        let style = |(vertex, (colour, &radius)): (usize, (&[u8; 3], &f64))| {
            let [red, green, blue] = colour.map(|part| f32::from(part) / 255.0);
            [red, green, blue, if lit(vertex) { 1.0 } else { 0.4 }, radius as f32]
        };
        self.fill(
            1,
            bytemuck::cast_slice(&paint.colours.iter().zip(&paint.radii).enumerate().map(style).collect::<Vec<_>>()),
        );
        let mut order: Vec<_> = (0..paint.radii.len() as u32).collect();
        order.sort_by(|&a, &b| paint.radii[a as usize].total_cmp(&paint.radii[b as usize]));
        self.fill(2, bytemuck::cast_slice(&[ends, &order].concat()));
        self.counts = [ends.len() as i32, order.len() as i32];
    }

    pub fn draw(&self, positions: &[f32], camera: &Camera, ratio: f64, is_dark: bool) {
        let (Self { gl, counts: [ends, vertices], .. }, Camera { size, centre, scale, .. }) = (self, camera);
        let uniform = |name| gl.get_uniform_location(&self.program, name);
        gl.viewport(0, 0, (size[0] * ratio) as i32, (size[1] * ratio) as i32);
        gl.clear(Gl::COLOR_BUFFER_BIT);
        if positions.len() != 2 * *vertices as usize {
            return;
        }
        self.fill(0, bytemuck::cast_slice(positions));
        let view = [centre[0], centre[1], 2.0 * scale / size[0], -2.0 * scale / size[1]];
        gl.uniform4fv_with_f32_array(uniform("view").as_ref(), &view.map(|value| value as f32));
        gl.uniform1f(uniform("growth").as_ref(), (camera.growth() * ratio) as f32);
        gl.uniform3fv_with_f32_array(
            uniform("ground").as_ref(),
            &if is_dark { [0.063, 0.075, 0.102] } else { [0.984, 0.984, 0.992] },
        );
        let opacity = (16.0 * ratio * camera.growth() / f64::from(*ends).sqrt()).clamp(0.035, 0.85);
        gl.uniform1f(uniform("edge").as_ref(), opacity as f32);
        gl.draw_elements_with_i32(Gl::LINES, *ends, Gl::UNSIGNED_INT, 0);
        gl.uniform1f(uniform("edge").as_ref(), 0.0);
        gl.draw_elements_with_i32(Gl::POINTS, *vertices, Gl::UNSIGNED_INT, 4 * ends);
    }
}
