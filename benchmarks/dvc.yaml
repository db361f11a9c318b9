# Every figure of the manual. This folder is a DVC project of its own: `cd benchmarks && dvc repro`.
# Commands run in the clone's root, where `benchmarks` and `snoc` can be imported.
vars:
  - {run: cd .. && python -m, sets: benchmarks/data/sets, work: benchmarks/data, to: benchmarks/metrics}

stages:
  code:  # Outside this folder no .dvcignore counts, so DVC would also hash each __pycache__.
    foreach: {snoc: snoc, scoring: snoc/scoring, pipeline: pipeline}
    do:
      cmd: >-
        cd .. && mkdir -p ${work} && git ls-files --cached --others --exclude-standard ${item}
        | git hash-object --stdin-paths > ${work}/${key}.hashes
      always_changed: true
      outs: ["data/${key}.hashes"]

  sets:
    cmd: ${run} benchmarks.sets "${copy}" ${sets}
    deps: [sets]
    outs: [data/sets]

  truth:  # The readers' labels are an input.
    cmd: ${run} benchmarks.general.truth ${to}/truth.json
    deps: [general/truth.py, general/readings]
    metrics: [metrics/truth.json: {cache: false}]

  caption:
    cmd:
      - ${run} snoc caption --json ${sets}/things/images ${sets}/nocaps-sample/images > ${work}/general.jsonl
      - ${run} benchmarks.general.plain ${sets}/nocaps-sample/images/* > ${work}/plain.jsonl
    deps: [data/sets, general/plain.py, data/snoc.hashes]
    outs: [data/general.jsonl, data/plain.jsonl]

  general:
    cmd: ${run} benchmarks.general ${sets} ${to}/general.json ${work}/general.jsonl ${work}/plain.jsonl
    deps: [data/sets, data/general.jsonl, data/plain.jsonl, general, data/scoring.hashes]
    metrics: [metrics/general.json: {cache: false}]

  objects:
    cmd: ${run} benchmarks.objects ${sets}
    deps: [data/sets, objects, data/snoc.hashes]
    metrics: [metrics/objects.json: {cache: false}]

  train_papers:
    cmd: ${run} benchmarks.papers.run ${sets} ${work}/workspaces/papers ${work}/papers
    deps: [data/sets, papers/__init__.py, papers/run.py, data/snoc.hashes, data/pipeline.hashes]
    outs: [data/papers]

  papers:
    cmd: ${run} benchmarks.papers.score ${sets} ${work}/papers ${to}/papers.json
    deps: [data/sets, data/papers, papers, data/scoring.hashes]
    metrics: [metrics/papers.json: {cache: false}]

  stack:
    cmd: ${run} benchmarks.stack ${sets} ${work}/workspaces/stack ${to}/stack.json
    deps: [data/sets, stack.py, papers, data/snoc.hashes, data/pipeline.hashes]
    metrics: [metrics/stack.json: {cache: false}]

  speed:
    cmd: ${run} benchmarks.general.speed ${sets} ${to}/speed.json
    deps: [data/sets, general/speed.py, general/plain.py, data/snoc.hashes]
    metrics: [metrics/speed.json: {cache: false}]

  library:
    cmd: ${run} benchmarks.library ${to}/library.json
    deps: [library.py, data/snoc.hashes]
    metrics: [metrics/library.json: {cache: false}]

  extraction:
    cmd: ${run} benchmarks.extraction ${sets}/coco-sample/images ${to}/extraction.json
    deps: [data/sets, extraction, data/snoc.hashes]
    metrics: [metrics/extraction.json: {cache: false}]

  serve:
    foreach: [groups, pile, warm, load]
    do:
      cmd: ${run} benchmarks.serve ${item} ${sets} ${to}/serve-${item}.json
      deps: [data/sets, serve.py, data/snoc.hashes]
      metrics: ["metrics/serve-${item}.json": {cache: false}]
