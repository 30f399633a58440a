name: ninefold-training
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - numpy=2.5.4
  - pip
  - pip:
      - huggingface_hub==2.9.0
      - onnx==1.24.0
      - onnxruntime==1.32.0
      - pillow==13.1.0
      - pyarrow==27.0.0
      - safetensors==0.8.0
