silent:
  manifest:
    format_version: 1
    settings:
      preset: cpu
      split: divided_val_seen
      plan_samples: 32
      agent: elba
      ask: never
      qa: oracle
      answerer: scene
      budget: 5
      ask_first: true
      track: true
      repeat: false
      gap: 10
      wait: 8
      keep: all
      choice: evaluator
      fit_filter: true
      colours: steady
      plan_doubt: 0.1
      tamper: null
      blind: false
      subgoal_steps: 200
      replans: 2
      repeat_penalty: 2.0
      door_urge: 4.0
      confusion: null
      policy: null
      planner: null
      generator: null
      sim: twin
      benchmark: edh
      instances: null
      limit: 1
      seed: 0
      action_threshold: null
      object_threshold: null
      gradient_threshold: null
      interval: 3
      top_k: 1
      patience: 10
      spacy_pipeline: null
      max_traj_steps: 1
      max_api_fails: 30
    class_sources: {}
    ground_truth:
    - instance masks, for pointing
    - instance masks of the classes that it has chosen, as input
    data_kind: synthetic
    data_hash: 19b47c613e7aca83
    atlas_hash: 589b162987aa3531
    twin_version: 2
    cut_version: 2
    instance_source: cut
    instances_hash: be8b34511d6a3829
    left_out: {}
    weights:
      actioner: e66a16514de870fa
      planner: 7a0a4369751a8957
    base_weights: {}
scene, random choice:
  manifest:
    format_version: 1
    settings:
      preset: cpu
      split: divided_val_seen
      plan_samples: 32
      agent: elba
      ask: entropy
      qa: oracle
      answerer: scene
      budget: 5
      ask_first: true
      track: true
      repeat: false
      gap: 10
      wait: 8
      keep: all
      choice: random
      fit_filter: true
      colours: steady
      plan_doubt: 0.1
      tamper: null
      blind: false
      subgoal_steps: 200
      replans: 2
      repeat_penalty: 2.0
      door_urge: 4.0
      confusion: null
      policy: null
      planner: null
      generator: null
      sim: twin
      benchmark: edh
      instances: null
      limit: 1
      seed: 0
      action_threshold: 1.1273
      object_threshold: 1.1273
      gradient_threshold: null
      interval: 3
      top_k: 1
      patience: 10
      spacy_pipeline: null
      max_traj_steps: 1
      max_api_fails: 30
    class_sources: {}
    ground_truth:
    - instance masks, for pointing
    - instance masks of the classes that it has chosen, as input
    - the scene, through answers
    data_kind: synthetic
    data_hash: 19b47c613e7aca83
    atlas_hash: 589b162987aa3531
    twin_version: 2
    cut_version: 2
    instance_source: cut
    instances_hash: be8b34511d6a3829
    left_out: {}
    weights:
      actioner: e66a16514de870fa
      planner: 7a0a4369751a8957
      evaluator: 3eedb485fdc45048
    base_weights:
      evaluator: 1a76cdfe0d74cf67
commander, random choice:
  manifest:
    format_version: 1
    settings:
      preset: cpu
      split: divided_val_seen
      plan_samples: 32
      agent: elba
      ask: entropy
      qa: oracle
      answerer: commander
      budget: 5
      ask_first: true
      track: true
      repeat: false
      gap: 10
      wait: 8
      keep: all
      choice: random
      fit_filter: true
      colours: steady
      plan_doubt: 0.1
      tamper: null
      blind: false
      subgoal_steps: 200
      replans: 2
      repeat_penalty: 2.0
      door_urge: 4.0
      confusion: null
      policy: null
      planner: null
      generator: null
      sim: twin
      benchmark: edh
      instances: null
      limit: 1
      seed: 0
      action_threshold: 1.1273
      object_threshold: 1.1273
      gradient_threshold: null
      interval: 3
      top_k: 1
      patience: 10
      spacy_pipeline: null
      max_traj_steps: 1
      max_api_fails: 30
    class_sources: {}
    ground_truth:
    - instance masks, for pointing
    - instance masks of the classes that it has chosen, as input
    - the scene, through answers
    - the goal and the recorded sub-goals, through answers
    data_kind: synthetic
    data_hash: 19b47c613e7aca83
    atlas_hash: 589b162987aa3531
    twin_version: 2
    cut_version: 2
    instance_source: cut
    instances_hash: be8b34511d6a3829
    left_out: {}
    weights:
      actioner: e66a16514de870fa
      planner: 7a0a4369751a8957
      evaluator: 3eedb485fdc45048
    base_weights:
      evaluator: 1a76cdfe0d74cf67
