# The settings that score best on val with real photos. Pip alone, and usable on a CPU.
detector:
  backend: detr
  name: facebook/detr-resnet-50
  revision: main
  config: pipeline/none
  weights: pipeline/none
  classes: null
  boxes: pipeline/none
  size: 480
  max_size: 640
  top: 20
encoder:
  backend: transformers
  name: facebook/dinov2-small
  revision: main
  weights: pipeline/none
  size: 224
pool:
  source: encoder
