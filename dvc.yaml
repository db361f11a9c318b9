# The pipeline; docs/architecture.md explains it. A stage lists just the parameters and modules
# that it uses (tests/pipeline/test_declarations.py checks both), so a change reruns little.
# DVC's run cache ignores any key called `size` inside a section, so those are listed apart too.
stages:
  draw:
    # Draw the demo's scenes.
    foreach: ${source.draw}
    do:
      cmd: python -m pipeline.draw
      params: [source.scenes, data.novel]
      deps: [
        pipeline/draw.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
        snoc/datasets/demo.py, snoc/language]
      outs: [data/demo]

  download:
    # Fetch COCO. The output is links into the user's cache, so DVC stores no second copy.
    foreach: ${source.download}
    do:
      cmd: python -m pipeline.download
      params: [source.download, source.local_copy]
      deps: [
        pipeline/download.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
        snoc/datasets]
      outs:
        - data/coco: {cache: false}

  # ---- Extraction

  scan:
    cmd: python -m pipeline.scan
    params: [data.images, data.donors, data.on_bad_image, objects.folder, objects.aside]
    deps: [
      "${data.images}", "${data.donors}", "${objects.folder}",
      pipeline/scan.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets/photos.py, snoc/objects/folders.py]
    outs: [data/photos.json]

  teach:
    foreach: ${objects.teach}
    do:
      cmd: python -m pipeline.teach
      params: [objects, detector, encoder, detector.size, encoder.size]
      deps: [
        data/photos.json,
        "${detector.config}", "${detector.weights}", "${detector.boxes}", "${encoder.weights}",
        pipeline/teach.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
        snoc/datasets/photos.py, snoc/language, snoc/objects/domain.py, snoc/objects/folders.py,
        snoc/objects/params.py, snoc/objects/teaching.py, snoc/backbones]
      outs: [data/objects/taught]

  prepare:
    cmd: python -m pipeline.prepare
    params: [data, detector, detector.size]
    deps: [
      data/photos.json, "${data.captions}", "${data.splits}",
      "${detector.config}", "${detector.weights}", "${detector.boxes}", "${detector.objects}",
      pipeline/prepare.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets, snoc/language, snoc/scoring/naming.py, snoc/scoring/params.py, snoc/backbones]
    outs: [data/dataset.json, data/references, data/prepared.json]

  detect:
    cmd: python -m pipeline.detect
    params: [detector, detector.size]
    deps: [
      data/photos.json, "${detector.config}", "${detector.weights}", "${detector.boxes}",
      "${detector.objects}",
      pipeline/detect.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets/photos.py, snoc/backbones]
    outs: [data/detections.zarr]

  pool:
    cmd: python -m pipeline.pool
    params: [pool, encoder, detector, encoder.size, detector.size]
    deps: [
      data/photos.json, data/detections.zarr,
      "${encoder.weights}", "${detector.config}", "${detector.weights}",
      pipeline/pool.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets/photos.py, snoc/backbones]
    outs: [data/regions.zarr]

  encode:
    cmd: python -m pipeline.encode
    params: [encoder, encoder.size]
    deps: [
      data/photos.json, "${encoder.weights}",
      pipeline/encode.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets/photos.py, snoc/backbones]
    outs: [data/features.zarr]

  # ---- SNOC: the zero-shot captioner

  prototypes:
    cmd: python -m pipeline.prototypes
    params: [prototypes]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr,
      pipeline/prototypes.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/language, snoc/memory/params.py, snoc/memory/prototypes.py,
      snoc/backbones/protocols.py, snoc/scene/regions.py]
    outs: [data/prototypes.safetensors]

  memory:
    cmd: python -m pipeline.memory
    params: [memory, memory.size]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/prototypes.safetensors,
      pipeline/memory.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/language, snoc/memory/params.py, snoc/memory/prototypes.py,
      snoc/memory/slots.py, snoc/backbones/protocols.py, snoc/scene/regions.py]
    outs: [data/memory.zarr]

  train:
    cmd: python -m pipeline.train
    params: [seed, model, train]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/features.zarr,
      data/memory.zarr,
      pipeline/train.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/decoding, snoc/language, snoc/memory, snoc/models,
      snoc/scoring/cider.py, snoc/scoring/java.py, snoc/scoring/meteor.py,
      snoc/scoring/paraphrases.py, snoc/training, snoc/backbones/hub.py, snoc/backbones/protocols.py,
      snoc/scene/regions.py]
    outs: [data/networks/snoc, data/curves/snoc.csv]

  caption:
    cmd: python -m pipeline.caption
    params: [
      decode, memory, detector, encoder, pool, source.draw,
      memory.size, detector.size, encoder.size]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/features.zarr,
      data/memory.zarr, data/prototypes.safetensors, data/networks/snoc, "${detector.objects}",
      pipeline/caption.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/captioner/model.py, snoc/datasets/dataset.py, snoc/decoding, snoc/language, snoc/memory,
      snoc/models, snoc/objects/background.py, snoc/backbones/packing.py, snoc/backbones/params.py,
      snoc/backbones/protocols.py, snoc/scene/regions.py]
    outs: [
      data/models/snoc, data/captions/snoc.json, data/captions/snoc.words.json,
      data/captions/snoc.val.json, data/captions/snoc.val.words.json]

  # ---- FDM: a captioner that also trains on made-up pairs. With `fdm.enabled: false` these
  # stages leave their outputs empty.

  train_base:
    cmd: python -m pipeline.fdm train_base
    params: [fdm.enabled, fdm.base_epochs, seed, model, train]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/features.zarr,
      pipeline/fdm/train_base.py, pipeline/fdm/__main__.py, pipeline/stage, snoc/__init__.py,
      snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/decoding, snoc/language, snoc/memory, snoc/models,
      snoc/scoring/cider.py, snoc/scoring/java.py, snoc/scoring/meteor.py,
      snoc/scoring/paraphrases.py, snoc/training, snoc/backbones/hub.py, snoc/backbones/protocols.py,
      snoc/scene/regions.py]
    outs: [data/networks/base]

  confuse:
    cmd: python -m pipeline.fdm confuse
    params: [fdm.enabled, fdm.confusion]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/features.zarr,
      data/prototypes.safetensors, data/networks/base,
      pipeline/fdm/confuse.py, pipeline/fdm/__main__.py, pipeline/stage, snoc/__init__.py,
      snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/decoding, snoc/fdm/confusion.py, snoc/fdm/params.py,
      snoc/fdm/graphs/params.py, snoc/language, snoc/memory, snoc/models, snoc/backbones/protocols.py,
      snoc/scene/regions.py]
    outs: [data/fdm/confusions]

  parse:
    cmd: python -m pipeline.fdm parse
    params: [fdm.enabled]
    deps: [
      data/dataset.json,
      pipeline/fdm/parse.py, pipeline/fdm/__main__.py, pipeline/stage, snoc/__init__.py,
      snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/fdm/graphs/stored.py, snoc/fdm/graphs, snoc/language]
    outs: [data/fdm/graphs.json]

  train_attributes:
    cmd: python -m pipeline.fdm train_attributes
    params: [fdm.enabled, fdm.attributes, seed]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/fdm/graphs.json,
      "${fdm.attributes.visual_genome}",
      pipeline/fdm/train_attributes.py, pipeline/fdm/__main__.py, pipeline/stage, snoc/__init__.py,
      snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/fdm, snoc/fdm/graphs, snoc/language, snoc/memory,
      snoc/models/batch.py, snoc/models/cell.py, snoc/models/params.py,
      snoc/backbones/protocols.py, snoc/scene/regions.py]
    outs: [data/fdm/attributes]

  train_graph:
    cmd: python -m pipeline.fdm train_graph
    params: [fdm.enabled, fdm.writer, seed]
    deps: [
      data/dataset.json, data/fdm/graphs.json,
      pipeline/fdm/train_graph.py, pipeline/fdm/__main__.py, pipeline/stage, snoc/__init__.py,
      snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/fdm/graphs/stored.py, snoc/fdm/graphs, snoc/language]
    outs: [data/fdm/writer]

  augment:
    cmd: python -m pipeline.fdm augment
    params: [fdm.enabled, fdm.augment, seed]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/features.zarr,
      data/fdm/confusions, data/fdm/graphs.json, data/fdm/attributes, data/fdm/writer,
      pipeline/fdm/augment.py, pipeline/fdm/__main__.py, pipeline/stage, snoc/__init__.py,
      snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/fdm, snoc/fdm/graphs, snoc/language, snoc/memory,
      snoc/models/batch.py, snoc/models/cell.py, snoc/models/params.py, snoc/training/corpus.py,
      snoc/backbones/protocols.py, snoc/scene/regions.py]
    outs: [data/fdm/pairs]

  train_fdm:
    cmd: python -m pipeline.fdm train_fdm
    params: [fdm.enabled, fdm.cell, fdm.global_mix, seed, model, train]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/features.zarr,
      data/memory.zarr, data/fdm/pairs,
      pipeline/fdm/train_fdm.py, pipeline/fdm/__main__.py, pipeline/stage, snoc/__init__.py,
      snoc/runtime, snoc/store,
      snoc/datasets/dataset.py, snoc/decoding, snoc/fdm/pairs.py, snoc/language, snoc/memory,
      snoc/models, snoc/scoring/cider.py, snoc/scoring/java.py, snoc/scoring/meteor.py,
      snoc/scoring/paraphrases.py, snoc/training, snoc/backbones/hub.py, snoc/backbones/protocols.py,
      snoc/scene/regions.py]
    outs: [data/networks/fdm, data/curves/fdm.csv]

  caption_fdm:
    cmd: python -m pipeline.fdm caption_fdm
    params: [
      fdm.enabled, decode, memory, detector, encoder, pool, source.draw,
      memory.size, detector.size, encoder.size]
    deps: [
      data/dataset.json, data/detections.zarr, data/regions.zarr, data/features.zarr,
      data/memory.zarr, data/prototypes.safetensors, data/networks/fdm, "${detector.objects}",
      pipeline/fdm/caption_fdm.py, pipeline/caption.py, pipeline/fdm/__main__.py, pipeline/stage,
      snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/captioner/model.py, snoc/datasets/dataset.py, snoc/decoding, snoc/language, snoc/memory,
      snoc/models, snoc/objects/background.py, snoc/backbones/packing.py, snoc/backbones/params.py,
      snoc/backbones/protocols.py, snoc/scene/regions.py]
    outs: [
      data/models/fdm, data/captions/fdm.json, data/captions/fdm.words.json,
      data/captions/fdm.val.json, data/captions/fdm.val.words.json]

  # ---- Judgement

  evaluate:
    cmd: python -m pipeline.evaluate
    params: [score, fdm.enabled]
    deps: [
      data/dataset.json, data/references,
      data/captions/snoc.json, data/captions/snoc.val.json,
      data/captions/fdm.json, data/captions/fdm.val.json,
      pipeline/evaluate.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets, snoc/language, snoc/scoring]
    outs: [data/scores.json]
    metrics:
      - metrics.json: {cache: false}

  examine:
    foreach: ${objects.teach}
    do:
      cmd: python -m pipeline.examine
      params: [objects.folder, objects.aside, data.on_bad_image, fdm.enabled]
      deps: [
        "${objects.folder}", data/models/snoc, data/models/fdm,
        pipeline/examine.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
        snoc/captioner/captioner.py, snoc/captioner/drawing.py, snoc/captioner/exam.py,
        snoc/captioner/model.py, snoc/datasets/dataset.py, snoc/datasets/photos.py, snoc/decoding,
        snoc/language, snoc/memory, snoc/models, snoc/objects/finders.py, snoc/objects/folders.py,
        snoc/objects/params.py, snoc/objects/teaching.py, snoc/backbones]
      outs: [data/objects/exam/captions.json]
      metrics: [data/objects/exam/scores.json]

  report:
    cmd: python -m pipeline.report
    params: [report, score, model.cell, fdm.enabled, fdm.cell, source.draw]
    deps: [
      data/photos.json, data/dataset.json, data/references, data/detections.zarr, data/memory.zarr,
      data/captions/snoc.words.json, data/captions/fdm.words.json, data/scores.json,
      data/fdm/confusions, data/fdm/pairs, "${report.true_boxes}",
      pipeline/report.py, pipeline/stage, snoc/__init__.py, snoc/runtime, snoc/store,
      snoc/datasets, snoc/decoding/results.py, snoc/fdm/confusion.py, snoc/fdm/params.py,
      snoc/fdm/graphs/params.py, snoc/language, snoc/memory, snoc/models/params.py, snoc/report,
      snoc/scoring/bootstrap.py, snoc/scoring/f1.py, snoc/scoring/naming.py, snoc/scoring/params.py,
      snoc/scoring/references.py, snoc/backbones/protocols.py, snoc/scene/regions.py]
    outs: [data/report]

plots:
  - Loss a token:
      x: epoch
      y:
        data/curves/snoc.csv: [train_loss, val_loss]
        data/curves/fdm.csv: [train_loss, val_loss]
