//! From the layout's places to the canvas's, in CSS pixels.

#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    pub size: [f64; 2],
    pub centre: [f64; 2],
    pub scale: f64,
    /// The scale at which everything fitted.
    fitted_scale: f64,
    /// Until it is moved by hand, it keeps everything in view.
    pub is_following: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self { size: [1.0; 2], centre: [0.0; 2], scale: 1.0, fitted_scale: 1.0, is_following: true }
    }
}

impl Camera {
    pub fn fit(&mut self, positions: &[f32]) {
        const MARGINS: [f64; 2] = [120.0, 110.0];
        let mut scale = 4f64;
        for (axis, margin) in MARGINS.into_iter().enumerate() {
            let mut values: Vec<_> = positions.iter().skip(axis).step_by(2).copied().collect();
            values.sort_unstable_by(f32::total_cmp);
            // A few strays must not shrink a large drawing.
            let strays = if values.len() > 2000 { values.len() / 250 } else { 0 };
            let [least, most] =
                [values.get(strays), values.iter().nth_back(strays)].map(|end| end.map_or(0.0, |&end| f64::from(end)));
            self.centre[axis] = (least + most) / 2.0;
            scale = scale.min((self.size[axis] - margin).max(40.0) / (most - least).max(1.0));
        }
        (self.scale, self.fitted_scale, self.is_following) = (scale, scale, true);
    }

    pub fn of(&self, positions: &[f32], vertex: usize) -> [f64; 2] {
        [0, 1].map(|axis| {
            (f64::from(positions[2 * vertex + axis]) - self.centre[axis]) * self.scale + self.size[axis] / 2.0
        })
    }

    pub fn place_at(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (point[axis] - self.size[axis] / 2.0) / self.scale + self.centre[axis])
    }

    pub fn pan(&mut self, by: [f64; 2]) {
        self.centre = [0, 1].map(|axis| self.centre[axis] - by[axis] / self.scale);
        self.is_following = false;
    }

    /// Keeps what is under `point` there.
    pub fn zoom(&mut self, factor: f64, point: [f64; 2]) {
        let before = self.place_at(point);
        self.scale = (self.scale * factor).clamp(self.fitted_scale / 8.0, self.fitted_scale * 400.0);
        let after = self.place_at(point);
        self.pan([0, 1].map(|axis| (after[axis] - before[axis]) * self.scale));
    }

    /// Vertices grow more slowly than the gaps between them.
    pub fn growth(&self) -> f64 {
        (self.scale / self.fitted_scale).powf(0.35).min(3.0)
    }
}
