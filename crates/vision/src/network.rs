//! ONNX networks: a tensor goes in, and a row of numbers comes out for each of its items.

use std::fmt::Debug;

use ninefold_model::{Bundle, NetworkSpec};
use ort::session::Session;
use ort::value::{PrimitiveTensorElementType, TensorRef};

use crate::{Cutter, Picture, Quad, Tones};
use ninefold_model::runtime::Runtime;

/// Input pixels in one call, on the CPU and on a GPU. More would push a layer's activations out of the processor's
/// cache, or take over 100 MB of the device's memory for each thread.
const PIXELS_A_CALL: [usize; 2] = [16_384, 2 << 20];

#[derive(Debug, thiserror::Error)]
#[error("the network {file} failed: {cause}")]
pub struct NetworkError {
    file: String,
    cause: String,
}

impl NetworkError {
    /// ONNX Runtime has no code for it, and each provider words it differently.
    fn is_out_of_memory(&self) -> bool {
        ["memory", "alloc"].iter().any(|word| self.cause.to_lowercase().contains(word))
    }
}

pub(crate) struct Network {
    session: Session,
    file: String,
    /// Numbers out for each item.
    width: usize,
    observe: fn(usize),
}

impl Network {
    pub(crate) fn load(
        runtime: &Runtime,
        bundle: &Bundle,
        file: &str,
        data: &[String],
        width: usize,
    ) -> Result<Self, NetworkError> {
        let session = || -> ort::Result<Session> {
            let mut builder = runtime.session()?;
            for name in data {
                builder = builder.with_external_initializer_file_in_memory(name, bundle.file(name).to_vec().into())?;
            }
            builder.commit_from_memory(bundle.file(file))
        };
        Ok(Self {
            session: session().map_err(|error| failure(file, error))?,
            file: file.to_owned(),
            width,
            observe: runtime.observe,
        })
    }

    /// `None` for an axis of any size.
    pub(crate) fn input_shape(&self) -> Vec<Option<usize>> {
        let shape = self.session.inputs().first().and_then(|input| input.dtype().tensor_shape());
        shape.iter().flat_map(|shape| shape.iter()).map(|&size| size.try_into().ok()).collect()
    }

    /// Hands `read` the row of each item. The first axis of `shape` counts the items.
    pub(crate) fn run<T: PrimitiveTensorElementType + Debug + Clone + 'static>(
        &mut self,
        shape: &[usize],
        input: &[T],
        read: impl FnMut(&[f32]),
    ) -> Result<(), NetworkError> {
        let Self { session, file, width, observe } = self;
        observe(shape[0]);
        let input = TensorRef::from_array_view((shape, input));
        let outputs = input.and_then(|input| session.run(ort::inputs![input])).map_err(|error| failure(file, error))?;
        let (found, numbers) = outputs[0].try_extract_tensor::<f32>().map_err(|error| failure(file, error))?;
        if numbers.len() != shape[0] * *width {
            return Err(failure(file, format!("expected an output of shape [{}, {width}], got {found}", shape[0])));
        }
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(failure(file, "its outputs are not finite numbers"));
        }
        numbers.chunks_exact(*width).for_each(read);
        Ok(())
    }
}

/// A network that looks at square views of pictures.
pub(crate) struct Viewer {
    network: Network,
    spec: NetworkSpec,
    cutter: Cutter,
    pixels: Vec<u8>,
    pixels_a_call: usize,
}

impl Viewer {
    pub(crate) fn load(
        runtime: &Runtime,
        bundle: &Bundle,
        spec: &NetworkSpec,
        width: usize,
    ) -> Result<Self, NetworkError> {
        Ok(Self {
            network: Network::load(runtime, bundle, &spec.file, &[], width + spec.features)?,
            spec: spec.clone(),
            cutter: Cutter::default(),
            pixels: Vec::new(),
            pixels_a_call: PIXELS_A_CALL[usize::from(runtime.is_on_gpu())],
        })
    }

    /// Returns what `read` makes of an item's position in `items`, the tones of its first view, and its row of outputs.
    pub(crate) fn run<T, const VIEWS: usize>(
        &mut self,
        items: &[(&Picture, [Quad; VIEWS])],
        mut read: impl FnMut(usize, Tones, &[f32]) -> T,
    ) -> Result<Vec<T>, NetworkError> {
        let Self { network, spec, cutter, pixels, pixels_a_call } = self;
        let mut results = Vec::with_capacity(items.len());
        in_batches(items, VIEWS * spec.side.pow(2), pixels_a_call, |items| {
            pixels.clear();
            let tones: Vec<Tones> =
                items.iter().map(|(picture, views)| cutter.cut(picture, views, spec, pixels)).collect();
            let first = results.len();
            network.run(&[items.len(), VIEWS * spec.planes.len(), spec.side, spec.side], pixels, |row| {
                results.push(read(results.len(), tones[results.len() - first], row));
            })
        })?;
        Ok(results)
    }
}

/// Hands `call` as many items at a time as `room` has place for. If the device runs out of memory, `room` is halved
/// for good, and the call is tried again.
fn in_batches<T>(
    mut items: &[T],
    each: usize,
    room: &mut usize,
    mut call: impl FnMut(&[T]) -> Result<(), NetworkError>,
) -> Result<(), NetworkError> {
    while !items.is_empty() {
        let (batch, rest) = items.split_at((*room / each).clamp(1, items.len()));
        match call(batch) {
            Err(error) if batch.len() > 1 && error.is_out_of_memory() => *room = batch.len() / 2 * each,
            outcome => items = outcome.map(|()| rest)?,
        }
    }
    Ok(())
}

pub(crate) fn failure(file: &str, cause: impl ToString) -> NetworkError {
    NetworkError { file: file.to_owned(), cause: cause.to_string() }
}

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_out_of_memory_shrinks_the_batch_and_loses_no_item() {
        let (items, mut room, mut seen): (Vec<u32>, _, _) = ((0..100).collect(), 1000, Vec::new());
        let mut call = |batch: &[u32]| match batch.len() {
            ..=30 => {
                seen.extend_from_slice(batch);
                Ok(())
            }
            _ => Err(failure("quick.onnx", "Failed to allocate memory for requested buffer of size 4096")),
        };
        in_batches(&items, 10, &mut room, &mut call).unwrap();
        assert_eq!((seen, room), (items.clone(), 250));
        assert!(in_batches(&items, 10, &mut room, |_| Err(failure("quick.onnx", "out of memory"))).is_err());
    }
}
