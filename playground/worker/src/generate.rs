//! Made-up graphs, as CSV.

use std::collections::BTreeSet;
use std::io::Write;

use graphhost_answer::Error;
use graphhost_graph::Budget;
use graphhost_graph::generate::{self, Edge, Generator, Shape};
use playground_protocol::{Kind, Recipe};

const MOST_VERTICES: u32 = 1_000_000;

pub fn write(Recipe { kind, vertices, seed }: Recipe, out: &mut Vec<u8>) -> Result<(), Error> {
    if !(4..=MOST_VERTICES).contains(&vertices) {
        return Err(Error::Usage("a generated graph has from 4 to 1,000,000 vertices".into()));
    }
    writeln!(out, "source,target")?;
    let shape = match kind {
        Kind::Communities => return communities(vertices as usize, seed, out),
        Kind::Kronecker => Shape::Kronecker { scale: vertices.ilog2(), edge_factor: 8 },
        Kind::Uniform => Shape::Uniform { vertices, edges: 3 * u64::from(vertices) },
        Kind::Grid => Shape::Grid { width: vertices.isqrt(), height: vertices.isqrt() },
        Kind::Tree => Shape::Tree(vertices),
        Kind::Cycle => Shape::Cycle(vertices),
    };
    let recipe = generate::Recipe { shape, seed, shuffle: false, simple: true, max_weight: None };
    let generator = Generator::new(recipe, &Budget::unlimited()).map_err(|error| Error::Usage(error.to_string()))?;
    Ok(generator
        .edges(0..generator.rows())
        .iter()
        .try_for_each(|Edge { source, target, .. }| writeln!(out, "{source},{target}"))?)
}

/// Groups that each grow by preferential attachment, with a few edges between them.
fn communities(vertices: usize, seed: u64, out: &mut Vec<u8>) -> Result<(), Error> {
    let (mut random, groups) = (fastrand::Rng::with_seed(seed), (vertices.isqrt() / 3).max(2));
    // Each vertex is here once for each of its edges, and once to begin with.
    let mut ends: Vec<Vec<usize>> = (0..groups).map(|first| vec![first]).collect();
    for vertex in groups..vertices {
        let group = (random.f64().powf(1.3) * groups as f64) as usize;
        let mut targets = BTreeSet::new();
        for link in 0..random.usize(1..=3) {
            let home = if link > 0 && random.f64() < 0.05 { random.usize(..groups) } else { group };
            targets.insert((home, ends[home][random.usize(..ends[home].len())]));
        }
        for (home, target) in targets {
            writeln!(out, "{},{}", name(vertex), name(target))?;
            ends[home].push(target);
            ends[group].push(vertex);
        }
    }
    Ok(())
}

/// A word that can be read aloud, and that no other number has.
fn name(number: usize) -> String {
    const STARTS: [&str; 19] = [
        "Al", "Bre", "Cal", "Dor", "El", "Fen", "Gar", "Hol", "Is", "Kes", "Lun", "Mar", "Nor", "Or", "Pel", "Ros",
        "Sel", "Tor", "Vel",
    ];
    const ENDS: [&str; 23] = [
        "by", "cliff", "combe", "dale", "field", "ford", "gate", "ham", "haven", "holm", "hurst", "ley", "mere",
        "moor", "mouth", "ness", "port", "stead", "thorpe", "ton", "vale", "wick", "wood",
    ];
    let word = format!("{}{}", STARTS[number % STARTS.len()], ENDS[number % ENDS.len()]);
    match number / (STARTS.len() * ENDS.len()) {
        0 => word,
        round => format!("{word} {}", round + 1),
    }
}
