//! A graph's edges, each once and by ordinal, from its view of out-edges and a few vertices at a time.

use std::ops::Range;

use bytemuck::Pod;
use graphhost_graph::{Buffer, View};
use rayon::prelude::*;

use super::write::{Failure, File};
use super::{Lists, Section};

/// One thread takes about so many arcs and vertices at a time.
const RUN_WORK: usize = 1 << 16;

impl File<'_> {
    pub fn edges_of_view(&mut self, view: &View) -> Result<Lists, Failure> {
        let mut counts = Buffer::<u32>::zeroed(view.vertex_count(), self.budget)?;
        let targets = self.of_each_edge(view, &mut counts, |target, _| target)?;
        let weights = view.forward.weights().map(|weights| self.of_each_edge(view, &mut counts, |_, arc| weights[arc]));
        let mut end = 0;
        let ends = counts.chunks(RUN_WORK).map(|counts| {
            let next = |&count: &u32| {
                end += u64::from(count);
                end
            };
            counts.iter().map(next).collect()
        });
        let offsets = self.section_of([vec![0]].into_iter().chain(ends))?;
        Ok(Lists { offsets, targets, weights: weights.transpose()?, directions: None })
    }

    /// Writes `value` of each edge's target and arc, and counts each vertex's edges.
    fn of_each_edge<T: Pod + Send>(
        &mut self,
        view: &View,
        counts: &mut [u32],
        value: impl Fn(u32, usize) -> T + Sync,
    ) -> Result<Section, Failure> {
        let targets = view.forward.targets();
        let spell = |ordinals: &Range<u32>| {
            let (mut values, mut counts, mut keys) = (Vec::new(), Vec::new(), Vec::new());
            for ordinal in ordinals.clone() {
                // A key holds the arc's place too, which keeps parallel edges in the order of their weights.
                let arcs = view.forward.arcs(view.number_of(ordinal));
                keys.clear();
                keys.extend(
                    targets[arcs.clone()]
                        .iter()
                        .zip(0..)
                        .map(|(&target, place)| u64::from(view.ordinal_of(target)) << 32 | place),
                );
                keys.retain(|&key| view.directed || (key >> 32) as u32 >= ordinal);
                keys.sort_unstable();
                values.extend(keys.iter().map(|&key| value((key >> 32) as u32, arcs.start + key as u32 as usize)));
                counts.push(keys.len() as u32);
            }
            (ordinals.start as usize, counts, values)
        };
        let runs = runs(view);
        let spelled = runs
            .chunks(4 * rayon::current_num_threads())
            .flat_map(|runs| runs.par_iter().map(spell).collect::<Vec<_>>());
        self.section_of(spelled.map(|(first, own, values)| {
            counts[first..][..own.len()].copy_from_slice(&own);
            values
        }))
    }
}

fn runs(view: &View) -> Vec<Range<u32>> {
    let (mut runs, mut first, mut work) = (Vec::new(), 0, 0);
    for ordinal in 0..view.vertex_count() as u32 {
        work += 1 + view.forward.arcs(view.number_of(ordinal)).len();
        if work >= RUN_WORK || ordinal as usize + 1 == view.vertex_count() {
            runs.push(first..ordinal + 1);
            (first, work) = (ordinal + 1, 0);
        }
    }
    runs
}
