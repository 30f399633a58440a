//! ONNX networks: a batch of items goes in, and a row of numbers comes out for each.

use std::fmt::Debug;
use std::sync::Mutex;

use bytemuck::Pod;
use ninefold_model::Bundle;
use ninefold_model::runtime::{Call, Runtime};
use ort::session::Session;
use ort::value::{PrimitiveTensorElementType, TensorRef};

use crate::batcher::lock;

#[derive(Clone, Debug, thiserror::Error)]
#[error("the network {file} failed: {cause}")]
pub struct NetworkError {
    file: String,
    cause: String,
}

/// What a network's input is made of.
pub(crate) trait Element: PrimitiveTensorElementType + Pod + Debug {}

impl<T: PrimitiveTensorElementType + Pod + Debug> Element for T {}

pub(crate) struct Network {
    runtime: Runtime,
    file: String,
    load: Box<dyn Fn() -> ort::Result<Session> + Send + Sync>,
    /// Those that no thread is using. More are loaded when they are needed, so one photo does not pay for every core's.
    idle: Mutex<Vec<Session>>,
    /// The shape of one item.
    pub item: Vec<usize>,
    /// The most items in a call.
    pub batch: usize,
    /// Every call has that many. A GPU plans its work anew whenever the shape changes, which costs far more than padding.
    pub is_padded: bool,
    /// Numbers out for each item.
    pub width: usize,
}

impl Network {
    /// `data` names the files that hold its weights, if it does not.
    pub(crate) fn load(
        runtime: &Runtime,
        bundle: &Bundle,
        (file, data): (&str, &[String]),
        (batch, item): (usize, &[usize]),
        width: usize,
    ) -> Result<Self, NetworkError> {
        let (device, graph) = (runtime.clone(), bundle.file(file).to_vec());
        let weights: Vec<_> = data.iter().map(|name| (name.clone(), bundle.file(name).to_vec())).collect();
        let load = move || {
            let mut builder = device.session()?;
            for (name, bytes) in &weights {
                builder = builder.with_external_initializer_file_in_memory(name, bytes.clone().into())?;
            }
            builder.commit_from_memory(&graph)
        };
        Ok(Self {
            runtime: runtime.clone(),
            file: file.to_owned(),
            idle: Mutex::new(vec![load().map_err(|error| failure(file, error))?]),
            load: Box::new(load),
            item: item.to_vec(),
            batch,
            is_padded: runtime.is_on_gpu(),
            width,
        })
    }

    pub(crate) fn is_on_gpu(&self) -> bool {
        self.runtime.is_on_gpu()
    }

    pub(crate) fn item_len(&self) -> usize {
        self.item.iter().product()
    }

    /// As its file has it. `None` for an axis of any size.
    pub(crate) fn input_shape(&self) -> Vec<Option<usize>> {
        let idle = lock(&self.idle);
        let shape = idle.first().and_then(|session| session.inputs().first()?.dtype().tensor_shape());
        shape.iter().flat_map(|shape| shape.iter()).map(|&size| size.try_into().ok()).collect()
    }

    /// The rows of one batch.
    pub(crate) fn run<T: Element>(&self, mut input: Vec<T>) -> Result<Vec<f32>, NetworkError> {
        let (file, width, items) = (&self.file, self.width, input.len() / self.item_len());
        let shape = [&[if self.is_padded { self.batch } else { items }], &self.item[..]].concat();
        input.resize(shape[0] * self.item_len(), T::zeroed());
        let run = || {
            let idle = lock(&self.idle).pop();
            let mut session = idle.map_or_else(&self.load, Ok)?;
            let outputs = session.run(ort::inputs![TensorRef::from_array_view((&shape[..], &input[..]))?])?;
            let (found, rows) = outputs[0].try_extract_tensor::<f32>()?;
            if rows.len() != shape[0] * width {
                let misfit = format!("expected an output of shape [{}, {width}], got {found}", shape[0]);
                return Err(ort::Error::new(misfit));
            }
            let rows = rows[..items * width].to_vec();
            drop(outputs);
            lock(&self.idle).push(session);
            Ok(rows)
        };
        let call =
            Call { network: file, shape: &shape, items, input: bytemuck::cast_slice(&input), on_gpu: self.is_on_gpu() };
        let rows = self.runtime.make(&call, &|| run().map_err(|error| error.to_string()));
        match rows.map_err(|cause| failure(file, cause))? {
            rows if rows.iter().all(|number| number.is_finite()) => Ok(rows),
            _ => Err(failure(file, "its outputs are not finite numbers")),
        }
    }
}

pub(crate) fn failure(file: &str, cause: impl ToString) -> NetworkError {
    NetworkError { file: file.to_owned(), cause: cause.to_string() }
}

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
