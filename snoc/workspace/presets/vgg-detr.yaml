# VGG-16 fc7, as in the SNOC paper, behind the default detector. Pip alone, and usable on a CPU.
reset: [
  detector.backend, detector.name, detector.revision, detector.config, detector.weights,
  detector.classes, detector.boxes, detector.size, detector.max_size, detector.top,
  detector.precision, encoder, pool]
encoder:
  backend: vgg16
  name: timm/vgg16.tv_in1k
