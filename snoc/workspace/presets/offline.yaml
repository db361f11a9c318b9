# The demo with no download at all: its true boxes, and an encoder that needs no network.
detector:
  backend: coco
  boxes: data/demo/instances.json
encoder:
  backend: colours
pool:
  source: encoder
