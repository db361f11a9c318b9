"""The stages after the networks, on generated data of COCO's size."""
