"""The released home of `DetectorParams`. The networks are in `snoc.backbones`."""
