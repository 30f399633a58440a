//! One ONNX network: square grey views go in, and a row of numbers comes out for each.

use ninefold_bundle::{Bundle, NetworkSpec};
use ort::session::Session;
use ort::session::builder::AutoDevicePolicy;
use ort::value::TensorRef;

use crate::runtime::Runtime;
use crate::{Picture, Quad};

/// Input pixels in one call. More would push a layer's activations out of the processor's cache.
const PIXELS_A_CALL: usize = 16_384;

#[derive(Debug, thiserror::Error)]
#[error("the network {file} failed: {cause}")]
pub struct NetworkError {
    file: String,
    cause: String,
}

pub(crate) struct Network {
    session: Session,
    spec: NetworkSpec,
    /// Numbers out for each view.
    width: usize,
    pixels: Vec<u8>,
}

impl Network {
    pub(crate) fn load(
        runtime: &Runtime,
        bundle: &Bundle,
        spec: &NetworkSpec,
        width: usize,
    ) -> Result<Self, NetworkError> {
        // Each worker thread has its own sessions, so a session needs no threads of its own.
        let session = || -> ort::Result<Session> {
            Session::builder(&runtime.0)?
                .with_auto_device(AutoDevicePolicy::PreferCPU)?
                .with_intra_threads(1)?
                .commit_from_memory(bundle.onnx(spec))
        };
        let session = session().map_err(|error| failure(spec, error))?;
        Ok(Self { session, spec: spec.clone(), width, pixels: Vec::new() })
    }

    /// Cuts each view, and returns what `read` makes of the view's position in `views` and its row of outputs.
    pub(crate) fn run<T>(
        &mut self,
        views: &[(&Picture, Quad)],
        mut read: impl FnMut(usize, &[f32]) -> T,
    ) -> Result<Vec<T>, NetworkError> {
        let Self { session, spec, width, pixels } = self;
        let mut results = Vec::with_capacity(views.len());
        for views in views.chunks((PIXELS_A_CALL / spec.side.pow(2)).max(1)) {
            pixels.clear();
            views.iter().for_each(|(picture, quad)| picture.cut(quad, spec.side, pixels));
            let input = TensorRef::from_array_view(([views.len(), 1, spec.side, spec.side], pixels.as_slice()));
            let outputs =
                input.and_then(|input| session.run(ort::inputs![input])).map_err(|error| failure(spec, error))?;
            let (shape, numbers) = outputs[0].try_extract_tensor::<f32>().map_err(|error| failure(spec, error))?;
            if numbers.len() != views.len() * *width {
                return Err(failure(
                    spec,
                    format!("expected {width} outputs for each of {} views, got {shape}", views.len()),
                ));
            }
            if !numbers.iter().all(|number| number.is_finite()) {
                return Err(failure(spec, "its outputs are not finite numbers"));
            }
            for row in numbers.chunks_exact(*width) {
                results.push(read(results.len(), row));
            }
        }
        Ok(results)
    }
}

fn failure(spec: &NetworkSpec, cause: impl ToString) -> NetworkError {
    NetworkError { file: spec.file.clone(), cause: cause.to_string() }
}

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
