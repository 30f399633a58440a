//! The networks that look at square views of pictures.

use std::sync::Arc;

use ninefold_model::runtime::Runtime;
use ninefold_model::{Bundle, NetworkSpec};

use crate::batcher::Batcher;
use crate::network::Network;
use crate::{Cutter, NetworkError, Picture, Quad, Tones};

/// Input pixels in one call, on the CPU and on a GPU. More would push a layer's activations out of the processor's
/// cache, or leave a GPU's batches half empty.
const PIXELS_A_CALL: [usize; 2] = [16_384, 262_144];

pub(crate) struct Viewer {
    batcher: Arc<Batcher<u8>>,
    /// Its network's place in the batcher.
    index: usize,
    spec: NetworkSpec,
}

impl Viewer {
    /// Each is given with the number of views in an item, and of scores in a row. They share one batcher.
    pub(crate) fn load<const N: usize>(
        runtime: &Runtime,
        bundle: &Bundle,
        wanted: [(&NetworkSpec, usize, usize); N],
    ) -> Result<[Self; N], NetworkError> {
        let load = |&(spec, views, scores): &(&NetworkSpec, usize, usize)| {
            let batch = (PIXELS_A_CALL[usize::from(runtime.is_on_gpu())] / (views * spec.side.pow(2))).max(1);
            let item = [views * spec.planes.len(), spec.side, spec.side];
            Network::load(runtime, bundle, (&spec.file, &[]), (batch, &item), scores + spec.features)
        };
        let batcher = Arc::new(Batcher::new(wanted.iter().map(load).collect::<Result<_, _>>()?));
        Ok(std::array::from_fn(|index| Self { batcher: Arc::clone(&batcher), index, spec: wanted[index].0.clone() }))
    }

    /// Returns what `read` makes of an item's position in `items`, the tones of its first view, and its row of outputs.
    pub(crate) fn run<T, const VIEWS: usize>(
        &self,
        items: &[(&Picture, [Quad; VIEWS])],
        mut read: impl FnMut(usize, Tones, &[f32]) -> T,
    ) -> Result<Vec<T>, NetworkError> {
        let (network, mut cutter) = (self.batcher.network(self.index), Cutter::default());
        let mut results = Vec::with_capacity(items.len());
        for items in items.chunks(network.batch) {
            let mut pixels = Vec::with_capacity(items.len() * network.item_len());
            let tones: Vec<Tones> =
                items.iter().map(|(picture, views)| cutter.cut(picture, views, &self.spec, &mut pixels)).collect();
            for (tones, row) in tones.into_iter().zip(self.batcher.run(self.index, pixels)?.chunks(network.width)) {
                results.push(read(results.len(), tones, row));
            }
        }
        Ok(results)
    }
}
