//! Each vertex's colour and size, from its values.

use std::collections::HashMap;

use serde_json::Value;

use super::shown;

pub type Colour = [u8; 3];

/// From the least to the greatest. Each shows on a light ground and on a dark one.
const RAMP: [Colour; 5] = [[74, 132, 222], [140, 98, 222], [222, 84, 160], [247, 130, 66], [240, 190, 40]];
const GROUPS: [Colour; 10] = [
    [66, 133, 232],
    [242, 142, 43],
    [46, 172, 120],
    [226, 84, 100],
    [156, 108, 224],
    [32, 178, 204],
    [222, 186, 36],
    [232, 116, 190],
    [140, 170, 60],
    [170, 118, 82],
];
pub const NO_VALUE: Colour = [150, 156, 168];

pub fn css([red, green, blue]: Colour) -> String {
    format!("rgb({red} {green} {blue})")
}

#[derive(Clone, Default, PartialEq)]
pub enum Legend {
    #[default]
    None,
    /// The ends, whether it is logarithmic, and the colours as a gradient.
    Scale { least: f64, most: f64, is_logarithmic: bool, gradient: String },
    /// The largest groups with their sizes, and the number of all.
    Groups(Vec<(String, usize, Colour)>, usize),
}

#[derive(Default, PartialEq)]
pub struct Paint {
    pub colours: Vec<Colour>,
    pub radii: Vec<f64>,
    pub legend: Legend,
}

fn range<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Option<[f64; 2]> {
    let [least, most] = [f64::min, f64::max].map(|pick| values.clone().filter_map(Value::as_f64).reduce(pick));
    Some([least?, most?])
}

impl Paint {
    /// `last` sets the scale, so that colours keep their meaning while `now` steps towards it.
    pub fn new(now: &[Value], last: &[Value], sizes: &[Value]) -> Self {
        let (colours, legend) = match range(now.iter().chain(last)) {
            Some(range) => by_number(now, range),
            None => by_group(now, last),
        };
        let largest = (250.0 / (now.len() as f64).sqrt()).clamp(6.5, 18.0);
        let (smallest, [least, most]) =
            (if now.len() < 60 { 7.0 } else { largest / 5.0 }, range(sizes.iter()).unwrap_or_default());
        let share =
            |size: &Value| if most > least { (size.as_f64().unwrap_or(least) - least) / (most - least) } else { 0.1 };
        Self {
            colours,
            radii: sizes.iter().map(|size| smallest + (largest - smallest) * share(size).powf(0.75)).collect(),
            legend,
        }
    }
}

fn by_number(values: &[Value], [least, most]: [f64; 2]) -> (Vec<Colour>, Legend) {
    let is_logarithmic = least > 0.0 && most / least > 20.0;
    let scaled = |value: f64| if is_logarithmic { value.ln() } else { value };
    let colour = |value: f64| {
        let share = if most > least { (scaled(value) - scaled(least)) / (scaled(most) - scaled(least)) } else { 0.0 };
        let place = share * (RAMP.len() - 1) as f64;
        let below = (place as usize).min(RAMP.len() - 2);
        [0, 1, 2].map(|part| {
            let [from, to] = [below, below + 1].map(|stop| f64::from(RAMP[stop][part]));
            (from + (to - from) * (place - below as f64)) as u8
        })
    };
    let gradient = format!("linear-gradient(to right, {})", RAMP.map(css).join(", "));
    (
        values.iter().map(|value| value.as_f64().map_or(NO_VALUE, colour)).collect(),
        Legend::Scale { least, most, is_logarithmic, gradient },
    )
}

fn by_group(now: &[Value], last: &[Value]) -> (Vec<Colour>, Legend) {
    let by_size = |values: &[Value]| {
        let mut sizes = HashMap::<String, usize>::new();
        values.iter().filter(|value| !value.is_null()).for_each(|value| *sizes.entry(shown(value)).or_default() += 1);
        let mut groups: Vec<_> = sizes.into_iter().collect();
        groups.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        groups
    };
    let (groups, mut colours) = (by_size(now), HashMap::new());
    for (name, _) in by_size(last).into_iter().chain(groups.clone()) {
        // Past the palette, its colours come again, paler.
        let (base, round) = (GROUPS[colours.len() % GROUPS.len()], (colours.len() / GROUPS.len()).min(2) as u16);
        colours.entry(name).or_insert(base.map(|part| ((u16::from(part) * (4 - round) + 175 * round) / 4) as u8));
    }
    let largest = groups.iter().take(6).map(|(name, size)| (name.clone(), *size, colours[name])).collect();
    let colour = |value: &Value| if value.is_null() { NO_VALUE } else { colours[&shown(value)] };
    (
        now.iter().map(colour).collect(),
        if groups.is_empty() { Legend::None } else { Legend::Groups(largest, groups.len()) },
    )
}
