# VGG-16 fc7, and a Faster R-CNN with its own RoI features. Needs detectron2 (environment.yml).
# With pip alone: detector.backend torchvision, detector.name fasterrcnn_resnet50_fpn.
detector:
  backend: detectron2
  name: COCO-Detection/faster_rcnn_R_50_FPN_3x.yaml
  config: pipeline/none
  weights: pipeline/none
  classes: null
  boxes: pipeline/none
  size: 800
  max_size: 1333
encoder:
  backend: vgg16
  name: vgg16
  weights: pipeline/none
  size: 224
pool:
  source: detector
