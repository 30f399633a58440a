# docker build -t ninefold .                      for the CPU
# docker build -t ninefold:cuda --target cuda .   for NVIDIA GPUs, with a driver for CUDA 13

FROM rust:1.100.1-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --locked --release --bin ninefold && cp target/release/ninefold /ninefold

# Microsoft's wheels hold ONNX Runtime, which needs no Python once it is unpacked.
FROM python:3.12.12-slim-bookworm AS cpu-runtime
RUN pip install --no-deps --no-compile --only-binary=:all: --target /wheel onnxruntime==1.32.0

FROM python:3.12.12-slim-bookworm AS cuda-runtime
RUN pip install --no-deps --no-compile --only-binary=:all: --target /wheel onnxruntime-gpu==1.32.0

FROM nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04 AS cuda
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/*
COPY --from=cuda-runtime /wheel/onnxruntime/capi/libonnxruntime* /opt/onnxruntime/
COPY --from=build /ninefold /usr/local/bin/
ENV ORT_DYLIB_PATH=/opt/onnxruntime/libonnxruntime.so.1.32.0 ORT_DISABLE_TELEMETRY=1 NINEFOLD_OFFLINE=true NINEFOLD_DEVICE=cuda
USER 65532:65532
ENTRYPOINT ["ninefold"]

FROM debian:12.12-slim AS cpu
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl && rm -rf /var/lib/apt/lists/*
COPY --from=cpu-runtime /wheel/onnxruntime/capi/libonnxruntime* /opt/onnxruntime/
COPY --from=build /ninefold /usr/local/bin/
ENV ORT_DYLIB_PATH=/opt/onnxruntime/libonnxruntime.so.1.32.0 ORT_DISABLE_TELEMETRY=1 NINEFOLD_OFFLINE=true
USER 65532:65532
ENTRYPOINT ["ninefold"]
